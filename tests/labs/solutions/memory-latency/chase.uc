// Follows a chain through all four tiers. Each word that is read says where the next one is:
//
//   a = the word at scratch 0
//   b = the word of SRAM         at byte address (a AND 0xfc)
//   c = the word of RDRAM        at byte address (b AND 0xf8)
//   d = the word of local memory at byte address (c AND 0xfc)
//
// It writes a, b, c and d to scratch 64.

.reg base address $in $$pair[2] $out[4]
.sig done pair_done

    immed[base, 0]
    scratch[read, $in, base, 0, 1], ctx_swap[done]
    alu[$out[0], --, B, $in]
    alu[address, $in, AND, 0xfc]

    sram[read, $in, address, 0, 1], ctx_swap[done]
    alu[$out[1], --, B, $in]
    alu[address, $in, AND, 0xf8]

    dram[read, $$pair[0], address, 0, 1], sig_done[pair_done]
    ctx_arb[pair_done]
    alu[address, $$pair[0], AND, 0xfc]

    local_csr_wr[ACTIVE_LM_ADDR_0, address]
    alu[$out[2], --, B, $$pair[0]]
    nop
    nop
    alu[$out[3], --, B, *l$index0]

    scratch[write, $out[0], base, 64, 4], ctx_swap[done]
    ctx_arb[kill]
