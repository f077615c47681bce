// IDEA. A block is four 16-bit parts, mixed by XOR, addition modulo 65536 and multiplication
// modulo 65537. Decryption is the same, with subkeys that the host has inverted.
//
// Each part has a register. Only the multiplication cares what is in the upper half, so only it clears that.
// It is the library's key_mul65537, which multiplies by the next subkey.

#macro idea_round(x)
.begin
    .reg a b c d a_xor_c b_xor_d upper middle lower both
    key_fetch(6)
    key_mul65537(a, x[0])
    key_alu(b, x[1], +)
    key_alu(c, x[2], +)
    key_mul65537(d, x[3])

    alu[a_xor_c, a, XOR, c]
    alu[b_xor_d, b, XOR, d]
    key_mul65537(upper, a_xor_c)
    alu[middle, b_xor_d, +, upper]
    key_mul65537(lower, middle)
    alu[both, upper, +, lower]

    // Two registers that meet must be in different banks, so a, c and lower cannot all meet each other.
    alu[x[1], c, XOR, lower]
    alu[x[0], x[1], XOR, a_xor_c]       // a ^ lower
    alu[x[2], b, XOR, both]
    alu[x[3], x[2], XOR, b_xor_d]       // d ^ both
.end
#endm

#macro encrypt_block(block)
.begin
    .reg parts[4] first third
    alu_shf[parts[0], --, B, block[0], >>16]
    move(parts[1], block[0])
    alu_shf[parts[2], --, B, block[1], >>16]
    move(parts[3], block[1])

    rounds(ROUNDS, idea_round, parts)

    // The output step, which also undoes the last round's exchange of the middle parts.
    key_fetch(4)
    key_mul65537(first, parts[0])
    key_alu(block[0], parts[2], +)
    key_alu(third, parts[1], +)
    key_mul65537(block[1], parts[3])
    ld_field[block[0], 1100, first, <<16]
    ld_field[block[1], 1100, third, <<16]
.end
#endm

#macro decrypt_block(block)
    encrypt_block(block)
#endm
