// Speck64/96. Run it with: npemu run speck.py
//
// The library reads each block into the registers block[0] and block[1], calls encrypt_block or
// decrypt_block, and writes the block out again. You write only the rounds.

// One round. It must use exactly one word of the round keys.
#macro speck_round(x, y)
    rotr(x, x, 8)
    alu[x, x, +, y]
    rotl(y, y, 3)
    key_alu(x, x, XOR)
    alu[y, y, XOR, x]
#endm

#macro speck_inverse_round(x, y)
    alu[y, y, XOR, x]
    rotr(y, y, 3)
    key_alu(x, x, XOR)
    alu[x, x, -, y]
    rotl(x, x, 8)
#endm

// All the rounds, written out, with the keys fetched eight at a time.
#macro all_rounds(round, block)
#define_eval LEFT ROUNDS
#while (LEFT > 0)
#define_eval BATCH (LEFT < 8 ? LEFT : 8)
    key_fetch(BATCH)
#repeat (BATCH)
    round(block[0], block[1])
#endloop
#define_eval LEFT (LEFT - BATCH)
#endloop
#endm

#macro encrypt_block(block)
    all_rounds(speck_round, block)
#endm

#macro decrypt_block(block)
    all_rounds(speck_inverse_round, block)
#endm
