// IDEA, with a multiplication of eight instructions where the classic kernel's takes eleven.
//
// The subkey goes to the multiplier from where it is. The multiplier's two steps read only the low half
// of the other factor, so nothing clears the upper halves. And one subtraction reduces the product.

#include <lib/tuned/factors.uc>

// dest = source * the next subkey, modulo 65537, where 0 stands for 65536. dest is not source.
#macro idea_multiply(dest, source)
.begin
    .reg spare product turned difference sum
    key_as_factor(spare)
    mul16(product, _KEY, source)
    bne[done#], defer[3]
        rotl(turned, product, 16)
        alu[difference, product, -, turned]     // low - high, which carries if high is the greater
        alu[dest, difference, +carry, 0]

    // A factor was 65536, or -1, so the result is 65537 less the other.
    alu[sum, source, +, _KEY]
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
    #repeat (ROUNDS)
        idea_round(parts)
    #endloop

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
