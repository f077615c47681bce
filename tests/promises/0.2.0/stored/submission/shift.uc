// npemu-student: 1001
.reg base $in $out
.sig done
    immed[base, 0]
    scratch[read, $in, base, 0, 1], ctx_swap[done]
    alu_shf[$out, --, B, $in, <<8]
    scratch[write, $out, base, 64, 1], ctx_swap[done]
    ctx_arb[kill]
