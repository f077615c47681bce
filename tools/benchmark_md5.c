// MD5 for RV32IM under Linux, with no C library: what tools/benchmark gives QEMU to run.
// It reads a padded message from standard input, and writes the digest. SINES is MD5's table of constants.
#include <stdint.h>

enum { READ = 63, WRITE = 64, EXIT = 93 };

static long call(long number, long first, void* second, long third) {
    register long a0 __asm__("a0") = first;
    register void* a1 __asm__("a1") = second;
    register long a2 __asm__("a2") = third;
    register long a7 __asm__("a7") = number;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
    return a0;
}

static void compress(uint32_t state[4], const uint32_t block[16]) {
    static const uint32_t sines[64] = {SINES};
    static const int turns[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    static const int first_word[4] = {0, 1, 5, 0}, stride[4] = {1, 5, 3, 7};
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
#pragma unroll
    for (int step = 0; step < 64; ++step) {
        const int round = step / 16;
        const uint32_t mixed[4] = {d ^ (b & (c ^ d)), c ^ (d & (b ^ c)), b ^ c ^ d, c ^ (b | ~d)};
        const uint32_t sum =
            a + mixed[round] + sines[step] + block[(first_word[round] + stride[round] * step) % 16];
        a = d;
        d = c;
        c = b;
        b += __builtin_rotateleft32(sum, turns[round][step % 4]);
    }
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
}

void _start(void) {
    static uint32_t blocks[1024][16];
    uint32_t state[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    for (long bytes; (bytes = call(READ, 0, blocks, sizeof blocks)) > 0;) {
        for (long block = 0; block < bytes / 64; ++block) {
            compress(state, blocks[block]);
        }
    }
    call(WRITE, 1, state, sizeof state);
    call(EXIT, 0, 0, 0);
}
