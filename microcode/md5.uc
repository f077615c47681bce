// MD5 (RFC 1321).
//
// Each of the 64 steps mixes one message word and one constant into one of four registers. The steps
// differ in their constant, rotation and word, so they are written out, as the RFC has them.

// The four rounds' functions of three words, bit by bit.
#macro md5_f(result, x, y, z)       // x ? y : z
    alu[result, y, XOR, z]
    alu[result, result, AND, x]
    alu[result, result, XOR, z]
#endm

#macro md5_g(result, x, y, z)       // z ? x : y
    md5_f(result, z, x, y)
#endm

#macro md5_h(result, x, y, z)       // x ^ y ^ z
    alu[result, x, XOR, y]
    alu[result, result, XOR, z]
#endm

#macro md5_i(result, x, y, z)       // y ^ (x | ~z)
    alu[result, --, ~B, z]
    alu[result, result, OR, x]
    alu[result, result, XOR, y]
#endm

// w = x + ((w + function(x, y, z) + message word + constant) <<< rotation)
#macro md5_step(function, w, x, y, z, word, rotation, constant)
.begin
    .reg sum
    function(sum, x, y, z)
    alu[sum, sum, +, w]
    #if (HELPER)
        helper_alu(sum, sum, +)
    #else
        alu[sum, sum, +, MESSAGE(word)]
        constant_alu(sum, sum, +, constant)
    #endif
    rotl(sum, sum, rotation)
    alu[w, sum, +, x]
.end
#endm

// A helper ME adds the two terms that do not depend on the state.
#macro md5_prepare(function, w, x, y, z, word, rotation, constant)
.begin
    .reg sum
    constant_alu(sum, MESSAGE(word), +, constant)
    helper_put(sum)
.end
#endm

#macro md5_steps(step)
    step(md5_f, a, b, c, d,  0,  7, 0xd76aa478)
    step(md5_f, d, a, b, c,  1, 12, 0xe8c7b756)
    step(md5_f, c, d, a, b,  2, 17, 0x242070db)
    step(md5_f, b, c, d, a,  3, 22, 0xc1bdceee)
    step(md5_f, a, b, c, d,  4,  7, 0xf57c0faf)
    step(md5_f, d, a, b, c,  5, 12, 0x4787c62a)
    step(md5_f, c, d, a, b,  6, 17, 0xa8304613)
    step(md5_f, b, c, d, a,  7, 22, 0xfd469501)
    step(md5_f, a, b, c, d,  8,  7, 0x698098d8)
    step(md5_f, d, a, b, c,  9, 12, 0x8b44f7af)
    step(md5_f, c, d, a, b, 10, 17, 0xffff5bb1)
    step(md5_f, b, c, d, a, 11, 22, 0x895cd7be)
    step(md5_f, a, b, c, d, 12,  7, 0x6b901122)
    step(md5_f, d, a, b, c, 13, 12, 0xfd987193)
    step(md5_f, c, d, a, b, 14, 17, 0xa679438e)
    step(md5_f, b, c, d, a, 15, 22, 0x49b40821)

    step(md5_g, a, b, c, d,  1,  5, 0xf61e2562)
    step(md5_g, d, a, b, c,  6,  9, 0xc040b340)
    step(md5_g, c, d, a, b, 11, 14, 0x265e5a51)
    step(md5_g, b, c, d, a,  0, 20, 0xe9b6c7aa)
    step(md5_g, a, b, c, d,  5,  5, 0xd62f105d)
    step(md5_g, d, a, b, c, 10,  9, 0x02441453)
    step(md5_g, c, d, a, b, 15, 14, 0xd8a1e681)
    step(md5_g, b, c, d, a,  4, 20, 0xe7d3fbc8)
    step(md5_g, a, b, c, d,  9,  5, 0x21e1cde6)
    step(md5_g, d, a, b, c, 14,  9, 0xc33707d6)
    step(md5_g, c, d, a, b,  3, 14, 0xf4d50d87)
    step(md5_g, b, c, d, a,  8, 20, 0x455a14ed)
    step(md5_g, a, b, c, d, 13,  5, 0xa9e3e905)
    step(md5_g, d, a, b, c,  2,  9, 0xfcefa3f8)
    step(md5_g, c, d, a, b,  7, 14, 0x676f02d9)
    step(md5_g, b, c, d, a, 12, 20, 0x8d2a4c8a)

    step(md5_h, a, b, c, d,  5,  4, 0xfffa3942)
    step(md5_h, d, a, b, c,  8, 11, 0x8771f681)
    step(md5_h, c, d, a, b, 11, 16, 0x6d9d6122)
    step(md5_h, b, c, d, a, 14, 23, 0xfde5380c)
    step(md5_h, a, b, c, d,  1,  4, 0xa4beea44)
    step(md5_h, d, a, b, c,  4, 11, 0x4bdecfa9)
    step(md5_h, c, d, a, b,  7, 16, 0xf6bb4b60)
    step(md5_h, b, c, d, a, 10, 23, 0xbebfbc70)
    step(md5_h, a, b, c, d, 13,  4, 0x289b7ec6)
    step(md5_h, d, a, b, c,  0, 11, 0xeaa127fa)
    step(md5_h, c, d, a, b,  3, 16, 0xd4ef3085)
    step(md5_h, b, c, d, a,  6, 23, 0x04881d05)
    step(md5_h, a, b, c, d,  9,  4, 0xd9d4d039)
    step(md5_h, d, a, b, c, 12, 11, 0xe6db99e5)
    step(md5_h, c, d, a, b, 15, 16, 0x1fa27cf8)
    step(md5_h, b, c, d, a,  2, 23, 0xc4ac5665)

    step(md5_i, a, b, c, d,  0,  6, 0xf4292244)
    step(md5_i, d, a, b, c,  7, 10, 0x432aff97)
    step(md5_i, c, d, a, b, 14, 15, 0xab9423a7)
    step(md5_i, b, c, d, a,  5, 21, 0xfc93a039)
    step(md5_i, a, b, c, d, 12,  6, 0x655b59c3)
    step(md5_i, d, a, b, c,  3, 10, 0x8f0ccc92)
    step(md5_i, c, d, a, b, 10, 15, 0xffeff47d)
    step(md5_i, b, c, d, a,  1, 21, 0x85845dd1)
    step(md5_i, a, b, c, d,  8,  6, 0x6fa87e4f)
    step(md5_i, d, a, b, c, 15, 10, 0xfe2ce6e0)
    step(md5_i, c, d, a, b,  6, 15, 0xa3014314)
    step(md5_i, b, c, d, a, 13, 21, 0x4e0811a1)
    step(md5_i, a, b, c, d,  4,  6, 0xf7537e82)
    step(md5_i, d, a, b, c, 11, 10, 0xbd3af235)
    step(md5_i, c, d, a, b,  2, 15, 0x2ad7d2bb)
    step(md5_i, b, c, d, a,  9, 21, 0xeb86d391)
#endm

#macro helper_block()
    md5_steps(md5_prepare)
#endm

#macro hash_start(state)
    load_constant(state[0], 0x67452301)
    load_constant(state[1], 0xefcdab89)
    load_constant(state[2], 0x98badcfe)
    load_constant(state[3], 0x10325476)
#endm

#macro hash_block(state)
.begin
    .reg a b c d
    move(a, state[0])
    move(b, state[1])
    move(c, state[2])
    move(d, state[3])

    md5_steps(md5_step)

    alu[state[0], state[0], +, a]
    alu[state[1], state[1], +, b]
    alu[state[2], state[2], +, c]
    alu[state[3], state[3], +, d]
.end
#endm
