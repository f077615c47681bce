// RC6, with 32-bit words.
//
// It is two RC5s side by side, on the words (a, b) and (c, d). A round scrambles b and d by a multiply.
// Each result is XORed into its neighbour, and says how far to rotate the other's neighbour.
//
// The words then move along: (a, b, c, d) becomes (b, c, d, a). That needs no moves here. A round leaves
// the new a in c's register and the new c in a's, and after two rounds every word is in its place again.

// dest = (x * (2x + 1)) <<< 5
#macro rc6_scramble(dest, x)
.begin
    .reg odd product
    #if (OPT_REDUCE)        // the shifter doubles x on its way to the ALU
        alu_shf[odd, 1, OR, x, <<1]
    #else
        times(odd, x, 2)
        alu[odd, odd, +, 1]
    #endif
    mul32(product, x, odd)
    rotl(dest, product, 5)
.end
#endm

#macro rc6_round(a, b, c, d)
.begin
    .reg t u a_mixed c_mixed a_rotated c_rotated
    rc6_scramble(t, b)
    rc6_scramble(u, d)
    alu[a_mixed, a, XOR, t]
    alu[c_mixed, c, XOR, u]
    rotl_by(a_rotated, a_mixed, u)
    rotl_by(c_rotated, c_mixed, t)
    key_alu(c, a_rotated, +)
    key_alu(a, c_rotated, +)
.end
#endm

#macro rc6_inverse_round(a, b, c, d)
.begin
    .reg t u a_mixed c_mixed a_rotated c_rotated
    rc6_scramble(t, b)
    rc6_scramble(u, d)
    key_alu(c_rotated, a, -)
    key_alu(a_rotated, c, -)
    rotr_by(c_mixed, c_rotated, t)
    rotr_by(a_mixed, a_rotated, u)
    alu[c, c_mixed, XOR, u]
    alu[a, a_mixed, XOR, t]
.end
#endm

#macro rc6_two_rounds(x)
    key_fetch(4)
    rc6_round(x[0], x[1], x[2], x[3])
    rc6_round(x[1], x[0], x[3], x[2])
#endm

#macro rc6_two_inverse_rounds(x)
    key_fetch(4)
    rc6_inverse_round(x[1], x[0], x[3], x[2])
    rc6_inverse_round(x[0], x[1], x[2], x[3])
#endm

#macro rc6_whiten(first, second, op)
    key_fetch(2)
    key_alu(first, first, op)
    key_alu(second, second, op)
#endm

#macro encrypt_block(block)
    rc6_whiten(block[1], block[3], +)
    rounds((ROUNDS / 2), rc6_two_rounds, block)
    rc6_whiten(block[0], block[2], +)
#endm

// The host supplies the keys in reverse order.
#macro decrypt_block(block)
    rc6_whiten(block[2], block[0], -)
    rounds((ROUNDS / 2), rc6_two_inverse_rounds, block)
    rc6_whiten(block[3], block[1], -)
#endm
