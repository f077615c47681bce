/* DES (FIPS 46-3), with its permutations done a bit at a time.
 *
 * The standard numbers bits from 1, at the most significant end, and gives a permutation as the list of the
 * input bits in output order. Word x of S holds all eight S-boxes' outputs for the input x, S1 at the top.
 * Decryption is the same, with the round keys in reverse order.
 */
#include "rotate.h"

/* Bit n of the 64 in `first` and `second`. */
#define BIT(n) (((n) <= 32 ? first : second) >> (-(n) & 31) & 1)
#define BYTE(a, b, c, d, e, f, g, h) \
    (BIT(a) << 7 | BIT(b) << 6 | BIT(c) << 5 | BIT(d) << 4 | BIT(e) << 3 | BIT(f) << 2 | BIT(g) << 1 | BIT(h))
#define WORD(a, b, c, d) ((a) << 24 | (b) << 16 | (c) << 8 | (d))

/* A row of the initial permutation is one column of the block's bytes, read upwards. */
#define INITIAL(n) BYTE(n, n - 8, n - 16, n - 24, n - 32, n - 40, n - 48, n - 56)
/* Each row of its inverse is one less than the row above. */
#define FINAL(row) BYTE(40 - row, 8 - row, 48 - row, 16 - row, 56 - row, 24 - row, 64 - row, 32 - row)

/* Four S-boxes, whose inputs are the top six bits of each byte. Each output is beside its neighbour's. */
static uint32_t substitute(uint32_t inputs) {
    return (S[inputs >> 26] & 0xff000000) | (S[inputs >> 18 & 63] & 0x00ff0000) |
           (S[inputs >> 10 & 63] & 0x0000ff00) | (S[inputs >> 2 & 63] & 0x000000ff);
}

/* The expansion gives each box six adjacent bits. The odd boxes' do not overlap, nor do the even ones'. */
static uint32_t f(uint32_t half, const uint32_t key[2]) {
    const uint32_t odd = substitute(rotr(half, 1) ^ key[0]), even = substitute(rotl(half, 3) ^ key[1]);
    const uint32_t first = (odd & 0xf0f0f0f0) | (even & 0x0f0f0f0f), second = 0;
    return WORD(BYTE(16, 7, 20, 21, 29, 12, 28, 17), BYTE(1, 15, 23, 26, 5, 18, 31, 10),
                BYTE(2, 8, 24, 14, 32, 27, 3, 9), BYTE(19, 13, 30, 6, 22, 11, 4, 25));
}

void encrypt_block(uint32_t block[]) {
    uint32_t first = block[0], second = block[1];
    uint32_t left = WORD(INITIAL(58), INITIAL(60), INITIAL(62), INITIAL(64));
    uint32_t right = WORD(INITIAL(57), INITIAL(59), INITIAL(61), INITIAL(63));
    const uint32_t *key = K;
    for (int round = 0; round < ROUNDS; round += 2, key += 4) {
        left ^= f(right, key);
        right ^= f(left, key + 2);
    }
    first = right, second = left;
    block[0] = WORD(FINAL(0), FINAL(1), FINAL(2), FINAL(3));
    block[1] = WORD(FINAL(4), FINAL(5), FINAL(6), FINAL(7));
}

void decrypt_block(uint32_t block[]) { encrypt_block(block); }
