// Speck64/96. Run it with: npemu run speck.py
//
// The library reads each block into the registers block[0] and block[1], calls encrypt_block or
// decrypt_block, and writes the block out again. You write only the rounds.

// One round. It must use exactly one word of the round keys.
#macro speck_round(x, y)
    // TO DO:   x = ((x rotated right by 8) + y) XOR k;   y = (y rotated left by 3) XOR x
    key_alu(x, x, XOR)
#endm

#macro speck_inverse_round(x, y)
    // TO DO: undo speck_round, last step first
    key_alu(x, x, XOR)
#endm

// Round keys are fetched 2, 4, 6 or 8 at a time, so a body is an even number of rounds.
#macro two_rounds(block)
    key_fetch(2)
    speck_round(block[0], block[1])
    speck_round(block[0], block[1])
#endm

#macro two_inverse_rounds(block)
    key_fetch(2)
    speck_inverse_round(block[0], block[1])
    speck_inverse_round(block[0], block[1])
#endm

#macro encrypt_block(block)
    loop(ROUNDS / 2, two_rounds, block)
#endm

#macro decrypt_block(block)
    loop(ROUNDS / 2, two_inverse_rounds, block)
#endm
