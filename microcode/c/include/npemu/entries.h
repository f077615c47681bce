/* Where the library's microcode enters an algorithm's C. This follows the algorithm's own text.
 *
 * __npemu_words is the registers that the library passes. Registers cannot be indexed, so the algorithm
 * gets a copy, which the optimiser puts back into registers if it can.
 */
#include <npemu/commands.h>

extern uint32_t __npemu_words[16], __npemu_message[16];

#define __NPEMU_COPY_WORD(at, to, from, words) if (at < (words)) (to)[at < (words) ? at : 0] = (from)[at];
#define __NPEMU_COPY(to, from, words) __NPEMU_EACH_WORD(__NPEMU_COPY_WORD, to, from, words)
#define __NPEMU_ENTRY(name) __attribute__((flatten)) void __npemu_##name(void)

#define __NPEMU_CALL(words_in, words_out, call)                                                               \
    uint32_t __words[(words_in) + (words_out) ? (words_in) > (words_out) ? (words_in) : (words_out) : 1];     \
    __NPEMU_COPY(__words, __npemu_words, words_in)                                                            \
    call;                                                                                                     \
    __NPEMU_COPY(__npemu_words, __words, words_out)

#define __NPEMU_BLOCK_WORDS (BLOCK_BYTES / 4)

#ifdef __NPEMU_RUNS_encrypt_block
__NPEMU_ENTRY(encrypt_block) { __NPEMU_CALL(__NPEMU_BLOCK_WORDS, __NPEMU_BLOCK_WORDS, encrypt_block(__words)) }
#endif
#ifdef __NPEMU_RUNS_decrypt_block
__NPEMU_ENTRY(decrypt_block) { __NPEMU_CALL(__NPEMU_BLOCK_WORDS, __NPEMU_BLOCK_WORDS, decrypt_block(__words)) }
#endif
#ifdef __NPEMU_RUNS_stream_start
__NPEMU_ENTRY(stream_start) { __NPEMU_CALL(__NPEMU_IV_WORDS, 0, stream_start(__words)) }
#endif
#ifdef __NPEMU_RUNS_stream_block
__NPEMU_ENTRY(stream_block) { __NPEMU_CALL(0, __NPEMU_BLOCK_WORDS, stream_block(__words)) }
#endif
#ifdef __NPEMU_RUNS_hash_start
__NPEMU_ENTRY(hash_start) { __NPEMU_CALL(0, __NPEMU_STATE_WORDS, hash_start(__words)) }
#endif

#if defined(__NPEMU_RUNS_hash_block) && BLOCK_BYTES <= 64
__NPEMU_ENTRY(hash_block) {
    __NPEMU_CALL(__NPEMU_STATE_WORDS, __NPEMU_STATE_WORDS, hash_block(__words, __npemu_message))
}
#elif defined(__NPEMU_RUNS_hash_block)
/* The transfer registers hold 64 bytes, so a block of 128 comes in two halves. */
__NPEMU_ENTRY(hash_block) {
    static uint32_t __half;
    static _Alignas(8) uint32_t __block[32] __asm__("whole_block");
    uint32_t *const __to = __block + __half;
    __NPEMU_COPY(__to, __npemu_message, 16)
    if (!(__half ^= 16)) {
        __NPEMU_CALL(__NPEMU_STATE_WORDS, __NPEMU_STATE_WORDS, hash_block(__words, __block))
    }
}
#endif
