/* What C cannot say about a microengine. docs/c.md has examples.
 *
 * In the macros, `words`, `signal`, `ring`, `number` and `byte` must be constants.
 */
#pragma once
#include <npemu/commands.h>
#include <stdint.h>

#define __NPEMU_INLINE static inline __attribute__((always_inline, nodebug))

/* ---- Threads */

#define __NPEMU_CSR(name)                                                                                     \
    ({                                                                                                        \
        uint32_t __value;                                                                                     \
        __asm__ __volatile__("local_csr_rd[" name "]\nimmed[%0, 0]" : "=r"(__value));                         \
        __value;                                                                                              \
    })

/* 0 to 7 */
__NPEMU_INLINE unsigned thread_number(void) { return __NPEMU_CSR("ACTIVE_CTX_STS") & 7; }

/* 0 to 15, as in options and reports. The hardware calls the second cluster's MEs 16 to 23. */
__NPEMU_INLINE unsigned me_number(void) {
    const uint32_t status = __NPEMU_CSR("ACTIVE_CTX_STS");
    return (status >> 3 & 7) | (status >> 4 & 8);
}

/* Lets the ME's other threads run. */
__NPEMU_INLINE void thread_swap(void) { __NPEMU_ASM("ctx_arb[voluntary]" : :); }

/* One count is 16 cycles. */
__NPEMU_INLINE uint32_t timestamp(void) { return __NPEMU_CSR("TIMESTAMP_LOW"); }

/* ---- Pointers from addresses, such as those of --load */

#define __NPEMU_AT(tier, address) __npemu_in_tier((char *)0 + ((address) + (tier##u << __NPEMU_TAG_SHIFT)), tier)
#define local_at(address) __NPEMU_AT(0, address)
#define scratch_at(address) __NPEMU_AT(1, address)
#define sram_at(address) __NPEMU_AT(2, address)
#define dram_at(address) __NPEMU_AT(3, address)

/* ---- Bursts: one command, and a sleep until it is done. A buffer is an array of uint32_t. */

#define scratch_read(buffer, from, words) __NPEMU_WITH(__NPEMU_READ, __NPEMU_SCRATCH, buffer, from, words)
#define sram_read(buffer, from, words) __NPEMU_WITH(__NPEMU_READ, __NPEMU_SRAM, buffer, from, words)
#define dram_read(buffer, from, words) __NPEMU_WITH(__NPEMU_READ, __NPEMU_DRAM, buffer, from, words)
#define scratch_write(to, buffer, words) __NPEMU_WITH(__NPEMU_WRITE, __NPEMU_SCRATCH, to, buffer, words)
#define sram_write(to, buffer, words) __NPEMU_WITH(__NPEMU_WRITE, __NPEMU_SRAM, to, buffer, words)
#define dram_write(to, buffer, words) __NPEMU_WITH(__NPEMU_WRITE, __NPEMU_DRAM, to, buffer, words)

/* ---- Asynchronous references: start one, do other work, wait for its signal, and collect what a read brought.
 * A signal is 1 to 15. RDRAM takes an even one, and the next as well. */

#define __NPEMU_ASYNC(start, unit, ...) __NPEMU_WITH(start, __NPEMU_##unit, __NPEMU_NUMBERED, __VA_ARGS__)
#define scratch_read_async(signal, from, words) __NPEMU_ASYNC(__NPEMU_START_READ, SCRATCH, signal, from, words)
#define sram_read_async(signal, from, words) __NPEMU_ASYNC(__NPEMU_START_READ, SRAM, signal, from, words)
#define dram_read_async(signal, from, words) __NPEMU_ASYNC(__NPEMU_START_READ, DRAM, signal, from, words)
#define scratch_write_async(signal, to, buffer, words) __NPEMU_ASYNC(__NPEMU_START_WRITE, SCRATCH, signal, to, buffer, words)
#define sram_write_async(signal, to, buffer, words) __NPEMU_ASYNC(__NPEMU_START_WRITE, SRAM, signal, to, buffer, words)
#define dram_write_async(signal, to, buffer, words) __NPEMU_ASYNC(__NPEMU_START_WRITE, DRAM, signal, to, buffer, words)
#define scratch_collect(buffer, signal, words) __NPEMU_WITH(__NPEMU_COLLECT, __NPEMU_SCRATCH, buffer, signal, words)
#define sram_collect(buffer, signal, words) __NPEMU_WITH(__NPEMU_COLLECT, __NPEMU_SRAM, buffer, signal, words)
#define dram_collect(buffer, signal, words) __NPEMU_WITH(__NPEMU_COLLECT, __NPEMU_DRAM, buffer, signal, words)

/* ---- Signals */

/* Sleeps until the signal has come, and clears it. */
#define signal_wait(signal) __NPEMU_ASM(__NPEMU_NUMBERED "ctx_arb[signal%0]" : : "n"(signal))

/* Whether it has come. If it has, it is cleared. */
#define signal_test(signal) __NPEMU_TAKEN(".sig volatile signal%1\n.addr signal%1 %1\n", "br_signal[signal%1", "n"(signal))

__NPEMU_INLINE void signal_send(unsigned me, unsigned thread, unsigned signal) {
    const uint32_t message = (me & 8) << 8 | (me & 7) << 7 | thread << 4 | signal;
    __NPEMU_ASM("alu[--, --, B, %0]\ncap[fast_wr, ALU, INTERTHREAD_SIG]" : : "r"(message));
}

/* ---- Atomic operations. Each gives the word's old value. */

#define __NPEMU_ATOMIC(unit, tier, operation, word, value)                                                    \
    ({                                                                                                        \
        uint32_t __old;                                                                                       \
        __NPEMU_ASM(".reg $atomic\n.sig atomic_done\nalu[$atomic, --, B, %2]\n" unit "[" operation             \
                    ", $atomic, %1, 0], sig_done[atomic_done]\nctx_arb[atomic_done]\nalu[%0, --, B, $atomic]" \
                    : "=r"(__old) : "r"(__npemu_address(word, tier)), "r"((uint32_t)(value)));                \
        __old;                                                                                                \
    })
#define scratch_add(word, value) __NPEMU_ATOMIC("scratch", 1, "test_and_add", word, value)
#define scratch_swap(word, value) __NPEMU_ATOMIC("scratch", 1, "swap", word, value)
#define sram_add(word, value) __NPEMU_ATOMIC("sram", 2, "test_and_add", word, value)
#define sram_swap(word, value) __NPEMU_ATOMIC("sram", 2, "swap", word, value)

/* ---- Next-neighbour registers: written by one ME, and read by the next */

/* Register 0 to 15 of the thread with this one's number. */
#define neighbor_write(number, value)                                                                         \
    __NPEMU_ASM(".reg volatile n$word%0\n.addr n$word%0 %0\nalu[n$word%0, --, B, %1]" : : "n"(number), "r"((uint32_t)(value)))
#define neighbor_read(number)                                                                                 \
    ({                                                                                                        \
        uint32_t __value;                                                                                     \
        __NPEMU_ASM(".reg volatile n$word%1\n.addr n$word%1 %1\nalu[%0, --, B, n$word%1]" : "=r"(__value) : "n"(number)); \
        __value;                                                                                              \
    })

/* Or all 128 as one ring. */
__NPEMU_INLINE int neighbor_full(void) { return __NPEMU_TAKEN("", "br_inp_state[NN_FULL"); }
__NPEMU_INLINE int neighbor_empty(void) { return __NPEMU_TAKEN("", "br_inp_state[NN_EMPTY"); }
__NPEMU_INLINE void neighbor_put(uint32_t value) { __NPEMU_ASM("alu[*n$index++, --, B, %0]" : : "r"(value)); }
__NPEMU_INLINE uint32_t neighbor_get(void) {
    uint32_t value;
    __NPEMU_ASM("alu[%0, --, B, *n$index++]" : "=r"(value) :);
    return value;
}

/* ---- Scratch rings, 0 to 11 */

/* `storage` is in scratch, has 128, 256, 512 or 1,024 words, and is aligned to its size. */
#define ring_create(ring, storage, words)                                                                     \
    __NPEMU_ASM(".reg write $ring\n.sig ring_done\nalu[$ring, --, B, %1]\n"                                   \
                "cap[write, $ring, SCRATCH_RING_BASE_%0], ctx_swap[ring_done]"                                \
                : : "n"(ring), "r"(__npemu_address(storage, 1) | (uint32_t)__builtin_ctz((words) / 128) << 30))

/* Whether the ring is nearly full. */
#define ring_full(ring) __NPEMU_TAKEN("", "br_inp_state[SCR_RING%1_STATUS", "n"(ring))

__NPEMU_INLINE void ring_put(unsigned ring, uint32_t value) {
    __NPEMU_ASM(".reg write $ring\n.sig ring_done\nalu[$ring, --, B, %1]\nscratch[put, $ring, %0, 0, 1], ctx_swap[ring_done]"
                : : "r"(4 * ring), "r"(value));
}

/* 0 if the ring is empty. */
__NPEMU_INLINE uint32_t ring_get(unsigned ring) {
    uint32_t value;
    __NPEMU_ASM(".reg read $got\n.sig ring_done\nscratch[get, $got, %1, 0, 1], ctx_swap[ring_done]\nalu[%0, --, B, $got]"
                : "=r"(value) : "r"(4 * ring));
    return value;
}

/* ---- The optional instructions (docs/extensions.md). On a machine without one, its use is an error:
 * test HAS_ROTATE, HAS_ROTATE_XOR, HAS_MULMOD, HAS_XBOX or HAS_SBOX first. */

#define __NPEMU_BINARY(name)                                                                                  \
    __NPEMU_INLINE uint32_t name(uint32_t a, uint32_t b) {                                                    \
        uint32_t result;                                                                                      \
        __asm__(#name "[%0, %1, %2]" : "=r"(result) : "r"(a), "r"(b));                                        \
        return result;                                                                                        \
    }
__NPEMU_BINARY(rol)
__NPEMU_BINARY(ror)
__NPEMU_BINARY(mulmod)
__NPEMU_BINARY(xbox)

/* bits << 6, OR xbox(a, map) */
__NPEMU_INLINE uint32_t xbox_append(uint32_t bits, uint32_t a, uint32_t map) {
    uint32_t result;
    __asm__("alu[--, --, B, %1]\nxbox_append[%0, %2, %3]" : "=r"(result) : "r"(bits), "r"(a), "r"(map));
    return result;
}

/* other ^ (value, rotated left or right by `number`) */
#define __NPEMU_ROTATE_XOR(name, other, value, number)                                                        \
    ({                                                                                                        \
        uint32_t __result = (other);                                                                          \
        __asm__(name "[%0, %1, %2]" : "+r"(__result) : "r"((uint32_t)(value)), "n"(number));                  \
        __result;                                                                                             \
    })
#define rolx(other, value, number) __NPEMU_ROTATE_XOR("rolx", other, value, number)
#define rorx(other, value, number) __NPEMU_ROTATE_XOR("rorx", other, value, number)

/* table[that byte of x], where byte 0 is the lowest. The table has 256 words, and is aligned to 1,024 bytes. */
#define __NPEMU_SBOX(unit, tier, table, x, byte)                                                              \
    ({                                                                                                        \
        uint32_t __entry;                                                                                     \
        __NPEMU_ASM("sbox[%0, " unit ", %1, %2, %3]"                                                          \
                    : "=r"(__entry) : "r"(__npemu_address(table, tier) >> 10), "r"((uint32_t)(x)), "n"(byte)); \
        __entry;                                                                                              \
    })
#define local_sbox(table, x, byte) __NPEMU_SBOX("local", 0, table, x, byte)
#define scratch_sbox(table, x, byte) __NPEMU_SBOX("scratch", 1, table, x, byte)
#define sram_sbox(table, x, byte) __NPEMU_SBOX("sram", 2, table, x, byte)
#define dram_sbox(table, x, byte) __NPEMU_SBOX("dram", 3, table, x, byte)

/* Empties the S-box cache, which sees no stores. */
__NPEMU_INLINE void sbox_sync(void) { __NPEMU_ASM("sbox_sync" : :); }
