/* The inline microcode behind npemu.h's references to memory. Each signal has transfer registers of its own. */
#pragma once

#define __NPEMU_ASM(...) __asm__ __volatile__(__VA_ARGS__ : "memory")

/* clang-format off */
#define __NPEMU_EACH_WORD(action, ...) \
    action(0, __VA_ARGS__) action(1, __VA_ARGS__) action(2, __VA_ARGS__) action(3, __VA_ARGS__) \
    action(4, __VA_ARGS__) action(5, __VA_ARGS__) action(6, __VA_ARGS__) action(7, __VA_ARGS__) \
    action(8, __VA_ARGS__) action(9, __VA_ARGS__) action(10, __VA_ARGS__) action(11, __VA_ARGS__) \
    action(12, __VA_ARGS__) action(13, __VA_ARGS__) action(14, __VA_ARGS__) action(15, __VA_ARGS__)
/* clang-format on */

/* A unit is its name, its transfer registers, its tier, and the words that one of its counts moves. */
#define __NPEMU_SCRATCH "scratch", "$", 1, 1
#define __NPEMU_SRAM "sram", "$", 2, 1
#define __NPEMU_DRAM "dram", "$$", 3, 2

/* A numbered signal is the hardware's of that number. The assembler numbers those of the calls that sleep. */
#define __NPEMU_NUMBERED ".sig volatile signal%0\n.addr signal%0 %0\n"
#define __NPEMU_ANY ".sig signal%0\n"

#define __NPEMU_COMMAND(unit, file, tier, step, operation, declared, signal, pointer, words)                  \
    _Static_assert((words) >= 1 && (words) <= 8 * (step) && (words) % (step) == 0,                            \
                   "a burst is 1 to 8 words, or in RDRAM 1 to 8 pairs of words");                             \
    __NPEMU_ASM(declared ".reg " operation " " file operation "%0_[%2]\n" unit "[" operation ", " file         \
                         operation "%0_[0], %1, 0, %3], sig_done[signal%0]"                                   \
                : : "n"(signal), "r"(__npemu_address(pointer, tier)), "n"(words), "n"((words) / (step)))

#define __NPEMU_TAKE(at, file, signal, buffer, words)                                                         \
    if (at < (words))                                                                                         \
        __NPEMU_ASM("alu[%0, --, B, " file "read%1_[" #at "]]" : "=r"((buffer)[at < (words) ? at : 0]) : "n"(signal));
#define __NPEMU_GIVE(at, file, signal, buffer, words)                                                         \
    if (at < (words))                                                                                         \
        __NPEMU_ASM("alu[" file "write%0_[" #at "], --, B, %1]" : : "n"(signal), "r"((buffer)[at < (words) ? at : 0]));

#define __NPEMU_HOLDS(buffer, words)                                                                          \
    _Static_assert(__builtin_types_compatible_p(__typeof__(buffer), __typeof__(&(buffer)[0])) ||              \
                       sizeof(__typeof__(buffer)) >= 4 * (words), "the array is shorter than the burst")

#define __NPEMU_COLLECT(unit, file, tier, step, buffer, signal, words)                                        \
    do {                                                                                                      \
        __NPEMU_HOLDS(buffer, words);                                                                         \
        uint32_t *const __to = (buffer);                                                                      \
        __NPEMU_EACH_WORD(__NPEMU_TAKE, file, signal, __to, words)                                            \
    } while (0)

#define __NPEMU_START_READ(unit, file, tier, step, declared, signal, from, words)                             \
    do {                                                                                                      \
        __NPEMU_COMMAND(unit, file, tier, step, "read", declared, signal, from, words);                       \
    } while (0)

#define __NPEMU_START_WRITE(unit, file, tier, step, declared, signal, to, buffer, words)                      \
    do {                                                                                                      \
        __NPEMU_HOLDS(buffer, words);                                                                         \
        const uint32_t *const __from = (buffer);                                                              \
        __NPEMU_EACH_WORD(__NPEMU_GIVE, file, signal, __from, words)                                          \
        __NPEMU_COMMAND(unit, file, tier, step, "write", declared, signal, to, words);                        \
    } while (0)

#define __NPEMU_READ(unit, file, tier, step, buffer, from, words)                                             \
    do {                                                                                                      \
        __NPEMU_START_READ(unit, file, tier, step, __NPEMU_ANY, 16 + step, from, words);                      \
        __NPEMU_ASM("ctx_arb[signal%0]" : : "n"(16 + step));                                                  \
        __NPEMU_COLLECT(unit, file, tier, step, buffer, 16 + step, words);                                    \
    } while (0)

#define __NPEMU_WRITE(unit, file, tier, step, to, buffer, words)                                              \
    do {                                                                                                      \
        __NPEMU_START_WRITE(unit, file, tier, step, __NPEMU_ANY, 16 + step, to, buffer, words);               \
        __NPEMU_ASM("ctx_arb[signal%0]" : : "n"(16 + step));                                                  \
    } while (0)

/* Expands a unit into its four arguments first. */
#define __NPEMU_WITH(macro, ...) macro(__VA_ARGS__)

/* Whether a branch that tests something is taken. */
#define __NPEMU_TAKEN(declared, branch, ...)                                                                  \
    ({                                                                                                        \
        int __taken;                                                                                          \
        __NPEMU_ASM(declared branch ", taken%=#], defer[1]\nimmed[%0, 1]\nimmed[%0, 0]\ntaken%=#:"            \
                    : "=r"(__taken) : __VA_ARGS__);                                                           \
        __taken;                                                                                              \
    })
