// Times one reference with the ME's cycle counter, and leaves the count in `elapsed`.
// With no -D it reads one word of scratch. Add -D SRAM or -D DRAM, -D WRITE, or -D COUNT=8.

#ifndef COUNT
#define COUNT 1
#endif
#ifdef WRITE
#define OPERATION write
#else
#define OPERATION read
#endif

// Reading a control register takes two instructions: the immed receives the value.
#macro read_clock(into)
    local_csr_rd[PROFILE_COUNT]
    immed[into, 0]
#endm

.reg address before after elapsed
.sig done

    immed[address, 0]
.begin
    .reg $words[8] $$pairs[16]      // scratch and SRAM use $ registers; RDRAM uses $$, two at a time
    .set $words $$pairs             // what a write sends does not matter here

    read_clock(before)
#if defined(DRAM)
    dram[OPERATION, $$pairs[0], address, 0, COUNT], sig_done[done]
#elif defined(SRAM)
    sram[OPERATION, $words[0], address, 0, COUNT], sig_done[done]
#else
    scratch[OPERATION, $words[0], address, 0, COUNT], sig_done[done]
#endif
    ctx_arb[done]                   // sleep until the memory signals
    read_clock(after)
.end

    alu[elapsed, after, -, before]
    ctx_arb[kill]
