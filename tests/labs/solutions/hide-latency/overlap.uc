// Does the job of work.uc on one thread.

#include "work.uc"

#macro finish(entry, signal)
    ctx_arb[signal]
    stir(entry)
#endm

.reg offset left $a $b $c $d
.sig got_a got_b got_c got_d

    immed[offset, 0]
    immed[left, (WORDS / 4 - 1)]
    start_at(offset)

    // Three reads are in flight while the fourth entry is stirred.
#for R [a, b, c, d]
    ask($/**/R, got_/**/R)
#endloop
next#:
#for R [a, b, c, d]
    finish($/**/R, got_/**/R)
    ask($/**/R, got_/**/R)
#endloop
    alu[left, left, -, 1]
    bne[next#]
#for R [a, b, c, d]
    finish($/**/R, got_/**/R)
#endloop
    ctx_arb[kill]
