// Adds up COUNT words of SRAM, and writes the total to scratch.
//   npemu run sum.uc -D COUNT=4 --load sram:0=words.bin --dump scratch:0:4

#ifndef COUNT
#define COUNT 8
#endif

.reg address, left, total, $word, $result
.sig done

    immed[address, 0]
    immed[left, COUNT]
    immed[total, 0]
next#:
    sram[read, $word, address, 0, 1], ctx_swap[done]    // sleep until the word is here
    alu[total, total, +, $word]
    alu[address, address, +, 4]
    alu[left, left, -, 1]
    bne[next#]

    alu[$result, --, b, total]
    scratch[write, $result, left, 0, 1], ctx_swap[done] // `left` is 0 by now
    ctx_arb[kill]
