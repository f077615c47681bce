// SHA-1, with a message schedule that is never copied.
//
// The first 16 words are used where RDRAM left them, in the transfer registers. Later words are made
// straight into their places: half in registers, and half in the eight words of local memory that a rotate
// can write. That fits eight threads, and a word then costs three XORs and a rotate.

.reg upper_half[8]
.reg a b c d e

// Sets `name` to the operand that holds word t of the schedule.
#macro sha1_find_word(name, input, t)
    #if ((t) < 16)
        #define_eval SHA1_/**/name 'input[t]'
    #elif ((t) & 8)
        #define_eval SHA1_/**/name 'upper_half[(t & 7)]'
    #else
        #define_eval SHA1_/**/name 'MESSAGE((t & 7))'
    #endif
#endm

// W[t] = (W[t-3] ^ W[t-8] ^ W[t-14] ^ W[t-16]) <<< 1. The first two operands must be of different kinds.
#macro sha1_extend(input, t)
.begin
    .reg word
    #for BACK [0, 3, 8, 14, 16]
        sha1_find_word(BACK, input, (t - BACK))
    #endloop
    #if (t < 19)
        move(word, SHA1_16)
        alu[word, word, XOR, SHA1_3]
        alu[word, word, XOR, SHA1_8]
    #elif (t < 24)
        alu[word, SHA1_16, XOR, SHA1_3]
        alu[word, word, XOR, SHA1_8]
    #else
        alu[word, SHA1_16, XOR, SHA1_8]
        alu[word, word, XOR, SHA1_3]
    #endif
    alu[word, word, XOR, SHA1_14]
    rotl(SHA1_0, word, 1)
.end
#endm

#macro sha1_function(result, x, y, z)
    #if (SHA1_STEP < 20)                            // x ? y : z
        alu[result, y, XOR, z]
        alu[result, result, AND, x]
        alu[result, result, XOR, z]
        constant_alu(result, result, +, 0x5a827999)
    #elif (SHA1_STEP / 20 == 2)                     // the majority
    .begin
        .reg both
        alu[both, y, AND, z]
        alu[result, y, OR, z]
        alu[result, result, AND, x]
        alu[result, result, OR, both]
        constant_alu(result, result, +, 0x8f1bbcdc)
    .end
    #else                                           // the parity
        alu[result, x, XOR, y]
        alu[result, result, XOR, z]
        #if (SHA1_STEP < 40)
            constant_alu(result, result, +, 0x6ed9eba1)
        #else
            constant_alu(result, result, +, 0xca62c1d6)
        #endif
    #endif
#endm

// new_z = z + (v <<< 5) + function(w, x, y) + constant + W[t]; new_w = w <<< 30
#macro sha1_step(input, new_z, new_w, v, w, x, y, z)
.begin
    .reg sum rotated
    #if (SHA1_STEP >= 16)
        sha1_extend(input, SHA1_STEP)
    #endif
    sha1_function(sum, w, x, y)
    sha1_find_word(WORD, input, SHA1_STEP)
    alu[sum, sum, +, SHA1_WORD]
    rotl(rotated, v, 5)
    alu[sum, sum, +, rotated]
    alu[new_z, z, +, sum]
    rotl(new_w, w, 30)
    #define_eval SHA1_STEP (SHA1_STEP + 1)
.end
#endm

#macro sha1_steps_until(input, last)
    #while (SHA1_STEP < last)
        sha1_step(input, e, b, a, b, c, d, e)
        sha1_step(input, d, a, e, a, b, c, d)
        sha1_step(input, c, e, d, e, a, b, c)
        sha1_step(input, b, d, c, d, e, a, b)
        sha1_step(input, a, c, b, c, d, e, a)
    #endloop
#endm

#macro hash_start(state)
    load_constant(state[0], 0x67452301)
    load_constant(state[1], 0xefcdab89)
    load_constant(state[2], 0x98badcfe)
    load_constant(state[3], 0x10325476)
    load_constant(state[4], 0xc3d2e1f0)
#endm

// The steps that still need the input. The next block is requested after them.
#define _OWN_TAKE
#macro _take_message(state, input)
    #define_eval SHA1_STEP 0

    // The first five read the state where it is.
    sha1_step(input, e, b, state[0], state[1], state[2], state[3], state[4])
    sha1_step(input, d, a, e,        state[0], b,        state[2], state[3])
    sha1_step(input, c, e, d,        e,        a,        b,        state[2])
    sha1_step(input, b, d, c,        d,        e,        a,        b)
    sha1_step(input, a, c, b,        c,        d,        e,        a)
    sha1_steps_until(input, 35)
#endm

#macro hash_block(state)
    sha1_steps_until(--, 80)
    alu[state[0], state[0], +, a]
    alu[state[1], state[1], +, b]
    alu[state[2], state[2], +, c]
    alu[state[3], state[3], +, d]
    alu[state[4], state[4], +, e]
#endm
