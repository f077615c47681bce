// SHA-1 (FIPS 180-4).
//
// The 80 steps are written out, by the preprocessor. Instead of moving five registers along after each
// step, the next step takes them in a new order. The message schedule needs only its last 16 words, so
// it overwrites the block.

#macro sha1_choose(result, x, y, z)     // x ? y : z
    alu[result, y, XOR, z]
    alu[result, result, AND, x]
    alu[result, result, XOR, z]
#endm

#macro sha1_parity(result, x, y, z)
    alu[result, y, XOR, z]
    alu[result, result, XOR, x]
#endm

#macro sha1_majority(result, x, y, z)   // (y & z) | (x & (y | z))
.begin
    .reg both
    alu[both, y, AND, z]
    alu[result, y, OR, z]
    alu[result, result, AND, x]
    alu[result, result, OR, both]
.end
#endm

// W[t] = (W[t-3] ^ W[t-8] ^ W[t-14] ^ W[t-16]) <<< 1, once the block's own words are used up
#macro sha1_extend(t)
    #if (t >= 16)
    .begin
        .reg word
        move(word, MESSAGE(((t - 3) & 15)))
        alu[word, word, XOR, MESSAGE(((t - 8) & 15))]
        alu[word, word, XOR, MESSAGE(((t - 14) & 15))]
        alu[word, word, XOR, MESSAGE((t & 15))]
        rotl(word, word, 1)
        move(MESSAGE((t & 15)), word)
    .end
    #endif
#endm

// z += (v <<< 5) + function(w, x, y) + constant + W[t]; then w <<<= 30
#macro sha1_step(function, constant, v, w, x, y, z)
.begin
    .reg sum rotated
    #if (HELPER)
        function(sum, w, x, y)
        helper_alu(sum, sum, +)
    #else
        sha1_extend(SHA1_STEP)
        function(sum, w, x, y)
        alu[sum, sum, +, MESSAGE((SHA1_STEP & 15))]
        constant_alu(sum, sum, +, constant)
    #endif
    rotl(rotated, v, 5)
    alu[sum, sum, +, rotated]
    alu[z, z, +, sum]
    rotl(w, w, 30)
    #define_eval SHA1_STEP (SHA1_STEP + 1)
.end
#endm

// A helper ME takes over the message schedule, and passes on constant + W[t].
#macro sha1_prepare(function, constant, v, w, x, y, z)
.begin
    .reg sum
    sha1_extend(SHA1_STEP)
    constant_alu(sum, MESSAGE((SHA1_STEP & 15)), +, constant)
    helper_put(sum)
    #define_eval SHA1_STEP (SHA1_STEP + 1)
.end
#endm

#macro sha1_round(step, function, constant)
    #repeat (4)
        step(function, constant, a, b, c, d, e)
        step(function, constant, e, a, b, c, d)
        step(function, constant, d, e, a, b, c)
        step(function, constant, c, d, e, a, b)
        step(function, constant, b, c, d, e, a)
    #endloop
#endm

#macro sha1_steps(step)
    #define_eval SHA1_STEP 0
    sha1_round(step, sha1_choose, 0x5a827999)
    sha1_round(step, sha1_parity, 0x6ed9eba1)
    sha1_round(step, sha1_majority, 0x8f1bbcdc)
    sha1_round(step, sha1_parity, 0xca62c1d6)
#endm

#macro helper_block()
    sha1_steps(sha1_prepare)
#endm

#macro hash_start(state)
    load_constant(state[0], 0x67452301)
    load_constant(state[1], 0xefcdab89)
    load_constant(state[2], 0x98badcfe)
    load_constant(state[3], 0x10325476)
    load_constant(state[4], 0xc3d2e1f0)
#endm

#macro hash_block(state)
.begin
    .reg a b c d e
    move(a, state[0])
    move(b, state[1])
    move(c, state[2])
    move(d, state[3])
    move(e, state[4])

    sha1_steps(sha1_step)

    alu[state[0], state[0], +, a]
    alu[state[1], state[1], +, b]
    alu[state[2], state[2], +, c]
    alu[state[3], state[3], +, d]
    alu[state[4], state[4], +, e]
.end
#endm
