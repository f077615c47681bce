/* RC6, with 32-bit words. To decrypt, the host supplies the round keys in reverse order. */
#include "rotate.h"

static uint32_t scramble(uint32_t x) { return rotl(x * (2 * x + 1), 5); }

void encrypt_block(uint32_t block[]) {
    const uint32_t *key = K;
    uint32_t a = block[0], b = block[1] + key[0], c = block[2], d = block[3] + key[1];
    for (int round = 0; round < ROUNDS; round++) {
        key += 2;
        const uint32_t t = scramble(b), u = scramble(d);
        const uint32_t new_d = rotl(a ^ t, u) + key[0], new_b = rotl(c ^ u, t) + key[1];
        a = b, b = new_b, c = d, d = new_d;
    }
    block[0] = a + key[2], block[1] = b, block[2] = c + key[3], block[3] = d;
}

void decrypt_block(uint32_t block[]) {
    const uint32_t *key = K;
    uint32_t c = block[2] - key[0], a = block[0] - key[1], b = block[1], d = block[3];
    for (int round = 0; round < ROUNDS; round++) {
        key += 2;
        const uint32_t t = scramble(a), u = scramble(c);
        const uint32_t new_c = rotr(b - key[0], t) ^ u, new_a = rotr(d - key[1], u) ^ t;
        b = a, a = new_a, d = c, c = new_c;
    }
    block[3] = d - key[2], block[1] = b - key[3], block[0] = a, block[2] = c;
}
