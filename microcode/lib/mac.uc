// --mac: an HMAC of the ciphertext, made in the same pass as the cipher's mode.
//
// Ciphertext gathers in the thread's 16 words of local memory, and is hashed whenever they are full. The
// hash's own code is in two subroutines, in hmac_hash.uc. The descriptor's length is exact, so the padding
// of the hash can go straight after the last byte.

.reg _state[_HMAC_WORDS]
.reg _mac_at                // where the next word of ciphertext goes
.reg _length                // of the ciphertext

// Pointer 1 may be the cipher's for a whole flow, so the block is filled through pointer 0.
#define _BLOCK_WORD(i) *l$index0[i]

#macro _begin_hash()
    _call(_hash_start#)
#endm

#macro _point_at_block()
    alu[_mac_at, _mac_at, AND~, 63]
    local_csr_wr[ACTIVE_LM_ADDR_0, _mac_at]
    _nops(_CSR_DELAY)
#endm

#macro _compress()
    _call(_hash_block#)
#endm

#include "hmac.uc"

#macro _move_swapped(dest, source, swap)
    #if (swap)
    .begin
        .reg _swapped
        swap_bytes(_swapped, source)
        move(dest, _swapped)
    .end
    #else
        move(dest, source)
    #endif
#endm

#macro _start_mac()
    move(_length, _left)
    #if (_LATE_INPUT)                       // a keystream's last block may be short
        alu[_left, _left, +, (_BLOCK - 1)]
        alu[_left, _left, AND~, (_BLOCK - 1)]
    #endif
    alu[_mac_at, _mac_at, AND~, 63]
    _start_keyed(0)
#endm

// A transfer register that has been written cannot be read back, so a keystream is XORed in again.
#macro _mac_word(n, i)
    #if (_CHECK_TAG)
        _move_swapped(*l$index0++, _INPUT(n, i), _HMAC_LITTLE_ENDIAN)
    #elif (!_LATE_INPUT)
        _move_swapped(*l$index0++, _block[i], (_HMAC_LITTLE_ENDIAN != _LITTLE_ENDIAN))
    #elif (!_HMAC_LITTLE_ENDIAN)
        _convert(*l$index0++, _INPUT(n, i), XOR, _block[i])
    #else
    .begin
        .reg _word
        _convert(_word, _INPUT(n, i), XOR, _block[i])
        _move_swapped(*l$index0++, _word, 1)
    .end
    #endif
#endm

// Adds block n of the chunk.
#macro _mac_block(n)
    local_csr_wr[ACTIVE_LM_ADDR_0, _mac_at]
    alu[_mac_at, _mac_at, +, _BLOCK]
    _nops((_CSR_DELAY - 1))
    _each_word(_BLOCK_WORDS, _mac_word, n)
    alu[--, _mac_at, AND, 63]
    bne[done#]
    alu[_mac_at, _mac_at, -, 64]
    #if (_LATE_INPUT)                       // if the text ends inside this block, it has to be trimmed first
        alu[--, _left, -, _BLOCK]
        bne[whole#]
        alu[--, _length, AND, 63]
        bne[done#]
    whole#:
    #endif
    _compress()
done#:
#endm

// Puts a one bit after the last byte, and zeros from there to the end of the block.
#macro _end_message()
.begin
    .reg _address _shift _rest _mark _words
    alu[_address, _length, AND, 60]
    alu_shf[_words, 15, AND~, _length, >>2]         // those after the one that has the mark
    alu[_mac_at, _mac_at, AND~, 63]
    alu[_address, _address, OR, _mac_at]
    local_csr_wr[ACTIVE_LM_ADDR_0, _address]
    alu[_rest, --, ~B, 0]
    immed[_mark, 0x8000, <<16]
    alu_shf[_shift, 24, AND, _length, <<3]
    alu[--, _shift, OR, 0]                          // the A operand sets the next instruction's shift
    alu_shf[_rest, --, B, _rest, >>indirect]
    alu[--, _shift, OR, 0]
    alu_shf[_mark, --, B, _mark, >>indirect]
    #if (_HMAC_LITTLE_ENDIAN)
        _move_swapped(_rest, _rest, 1)
        _move_swapped(_mark, _mark, 1)
    #endif
    _nops((_CSR_DELAY - 7))
    alu[_rest, *l$index0, AND~, _rest]
    alu[*l$index0++, _rest, OR, _mark]
    alu[--, --, B, _words]
    beq[done#]
zeros#:
    alu[_words, _words, -, 1]
    bne[zeros#], defer[1]
    move(*l$index0++, 0)
done#:
.end
#endm

#macro _clear_word(n, i)
    move(_BLOCK_WORD(i), 0)
#endm

// The last two words count the bits that the hash has had, which include its keyed block.
#macro _append_length()
.begin
    .reg _bytes _bits
    alu[_bytes, _length, AND, 63]
    alu[--, _bytes, -, 56]
    blt[room#]
    _compress()
    _point_at_block()
    _each_word(14, _clear_word, 0)
room#:
    _point_at_block()
    alu[_bytes, _length, +, 64]
    alu_shf[_bits, --, B, _bytes, <<3]
    move(_BLOCK_WORD((15 - _HMAC_LITTLE_ENDIAN)), _bits)
    alu_shf[_bits, --, B, _bytes, >>29]
    move(_BLOCK_WORD((14 + _HMAC_LITTLE_ENDIAN)), _bits)
.end
#endm

#macro _swap_state_word(n, i)
    _move_swapped(_state[i], _state[i], 1)
#endm

#macro _finish_mac()
    _end_message()
    _append_length()
    _compress()
    _hash_inner_digest()
    #if (_HMAC_LITTLE_ENDIAN)
        _each_word(_HMAC_WORDS, _swap_state_word, 0)
    #endif
    _finish_with_tag(_state, _HMAC_WORDS)
#endm
