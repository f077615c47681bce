#include <sha256.h>

static uint8_t digest[32];

int main(void) {
    struct sha256 hash;
    sha256_start(&hash);
    sha256_add(&hash, MESSAGE, sizeof MESSAGE - 1);
    sha256_end(&hash, digest);
}
