// ChaCha20 (RFC 8439).
//
// There are no tables: the rounds only add, XOR and rotate. Each of those can be undone, so the starting
// words are added to the result, or anyone could run the rounds backwards to the key. Eight threads have no
// registers for a second copy of the block, so it is fetched again instead: K is the key, twice over.

#include "chacha20/common.uc"

#macro chacha20_load_start(block)
    key_fetch(8)
    #for WORD [0, 1, 2, 3]
        constant_alu(block[WORD], --, B, CHACHA20_WORD/**/WORD)
        move(block[(12 + WORD)], chacha20_position[WORD])
    #endloop
    #for WORD [4, 5, 6, 7, 8, 9, 10, 11]
        key_load(block[WORD])
    #endloop
#endm

#macro chacha20_add_start(block)
    key_fetch(8)
    #for WORD [0, 1, 2, 3]
        constant_alu(block[WORD], block[WORD], +, CHACHA20_WORD/**/WORD)
        alu[block[(12 + WORD)], block[(12 + WORD)], +, chacha20_position[WORD]]
    #endloop
    #for WORD [4, 5, 6, 7, 8, 9, 10, 11]
        key_alu(block[WORD], block[WORD], +)
    #endloop
#endm

#macro stream_start(iv)
    chacha20_seek(iv)
#endm

#macro stream_block(block)
    chacha20_load_start(block)
    rounds((ROUNDS / 2), chacha20_two_rounds, block)
    chacha20_add_start(block)
    alu[chacha20_position[0], chacha20_position[0], +, 1]
    alu[chacha20_position[1], chacha20_position[1], +carry, 0]
#endm
