/* What an algorithm's C defines: the two functions of its kind. Its tables and K are declared for it.
 * The words are in the algorithm's own byte order.
 */
#pragma once
#include <stdint.h>

void encrypt_block(uint32_t block[]);
void decrypt_block(uint32_t block[]);

void stream_start(const uint32_t iv[]);
void stream_block(uint32_t block[]);

void hash_start(uint32_t state[]);
void hash_block(uint32_t state[], uint32_t message[]);
