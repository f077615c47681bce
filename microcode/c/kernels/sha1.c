/* SHA-1 (FIPS 180-4), with its 80 steps written out.
 *
 * Instead of moving five words along after each step, the next step takes them in a new order. The message
 * schedule needs only its last 16 words, so it overwrites the block.
 */
#include "rotate.h"

#define CHOOSE(x, y, z) (((y ^ z) & x) ^ z)
#define PARITY(x, y, z) (x ^ y ^ z)
#define MAJORITY(x, y, z) ((y & z) | (x & (y | z)))

#define W(t) message[(t) & 15]
#define NEXT(t) ((t) < 16 ? W(t) : (W(t) = rotl(W(t - 3) ^ W(t - 8) ^ W(t - 14) ^ W(t), 1)))

#define STEP(function, constant, t, v, w, x, y, z) \
    z += function(w, x, y) + NEXT(t) + constant + rotl(v, 5), w = rotl(w, 30)

#define FIVE_STEPS(function, constant, t)           \
    STEP(function, constant, t, a, b, c, d, e);     \
    STEP(function, constant, t + 1, e, a, b, c, d); \
    STEP(function, constant, t + 2, d, e, a, b, c); \
    STEP(function, constant, t + 3, c, d, e, a, b); \
    STEP(function, constant, t + 4, b, c, d, e, a)

#define ROUND(function, constant, t)        \
    FIVE_STEPS(function, constant, t);      \
    FIVE_STEPS(function, constant, t + 5);  \
    FIVE_STEPS(function, constant, t + 10); \
    FIVE_STEPS(function, constant, t + 15)

void hash_start(uint32_t state[]) {
    state[0] = 0x67452301, state[1] = 0xefcdab89, state[2] = 0x98badcfe, state[3] = 0x10325476;
    state[4] = 0xc3d2e1f0;
}

void hash_block(uint32_t state[], uint32_t message[]) {
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];
    ROUND(CHOOSE, 0x5a827999, 0);
    ROUND(PARITY, 0x6ed9eba1, 20);
    ROUND(MAJORITY, 0x8f1bbcdc, 40);
    ROUND(PARITY, 0xca62c1d6, 60);
    state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e;
}
