// XTEA in output feedback, as an example of a stream cipher of your own. Its key schedule is in ofb.py.
//
// Each block of keystream is the encryption of the one before, and the first is that of the IV.

static uint32_t left, right;  // each thread has its own, which keep their values from block to block

static uint32_t mix(uint32_t word) { return (word << 4 ^ word >> 5) + word; }

// Once for each flow.
void stream_start(const uint32_t iv[]) {
    left = iv[0];
    right = iv[1];
}

// Puts the next keystream in `block`. The library XORs it with the data.
void stream_block(uint32_t block[]) {
    const uint32_t *key = K;
    for (int round = 0; round < ROUNDS; round++) {
        left += mix(right) ^ *key++;
        right += mix(left) ^ *key++;
    }
    block[0] = left;
    block[1] = right;
}
