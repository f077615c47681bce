// The rounds of lopsided.py.

#macro lopsided_round(left, right)
.begin
    .reg word mixed
    key_alu(word, left, XOR)
    lookup(mixed, B, COLD, word, 23)
    lookup(mixed, +, HOT, word, 16)
    lookup(mixed, XOR, HOT, word, 8)
    lookup(mixed, +, HOT, word, 0)
    lookups_done()
    alu[right, right, XOR, mixed]
.end
#endm

#macro lopsided_two_rounds(block)
    key_fetch(2)
    lopsided_round(block[0], block[1])
    lopsided_round(block[1], block[0])
#endm

#macro encrypt_block(block)
.begin
    .reg left
    rounds((ROUNDS / 2), lopsided_two_rounds, block)
    move(left, block[0])
    move(block[0], block[1])
    move(block[1], left)
.end
#endm

#macro decrypt_block(block)
    encrypt_block(block)
#endm
