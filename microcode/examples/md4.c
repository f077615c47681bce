// MD4 (RFC 1320), as an example of a hash of your own. Its reference is in md4.py.
//
// Each of the 48 steps mixes one word of the message into one of four words.

static const uint8_t ORDER[48] = {
    0, 1, 2, 3,  4, 5,  6, 7,  8, 9, 10, 11, 12, 13, 14, 15,
    0, 4, 8, 12, 1, 5,  9, 13, 2, 6, 10, 14, 3,  7,  11, 15,
    0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5,  13, 3,  11, 7,  15,
};
static const uint8_t ROTATIONS[3][4] = {{3, 7, 11, 19}, {3, 5, 9, 13}, {3, 9, 11, 15}};

static uint32_t rotl(uint32_t x, int n) { return x << n | x >> (32 - n); }

// Once for each flow.
void hash_start(uint32_t state[]) {
    state[0] = 0x67452301;
    state[1] = 0xefcdab89;
    state[2] = 0x98badcfe;
    state[3] = 0x10325476;
}

// Once for each block, which is in the hash's byte order. After the last, `state` is the digest.
void hash_block(uint32_t state[], uint32_t message[]) {
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    for (int step = 0; step < 48; step++) {
        uint32_t sum = a + message[ORDER[step]];
        if (step < 16) sum += (b & c) | (~b & d);
        else if (step < 32) sum += ((b & c) | (b & d) | (c & d)) + 0x5a827999;
        else sum += (b ^ c ^ d) + 0x6ed9eba1;
        a = d, d = c, c = b;
        b = rotl(sum, ROTATIONS[step / 16][step % 4]);
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
}
