// XTEA, as an example of an algorithm of your own. Run it with: npemu run xtea.py
//
// A block is two big-endian words. Each round updates one from the other, and then the other way round.
// The host has already added the running sum to the key, so each half of a round needs one word of K.

// target op= (((source << 4) ^ (source >> 5)) + source) ^ next key word
#macro xtea_half(target, op, source)
.begin
    .reg left right mix
    alu_shf[left, --, B, source, <<4]
    alu_shf[right, --, B, source, >>5]
    alu[mix, left, XOR, right]
    alu[mix, mix, +, source]
    key_alu(mix, mix, XOR)
    alu[target, target, op, mix]
.end
#endm

#macro xtea_round(block)
    key_fetch(2)
    xtea_half(block[0], +, block[1])
    xtea_half(block[1], +, block[0])
#endm

#macro xtea_inverse_round(block)
    key_fetch(2)
    xtea_half(block[1], -, block[0])
    xtea_half(block[0], -, block[1])
#endm

#macro encrypt_block(block)
    rounds(ROUNDS, xtea_round, block)
#endm

#macro decrypt_block(block)
    rounds(ROUNDS, xtea_inverse_round, block)
#endm
