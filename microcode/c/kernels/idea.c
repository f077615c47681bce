/* IDEA. A block is four 16-bit parts, mixed by XOR, addition modulo 65536 and multiplication modulo 65537.
 * Decryption is the same, with subkeys that the host has inverted.
 */

/* 0 stands for 65536, which is -1. So the remainder is the product's low half less its high half. */
static uint16_t multiply(uint16_t x, uint16_t y) {
    const uint32_t product = (uint32_t)x * y, low = product & 0xffff, high = product >> 16;
    return product ? low - high + (low < high) : 1 - x - y;
}

void encrypt_block(uint32_t block[]) {
    const uint32_t *key = K;
    uint16_t a = block[0] >> 16, b = block[0], c = block[1] >> 16, d = block[1];
    for (int round = 0; round < ROUNDS; round++, key += 6) {
        a = multiply(a, key[0]);
        b += key[1];
        c += key[2];
        d = multiply(d, key[3]);
        const uint16_t upper = multiply(a ^ c, key[4]);
        const uint16_t lower = multiply((b ^ d) + upper, key[5]);
        const uint16_t both = upper + lower, old_b = b;
        a ^= lower;
        b = c ^ lower;
        c = old_b ^ both;
        d ^= both;
    }
    /* The output step, which also undoes the last round's exchange of the middle parts. */
    block[0] = (uint32_t)multiply(a, key[0]) << 16 | (uint16_t)(c + key[1]);
    block[1] = (b + key[2]) << 16 | multiply(d, key[3]);
}

void decrypt_block(uint32_t block[]) { encrypt_block(block); }
