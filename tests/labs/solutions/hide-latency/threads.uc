// Does the job of work.uc. Every thread runs this same code, from the top, with registers of its own.
// Run it with --threads N -D THREADS=N.

#include "work.uc"

#ifndef THREADS
#define THREADS 1
#endif

.reg thread offset left $entry
.sig arrived

    local_csr_rd[ACTIVE_CTX_STS]
    immed[thread, 0]
    alu[thread, thread, AND, 7]     // this thread's number, from 0

    immed[offset, 0]
    immed[left, (WORDS / THREADS)]
.while (thread != 0)
    alu[offset, offset, +, left]
    alu[thread, thread, -, 1]
.endw
    alu_shf[offset, --, B, offset, <<2]

    start_at(offset)
next#:
    ask($entry, arrived)
    ctx_arb[arrived]                // sleep; another thread may run
    stir($entry)
    alu[left, left, -, 1]
    bne[next#]
    ctx_arb[kill]
