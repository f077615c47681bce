// With --kernel offload, a crypto unit ciphers and hashes the text in one pass. The worker only moves it: from
// RDRAM to the unit, aligning it as it goes, and from the unit to RDRAM.
//
// There are fewer slots than threads, so all that can be is made ready before a slot is claimed. A slot takes
// its commands in order, and a thread need wait only for the sake of its own registers.

#include <lib/hmac.uc>

#define_eval IV_WORDS (IV_BYTES / 4)
#define_eval CIPHER_FLAGS (INBOUND ? CIPHER_DECRYPT + CIPHER_HASH_INPUT : CIPHER_HASH_OUTPUT)

.reg base at kept[2] outer[_HMAC_WORDS]
.reg read $$in[16]
.sig fetched

#macro copy_words(to, to_first, from, from_first, count)
    #define_eval _AT 0
    #repeat (count)
        move(to[(to_first + _AT)], from[(from_first + _AT)])
        #define_eval _AT (_AT + 1)
    #endloop
#endm

// Outbound, `iv` is still the block from which the IV is made.
#macro fetch_header(header, iv)
.begin
    #if (INBOUND)
        .reg words[6]
        read_words(words, source, (2 + IV_WORDS))
        copy_words(header, 0, words, 0, 2)
        copy_words(iv, 0, words, 2, IV_WORDS)
        alu[at, source, +, (ESP_HEADER_BYTES + IV_BYTES)]
    #else
        dram_wait(read, $$in[0], base, ESP_AT, (1 + IV_BYTES / 8))
        copy_words(header, 0, $$in, 0, 2)
        copy_words(iv, 0, $$in, 2, IV_WORDS)
        move(at, source)
    #endif
.end
#endm

// `state` gets HMAC's inner state, and the count of bytes that have gone into it.
#macro fetch_keys(key, state)
.begin
    .reg spare $words[8]
    _find_start(spare, K, 0, -1)
    _transfer(_SRAM, read, $words[0], _START, 0, _WORDS_K)
    copy_words(key, 0, $words, 0, _WORDS_K)
    _read_pads(state, 0, 0, _HMAC_WORDS)
    immed[state[_HMAC_WORDS], 64]
    _read_pads(outer, 0, (_WORDS_PADS / 2), _HMAC_WORDS)
.end
#endm

// Leaves the slot ready for the text, and the first 64 bytes of that in $$in.
#macro fill_slot()
.begin
    .reg $key[8] $iv[4] $$state[6] $$header[2] $$chain[4]
    .sig taken
    fetch_header($$header, $iv)
    fetch_keys($key, $$state)
    start_reading($$in, kept, at)
    request_words($$in, at, fetched)
    ctx_arb[fetched]
    claim_slot()
    crypto[write_key, $key[0], crypto_slot, _KEY_KIND, (_WORDS_K / 2)]
    crypto[write_hash, $$state[0], crypto_slot, 0, 3]
    crypto[hash, $$header[0], crypto_slot, 0, 1]
    #if (INBOUND)
        crypto[write_iv, $iv[0], crypto_slot, 0, (IV_BYTES / 8)]
        crypto[hash, $iv[0], crypto_slot, 0, (IV_BYTES / 8)], ctx_swap[taken]
    #else                       // from a chain of zeros, the first block is just encrypted: that makes the IV
        #for WORD [0, 1, 2, 3]
            immed[$$chain[WORD], 0]
        #endloop
        crypto[write_iv, $$chain[0], crypto_slot, 0, (IV_BYTES / 8)]
        crypto[cipher, $iv[0], crypto_slot, CIPHER_HASH_OUTPUT, (IV_BYTES / 8)], sig_done[taken]
        ctx_arb[taken]
        copy_words($$chain, 0, $iv, 0, IV_WORDS)
        dram_wait(write, $$chain[0], base, IV_AT, (IV_BYTES / 8))
    #endif
.end
#endm

// For the command that follows, with indirect_ref: the units that are left, up to eight.
#macro count_units(left)
.begin
    .reg last
    alu[--, left, -, 64]
    bhs[counted#], defer[1]
        immed[last, 63]
    alu[last, left, -, 1]
counted#:
    alu_shf[last, 16, OR, last, >>3]
    alu_shf[last, --, B, last, <<21]
    alu_shf[--, last, AND~, 1, <<31]            // shows the emulator that no other ME is named
.end
#endm

#macro run_text()
.begin
    .reg target left $text[16] $$out[16]
    .sig ciphered stored
    alu[target, base, +, PLAINTEXT_AT]
    move(left, text_bytes)
again#:
    take_words($text, $$in, kept, at)
    count_units(left)
    crypto[cipher, $text[0], crypto_slot, CIPHER_FLAGS, max_8], indirect_ref, sig_done[ciphered]
    .if (left > 64)
        request_words($$in, at, fetched)
        ctx_arb[ciphered, fetched]
    .else
        ctx_arb[ciphered]
    .endif
    copy_words($$out, 0, $text, 0, 16)
    count_units(left)
    dram[write, $$out[0], target, 0, max_8], indirect_ref, sig_done[stored]
    ctx_arb[stored], defer[1]
        alu[target, target, +, 64]
    alu[left, left, -, 64]
    bgt[again#]
.end
#endm

#macro finish_hmac()
.begin
    .reg $state[6]
    .sig finished
    copy_words($state, 0, outer, 0, _HMAC_WORDS)
    immed[$state[_HMAC_WORDS], 64]
    crypto[hmac, $state[0], crypto_slot, 0, 3], sig_done[finished]
    ctx_arb[finished]
    copy_words(icv, 0, $state, 0, 4)
.end
#endm

cipher#:
    packet_buffer(base)
    fill_slot()
    run_text()
    finish_hmac()
    release_slot()
    br[cipher_done#]
