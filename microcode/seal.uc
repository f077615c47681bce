// SEAL 3.0, with big-endian output.
//
// The key makes three tables. The keystream comes in runs of 1,024 bytes, and each run starts afresh from
// a counter and four words of R. Eight look-ups in T then stir the four words of state for each 16 bytes,
// and four words of S mask the state on its way out.
//
// Every look-up in T needs the result of the one before, so they cannot overlap.

.reg state[4]
.reg saved[4]       // taken from the state at the start of a run, and mixed back in after each block
.reg first_count    // the IV
.reg position       // words of keystream so far: 8 bits index S, 2 choose the run, and the rest add to the IV

// The next four entries of a table. They are ready after lookups_done().
#macro seal_four_entries(dest, table, index)
    #for WORD [0, 1, 2, 3]
        lookup(dest[WORD], B, table, index, 0)
        alu[index, index, +, 1]
    #endloop
#endm

// One step: next op= the entry of T that bits 10:2 of `offset` pick, and word >>>= 9.
#macro seal_step(word, next, op, offset)
    lookup(next, op, T, offset, 2)
    rotr(word, word, 9)
    lookups_done()
#endm

#macro seal_stir(x)
    seal_step(x[0], x[1], +, x[0])
    seal_step(x[1], x[2], +, x[1])
    seal_step(x[2], x[3], +, x[2])
    seal_step(x[3], x[0], +, x[3])
#endm

#macro seal_start_run()
.begin
    .reg index carried count
    alu_shf[index, --, B, position, >>6]        // four times the run's number
    seal_four_entries(state, R, index)
    alu_shf[carried, --, B, position, >>10]
    alu[count, first_count, +, carried]
    lookups_done()
    alu[state[0], state[0], XOR, count]
    #if (HAS_ROTATE_XOR)        // neighbouring words of the state are in different banks, so each needs its count
    .begin
        .reg other_count
        move(other_count, count)
        rotr_xor(state[1], other_count, 8)
        rotr_xor(state[3], other_count, 24)
    .end
    #else
        rotr_xor(state[1], count, 8)
        rotr_xor(state[3], count, 24)
    #endif
    rotr_xor(state[2], count, 16)

    rounds(2, seal_stir, state)
    move(saved[0], state[3])
    move(saved[1], state[1])
    move(saved[2], state[0])
    move(saved[3], state[2])
    seal_stir(state)
.end
#endm

// The eight steps of a block. p and q are running offsets into T. A look-up ignores their low two bits,
// but those are cleared before each addition, or they could carry.
#macro seal_advance(x)
.begin
    .reg p q
    alu[p, x[0], AND~, 3]
    seal_step(x[0], x[1], +, p)
    alu[x[1], x[1], XOR, x[0]]

    alu[q, x[1], AND~, 3]
    seal_step(x[1], x[2], XOR, q)
    alu[x[2], x[2], +, x[1]]

    seal_add_offset(p, x[2])
    seal_step(x[2], x[3], +, p)
    alu[x[3], x[3], XOR, x[2]]

    seal_add_offset(q, x[3])
    seal_step(x[3], x[0], XOR, q)
    alu[x[0], x[0], +, x[3]]

    seal_add_offset(p, x[0])
    seal_step(x[0], x[1], XOR, p)
    seal_add_offset(q, x[1])
    seal_step(x[1], x[2], +, q)
    alu[p, p, +, x[2]]
    seal_step(x[2], x[3], XOR, p)
    alu[q, q, +, x[3]]
    seal_step(x[3], x[0], +, q)
.end
#endm

#macro seal_add_offset(offset, word)
    alu[offset, offset, +, word]
    alu[offset, offset, AND~, 3]
#endm

#macro seal_mix_in(u, v)
    alu[state[0], state[0], +, u]
    alu[state[1], state[1], +, v]
    alu[state[2], state[2], XOR, u]
    alu[state[3], state[3], XOR, v]
#endm

#macro stream_start(iv)
    move(first_count, iv[0])
    immed[position, 0]
    .set state saved        // the first block starts a run, which fills them
#endm

#macro stream_block(block)
    alu[--, position, AND, 0xff]
    bne[running#]
    seal_start_run()
running#:
    seal_four_entries(block, S, position)
    seal_advance(state)
    alu[block[0], block[0], +, state[1]]
    alu[block[1], block[1], XOR, state[2]]
    alu[block[2], block[2], +, state[3]]
    alu[block[3], block[3], XOR, state[0]]

    // Blocks take turns with the two saved pairs. The position is already that of the next block.
    br_bclr[position, 2, second_pair#]
    seal_mix_in(saved[0], saved[1])
    br[done#]
second_pair#:
    seal_mix_in(saved[2], saved[3])
done#:
#endm
