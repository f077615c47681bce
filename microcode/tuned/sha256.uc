// SHA-256, with a message schedule that handles each word once.
//
// W[t] = W[t-16] + sigma0(W[t-15]) + W[t-7] + sigma1(W[t-2]). The classic kernel gathers those four terms.
// Here each word, while it is in a register, adds its terms to the sums of the later words, which wait in
// local memory. So nothing is copied, and the word's two sigmas can share a rotate. The first 16 words are
// used where RDRAM left them, in the transfer registers.

#include <sha256/constants.uc>

.reg sha256_v[8]
.reg sha256_word[4]         // W[t-1] to W[t+2]
.reg sha256_differ[2]       // a ^ b, of this step and the last

#define SHA256_SUM(t) MESSAGE(((t) & 15))

// Sets `name` to the operand that holds W[t].
#macro sha256_find_word(name, input, t)
    #if ((t) < 16)
        #define_eval SHA256_/**/name 'input[(t)]'
    #else
        #define_eval SHA256_/**/name 'sha256_word[((t) & 3)]'
    #endif
#endm

// (x >>> 7) ^ (x >>> 18) ^ (x >> 3)
#macro sha256_sigma0(result, x, turned_7)
.begin
    .reg shifted
    alu_shf[shifted, --, B, x, >>3]
    alu[result, turned_7, XOR, shifted]
    rotr_xor(result, x, 18)
.end
#endm

// (x >>> 17) ^ (x >>> 19) ^ (x >> 10). A double shift by 10 finishes both rotates and does the plain shift:
// the rotated words are in both of its halves, and x only in the lower.
#macro sha256_sigma1(result, x, turned_7)
.begin
    .reg high low
    rotr(high, x, 9)
    alu[high, high, XOR, turned_7]
    alu[low, high, XOR, x]
    shift_pair(result, high, low, 10)
.end
#endm

#macro sha256_pass_on(input, t)
.begin
    .reg turned_7 term
    #if (t >= 1 && t + 2 < 64)
        rotr(turned_7, SHA256_WORD, 7)
    #endif
    #if (t >= 1 && t + 15 < 64)
        sha256_find_word(BEFORE, input, (t - 1))
        sha256_sigma0(term, SHA256_WORD, turned_7)
        alu[SHA256_SUM(t + 15), term, +, SHA256_BEFORE]
    #endif
    #if (t + 7 >= 16 && t + 7 < 64)
        alu[SHA256_SUM(t + 7), SHA256_SUM(t + 7), +, SHA256_WORD]
    #endif
    #if (t + 2 >= 16 && t + 2 < 64)
        sha256_sigma1(term, SHA256_WORD, turned_7)
        alu[sha256_word[((t + 2) & 3)], term, +, SHA256_SUM(t + 2)]
    #endif
.end
#endm

#macro sha256_add_spread(sum, x, first, second, third)
.begin
    .reg spread
    rotr(spread, x, first)
    rotr_xor(spread, x, second)
    rotr_xor(spread, x, third)
    alu[sum, sum, +, spread]
.end
#endm

#macro sha256_step(input, new_a, new_e, a, b, c, d, e, f, g, h)
.begin
    .reg sum term
    sha256_find_word(WORD, input, SHA256_STEP)
    constant_alu(sum, SHA256_WORD, +, SHA256_K/**/SHA256_STEP)
    sha256_pass_on(input, SHA256_STEP)
    alu[sum, sum, +, h]
    sha256_add_spread(sum, e, 6, 11, 25)
    alu[term, f, XOR, g]                    // e ? f : g
    alu[term, term, AND, e]
    alu[term, term, XOR, g]
    alu[sum, sum, +, term]
    alu[new_e, sum, +, d]

    // The majority of a, b and c is b, unless b differs from both. The last step has already found b ^ c.
    alu[sha256_differ[(SHA256_STEP & 1)], a, XOR, b]
    alu[term, sha256_differ[0], AND, sha256_differ[1]]
    alu[term, term, XOR, b]
    sha256_add_spread(term, a, 2, 13, 22)
    alu[new_a, sum, +, term]
    #define_eval SHA256_STEP (SHA256_STEP + 1)
.end
#endm

// The new a takes the register of d, and the new e that of h.
#macro sha256_steps_until(input, v, last)
    #while (SHA256_STEP < last)
        sha256_step(input, v[3], v[7], v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7])
        sha256_step(input, v[2], v[6], v[3], v[0], v[1], v[2], v[7], v[4], v[5], v[6])
        sha256_step(input, v[1], v[5], v[2], v[3], v[0], v[1], v[6], v[7], v[4], v[5])
        sha256_step(input, v[0], v[4], v[1], v[2], v[3], v[0], v[5], v[6], v[7], v[4])
    #endloop
#endm

// These read the state, s, where it is.
#macro sha256_first_steps(input, v, s)
    #define_eval SHA256_STEP 0
    alu[sha256_differ[1], s[1], XOR, s[2]]
    sha256_step(input, v[3], v[7], s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7])
    sha256_step(input, v[2], v[6], v[3], s[0], s[1], s[2], v[7], s[4], s[5], s[6])
    sha256_step(input, v[1], v[5], v[2], v[3], s[0], s[1], v[6], v[7], s[4], s[5])
    sha256_step(input, v[0], v[4], v[1], v[2], v[3], s[0], v[5], v[6], v[7], s[4])
#endm

// The steps that still need the input. The next block is requested after them.
#define _OWN_TAKE
#macro _take_message(state, input)
    sha256_first_steps(input, sha256_v, state)
    sha256_steps_until(input, sha256_v, 20)
#endm

#macro hash_block(state)
    // Neighbours are XORed, so their banks alternate, and each word would end in the same bank as the word
    // of the state to which it is added. A copy in each half breaks that pattern.
    move(sha256_v[1], sha256_v[1])
    move(sha256_v[6], sha256_v[6])
    sha256_steps_until(--, sha256_v, 64)
    #for WORD [0, 1, 2, 3, 4, 5, 6, 7]
        alu[state[WORD], state[WORD], +, sha256_v[WORD]]
    #endloop
#endm
