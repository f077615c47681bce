// DES and 3DES, at 26 instructions a round.
//
// The host has put each S-box's output through the permutation P, and interleaved the eight results as
// the table SP. A round is then eight look-ups, XORed straight into the other half. The expansion costs
// nothing, since an index can start at any bit; the host has rotated the keys to line up with the half.
//
// Both halves are kept rotated left by one bit, which is how the initial permutation below leaves them.

#include <lib/tuned/local.uc>

require_at_zero(SP)
index_mask(entry_mask, 6, 5)

// Every other box from `first`. Box n reads six bits, from bit 28 - 4n up.
#macro des_four_boxes(target, source, first)
.begin
    .reg keyed
    key_alu(keyed, source, XOR)
    #for SLOT [0, 1, 2, 3]
        locate(address[SLOT], entry_mask, keyed, (28 - 4 * first - 8 * SLOT))
    #endloop
    point_at_four()
    #for SLOT [0, 1, 2, 3]
        alu[target, target, XOR, *l$index0[(first + 2 * SLOT)]]
    #endloop
.end
#endm

#macro des_pass(left, right)
    #repeat (4)
        key_fetch(8)
        #repeat (2)
            des_four_boxes(left, right, 0)
            des_four_boxes(left, right, 1)
            des_four_boxes(right, left, 0)
            des_four_boxes(right, left, 1)
        #endloop
    #endloop
#endm

// The initial permutation transposes the block as a square of bits. That takes five exchanges of bits
// between the halves, each after rotating one of them. The final permutation undoes them in turn.

// The bits of x under `mask` change places with those of y.
#macro des_exchange_bits(new_x, new_y, x, y, mask)
.begin
    .reg both differing
    alu[both, x, XOR, y]
    constant_alu(differing, both, AND, mask)
    alu[new_x, x, XOR, differing]
    alu[new_y, both, XOR, new_x]
.end
#endm

// Whole bytes need no mask. The `bytes` of x change places with those of y <<< amount, which becomes new_y.
#macro des_exchange_bytes(x, new_y, y, bytes, amount)
    rotl(new_y, y, amount)
    ld_field[new_y, bytes, x]
    rotl_field(x, bytes, y, amount)
#endm

#macro des_permute_in(left, right, block)
.begin
    .reg turned
    rotl(turned, block[1], 4)
    des_exchange_bits(left, turned, block[0], turned, 0xf0f0f0f0)
    des_exchange_bytes(left, right, turned, 1100, 12)
    rotr(turned, right, 18)
    des_exchange_bits(left, turned, left, turned, 0x33333333)
    des_exchange_bytes(left, right, turned, 0101, 26)
    rotl(turned, right, 9)
    des_exchange_bits(left, right, left, turned, 0xaaaaaaaa)
    rotl(left, left, 1)
.end
#endm

#macro des_permute_out(block, left, right)
.begin
    .reg turned
    rotr(left, left, 1)
    des_exchange_bits(left, turned, left, right, 0xaaaaaaaa)
    des_exchange_bytes(left, right, turned, 0101, 23)
    rotl(turned, right, 6)
    des_exchange_bits(left, turned, left, turned, 0x33333333)
    des_exchange_bytes(left, right, turned, 1100, 18)
    rotr(turned, right, 12)
    des_exchange_bits(block[0], turned, left, turned, 0xf0f0f0f0)
    rotr(block[1], turned, 4)
.end
#endm

// Each pass ends by exchanging the halves. Here they only change roles.
#macro encrypt_block(block)
.begin
    .reg first second
    des_permute_in(first, second, block)
    des_pass(first, second)
    #if (ROUNDS == 48)
        des_pass(second, first)
        des_pass(first, second)
    #endif
    des_permute_out(block, second, first)
.end
#endm

#macro decrypt_block(block)
    encrypt_block(block)
#endm
