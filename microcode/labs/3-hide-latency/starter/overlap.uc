// Does the job of work.uc on one thread.

#include "work.uc"

.reg offset left $entry
.sig arrived

    immed[offset, 0]
    immed[left, WORDS]
    start_at(offset)

    // TO DO: keep SRAM busy with later words while this one is stirred.
next#:
    ask($entry, arrived)
    ctx_arb[arrived]
    stir($entry)
    alu[left, left, -, 1]
    bne[next#]
    ctx_arb[kill]
