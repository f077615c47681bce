// MD5, with shorter round functions and no copying.
//
// Round 3 shares an XOR between two steps, and round 4 subtracts the complement of its function.
// The message's bytes are swapped on their way out of the transfer registers, straight into their places.

// ld_field reaches only eight words of local memory, so the other eight go to registers.
.reg upper_half[8]

#macro md5_find_word(i)
    #if ((i) < 8)
        #define_eval MD5_WORD 'MESSAGE(i)'
    #else
        #define_eval MD5_WORD 'upper_half[(i - 8)]'
    #endif
#endm

#define _OWN_TAKE
#macro _take_message(state, input)
    #define_eval MD5_INDEX 0
    #repeat (16)
        md5_find_word(MD5_INDEX)
        swap_bytes(MD5_WORD, input[MD5_INDEX])
        #define_eval MD5_INDEX (MD5_INDEX + 1)
    #endloop
#endm

// Each of these sets sum = w + its function of x, y and z.
#macro md5_f(sum, w, x, y, z)       // x ? y : z
    alu[sum, y, XOR, z]
    alu[sum, sum, AND, x]
    alu[sum, sum, XOR, z]
    alu[sum, sum, +, w]
#endm

#macro md5_g(sum, w, x, y, z)       // z ? x : y
    md5_f(sum, w, z, x, y)
#endm

#macro md5_h(sum, w, x, y, z)       // x ^ y ^ z; this step's x and y are the next one's y and z
    #if (MD5_STEP % 2 == 0)
        alu[shared, x, XOR, y]
        alu[sum, shared, XOR, z]
    #else
        alu[sum, shared, XOR, x]
    #endif
    alu[sum, sum, +, w]
#endm

#macro md5_i(sum, w, x, y, z)       // y ^ (x | ~z) is -(y ^ (~x & z)) - 1, and the constant takes the 1
    alu[sum, x, ~AND, z]
    alu[sum, sum, XOR, y]
    alu[sum, w, -, sum]
#endm

// dest = x + ((w + function(x, y, z) + message word + constant) <<< rotation)
#macro md5_step(function, dest, w, x, y, z, word, rotation, constant)
.begin
    .reg sum
    function(sum, w, x, y, z)
    md5_find_word(word)
    alu[sum, sum, +, MD5_WORD]
    constant_alu(sum, sum, +, (constant - (MD5_STEP >= 48)))
    rotl(sum, sum, rotation)
    alu[dest, sum, +, x]
    #define_eval MD5_STEP (MD5_STEP + 1)
.end
#endm

// Four steps, which take every `stride`th message word from `word`.
#macro md5_steps(function, word, stride, r0, r1, r2, r3, k0, k1, k2, k3)
    md5_step(function, a, a, b, c, d, word, r0, k0)
    md5_step(function, d, d, a, b, c, ((word + stride) & 15), r1, k1)
    md5_step(function, c, c, d, a, b, ((word + 2 * stride) & 15), r2, k2)
    md5_step(function, b, b, c, d, a, ((word + 3 * stride) & 15), r3, k3)
#endm

#macro hash_start(state)
    load_constant(state[0], 0x67452301)
    load_constant(state[1], 0xefcdab89)
    load_constant(state[2], 0x98badcfe)
    load_constant(state[3], 0x10325476)
#endm

#macro hash_block(state)
.begin
    .reg a b c d shared
    #define_eval MD5_STEP 0

    // The first four steps read the state where it is.
    md5_step(md5_f, a, state[0], state[1], state[2], state[3], 0,  7, 0xd76aa478)
    md5_step(md5_f, d, state[3], a,        state[1], state[2], 1, 12, 0xe8c7b756)
    md5_step(md5_f, c, state[2], d,        a,        state[1], 2, 17, 0x242070db)
    md5_step(md5_f, b, state[1], c,        d,        a,        3, 22, 0xc1bdceee)
    md5_steps(md5_f,  4, 1, 7, 12, 17, 22, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501)
    md5_steps(md5_f,  8, 1, 7, 12, 17, 22, 0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be)
    md5_steps(md5_f, 12, 1, 7, 12, 17, 22, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821)

    md5_steps(md5_g,  1, 5, 5,  9, 14, 20, 0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa)
    md5_steps(md5_g,  5, 5, 5,  9, 14, 20, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8)
    md5_steps(md5_g,  9, 5, 5,  9, 14, 20, 0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed)
    md5_steps(md5_g, 13, 5, 5,  9, 14, 20, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a)

    md5_steps(md5_h,  5, 3, 4, 11, 16, 23, 0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c)
    md5_steps(md5_h,  1, 3, 4, 11, 16, 23, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70)
    md5_steps(md5_h, 13, 3, 4, 11, 16, 23, 0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05)
    md5_steps(md5_h,  9, 3, 4, 11, 16, 23, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665)

    md5_steps(md5_i,  0, 7, 6, 10, 15, 21, 0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039)
    md5_steps(md5_i, 12, 7, 6, 10, 15, 21, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1)
    md5_steps(md5_i,  8, 7, 6, 10, 15, 21, 0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1)
    md5_steps(md5_i,  4, 7, 6, 10, 15, 21, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391)

    alu[state[0], state[0], +, a]
    alu[state[1], state[1], +, b]
    alu[state[2], state[2], +, c]
    alu[state[3], state[3], +, d]
.end
#endm
