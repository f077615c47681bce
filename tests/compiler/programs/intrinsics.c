#include <npemu.h>

#include "check.h"

__sram uint32_t near[8] = {1, 2, 3, 4, 5, 6, 7, 8};
__dram uint32_t far[16];
__scratch uint32_t counter, tail[4];
__scratch _Alignas(512) uint32_t storage[128];

int main(void) {
    uint32_t words[16];
    sram_read(words, near, 8);
    sram_read(words + 8, near, 8);
    dram_write(far, words, 16);
    CHECK(far[0] == 1 && far[HIDDEN(int, 15)] == 8);

    const uint32_t before = timestamp();
    dram_read_async(2, far + 4, 4);
    sram_read_async(1, near + 1, 2);
    CHECK(!signal_test(1) && timestamp() - before < 5);
    signal_wait(1);
    signal_wait(2);
    dram_collect(words, 2, 4);
    sram_collect(words + 4, 1, 2);
    CHECK(words[0] == 5 && words[3] == 8 && words[4] == 2 && words[5] == 3);
    scratch_write_async(4, tail, words, 4);
    signal_wait(4);
    CHECK(tail[1] == 6);

    CHECK(scratch_add(&counter, 5) == 0 && scratch_swap(&counter, 1) == 5 && sram_add(near, 9) == 1 && near[0] == 10);
    ring_create(3, storage, 128);
    ring_put(3, 77);
    CHECK(!ring_full(3) && ring_get(3) == 77 && ring_get(3) == 0);
    thread_swap();
#if HAS_MULMOD
    CHECK(mulmod(HIDDEN(int, 0), 2) == 65535 && rol(0x80000000, 1) == 1 && rolx(6, HIDDEN(int, 1), 2) == 2);
    CHECK(xbox(2, 1) == 1 && xbox_append(1, 2, 1 << 5) == 66);
    static __scratch _Alignas(1024) uint32_t box[256] = {[7] = 49};
    CHECK(scratch_sbox(box, 0x0700, 1) == 49);
#endif
    return 0;
}
