// The xorshift random number generator: 100 steps from the word at scratch 0. The result goes to scratch 64.
// One step is:   x ^= x << 13;   x ^= x >> 17;   x ^= x << 5

.reg base x shifted left $in $out
.sig done

    immed[base, 0]
    scratch[read, $in, base, 0, 1], ctx_swap[done]
    alu[x, --, B, $in]
    immed[left, 100]
step#:
    alu_shf[shifted, --, B, x, <<13]
    alu[x, x, XOR, shifted]
    alu_shf[shifted, --, B, x, >>17]
    alu[left, left, -, 1]
    bne[step#], defer[3]
    alu[x, x, XOR, shifted]
    alu_shf[shifted, --, B, x, <<5]
    alu[x, x, XOR, shifted]

    alu[$out, --, B, x]
    scratch[write, $out, base, 64, 1], ctx_swap[done]
    ctx_arb[kill]
