// Twofish, at 33 instructions a round, none of them lost to the pointer's delay or to the swap.

#include <lib/tuned/split.uc>

// The round function: (f0, f1) from the words (a, b) and the next two keys. It also rotates `turning`
// left by one bit, as that fills the swap's second defer slot.
#macro twofish_f(f0, f1, a, b, turning)
.begin
    .reg t0 t1 sum0 sum1
    .reg read $a2 $a3 $b2 $b3
    .sig a2_read a3_read b2_read b3_read

    // t0 = g(a) and t1 = g(b <<< 8)
    start_read($a3, a3_read, S3, a, 24)
    start_read($b3, b3_read, S3, b, 16)
    start_read($a2, a2_read, S2, a, 16)
    start_read($b2, b2_read, S2, b, 8)
    locate(address[0], pair_mask, a, 0)
    locate(address[1], pair_mask, b, 24)
    locate(address[2], pair_mask, a, 8)
    locate(address[3], pair_mask, b, 0)
    point_at_four()
    move(t0, S0_ENTRY)
    move(t1, S0_ENTRY)
    alu[t0, t0, XOR, S1_ENTRY]
    ctx_arb[a2_read, a3_read, b2_read, b3_read], defer[2]
        alu[t1, t1, XOR, S1_ENTRY]
        rotl(turning, turning, 1)
    alu[t0, t0, XOR, $a2]
    alu[t0, t0, XOR, $a3]
    alu[t1, t1, XOR, $b2]
    alu[t1, t1, XOR, $b3]

    alu[sum0, t0, +, t1]
    alu[sum1, sum0, +, t1]
    key_alu(f0, sum0, +)
    key_alu(f1, sum1, +)
.end
#endm

#macro twofish_round(a, b, c, d)
.begin
    .reg f0 f1
    key_fetch(2)
    #if (DECRYPT)
        twofish_f(f0, f1, a, b, c)
        alu[c, c, XOR, f0]
        alu[d, d, XOR, f1]
        rotr(d, d, 1)
    #else
        twofish_f(f0, f1, a, b, d)
        alu[c, c, XOR, f0]
        rotr(c, c, 1)
        alu[d, d, XOR, f1]
    #endif
.end
#endm

#macro twofish_whiten(dest, a, b, c, d)
    key_fetch(4)
    key_alu(dest[0], a, XOR)
    key_alu(dest[1], b, XOR)
    key_alu(dest[2], c, XOR)
    key_alu(dest[3], d, XOR)
#endm

#macro encrypt_block(block)
.begin
    .reg x[4]
    twofish_whiten(x, block[0], block[1], block[2], block[3])
    #repeat (ROUNDS / 2)
        twofish_round(x[0], x[1], x[2], x[3])
        twofish_round(x[2], x[3], x[0], x[1])
    #endloop
    twofish_whiten(block, x[2], x[3], x[0], x[1])
.end
#endm

#macro decrypt_block(block)
    encrypt_block(block)
#endm
