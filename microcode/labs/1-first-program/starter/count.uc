// Adds up TRIPS + ... + 2 + 1.

#ifndef TRIPS
#define TRIPS 10
#endif

.reg total left                     // name two registers; the assembler finds places for them

    immed[total, 0]                 // total = 0
    immed[left, TRIPS]
again#:
    alu[total, total, +, left]      // total = total + left
    alu[left, left, -, 1]           // this also sets the flags...
    bne[again#]                     // ...so this branches if left is not zero
    ctx_arb[kill]                   // end the thread
