// Follows a chain through all four tiers. Each word that is read says where the next one is:
//
//   a = the word at scratch 0
//   b = the word of SRAM         at byte address (a AND 0xfc)
//   c = the word of RDRAM        at byte address (b AND 0xf8)
//   d = the word of local memory at byte address (c AND 0xfc)
//
// It writes a, b, c and d to scratch 64.

.reg base address $in $out[4]
.sig done

    immed[base, 0]
    scratch[read, $in, base, 0, 1], ctx_swap[done]
    alu[$out[0], --, B, $in]
    alu[address, $in, AND, 0xfc]

    // TO DO: read b, c and d in place of these zeros
    immed[$out[1], 0]
    immed[$out[2], 0]
    immed[$out[3], 0]

    scratch[write, $out[0], base, 64, 4], ctx_swap[done]
    ctx_arb[kill]
