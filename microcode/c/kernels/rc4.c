/* RC4. S is a permutation of the 256 bytes, which the host has shuffled with the key. */

static uint32_t i, j;

static uint8_t next_byte(void) {
    const uint8_t at_i = S[++i & 0xff];
    j += at_i;
    const uint8_t at_j = S[j & 0xff];
    S[j & 0xff] = at_i;
    S[i & 0xff] = at_j;
    return S[(at_i + at_j) & 0xff];
}

void stream_start(const uint32_t iv[]) { i = j = 0; }

/* The block moves up by a single byte at a time. Once this is unrolled, each word is built in place. */
void stream_block(uint32_t block[]) {
    uint32_t first = 0, second = 0;
    for (int count = 0; count < 8; count++) {
        first = first << 8 | second >> 24;
        second = second << 8 | next_byte();
    }
    block[0] = first, block[1] = second;
}
