// IDEA. A block is four 16-bit parts, mixed by XOR, addition modulo 65536 and multiplication
// modulo 65537. Decryption is the same, with subkeys that the host has inverted.
//
// Each part has a register. Only the multiplication cares what is in the upper half, so only it clears that.

// dest = source * the next subkey, modulo 65537, where 0 stands for 65536.
// Since 65536 is -1, the remainder is the product's low half less its high half, plus 1 after a borrow.
#macro idea_multiply(dest, source)
.begin
    .reg factor subkey product low high excess sum
    ld_field_w_clr[factor, 0011, source]
    key_load(subkey)
    #if (OPT_REDUCE)        // both factors are narrow, which saves two of the multiplier's steps
        mul16(product, factor, subkey)
    #else
        mul32(product, factor, subkey)
    #endif
    ld_field_w_clr[low, 0011, product]      // keeps the flags of the product
    bne[done#], defer[3]
        alu_shf[high, --, B, product, >>16]
        alu[excess, high, -, low]           // carries if high is the greater
        alu[dest, 1, -carry, excess]        // low - high + carry

    // A factor was 65536, or -1, so the result is 65537 less the other.
    alu[sum, factor, +, subkey]
    alu[dest, 1, -, sum]
done#:
.end
#endm

#macro idea_round(x)
.begin
    .reg a b c d a_xor_c b_xor_d upper middle lower both
    key_fetch(6)
    idea_multiply(a, x[0])
    key_alu(b, x[1], +)
    key_alu(c, x[2], +)
    idea_multiply(d, x[3])

    alu[a_xor_c, a, XOR, c]
    alu[b_xor_d, b, XOR, d]
    idea_multiply(upper, a_xor_c)
    alu[middle, b_xor_d, +, upper]
    idea_multiply(lower, middle)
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
    idea_multiply(first, parts[0])
    key_alu(block[0], parts[2], +)
    key_alu(third, parts[1], +)
    idea_multiply(block[1], parts[3])
    ld_field[block[0], 1100, first, <<16]
    ld_field[block[1], 1100, third, <<16]
.end
#endm

#macro decrypt_block(block)
    encrypt_block(block)
#endm
