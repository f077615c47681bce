#include "check.h"

#define U32(x) HIDDEN(uint32_t, x)
#define S32(x) HIDDEN(int32_t, x)
#define U64(x) HIDDEN(uint64_t, x)
#define S64(x) HIDDEN(int64_t, x)

static uint32_t rotl(uint32_t x, unsigned n) { return x << (n & 31) | x >> (-n & 31); }
static uint64_t rotr64(uint64_t x, unsigned n) { return x >> n | x << (64 - n); }

int main(void) {
    CHECK(U32(100000) * U32(70000) == 0xa13b8600);
    CHECK((uint64_t)U32(100000) * U32(70000) == 7000000000);
    CHECK((int64_t)S32(-100000) * S32(70000) == -7000000000);
    CHECK(U32(1000003) / U32(97) == 10309 && U32(1000003) % U32(97) == 30);
    CHECK(U32(0xffffffff) / 7 == 613566756 && U32(0xffffffff) % 10 == 5);
    CHECK(S32(-7) / S32(2) == -3 && S32(-7) % S32(2) == -1 && S32(-7) / 4 == -1);
    CHECK(U64(0xffffffffffffffff) / U64(0x100000001) == 0xffffffff);
    CHECK(S64(-10000000007) % S64(1000) == -7);
    CHECK(U64(0x123456789) * U64(0x1000000001) == 0x3456789123456789);
    CHECK(U64(0xffffffff) + U64(1) == 0x100000000 && U64(0) - U64(1) == UINT64_MAX);
    CHECK(U64(1) << U32(40) == 0x10000000000 && S64(-256) >> U32(36) == -1 && U64(1ull << 63) >> U32(4) == 1ull << 59);
    CHECK(S64(-1) < S64(0) && U64(1ull << 32) > U64(0xffffffff));
    CHECK(HIDDEN(int8_t, -3) >> 1 == -2 && (uint8_t)(HIDDEN(uint8_t, 200) + 100) == 44);
    CHECK(HIDDEN(int16_t, -2) < HIDDEN(int16_t, 1) && HIDDEN(char, -1) < 0);
    CHECK(rotl(U32(0x80000001), 4) == 0x18 && rotl(U32(0x80000001), U32(33)) == 3 && rotl(U32(5), U32(0)) == 5);
    CHECK(rotr64(U64(0x1f), 4) == 0xf000000000000001 && rotr64(U64(3), U32(33)) == 0x180000000);
    CHECK(__builtin_bswap32(U32(0x01020304)) == 0x04030201 && __builtin_bswap16(U32(0x0102)) == 0x0201);
    CHECK(__builtin_bswap64(U64(0x0102030405060708)) == 0x0807060504030201);
    CHECK(__builtin_popcountll(U64(0xf00000003)) == 6 && __builtin_clz(U32(0x1000)) == 19 && __builtin_ctz(U32(48)) == 4);
    CHECK(__builtin_bitreverse32(U32(0x80000006)) == 0x60000001);
    int sum;
    CHECK(__builtin_add_overflow(S32(INT32_MAX), S32(1), &sum) && !__builtin_mul_overflow(S32(-5), S32(6), &sum));
    return 0;
}
