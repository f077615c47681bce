// XTEA, as an example of an algorithm of your own. Run it with: npemu run xtea.py
//
// A block is two big-endian words. Each round updates one from the other, and then the other way round.
// K is what the module's schedule gave: the key with the running sum already added, reversed to decrypt.

static uint32_t mix(uint32_t word) { return (word << 4 ^ word >> 5) + word; }

void encrypt_block(uint32_t block[]) {
    const uint32_t *key = K;
    for (int round = 0; round < ROUNDS; round++) {
        block[0] += mix(block[1]) ^ *key++;
        block[1] += mix(block[0]) ^ *key++;
    }
}

void decrypt_block(uint32_t block[]) {
    const uint32_t *key = K;
    for (int round = 0; round < ROUNDS; round++) {
        block[1] -= mix(block[0]) ^ *key++;
        block[0] -= mix(block[1]) ^ *key++;
    }
}
