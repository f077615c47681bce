// MARS, on four little-endian words.
//
// Sixteen keyed rounds lie between two layers of eight mixing rounds, which use only the S-box.
// In every round one word, a, changes the other three. Then (a, b, c, d) becomes (b, c, d, a).
// The registers change roles to do that, so each loop's body is four rounds.
//
// Decryption undoes the same steps from last to first. The host supplies the keys in reverse order.

// The mixing rounds use the table S as two halves, each indexed by one byte of a word.
#macro mars_s0(acc, op, word, byte)
    lookup(acc, op, S, word, (8 * byte), 8, 0)
#endm

#macro mars_s1(acc, op, word, byte)
    lookup(acc, op, S, word, (8 * byte), 8, 256)
#endm

#macro mars_whiten(op, first, second, third, fourth)
    key_fetch(4)
    key_alu(first, first, op)
    key_alu(second, second, op)
    key_alu(third, third, op)
    key_alu(fourth, fourth, op)
#endm

// ---- Forward mixing

#macro mars_forward(a, b, c, d)
    mars_s0(b, XOR, a, 0)
    mars_s1(b, +, a, 1)
    mars_s0(c, +, a, 2)
    mars_s1(d, XOR, a, 3)
    rotr(a, a, 24)
    lookups_done()
#endm

#macro mars_undo_forward(a, b, c, d)
    rotl(a, a, 24)
    mars_s1(d, XOR, a, 3)
    mars_s0(c, -, a, 2)
    mars_s1(b, -, a, 1)
    mars_s0(b, XOR, a, 0)
    lookups_done()
#endm

#macro mars_forward_rounds(x)
    mars_forward(x[0], x[1], x[2], x[3])
    alu[x[0], x[0], +, x[3]]
    mars_forward(x[1], x[2], x[3], x[0])
    alu[x[1], x[1], +, x[2]]
    mars_forward(x[2], x[3], x[0], x[1])
    mars_forward(x[3], x[0], x[1], x[2])
#endm

#macro mars_undo_forward_rounds(x)
    mars_undo_forward(x[3], x[0], x[1], x[2])
    mars_undo_forward(x[2], x[3], x[0], x[1])
    alu[x[1], x[1], -, x[2]]
    mars_undo_forward(x[1], x[2], x[3], x[0])
    alu[x[0], x[0], -, x[3]]
    mars_undo_forward(x[0], x[1], x[2], x[3])
#endm

// ---- The keyed core

// The E-function. Its inputs are a plus one key, and (a <<< 13) times another. Of its three outputs,
// two are added to their words (subtracted, when op is -), and one is XORed.
#macro mars_e(sum, product, op, gets_left, gets_middle, gets_right)
.begin
    .reg entry amount right middle mixed left
    lookup(entry, B, S, sum, 0)
    rotl(amount, product, 5)
    rotl(right, product, 10)
    rotl_by(middle, sum, amount)
    alu[gets_middle, gets_middle, op, middle]
    alu[gets_right, gets_right, XOR, right]
    lookups_done()
    alu[entry, entry, XOR, amount]
    alu[mixed, entry, XOR, right]
    rotl_by(left, mixed, right)
    alu[gets_left, gets_left, op, left]
.end
#endm

#macro mars_keyed(a, gets_left, gets_middle, gets_right)
.begin
    .reg sum factor product
    key_alu(sum, a, +)
    rotl(a, a, 13)
    key_load(factor)
    mul32(product, a, factor)
    mars_e(sum, product, +, gets_left, gets_middle, gets_right)
.end
#endm

#macro mars_undo_keyed(a, gets_left, gets_middle, gets_right)
.begin
    .reg sum factor product
    key_load(factor)
    mul32(product, a, factor)
    rotr(a, a, 13)
    key_alu(sum, a, +)
    mars_e(sum, product, -, gets_left, gets_middle, gets_right)
.end
#endm

// Four rounds, in which the words `left` and `right` places after a get those outputs.
#macro mars_keyed_rounds(x, left, right)
    key_fetch(8)
    #if (DECRYPT)
        #for ROUND [3, 2, 1, 0]
            mars_undo_keyed(x[ROUND], x[((ROUND + left) % 4)], x[((ROUND + 2) % 4)], x[((ROUND + right) % 4)])
        #endloop
    #else
        #for ROUND [0, 1, 2, 3]
            mars_keyed(x[ROUND], x[((ROUND + left) % 4)], x[((ROUND + 2) % 4)], x[((ROUND + right) % 4)])
        #endloop
    #endif
#endm

// b and d exchange outputs half way through the core.
#macro mars_early_keyed_rounds(x)
    mars_keyed_rounds(x, 1, 3)
#endm

#macro mars_late_keyed_rounds(x)
    mars_keyed_rounds(x, 3, 1)
#endm

// ---- Backward mixing

#macro mars_backward(a, b, c, d)
    mars_s1(b, XOR, a, 0)
    mars_s0(c, -, a, 3)
    mars_s1(d, -, a, 2)
    mars_s0(d, XOR, a, 1)
    rotl(a, a, 24)
    lookups_done()
#endm

#macro mars_undo_backward(a, b, c, d)
    rotr(a, a, 24)
    mars_s0(d, XOR, a, 1)
    mars_s1(d, +, a, 2)
    mars_s0(c, +, a, 3)
    mars_s1(b, XOR, a, 0)
    lookups_done()
#endm

#macro mars_backward_rounds(x)
    mars_backward(x[0], x[1], x[2], x[3])
    mars_backward(x[1], x[2], x[3], x[0])
    alu[x[2], x[2], -, x[1]]
    mars_backward(x[2], x[3], x[0], x[1])
    alu[x[3], x[3], -, x[0]]
    mars_backward(x[3], x[0], x[1], x[2])
#endm

#macro mars_undo_backward_rounds(x)
    mars_undo_backward(x[3], x[0], x[1], x[2])
    alu[x[3], x[3], +, x[0]]
    mars_undo_backward(x[2], x[3], x[0], x[1])
    alu[x[2], x[2], +, x[1]]
    mars_undo_backward(x[1], x[2], x[3], x[0])
    mars_undo_backward(x[0], x[1], x[2], x[3])
#endm

// ---- The cipher

#macro encrypt_block(block)
    mars_whiten(+, block[0], block[1], block[2], block[3])
    rounds(2, mars_forward_rounds, block)
    rounds(2, mars_early_keyed_rounds, block)
    rounds(2, mars_late_keyed_rounds, block)
    rounds(2, mars_backward_rounds, block)
    mars_whiten(-, block[0], block[1], block[2], block[3])
#endm

#macro decrypt_block(block)
    mars_whiten(+, block[3], block[2], block[1], block[0])
    rounds(2, mars_undo_backward_rounds, block)
    rounds(2, mars_late_keyed_rounds, block)
    rounds(2, mars_early_keyed_rounds, block)
    rounds(2, mars_undo_forward_rounds, block)
    mars_whiten(-, block[3], block[2], block[1], block[0])
#endm
