/* Eighty values are live at once: more than the general and next-neighbour registers together. */
#include "check.h"

#define TEN(step, n) step(n##0) step(n##1) step(n##2) step(n##3) step(n##4) \
                     step(n##5) step(n##6) step(n##7) step(n##8) step(n##9)
#define ALL(step) TEN(step, 1) TEN(step, 2) TEN(step, 3) TEN(step, 4) TEN(step, 5) TEN(step, 6) TEN(step, 7) TEN(step, 8)
#define START(n) uint32_t v##n = source + n;
#define STIR(n) v##n += source;
#define ADD(n) sum += v##n;

volatile uint32_t source = 1;

int main(void) {
    ALL(START)
    for (int round = 0; round < HIDDEN(int, 3); round++) { ALL(STIR) }
    uint32_t sum = 0;
    ALL(ADD)
    CHECK(sum == (10 + 89) * 40 + 4 * 80);
    return 0;
}
