#include <memory.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include "check.h"

#ifndef TIER
#define TIER
#endif

struct point { int16_t x; int8_t tag; int64_t far; };
struct flags { unsigned kind : 3; int delta : 7; unsigned rest : 22; };
struct __attribute__((packed)) wire { uint8_t kind; uint32_t length; uint16_t port; };
struct node { struct node *next; int value; };

TIER union { uint32_t word; uint8_t bytes[4]; uint16_t halves[2]; } pun = {0x01020304};
TIER struct flags flags = {5, -3, 9};
TIER struct wire wire = {1, 0xa1b2c3d4, 80};
TIER char text[48] = "hello";
__sram struct node last = {NULL, 3};
__declspec(dram) struct node middle = {&last, 20};
__declspec(shared scratch) struct node first = {&middle, 100};
const char *const names[] = {"zero", "one", "two"};

__attribute__((noinline)) static struct point moved(struct point p, int by) {
    p.x += by;
    p.far -= by;
    return p;
}

static int structs(void) {
    const struct point p = {HIDDEN(int, 1), 2, 3}, q = moved(p, 10);
    CHECK(p.x == 1 && q.x == 11 && q.tag == 2 && q.far == -7);
    CHECK(pun.bytes[HIDDEN(int, 0)] == 1 && pun.halves[HIDDEN(int, 1)] == 0x0304);
    pun.bytes[HIDDEN(int, 2)] = 0xff;
    CHECK(pun.word == 0x0102ff04);
    flags.delta -= 61;
    CHECK(flags.kind == 5 && flags.delta == -64 && flags.rest == 9);
    wire.length += 0x01010101;
    CHECK(wire.kind == 1 && wire.length == 0xa2b3c4d5 && wire.port == 80 && offsetof(struct wire, port) == 5);
    return 0;
}

static int pointers(void) {
    struct node own = {&first, 4000};
    int sum = 0;
    for (struct node *at = &own; at; at = at->next) sum += at->value++;
    CHECK(sum == 4123 && last.value == 4 && middle.value == 21 && first.value == 101 && own.value == 4001);
    return 0;
}

static int strings(void) {
    __sram char copy[48];
    memset(copy, 'x', sizeof copy);
    strcpy(text + 5, names[HIDDEN(int, 2)]);
    CHECK(strlen(text) == 8 && !strcmp(text, "hellotwo") && strncmp(text, "help", 4) < 0);
    memmove(text + 1, text, HIDDEN(size_t, 8));
    memcpy(copy + 1, text, HIDDEN(size_t, 9));
    const bool same = !memcmp(copy, "xhhellotwoxx", 12);
    CHECK(same && strchr(text, 'w') == text + 7 && abs(HIDDEN(int, -4)) == 4);
    return 0;
}

int main(void) { return structs() ?: pointers() ?: strings(); }
