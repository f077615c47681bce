// SHA-256 (FIPS 180-4).
//
// The 64 steps are written out, by the preprocessor. A step changes only two of its eight registers, and
// the next step takes them all in a new order. The message schedule needs only its last 16 words, so it
// overwrites the block. Over a third of the work is rotates, because the shifter cannot feed an XOR.

#include "sha256/constants.uc"

// The standard's capital sigmas: three rotations of x, XORed together.
#macro sha256_spread(result, x, first, second, third)
    rotr(result, x, first)
    rotr_xor(result, x, second)
    rotr_xor(result, x, third)
#endm

// Its small sigmas, of word t of the schedule: two rotations and a shift.
#macro sha256_stir(result, t, first, second, shift)
.begin
    .reg word
    move(word, MESSAGE(((t) & 15)))         // the shifter reaches only eight words of local memory
    rotr(result, word, first)
    rotr_xor(result, word, second)
    alu_shf[word, --, B, word, >>shift]
    alu[result, result, XOR, word]
.end
#endm

// W[t] = W[t-16] + stir(W[t-15]) + W[t-7] + stir(W[t-2]), once the block's own words are used up
#macro sha256_extend(t)
    #if (t >= 16)
    .begin
        .reg early late
        sha256_stir(early, (t - 15), 7, 18, 3)
        sha256_stir(late, (t - 2), 17, 19, 10)
        alu[early, early, +, late]
        alu[early, early, +, MESSAGE(((t - 7) & 15))]
        alu[MESSAGE((t & 15)), early, +, MESSAGE((t & 15))]
    .end
    #endif
#endm

// dest = the step's constant + W[t]. This much does not depend on the state, so a helper ME can do it.
#macro sha256_addend(dest)
    sha256_extend(SHA256_STEP)
    constant_alu(dest, MESSAGE((SHA256_STEP & 15)), +, SHA256_K/**/SHA256_STEP)
    #define_eval SHA256_STEP (SHA256_STEP + 1)
#endm

#macro sha256_choose(result, x, y, z)       // x ? y : z
    alu[result, y, XOR, z]
    alu[result, result, AND, x]
    alu[result, result, XOR, z]
#endm

#macro sha256_majority(result, x, y, z)     // (y & z) | (x & (y | z))
.begin
    .reg both
    alu[both, y, AND, z]
    alu[result, y, OR, z]
    alu[result, result, AND, x]
    alu[result, result, OR, both]
.end
#endm

// h gathers the standard's T1, which d takes too; and then its T2.
#macro sha256_step(a, b, c, d, e, f, g, h)
.begin
    .reg term
    #if (HELPER)
        helper_alu(h, h, +)
    #else
        sha256_addend(term)
        alu[h, h, +, term]
    #endif
    sha256_spread(term, e, 6, 11, 25)
    alu[h, h, +, term]
    sha256_choose(term, e, f, g)
    alu[term, h, +, term]
    alu[d, d, +, term]
    sha256_spread(h, a, 2, 13, 22)
    alu[h, h, +, term]
    sha256_majority(term, a, b, c)
    alu[h, h, +, term]
.end
#endm

#macro hash_block(state)
.begin
    .reg v[8]
    #for WORD [0, 1, 2, 3, 4, 5, 6, 7]
        move(v[WORD], state[WORD])
    #endloop

    #define_eval SHA256_STEP 0
    #repeat (8)
        sha256_step(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7])
        sha256_step(v[7], v[0], v[1], v[2], v[3], v[4], v[5], v[6])
        sha256_step(v[6], v[7], v[0], v[1], v[2], v[3], v[4], v[5])
        sha256_step(v[5], v[6], v[7], v[0], v[1], v[2], v[3], v[4])
        sha256_step(v[4], v[5], v[6], v[7], v[0], v[1], v[2], v[3])
        sha256_step(v[3], v[4], v[5], v[6], v[7], v[0], v[1], v[2])
        sha256_step(v[2], v[3], v[4], v[5], v[6], v[7], v[0], v[1])
        sha256_step(v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[0])
    #endloop

    #for WORD [0, 1, 2, 3, 4, 5, 6, 7]
        alu[state[WORD], state[WORD], +, v[WORD]]
    #endloop
.end
#endm

#macro helper_block()
.begin
    .reg addend
    #define_eval SHA256_STEP 0
    #repeat (64)
        sha256_addend(addend)
        helper_put(addend)
    #endloop
.end
#endm
