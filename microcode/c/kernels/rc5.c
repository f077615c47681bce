/* RC5, with 32-bit words. To decrypt, the host supplies the round keys in reverse order. */
#include "rotate.h"

void encrypt_block(uint32_t block[]) {
    const uint32_t *key = K;
    uint32_t a = block[0] + key[0], b = block[1] + key[1];
    for (int round = 0; round < ROUNDS; round++) {
        key += 2;
        a = rotl(a ^ b, b) + key[0];
        b = rotl(b ^ a, a) + key[1];
    }
    block[0] = a, block[1] = b;
}

void decrypt_block(uint32_t block[]) {
    const uint32_t *key = K;
    uint32_t a = block[0], b = block[1];
    for (int round = 0; round < ROUNDS; round++, key += 2) {
        b = rotr(b - key[0], a) ^ a;
        a = rotr(a - key[1], b) ^ b;
    }
    block[1] = b - key[0], block[0] = a - key[1];
}
