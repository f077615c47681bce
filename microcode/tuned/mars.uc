// MARS, with its S-box look-ups at three instructions, and its keys in registers.
//
// A mixing round's four look-ups make one group. A keyed round has only one, and multiplies while the
// pointer lands. The rounds are those of the classic kernel, whose comments say how they fit together.

#include <lib/tuned/factors.uc>
#include <lib/tuned/local.uc>

require_at_zero(S)
index_mask(half_mask, 8, 2)
index_mask(whole_mask, 9, 2)
.reg global volatile every_other_byte
.init every_other_byte 0x00010001

#define ENTRY *l$index0

// Points at the entries for the four bytes of `word`, in the order given. The bytes of one parity index
// the upper half of S: setting the bit above each of them makes it an index of nine bits.
#macro mars_point(word, upper_parity, first, second, third, fourth)
.begin
    .reg marked
    rotl_alu(marked, word, OR, every_other_byte, (24 - 8 * upper_parity))
    #define_eval MARS_SLOT 0
    #for MARS_BYTE [first, second, third, fourth]
        #if (MARS_BYTE % 2 == upper_parity)
            locate(address[MARS_SLOT], whole_mask, marked, (8 * MARS_BYTE))
        #else
            locate(address[MARS_SLOT], half_mask, word, (8 * MARS_BYTE))
        #endif
        #define_eval MARS_SLOT (MARS_SLOT + 1)
    #endloop
    point_at_four()
.end
#endm

#macro mars_use(target, op)
    alu[target, target, op, ENTRY]
#endm

// ---- Mixing. `turn` is the round's place among four, which decides its extra addition.

#macro mars_forward(turn, a, b, c, d)
    mars_point(a, 1, 0, 1, 2, 3)
    mars_use(b, XOR)
    mars_use(b, +)
    mars_use(c, +)
    mars_use(d, XOR)
    rotr(a, a, 24)
    #if (turn == 0)
        alu[a, a, +, d]
    #elif (turn == 1)
        alu[a, a, +, b]
    #endif
#endm

#macro mars_undo_forward(turn, a, b, c, d)
    #if (turn == 0)
        alu[a, a, -, d]
    #elif (turn == 1)
        alu[a, a, -, b]
    #endif
    rotl(a, a, 24)
    mars_point(a, 1, 3, 2, 1, 0)
    mars_use(d, XOR)
    mars_use(c, -)
    mars_use(b, -)
    mars_use(b, XOR)
#endm

#macro mars_backward(turn, a, b, c, d)
    #if (turn == 2)
        alu[a, a, -, d]
    #elif (turn == 3)
        alu[a, a, -, b]
    #endif
    mars_point(a, 0, 0, 3, 2, 1)
    mars_use(b, XOR)
    mars_use(c, -)
    mars_use(d, -)
    mars_use(d, XOR)
    rotl(a, a, 24)
#endm

#macro mars_undo_backward(turn, a, b, c, d)
    rotr(a, a, 24)
    mars_point(a, 0, 1, 2, 3, 0)
    mars_use(d, XOR)
    mars_use(d, +)
    mars_use(c, +)
    mars_use(b, XOR)
    #if (turn == 2)
        alu[a, a, +, d]
    #elif (turn == 3)
        alu[a, a, +, b]
    #endif
#endm

// ---- The keyed core

#macro mars_keyed(a, gets_left, gets_middle, gets_right)
.begin
    .reg sum spare product amount right middle mixed left
    key_fetch(2)
    #if (DECRYPT)
        #define_eval MARS_OP '-'
        key_as_factor(spare)
        mul32(product, a, _KEY)
        rotr(a, a, 13)
        key_alu(sum, a, +)
    #else
        #define_eval MARS_OP '+'
        key_alu(sum, a, +)
        rotl(a, a, 13)
        key_as_factor(spare)
        mul32(product, a, _KEY)
    #endif
    locate(address[0], whole_mask, sum, 0)
    point_at(address[0])
    rotl(amount, product, 5)
    rotl(right, product, 10)
    rotl_by(middle, sum, amount)
    alu[gets_middle, gets_middle, MARS_OP, middle]
    alu[gets_right, gets_right, XOR, right]
    alu[mixed, amount, XOR, ENTRY]
    alu[mixed, mixed, XOR, right]
    rotl_by(left, mixed, right)
    alu[gets_left, gets_left, MARS_OP, left]
.end
#endm

#macro mars_early_keyed(turn, a, b, c, d)
    mars_keyed(a, b, c, d)
#endm

#macro mars_late_keyed(turn, a, b, c, d)
    mars_keyed(a, d, c, b)
#endm

// ---- The cipher

// Eight rounds. Decryption takes them from last to first.
#macro mars_rounds(round, x)
    #for MARS_COUNT [0, 1, 2, 3, 4, 5, 6, 7]
        #define_eval MARS_TURN ((MARS_COUNT ^ (3 * DECRYPT)) & 3)
        round(MARS_TURN, x[MARS_TURN], x[((MARS_TURN + 1) & 3)],
              x[((MARS_TURN + 2) & 3)], x[((MARS_TURN + 3) & 3)])
    #endloop
#endm

#macro mars_whiten(op, x)
    key_fetch(4)
    #for MARS_COUNT [0, 1, 2, 3]
        key_alu(x[(MARS_COUNT ^ (3 * DECRYPT))], x[(MARS_COUNT ^ (3 * DECRYPT))], op)
    #endloop
#endm

#macro encrypt_block(block)
    mars_whiten(+, block)
    mars_rounds(mars_forward, block)
    mars_rounds(mars_early_keyed, block)
    mars_rounds(mars_late_keyed, block)
    mars_rounds(mars_backward, block)
    mars_whiten(-, block)
#endm

#macro decrypt_block(block)
    mars_whiten(+, block)
    mars_rounds(mars_undo_backward, block)
    mars_rounds(mars_late_keyed, block)
    mars_rounds(mars_early_keyed, block)
    mars_rounds(mars_undo_forward, block)
    mars_whiten(-, block)
#endm
