// Blowfish, at 15 instructions a round, none of them lost to the pointer's delay or to the swap.

#include <lib/tuned/split.uc>

// right ^= the next key ^ F(left). The classic kernel adds that key at the start of the next round.
#macro blowfish_round(left, right)
.begin
    .reg f
    .reg read $third $fourth
    .sig third_read fourth_read
    start_read($third, third_read, S2, left, 8)
    start_read($fourth, fourth_read, S3, left, 0)
    locate(address[0], pair_mask, left, 24)
    locate(address[1], pair_mask, left, 16)
    point_at(address[0])
    point_at(address[1])
    key_alu(right, right, XOR)
    ctx_arb[third_read, fourth_read], defer[2]
        move(f, S0_ENTRY)
        alu[f, f, +, S1_ENTRY]
    alu[f, f, XOR, $third]
    alu[f, f, +, $fourth]
    alu[right, right, XOR, f]
.end
#endm

#macro encrypt_block(block)
.begin
    .reg left right
    key_fetch(2)
    key_alu(left, block[0], XOR)
    move(right, block[1])
    #repeat (ROUNDS / 2)
        blowfish_round(left, right)
        key_fetch(2)
        blowfish_round(right, left)
    #endloop
    key_alu(block[0], right, XOR)       // the halves come out exchanged
    move(block[1], left)
.end
#endm

#macro decrypt_block(block)
    encrypt_block(block)
#endm
