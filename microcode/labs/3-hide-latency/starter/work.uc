// The job that threads.uc and overlap.uc share. You need not change this file.
//
// For each of the 120 words at local 0: look its top 12 bits up in a table in SRAM, stir the entry,
// and store the result at the same offset from local 512.

#define WORDS 120
#define RESULTS 512

// Points *l$index0 at the message and *l$index1 at the results, `offset` bytes in.
// Each thread has its own two pointers.
#macro start_at(offset)
.begin
    .reg target
    local_csr_wr[ACTIVE_LM_ADDR_0, offset]
    immed[target, RESULTS]
    alu[target, target, +, offset]
    local_csr_wr[ACTIVE_LM_ADDR_1, target]
    nop                             // a pointer takes three instructions to change
    nop
    nop
.end
#endm

// Takes the next word of the message, and asks SRAM for its entry. It does not wait.
#macro ask(entry, signal)
.begin
    .reg address
    alu[address, --, B, *l$index0++]
    alu_shf[address, --, B, address, >>20]
    alu_shf[address, --, B, address, <<2]
    sram[read, entry, address, 0, 1], sig_done[signal]
.end
#endm

// Stirs an entry that has arrived, and stores it as the next result.
#macro stir(entry)
.begin
    .reg x turned
    alu[x, --, B, entry]
#repeat (12)
    alu_shf[turned, --, B, x, <<rot7]
    alu[x, x, +, turned]
    alu_shf[turned, --, B, x, >>11]
    alu[x, x, XOR, turned]
#endloop
    alu[*l$index1++, --, B, x]
.end
#endm
