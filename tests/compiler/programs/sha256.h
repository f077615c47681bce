#include <stddef.h>
#include <stdint.h>

struct sha256 {
    uint32_t state[8];
    uint64_t length;
    uint8_t block[64];
};

void sha256_start(struct sha256* hash);
void sha256_add(struct sha256* hash, const void* data, size_t size);
void sha256_end(struct sha256* hash, uint8_t digest[32]);
