// MD4 (RFC 1320), as an example of a hash of your own. Its reference is in md4.py.
//
// Each of the 48 steps mixes one word of the message into one of four registers.

#macro choose(result, x, y, z)          // x ? y : z
    alu[result, y, XOR, z]
    alu[result, result, AND, x]
    alu[result, result, XOR, z]
#endm

#macro majority(result, x, y, z)        // (y & z) | (x & (y | z))
.begin
    .reg both
    alu[both, y, AND, z]
    alu[result, y, OR, z]
    alu[result, result, AND, x]
    alu[result, result, OR, both]
.end
#endm

#macro parity(result, x, y, z)
    alu[result, y, XOR, z]
    alu[result, result, XOR, x]
#endm

// w = (w + function(x, y, z) + message word + constant) <<< rotation
#macro step(function, constant, w, x, y, z, word, rotation)
.begin
    .reg sum
    function(sum, x, y, z)
    alu[sum, sum, +, MESSAGE(word)]     // the library has put the block there, in the hash's byte order
    #if (constant)
        constant_alu(sum, sum, +, constant)
    #endif
    alu[sum, sum, +, w]
    rotl(w, sum, rotation)
.end
#endm

// Once for each flow.
#macro hash_start(state)
    load_constant(state[0], 0x67452301)
    load_constant(state[1], 0xefcdab89)
    load_constant(state[2], 0x98badcfe)
    load_constant(state[3], 0x10325476)
#endm

// Once for each block. After the last, `state` is the digest.
#macro hash_block(state)
.begin
    .reg a b c d
    move(a, state[0])
    move(b, state[1])
    move(c, state[2])
    move(d, state[3])
    #for FIRST [0, 4, 8, 12]
        step(choose, 0, a, b, c, d, FIRST, 3)
        step(choose, 0, d, a, b, c, (FIRST + 1), 7)
        step(choose, 0, c, d, a, b, (FIRST + 2), 11)
        step(choose, 0, b, c, d, a, (FIRST + 3), 19)
    #endloop
    #for FIRST [0, 1, 2, 3]
        step(majority, 0x5a827999, a, b, c, d, FIRST, 3)
        step(majority, 0x5a827999, d, a, b, c, (FIRST + 4), 5)
        step(majority, 0x5a827999, c, d, a, b, (FIRST + 8), 9)
        step(majority, 0x5a827999, b, c, d, a, (FIRST + 12), 13)
    #endloop
    #for FIRST [0, 2, 1, 3]
        step(parity, 0x6ed9eba1, a, b, c, d, FIRST, 3)
        step(parity, 0x6ed9eba1, d, a, b, c, (FIRST + 8), 9)
        step(parity, 0x6ed9eba1, c, d, a, b, (FIRST + 4), 11)
        step(parity, 0x6ed9eba1, b, c, d, a, (FIRST + 12), 15)
    #endloop
    alu[state[0], state[0], +, a]
    alu[state[1], state[1], +, b]
    alu[state[2], state[2], +, c]
    alu[state[3], state[3], +, d]
.end
#endm
