#include <stdarg.h>

#include "check.h"

static int twice(int x) { return 2 * x; }
static int negated(int x) { return -x; }
int (*steps[])(int) = {twice, negated};

static int is_odd(unsigned n);
__attribute__((noinline)) static int is_even(unsigned n) { return n ? 1 - (1 - is_odd(n - 1)) : 1; }
__attribute__((noinline)) static int is_odd(unsigned n) { return n ? is_even(n - 1) : 0; }
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__attribute__((noinline)) int weighed(int a, int b, int c, int d, int e, int f, int64_t g, int h, int i) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + (int)(g >> 32) + 8 * h + 9 * i;
}

static int64_t total(int count, ...) {
    va_list rest;
    va_start(rest, count);
    int64_t sum = va_arg(rest, int64_t);
    while (--count) sum += va_arg(rest, int);
    va_end(rest);
    return sum;
}

static int kind(int x) {
    int found = 0;
    switch (x) {
    case -5: return 50;
    case 0: found += 1;  /* falls through */
    case 1: found += 2; break;
    case 7: case 8: case 9: return 7;
    case 1000000: goto large;
    default: return -1;
    }
    return found;
large:
    return 99;
}

int main(void) {
    CHECK(steps[HIDDEN(int, 0)](steps[HIDDEN(int, 1)](21)) == -42);
    CHECK(fibonacci(HIDDEN(int, 10)) == 55 && is_odd(HIDDEN(int, 7)));
    volatile int one = 1;
    CHECK(weighed(one, one, one, one, one, one, (int64_t)one << 40, one, -one) == 276);
    CHECK(total(3, 1ll << 40, 5, -6) == (1ll << 40) - 1);
    static const int cases[][2] = {{-5, 50}, {0, 3}, {1, 2}, {8, 7}, {1000000, 99}, {2, -1}, {-6, -1}};
    for (int at = 0; at < HIDDEN(int, 7); at++) CHECK(kind(cases[at][0]) == cases[at][1]);
    return 0;
}
