/* Blowfish: a Feistel network on two big-endian words. The key makes S0 to S3 and the 18 round keys.
 * Decryption is the same, with the round keys in reverse order.
 */

static uint32_t f(uint32_t x) {
    return ((S0[x >> 24] + S1[x >> 16 & 0xff]) ^ S2[x >> 8 & 0xff]) + S3[x & 0xff];
}

void encrypt_block(uint32_t block[]) {
    const uint32_t *key = K;
    uint32_t left = block[0], right = block[1];
    for (int round = 0; round < ROUNDS; round += 2, key += 2) {
        left ^= key[0];
        right ^= f(left);
        right ^= key[1];
        left ^= f(right);
    }
    block[0] = right ^ key[1];
    block[1] = left ^ key[0];
}

void decrypt_block(uint32_t block[]) { encrypt_block(block); }
