// Other traffic, for `study offload`: every thread keeps one reference in flight until cycle CYCLES.
//
//   -D STREAM=0     one-word reads of scratch, as a cipher's table look-ups are
//   -D STREAM=1     64-byte reads and writes of RDRAM, as packets on their way through the chip are

#include <stdmac.uc>

#define_eval SPAN (1 << 20)
.local_mem table SCRATCH 4
.local_mem packets DRAM SPAN 128
.reg base offset now $word $$data[16]
.sig done
.set $$data

    local_csr_rd[ACTIVE_CTX_STS]
    immed[offset, 0]
    alu_shf[offset, --, B, offset, <<24]            // each thread starts at a place of its own
    alu_shf[offset, --, B, offset, >>12]
    #if (STREAM)
        immed32(base, packets)
    #else
        immed32(base, table)
    #endif
.repeat
    #if (STREAM)
        dram[read, $$data[0], base, offset, 8], sig_done[done]
        ctx_arb[done]
        alu[offset, offset, +, 64]
        dram[write, $$data[0], base, offset, 8], sig_done[done]
        ctx_arb[done]
        alu[offset, offset, +, 64]
        alu_op(offset, offset, AND, (SPAN - 1))
    #else
        scratch[read, $word, base, 0, 1], ctx_swap[done]
    #endif
    local_csr_rd[TIMESTAMP_LOW]                     // it counts every 16 cycles
    immed[now, 0]
.until (now >= (CYCLES / 16))
    ctx_arb[kill]
