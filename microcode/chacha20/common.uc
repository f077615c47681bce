// What the classic and the tuned kernel of ChaCha20 share.
//
// A block starts as four rows of four words: these constants, two rows of key, and the position.

#define CHACHA20_WORD0 0x61707865       // "expand 32-byte k"
#define CHACHA20_WORD1 0x3320646e
#define CHACHA20_WORD2 0x79622d32
#define CHACHA20_WORD3 0x6b206574

// The block's number, and then the nonce. When the number wraps, it carries into the nonce, as in OpenSSL.
.reg chacha20_position[4]

// An IV of 12 bytes is the nonce alone, and starts at block 0.
#macro chacha20_seek(iv)
    #if (_IV_WORDS == 4)
        move(chacha20_position[0], iv[0])
    #else
        immed[chacha20_position[0], 0]
    #endif
    #for WORD [1, 2, 3]
        move(chacha20_position[WORD], iv[(WORD + _IV_WORDS - 4)])
    #endloop
#endm

// sum = x + y; then mixed = (z ^ sum) <<< amount
#macro chacha20_step(sum, mixed, x, y, z, amount)
    alu[sum, x, +, y]
    alu[mixed, z, XOR, sum]
    rotl(mixed, mixed, amount)
#endm

// A quarter round of w, x, y and z, into a, b, c and d.
#macro chacha20_quarter(a, b, c, d, w, x, y, z)
    chacha20_step(a, d, w, x, z, 16)
    chacha20_step(c, b, y, d, x, 12)
    chacha20_step(a, d, a, b, d, 8)
    chacha20_step(c, b, c, d, b, 7)
#endm

#macro chacha20_quarter(a, b, c, d)
    chacha20_quarter(a, b, c, d, a, b, c, d)
#endm

// One round mixes each column, and the next each diagonal. Nothing moves: only the names differ.
#macro chacha20_two_rounds(x)
    chacha20_quarter(x[0], x[4], x[8], x[12])
    chacha20_quarter(x[1], x[5], x[9], x[13])
    chacha20_quarter(x[2], x[6], x[10], x[14])
    chacha20_quarter(x[3], x[7], x[11], x[15])

    chacha20_quarter(x[0], x[5], x[10], x[15])
    chacha20_quarter(x[1], x[6], x[11], x[12])
    chacha20_quarter(x[2], x[7], x[8], x[13])
    chacha20_quarter(x[3], x[4], x[9], x[14])
#endm
