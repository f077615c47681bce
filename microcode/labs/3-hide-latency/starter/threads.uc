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

    // TO DO: as it is, every thread does all the words. Give each a share of its own.
    immed[offset, 0]                // in bytes
    immed[left, WORDS]

    start_at(offset)
next#:
    ask($entry, arrived)
    ctx_arb[arrived]                // sleep; another thread may run
    stir($entry)
    alu[left, left, -, 1]
    bne[next#]
    ctx_arb[kill]
