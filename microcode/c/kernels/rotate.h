/* The compiler recognises these as rotates. Only the low five bits of the amount count. */
#pragma once
#include <stdint.h>

static inline uint32_t rotl(uint32_t x, uint32_t n) { return x << (n & 31) | x >> (-n & 31); }
static inline uint32_t rotr(uint32_t x, uint32_t n) { return x >> (n & 31) | x << (-n & 31); }
