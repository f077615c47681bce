/* Byte-oriented, with a context, as portable libraries have it. */
#include <string.h>

#include "sha256.h"

#define ROTATE(x, n) (((x) >> (n)) | ((x) << (32 - (n))))

static uint32_t root(unsigned prime, int degree) {  /* the first 32 bits of the fraction */
    uint64_t found = 0;
    for (int bit = 35; bit >= 0; bit--) {
        const uint64_t trial = found | 1ull << bit;
        uint32_t power[5] = {1};  /* in digits of 24 bits, from the lowest */
        for (int times = 0; times < degree; times++) {
            uint64_t carry = 0;
            for (int at = 0; at < 5; at++, carry >>= 24) power[at] = (carry += power[at] * trial) & 0xffffff;
        }
        if ((degree == 2 ? power[3] << 8 | power[2] >> 16 : power[4]) < prime) found = trial;
    }
    return (uint32_t)found;
}

static uint32_t constants[64];

void sha256_start(struct sha256 *hash) {
    memset(hash, 0, sizeof *hash);
    for (unsigned n = 2, found = 0; found < 64; n++) {
        unsigned factor = 2;
        while (n % factor) factor++;
        if (factor < n) continue;
        if (found < 8) hash->state[found] = root(n, 2);
        constants[found++] = root(n, 3);
    }
}

static void compress(struct sha256 *hash) {
    uint32_t w[64], v[8];
    for (int i = 0; i < 16; i++) {
        const uint8_t *at = hash->block + 4 * i;
        w[i] = (uint32_t)at[0] << 24 | at[1] << 16 | at[2] << 8 | at[3];
    }
    for (int i = 16; i < 64; i++)
        w[i] = w[i - 16] + (ROTATE(w[i - 15], 7) ^ ROTATE(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
               (ROTATE(w[i - 2], 17) ^ ROTATE(w[i - 2], 19) ^ w[i - 2] >> 10);
    memcpy(v, hash->state, sizeof v);
    for (int i = 0; i < 64; i++) {
        const uint32_t t = v[7] + (ROTATE(v[4], 6) ^ ROTATE(v[4], 11) ^ ROTATE(v[4], 25)) +
                           ((v[4] & v[5]) ^ (~v[4] & v[6])) + constants[i] + w[i];
        const uint32_t u = (ROTATE(v[0], 2) ^ ROTATE(v[0], 13) ^ ROTATE(v[0], 22)) +
                           ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
        memmove(v + 1, v, 7 * sizeof *v);
        v[4] += t;
        v[0] = t + u;
    }
    for (int i = 0; i < 8; i++) hash->state[i] += v[i];
}

void sha256_add(struct sha256 *hash, const void *data, size_t size) {
    for (const uint8_t *at = data; size--; at++) {
        hash->block[hash->length++ % 64] = *at;
        if (hash->length % 64 == 0) compress(hash);
    }
}

void sha256_end(struct sha256 *hash, uint8_t digest[32]) {
    const uint64_t bits = 8 * hash->length;
    sha256_add(hash, "\x80", 1);
    while (hash->length % 64 != 56) sha256_add(hash, "", 1);
    for (int shift = 56; shift >= 0; shift -= 8) sha256_add(hash, &(uint8_t){bits >> shift}, 1);
    for (int i = 0; i < 32; i++) digest[i] = hash->state[i / 4] >> (24 - i % 4 * 8);
}
