/* What compiled code calls where the microengine has no instruction, and the functions of string.h.
 * A program gets only those that it needs, and its own function of the same name comes first.
 */
#include <stddef.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))
#define ASM(...) __asm__ __volatile__(__VA_ARGS__ : "memory")

enum { LOCAL, SCRATCH, SRAM, DRAM, WHOLE_POINTER };
enum { DIVISION_BY_ZERO = 1 };

/* ---- Division, a bit at a time. The divisor is first lined up with the dividend. */

#define DIVISION(bits)                                                                                        \
    INLINE uint##bits##_t divide##bits(uint##bits##_t rest, uint##bits##_t divisor, int wants_rest) {         \
        if (!divisor) __npemu_fault(DIVISION_BY_ZERO);                                                        \
        uint##bits##_t quotient = 0;                                                                          \
        int places = 1;                                                                                       \
        for (; divisor < rest && !(divisor >> (bits - 1)); places++) divisor <<= 1;                           \
        do {                                                                                                  \
            quotient <<= 1;                                                                                   \
            if (rest >= divisor) rest -= divisor, quotient |= 1;                                              \
            divisor >>= 1;                                                                                    \
        } while (--places);                                                                                   \
        return wants_rest ? rest : quotient;                                                                  \
    }                                                                                                         \
    __attribute__((noinline)) uint##bits##_t __udiv##bits(uint##bits##_t a, uint##bits##_t b) {               \
        return divide##bits(a, b, 0);                                                                         \
    }                                                                                                         \
    __attribute__((noinline)) uint##bits##_t __urem##bits(uint##bits##_t a, uint##bits##_t b) {               \
        return divide##bits(a, b, 1);                                                                         \
    }                                                                                                         \
    int##bits##_t __sdiv##bits(int##bits##_t a, int##bits##_t b) {                                            \
        const uint##bits##_t quotient = __udiv##bits(a < 0 ? -a : a, b < 0 ? -b : b);                         \
        return (a ^ b) < 0 ? -quotient : quotient;                                                            \
    }                                                                                                         \
    int##bits##_t __srem##bits(int##bits##_t a, int##bits##_t b) {                                            \
        const uint##bits##_t rest = __urem##bits(a < 0 ? -a : a, b < 0 ? -b : b);                             \
        return a < 0 ? -rest : rest;                                                                          \
    }
DIVISION(32)
DIVISION(64)

/* ---- 64-bit shifts by a variable, from 32-bit ones */

INLINE uint64_t join(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }

uint64_t __shl64(uint32_t low, uint32_t high, uint32_t amount) {
    const uint32_t n = amount & 31;
    return amount & 32 ? join(low << n, 0) : join(high << n | low >> 1 >> (31 - n), low << n);
}

uint64_t __lshr64(uint32_t low, uint32_t high, uint32_t amount) {
    const uint32_t n = amount & 31;
    return amount & 32 ? high >> n : join(high >> n, low >> n | high << 1 << (31 - n));
}

uint64_t __ashr64(uint32_t low, int32_t high, uint32_t amount) {
    const uint32_t n = amount & 31;
    return amount & 32 ? join(high >> 31, high >> n) : join(high >> n, low >> n | (uint32_t)high << 1 << (31 - n));
}

/* ---- Bits */

uint32_t __clz32(uint32_t x) {
    x |= x >> 1, x |= x >> 2, x |= x >> 4, x |= x >> 8, x |= x >> 16;
    return __builtin_popcount(~x);
}

uint32_t __clz64(uint32_t low, uint32_t high) { return high ? __clz32(high) : 32 + __clz32(low); }

/* The optimiser would turn the usual swaps back into a call of this function, but cannot see through the asm. */
uint32_t __reverse32(uint32_t x) {
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    __asm__("" : "+r"(x));
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
    return __builtin_bswap32(x);
}

/* ---- Storing the bytes of a word that `lanes` covers. The other bytes may be another thread's, so
 * they are never read and written back. */

void __store_scratch(uint32_t address, uint32_t value, uint32_t lanes) {
    ASM(".reg write $stored[2]\n.sig stored\n"
        "alu[$stored[0], %1, AND~, %2]\nscratch[clr, $stored[0], %0, 0], ctx_swap[stored]\n"
        "alu[$stored[0], --, B, %2]\nscratch[set, $stored[0], %0, 0], ctx_swap[stored]"
        : : "r"(address & ~3), "r"(lanes), "r"(value));
}

/* The word that makes a command write only some bytes: a bit for each, from bit 12. */
INLINE uint32_t byte_mask(uint32_t lanes, int first) {
    return 1 << 20 | ((lanes >> 21 & 8) | (lanes >> 14 & 4) | (lanes >> 7 & 2) | (lanes & 1)) << (12 + first);
}

void __store_sram(uint32_t address, uint32_t value, uint32_t lanes) {
    ASM(".reg write $stored[2]\n.sig stored\nalu[$stored[0], --, B, %1]\n"
        "alu[--, --, B, %2]\nsram[write, $stored[0], %0, 0, 1], indirect_ref, ctx_swap[stored]"
        : : "r"(address & ~3), "r"(value), "r"(byte_mask(lanes, 0)));
}

void __store_dram(uint32_t address, uint32_t value, uint32_t lanes) {
    ASM(".reg write $stored[2]\n.sig stored_pair\nalu[$stored[0], --, B, %1]\nalu[$stored[1], --, B, %1]\n"
        "alu[--, --, B, %2]\ndram[write, $stored[0], %0, 0, 1], indirect_ref, sig_done[stored_pair]\n"
        "ctx_arb[stored_pair]"
        : : "r"(address & ~7), "r"(value), "r"(byte_mask(lanes, ~address & 4)));
}

/* ---- Through a pointer whose tier is known only from its tag. These take the word that it points into. */

#define WORD_IN(tier, pointer) (*(uint32_t *)__npemu_in_tier((char *)0 + ((pointer) & ~3), tier))

/* The asm keeps the optimiser from merging the tiers' accesses into one, which would need this function. */
#define APART(access) ({ access; ASM("" : :); })

/* A thread is never swapped out in here, as it might be if this were mixed with its caller's code. */
void __store_local(uint32_t address, uint32_t value, uint32_t lanes) {
    APART(WORD_IN(LOCAL, address) = (WORD_IN(LOCAL, address) & ~lanes) | value);
}

uint32_t __load(uint32_t pointer) {
    uint32_t word;
    switch (pointer >> __NPEMU_TAG_SHIFT) {
    case LOCAL: APART(word = WORD_IN(LOCAL, pointer)); break;
    case SCRATCH: APART(word = WORD_IN(SCRATCH, pointer)); break;
    case SRAM: APART(word = WORD_IN(SRAM, pointer)); break;
    default: APART(word = WORD_IN(DRAM, pointer));
    }
    return word;
}

void __store(uint32_t pointer, uint32_t value, uint32_t lanes) {
    const uint32_t tier = pointer >> __NPEMU_TAG_SHIFT;
    const uint32_t address = pointer & ((1 << __NPEMU_TAG_SHIFT) - 1);
    if (tier == LOCAL) __store_local(pointer, value, lanes);
    else if (tier == SCRATCH && lanes == ~0u) APART(WORD_IN(SCRATCH, pointer) = value);
    else if (tier == SCRATCH) __store_scratch(address, value, lanes);
    else if (tier == SRAM) __store_sram(address, value, lanes);
    else __store_dram(address, value, lanes);
}

/* ---- string.h. The compiler calls the first three itself, for structs and for long moves. */

INLINE uint32_t bits_of(const void *pointer) { return __npemu_address(pointer, WHOLE_POINTER); }

__attribute__((noinline)) void __memcpy(char *to, const char *from, size_t size) {
    if (!((bits_of(to) | bits_of(from)) & 3))
        for (; size >= 4; size -= 4, to += 4, from += 4) *(uint32_t *)to = *(const uint32_t *)from;
    for (; size; size--) *to++ = *from++;
}

__attribute__((noinline)) void __memmove(char *to, const char *from, size_t size) {
    if (bits_of(to) - bits_of(from) >= size) __memcpy(to, from, size);
    else while (size--) to[size] = from[size];
}

__attribute__((noinline)) void __memset(char *to, unsigned char byte, size_t size) {
    const uint32_t word = byte * 0x01010101u;
    while (size)
        if (size >= 4 && !(bits_of(to) & 3)) *(uint32_t *)to = word, to += 4, size -= 4;
        else *to++ = byte, size--;
}

void *memcpy(void *to, const void *from, size_t size) { return __memcpy(to, from, size), to; }
void *memmove(void *to, const void *from, size_t size) { return __memmove(to, from, size), to; }
void *memset(void *to, int byte, size_t size) { return __memset(to, byte, size), to; }

int memcmp(const void *a, const void *b, size_t size) {
    for (const unsigned char *x = a, *y = b; size; size--, x++, y++)
        if (*x != *y) return *x - *y;
    return 0;
}

void *memchr(const void *data, int byte, size_t size) {
    for (const unsigned char *at = data; size; size--, at++)
        if (*at == (unsigned char)byte) return (void *)at;
    return NULL;
}

size_t strlen(const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}

int strncmp(const char *a, const char *b, size_t most) {
    for (; most; most--, a++, b++)
        if (*a != *b || !*a) return (unsigned char)*a - (unsigned char)*b;
    return 0;
}

int strcmp(const char *a, const char *b) { return strncmp(a, b, SIZE_MAX); }

char *strcpy(char *to, const char *from) {
    for (char *at = to; (*at = *from); at++) from++;
    return to;
}

char *strncpy(char *to, const char *from, size_t size) {
    for (size_t at = 0; at < size; at++)
        if ((to[at] = *from)) from++;
    return to;
}

char *strcat(char *to, const char *from) { return strcpy(to + strlen(to), from), to; }

char *strchr(const char *text, int character) {
    for (; *text != (char)character; text++)
        if (!*text) return NULL;
    return (char *)text;
}

char *strrchr(const char *text, int character) {
    const char *last = NULL;
    do
        if (*text == (char)character) last = text;
    while (*text++);
    return (char *)last;
}

int abs(int value) { return value < 0 ? -value : value; }
long labs(long value) { return value < 0 ? -value : value; }
long long llabs(long long value) { return value < 0 ? -value : value; }
