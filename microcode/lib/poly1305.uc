// Poly1305 (RFC 8439): for each 16 bytes, h = (h + 2^128 + those bytes) * r, modulo 2^130 - 5.
//
// Numbers are little-endian, in whole words; h has a fifth for its last few bits. The standard clears the
// top four bits of each word of r, so a column of the long multiplication never overflows two words. It also
// makes r[1] to r[3] multiples of 4. As 2^130 is 5, a product with one of those that would land at 2^128 or
// above is made with 5/4 of it instead, and lands four words lower. That is most of the reduction, for free.

#include "own_neighbours.uc"

.reg n$_h[5] n$_r[4] n$_wrapped_r[3]

// key is the first half of the one-time key, as four little-endian words.
#macro poly1305_start(key)
.begin
    .reg _mask _word _quarter
    load_constant(_mask, 0x0fffffff)
    alu[n$_r[0], _mask, AND, key[0]]
    #for _I [1, 2, 3]
        load_constant(_mask, 0x0ffffffc)
        alu[_word, _mask, AND, key[_I]]
        move(n$_r[_I], _word)
        alu_shf[_quarter, --, B, _word, >>2]
        alu[n$_wrapped_r[(_I - 1)], _word, +, _quarter]
    #endloop
    #for _I [0, 1, 2, 3, 4]
        move(n$_h[_I], 0)
    #endloop
    _await_own_writes(0)
.end
#endm

// piece is 16 bytes as they lie in memory.
#macro poly1305_absorb(piece)
.begin
    .reg _sum[5] _column[4] _carry
    #for _I [0, 1, 2, 3]
        swap_bytes(_sum[_I], piece[_I])
    #endloop
    _add_four_words(_sum, _sum, n$_h)
    alu[_sum[4], n$_h[4], +carry, 1]
    #for _COLUMN [0, 1, 2, 3]
        poly1305_column(_column[_COLUMN], _carry, _sum, _COLUMN)
    #endloop
    poly1305_add_top(_carry, _sum, n$_r[0])
    poly1305_fold(_column, _carry)
.end
#endm

#macro _add_four_words(sum, left, right)
    alu[sum[0], left[0], +, right[0]]
    #for _I [1, 2, 3]
        alu[sum[_I], left[_I], +carry, right[_I]]
    #endloop
#endm

// h[4] is at most 6, so its product and the carry from the last column fit one word together.
#macro poly1305_add_top(upper, h, factor)
.begin
    .reg _small
    mul32(_small, h[4], factor)
    alu[upper, upper, +, _small]
.end
#endm

// upper:word = upper + all the products that land on this column
#macro poly1305_column(word, upper, h, column)
.begin
    .reg _low _high
    #for _I [0, 1, 2, 3]
        #if (_I <= column)
            #define_eval _FACTOR 'n$_r[(column - _I)]'
        #else
            #define_eval _FACTOR 'n$_wrapped_r[(column - _I + 3)]'
        #endif
        #if (_I > 0)
            _wide_product(_high, _low, h[_I], _FACTOR)
            alu[word, word, +, _low]
            alu[upper, upper, +carry, _high]
        #elif (column > 0)
            poly1305_add_top(upper, h, n$_wrapped_r[(column - 1)])
            _wide_product(_high, _low, h[0], _FACTOR)
            alu[word, upper, +, _low]
            alu[upper, _high, +carry, 0]
        #else
            _wide_product(upper, word, h[0], _FACTOR)
        #endif
    #endloop
.end
#endm

#macro _wide_product(high, low, left, right)
    mul32(low, left, right)
    mul_step[high, --], 32x32_last2
#endm

// h = top:words, with each 4 in top taken out and added at the bottom as a 5. h stays below twice the modulus.
#macro poly1305_fold(words, top)
.begin
    .reg _fives _fours
    alu[_fours, top, AND~, 3]
    alu_shf[_fives, --, B, top, >>2]
    alu[_fives, _fives, +, _fours]
    alu[top, top, AND, 3]
    alu[n$_h[0], words[0], +, _fives]
    #for _I [1, 2, 3]
        alu[n$_h[_I], words[_I], +carry, 0]
    #endloop
    alu[n$_h[4], top, +carry, 0]
.end
#endm

// tag = h, wholly reduced, plus the key's second half, `pad`. The tag is 16 bytes as they lie in memory.
#macro poly1305_finish(tag, pad)
.begin
    .reg _sum[4] _excess _fours
    _await_own_writes(0)

    // If h + 5 reaches 2^130, the modulus must come off h. In its low 128 bits, that is adding 5.
    alu[--, n$_h[0], +, 5]
    #for _I [1, 2, 3]
        alu[--, n$_h[_I], +carry, 0]
    #endloop
    alu[_excess, n$_h[4], +carry, 0]
    alu[_fours, _excess, AND, 4]
    alu_shf[_excess, --, B, _excess, >>2]
    alu[_excess, _excess, +, _fours]
    alu[_sum[0], n$_h[0], +, _excess]
    #for _I [1, 2, 3]
        alu[_sum[_I], n$_h[_I], +carry, 0]
    #endloop

    _add_four_words(_sum, _sum, pad)
    #for _I [0, 1, 2, 3]
        swap_bytes(tag[_I], _sum[_I])
    #endloop
.end
#endm
