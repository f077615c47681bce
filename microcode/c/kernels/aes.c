/* AES (FIPS 197), with five tables of 256 words.
 *
 * The state is four big-endian words, one for each column. T0 to T3 each merge SubBytes with one column of
 * the MixColumns matrix. The last round has no MixColumns, and uses T4: the S-box, in all four bytes.
 * Decryption has the same shape, with the inverse tables and the keys in reverse order.
 */

static uint32_t column(uint32_t row0, uint32_t row1, uint32_t row2, uint32_t row3) {
    return T0[row0 >> 24] ^ T1[row1 >> 16 & 0xff] ^ T2[row2 >> 8 & 0xff] ^ T3[row3 & 0xff];
}

static uint32_t last_column(uint32_t row0, uint32_t row1, uint32_t row2, uint32_t row3) {
    return (T4[row0 >> 24] & 0xff000000) | (T4[row1 >> 16 & 0xff] & 0x00ff0000) |
           (T4[row2 >> 8 & 0xff] & 0x0000ff00) | (T4[row3 & 0xff] & 0x000000ff);
}

/* ShiftRows is only a matter of which old column supplies each byte. */
#if DECRYPT
#define SHIFTED(own, next, opposite, previous) own, previous, opposite, next
#else
#define SHIFTED(own, next, opposite, previous) own, next, opposite, previous
#endif

void encrypt_block(uint32_t block[]) {
    const uint32_t *key = K;
    uint32_t a = block[0] ^ key[0], b = block[1] ^ key[1], c = block[2] ^ key[2], d = block[3] ^ key[3];
    for (int round = 1; round < ROUNDS; round++) {
        key += 4;
        const uint32_t new_a = column(SHIFTED(a, b, c, d)) ^ key[0];
        const uint32_t new_b = column(SHIFTED(b, c, d, a)) ^ key[1];
        const uint32_t new_c = column(SHIFTED(c, d, a, b)) ^ key[2];
        const uint32_t new_d = column(SHIFTED(d, a, b, c)) ^ key[3];
        a = new_a, b = new_b, c = new_c, d = new_d;
    }
    block[0] = last_column(SHIFTED(a, b, c, d)) ^ key[4];
    block[1] = last_column(SHIFTED(b, c, d, a)) ^ key[5];
    block[2] = last_column(SHIFTED(c, d, a, b)) ^ key[6];
    block[3] = last_column(SHIFTED(d, a, b, c)) ^ key[7];
}

void decrypt_block(uint32_t block[]) { encrypt_block(block); }
