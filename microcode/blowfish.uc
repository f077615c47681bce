// Blowfish: a Feistel network on two big-endian words.
//
// The key makes four tables of 256 words, S0 to S3, and the 18 round keys. Only two of the tables fit in
// local memory. A round can start its four look-ups together, but the next round needs their result,
// so one thread spends most of its time waiting for the other two.
//
// Decryption is the same, with the round keys in reverse order.

// left ^= the next key; right ^= F(left)
#macro blowfish_round(left, right)
.begin
    .reg f
    key_alu(left, left, XOR)
    lookup(f, B, S0, left, 24)
    lookup(f, +, S1, left, 16)
    lookup(f, XOR, S2, left, 8)
    lookup(f, +, S3, left, 0)
    lookups_done()
    alu[right, right, XOR, f]
.end
#endm

// The halves change roles, rather than places.
#macro blowfish_two_rounds(block)
    key_fetch(2)
    blowfish_round(block[0], block[1])
    blowfish_round(block[1], block[0])
#endm

#macro encrypt_block(block)
.begin
    .reg right
    rounds((ROUNDS / 2), blowfish_two_rounds, block)

    // The halves come out exchanged, each with one more key.
    key_fetch(2)
    key_alu(right, block[0], XOR)
    key_alu(block[0], block[1], XOR)
    move(block[1], right)
.end
#endm

#macro decrypt_block(block)
    encrypt_block(block)
#endm
