// The HMAC's pass, from the ESP header to the end of the text. It leaves the result in `icv`. The planner
// includes this just after the hash's own file.
//
// The hash takes whole blocks from RDRAM, as in bulk. So its padding is written after the text, and then the
// outer hash's one block after that.

.reg _state[_HMAC_WORDS]
.reg next left outer
.reg read $$block[16]
.sig fetched

#include <lib/hmac.uc>

// A word of the hash's, as memory holds it; or the other way round.
#macro in_order(dest, word)
    #if (_HMAC_LITTLE_ENDIAN)
    .begin
        .reg swapped
        swap_bytes(swapped, word)
        move(dest, swapped)
    .end
    #else
        move(dest, word)
    #endif
#endm

// Fills a block's words from `first` with a one bit and zeros.
#macro end_message(words, first)
    immed[words[first], 0x8000, <<16]
    #define_eval _AT (first + 1)
    #while (_AT < 16)
        immed[words[_AT], 0]
        #define_eval _AT (_AT + 1)
    #endloop
#endm

// A hash ends with the count of its bits, in 64 of its own byte order.
#macro count_bits(words, first, bits)
    immed[words[(first + _HMAC_LITTLE_ENDIAN)], 0]
    in_order(words[(first + !_HMAC_LITTLE_ENDIAN)], bits)
#endm

// Sets `left` to the padded length. The keyed block that the host has hashed counts too.
#macro pad_message()
.begin
    .reg bytes place bits $$words[16]
    alu[bytes, text_bytes, +, (ESP_HEADER_BYTES + IV_BYTES)]
    end_message($$words, 0)
    alu[place, next, +, bytes]
    dram_wait(write, $$words[0], place, 0, 8)
    alu[left, bytes, +, (9 + 63)]
    alu[left, left, AND~, 63]
    alu[bits, bytes, +, 64]
    alu_shf[bits, --, B, bits, <<3]
    count_bits($$words, 0, bits)
    alu[place, next, +, left]
    alu[place, place, -, 8]
    dram_wait(write, $$words[0], place, 0, 1)
.end
#endm

#macro write_outer_block()
.begin
    .reg bits $$words[16]
    _each_word(_HMAC_WORDS, digest_word, $$words)
    end_message($$words, _HMAC_WORDS)
    immed[bits, (8 * 64 + 32 * _HMAC_WORDS)]
    count_bits($$words, 14, bits)
    dram_wait(write, $$words[0], next, 0, 8)
.end
#endm

#macro digest_word(words, i)
    in_order(words[i], _state[i])
#endm

#macro message_word(words, i)
    in_order(MESSAGE(i), words[i])
#endm

#macro request_block()
    dram[read, $$block[0], next, 0, 8], sig_done[fetched]
    alu[next, next, +, 64]
#endm

hmac#:
    packet_buffer(next)
    alu[next, next, +, ESP_AT]
    .begin
        .reg thread
        local_csr_rd[ACTIVE_CTX_STS]
        immed[thread, 0]
        _point_at_message(1, thread)
    .end
    pad_message()
    _start_keyed(0)
    immed[outer, 0]
hash_request#:
    request_block()
hash_wait#:
    ctx_arb[fetched]
    #ifdef _OWN_TAKE                // a tuned hash takes the block from the transfer registers itself
        _take_message(_state, $$block)
    #else
        _each_word(16, message_word, $$block)
    #endif
    alu[left, left, -, 64]
    #if (_PREFETCH)
        beq[hash_last#]
        request_block()
    hash_last#:
    #endif
    hash_block(_state)
    _settle()
    alu[--, --, B, left]
    #if (_PREFETCH)
        bne[hash_wait#]
        .io_completed fetched
    #else
        bne[hash_request#]
    #endif

    br_bset[outer, 0, hashed#]
    write_outer_block()
    _start_keyed(1)
    br[hash_request#], defer[2]
        immed[outer, 1]
        immed[left, 64]
hashed#:
    _each_word(4, digest_word, icv)
    br[hmac_done#]
