/* SEAL 3.0, with big-endian output. The key makes the tables T, S and R.
 *
 * The keystream comes in runs of 1,024 bytes, and each starts afresh from a counter and four words of R.
 * For each 16 bytes, eight look-ups in T stir the state, and four words of S mask it on its way out.
 */
#include "rotate.h"

static uint32_t a, b, c, d;
static uint32_t saved[4];    /* taken from the state at the start of a run, and mixed back in after each block */
static uint32_t first_count; /* the IV */
static uint32_t position;    /* words so far: 8 bits index S, 2 choose the run, and the rest add to the IV */

/* The entry that bits 10:2 of an offset pick. */
static uint32_t entry(uint32_t offset) { return T[offset >> 2 & 511]; }

static void stir(void) {
    b += entry(a), a = rotr(a, 9);
    c += entry(b), b = rotr(b, 9);
    d += entry(c), c = rotr(c, 9);
    a += entry(d), d = rotr(d, 9);
}

static void start_run(void) {
    const uint32_t count = first_count + (position >> 10), *start = R + (position >> 6 & 12);
    a = count ^ start[0];
    b = rotr(count, 8) ^ start[1];
    c = rotr(count, 16) ^ start[2];
    d = rotr(count, 24) ^ start[3];
    for (int times = 0; times < 2; times++) stir();
    saved[0] = d, saved[1] = b, saved[2] = a, saved[3] = c;
    stir();
}

void stream_start(const uint32_t iv[]) {
    first_count = iv[0];
    position = 0;
}

void stream_block(uint32_t block[]) {
    if (position % 256 == 0) start_run();

    uint32_t p = a & ~3, q;
    a = rotr(a, 9), b = (b + entry(p)) ^ a;
    q = b & ~3, b = rotr(b, 9), c = (c ^ entry(q)) + b;
    p = (p + c) & ~3, c = rotr(c, 9), d = (d + entry(p)) ^ c;
    q = (q + d) & ~3, d = rotr(d, 9), a = (a ^ entry(q)) + d;
    p = (p + a) & ~3, a = rotr(a, 9), b ^= entry(p);
    q = (q + b) & ~3, b = rotr(b, 9), c += entry(q);
    p += c, c = rotr(c, 9), d ^= entry(p);
    q += d, d = rotr(d, 9), a += entry(q);

    const uint32_t *mask = S + position % 256;
    block[0] = b + mask[0];
    block[1] = c ^ mask[1];
    block[2] = d + mask[2];
    block[3] = a ^ mask[3];

    /* Blocks take turns with the two saved pairs. */
    const uint32_t u = saved[0], v = saved[1];
    a += u, b += v, c ^= u, d ^= v;
    saved[0] = saved[2], saved[1] = saved[3], saved[2] = u, saved[3] = v;
    position += 4;
}
