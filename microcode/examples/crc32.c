/* The CRC-32 of a string, by a table that the program builds. Run it with: npemu run crc32.c --dump crc */
#include <stdint.h>
#include <string.h>

#ifndef TIER
#define TIER /* or __scratch, __sram or __dram, with -D */
#endif

TIER uint32_t table[256];
char text[64] = "123456789";
uint32_t crc;

int main(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t rest = byte;
        for (int bit = 0; bit < 8; bit++) rest = rest >> 1 ^ (-(rest & 1) & 0xedb88320);
        table[byte] = rest;
    }
    const size_t length = strlen(text);
    uint32_t sum = 0xffffffff;
    for (size_t at = 0; at < length; at++)
        sum = table[(sum ^ text[at]) & 0xff] ^ sum >> 8;
    crc = ~sum;
    return length;
}
