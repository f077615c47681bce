// RC5, with 32-bit words.
//
// There are no tables. Each half of the block is XORed with the other, rotated by the other, and has a
// round key added. The stock ME rotates only right by a register, so encryption costs one more
// instruction a half round than decryption does.

// x = ((x ^ y) <<< y) + the next key
#macro rc5_half(x, y)
.begin
    .reg mixed rotated
    alu[mixed, x, XOR, y]
    rotl_by(rotated, mixed, y)
    key_alu(x, rotated, +)
.end
#endm

// x = ((x - the next key) >>> y) ^ y
#macro rc5_inverse_half(x, y)
.begin
    .reg mixed rotated
    key_alu(rotated, x, -)
    rotr_by(mixed, rotated, y)
    alu[x, mixed, XOR, y]
.end
#endm

#macro rc5_round(block)
    key_fetch(2)
    rc5_half(block[0], block[1])
    rc5_half(block[1], block[0])
#endm

#macro rc5_inverse_round(block)
    key_fetch(2)
    rc5_inverse_half(block[1], block[0])
    rc5_inverse_half(block[0], block[1])
#endm

#macro rc5_whiten(first, second, op)
    key_fetch(2)
    key_alu(first, first, op)
    key_alu(second, second, op)
#endm

#macro encrypt_block(block)
    rc5_whiten(block[0], block[1], +)
    rounds(ROUNDS, rc5_round, block)
#endm

// The host supplies the keys in reverse order.
#macro decrypt_block(block)
    rounds(ROUNDS, rc5_inverse_round, block)
    rc5_whiten(block[1], block[0], -)
#endm
