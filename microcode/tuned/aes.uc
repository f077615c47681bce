// AES with every look-up in local memory.
//
// The classic tables T1 to T3 are T0 rotated by one to three bytes, so rotating a column's sum can stand
// in for them. Local memory holds two tables, interleaved as T. Encryption has T0 and T1 there, and needs
// one rotate a column; its last round finds the plain S-box in the middle bytes of T0. Decryption has T0
// and the inverse S-box, and needs three.
//
// The four columns advance together, a row at a time, which makes groups of four look-ups. The key joins
// a column half way, so the host has rotated it by 16 bits.

#include <lib/tuned/local.uc>

require_at_zero(T)
index_mask(entry_mask, 8, 3)

#define FIRST_TABLE *l$index0[0]
#define SECOND_TABLE *l$index0[1]

#macro aes_each_column(step, sums)
    #for COLUMN [0, 1, 2, 3]
        step(sums[COLUMN])
    #endloop
#endm

// Looks up one row of every column. ShiftRows says which old column supplies the byte.
#macro aes_row(state, row, step, sums)
    #for COLUMN [0, 1, 2, 3]
        #if (DECRYPT)
            locate(address[COLUMN], entry_mask, state[((COLUMN - row) & 3)], (24 - 8 * row))
        #else
            locate(address[COLUMN], entry_mask, state[((COLUMN + row) & 3)], (24 - 8 * row))
        #endif
    #endloop
    point_at_four()
    aes_each_column(step, sums)
#endm

// ---- What happens to one column

#macro aes_add_key(sum)
    key_alu(sum, sum, XOR)
#endm

#macro aes_start_with_key(sum)
    key_alu(sum, FIRST_TABLE, XOR)
#endm

#macro aes_start(sum)
    move(sum, FIRST_TABLE)
#endm

#macro aes_start_rotated(sum)
    rotr(sum, FIRST_TABLE, 8)
#endm

#macro aes_add_first(sum)
    alu[sum, sum, XOR, FIRST_TABLE]
#endm

#macro aes_add_second(sum)
    alu[sum, sum, XOR, SECOND_TABLE]
#endm

#macro aes_rotate_8(sum)
    rotr(sum, sum, 8)
#endm

#macro aes_rotate_16(sum)
    rotr(sum, sum, 16)
#endm

// ---- The rounds

// column = ((key ^ T0[row 2] ^ T1[row 3]) >>> 16) ^ T0[row 0] ^ T1[row 1]
#macro aes_round(sums, state)
    key_fetch(4)
    #if (_TIER_K == _REGISTERS)
        aes_row(state, 2, aes_start_with_key, sums)
    #else       // a key in memory may need a wait, or the one local-memory operand
        aes_row(state, 2, aes_start, sums)
        aes_each_column(aes_add_key, sums)
    #endif
    aes_row(state, 3, aes_add_second, sums)
    aes_each_column(aes_rotate_16, sums)
    aes_row(state, 0, aes_add_first, sums)
    aes_row(state, 1, aes_add_second, sums)
#endm

// column = ((((T0[row 3] >>> 8) ^ T0[row 2] ^ key) >>> 8) ^ T0[row 1]) >>> 8) ^ T0[row 0]
#macro aes_inverse_round(sums, state)
    key_fetch(4)
    aes_row(state, 3, aes_start_rotated, sums)
    aes_row(state, 2, aes_add_first, sums)
    aes_each_column(aes_add_key, sums)
    aes_each_column(aes_rotate_8, sums)
    aes_row(state, 1, aes_add_first, sums)
    aes_each_column(aes_rotate_8, sums)
    aes_row(state, 0, aes_add_first, sums)
#endm

// The last round only substitutes. Bytes 2 and 1 of this entry hold the S-box.
#define SUBSTITUTED *l$index0[DECRYPT]

#macro aes_top_byte(sum)
    alu_shf[sum, --, B, SUBSTITUTED, <<8]
#endm

#macro aes_second_byte(sum)
    ld_field[sum, 0100, SUBSTITUTED]
#endm

#macro aes_third_byte(sum)
    ld_field[sum, 0010, SUBSTITUTED]
#endm

#macro aes_bottom_byte(sum)
    ld_field[sum, 0001, SUBSTITUTED, >>8]
#endm

#macro aes_last_round(sums, state)
    key_fetch(4)
    aes_row(state, 0, aes_top_byte, sums)
    aes_row(state, 1, aes_second_byte, sums)
    aes_row(state, 2, aes_third_byte, sums)
    aes_row(state, 3, aes_bottom_byte, sums)
    aes_each_column(aes_add_key, sums)
#endm

// The state goes back and forth between two sets of registers.
#macro aes_rounds(block, round)
.begin
    .reg other[4]
    key_fetch(4)
    aes_each_column(aes_add_key, block)
    round(other, block)
    #repeat (ROUNDS / 2 - 1)
        round(block, other)
        round(other, block)
    #endloop
    aes_last_round(block, other)
.end
#endm

#macro encrypt_block(block)
    aes_rounds(block, aes_round)
#endm

#macro decrypt_block(block)
    aes_rounds(block, aes_inverse_round)
#endm
