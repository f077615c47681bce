// Twofish, fully keyed: a Feistel network on four little-endian words.
//
// The host has merged each key-dependent S-box with its column of the MDS matrix, in the tables S0 to S3.
// So the function g is four look-ups XORed together, one for each byte of a word.

// The round function: (f0, f1) from the words (a, b) and the next two keys.
#macro twofish_f(f0, f1, a, b)
.begin
    .reg t0 t1 sum0 sum1
    // t0 = g(a) and t1 = g(b <<< 8). The rotate only changes which byte goes to which table.
    // Going table by table keeps together the look-ups that use the same tier.
    lookup(t0, B, S0, a, 0)
    lookup(t1, B, S0, b, 24)
    lookup(t0, XOR, S1, a, 8)
    lookup(t1, XOR, S1, b, 0)
    lookup(t0, XOR, S2, a, 16)
    lookup(t1, XOR, S2, b, 8)
    lookup(t0, XOR, S3, a, 24)
    lookup(t1, XOR, S3, b, 16)
    lookups_done()

    // The pseudo-Hadamard transform: t0 + t1, and t0 + 2 * t1.
    alu[sum0, t0, +, t1]
    alu[sum1, sum0, +, t1]
    key_alu(f0, sum0, +)
    key_alu(f1, sum1, +)
.end
#endm

#macro twofish_round(a, b, c, d)
.begin
    .reg f0 f1
    twofish_f(f0, f1, a, b)
    alu[c, c, XOR, f0]
    rotr(c, c, 1)
    rotl(d, d, 1)
    alu[d, d, XOR, f1]
.end
#endm

#macro twofish_inverse_round(a, b, c, d)
.begin
    .reg f0 f1
    twofish_f(f0, f1, a, b)
    rotl(c, c, 1)
    alu[c, c, XOR, f0]
    alu[d, d, XOR, f1]
    rotr(d, d, 1)
.end
#endm

// The halves change roles, rather than places.
#macro twofish_two_rounds(x)
    key_fetch(4)
    #if (DECRYPT)
        twofish_inverse_round(x[0], x[1], x[2], x[3])
        twofish_inverse_round(x[2], x[3], x[0], x[1])
    #else
        twofish_round(x[0], x[1], x[2], x[3])
        twofish_round(x[2], x[3], x[0], x[1])
    #endif
#endm

// With rolx, the rotate left and its XOR become one instruction. But the word ends in another register,
// so it takes four rounds to bring every word home.
#macro twofish_moving_round(a, b, staying, moving, moved)
.begin
    .reg f
    #if (DECRYPT)
        twofish_f(moved, f, a, b)
    #else
        twofish_f(f, moved, a, b)
    #endif
    rotl_xor(moved, moving, 1)
    alu[staying, staying, XOR, f]
    rotr(staying, staying, 1)
.end
#endm

#macro twofish_four_rounds(x)
.begin
    .reg y z
    key_fetch(8)
    #if (DECRYPT)       // the same, with the two words of each half in each other's roles
        twofish_moving_round(x[0], x[1], x[3], x[2], y)
        twofish_moving_round(y, x[3], x[1], x[0], z)
        twofish_moving_round(z, x[1], x[3], y, x[2])
        twofish_moving_round(x[2], x[3], x[1], z, x[0])
    #else
        twofish_moving_round(x[0], x[1], x[2], x[3], y)
        twofish_moving_round(x[2], y, x[0], x[1], z)
        twofish_moving_round(x[0], z, x[2], y, x[3])
        twofish_moving_round(x[2], x[3], x[0], z, x[1])
    #endif
.end
#endm

#macro twofish_whiten(dest, a, b, c, d)
    key_fetch(4)
    key_alu(dest[0], a, XOR)
    key_alu(dest[1], b, XOR)
    key_alu(dest[2], c, XOR)
    key_alu(dest[3], d, XOR)
#endm

#macro encrypt_block(block)
.begin
    .reg x[4]
    twofish_whiten(x, block[0], block[1], block[2], block[3])
    #if (HAS_ROTATE_XOR)
        rounds((ROUNDS / 4), twofish_four_rounds, x)
    #else
        rounds((ROUNDS / 2), twofish_two_rounds, x)
    #endif
    twofish_whiten(block, x[2], x[3], x[0], x[1])       // the halves come out exchanged
.end
#endm

// The host exchanges the two sets of whitening keys, and reverses the order of the rounds' pairs.
#macro decrypt_block(block)
    encrypt_block(block)
#endm
