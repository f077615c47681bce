// The parts that DES and 3DES share (FIPS 46-3).
//
// The standard numbers bits from 1, at the most significant end, and gives each permutation as a list
// of the input bits in output order. In bitwise.uc each bit takes two instructions. A machine with xbox
// moves six bits in one, and uses xbox.uc instead.
//
// Word x of the table S holds the four output bits of all eight S-boxes for the input x, S1 at the top.
//
// In fork-join, the partner ME takes the second word of each outer permutation, and the even S-boxes.

#define DES_ODD 1
#define DES_EVEN 2
#define DES_P 16, 7, 20, 21, 29, 12, 28, 17, 1, 15, 23, 26, 5, 18, 31, 10, \
              2, 8, 24, 14, 32, 27, 3, 9, 19, 13, 30, 6, 22, 11, 4, 25

#if (HAS_XBOX)
    #include "xbox.uc"
#else
    #include "bitwise.uc"
#endif

// Four S-boxes, whose inputs are the top six bits of each byte of `inputs`. Each entry gives one byte,
// which holds the wanted box's output beside that of its neighbour.
#macro des_substitute(outputs, inputs)
    #if (SBOX_S)        // sbox takes a whole byte as its index, so line up all four at once
    .begin
        .reg indices
        alu_shf[indices, --, B, inputs, >>2]
        constant_alu(indices, indices, AND, 0x3f3f3f3f)
        lookup(outputs, B, S, indices, 24, 8, 0)
        lookup(outputs, byte2, S, indices, 16, 8, 0)
        lookup(outputs, byte1, S, indices, 8, 8, 0)
        lookup(outputs, byte0, S, indices, 0, 8, 0)
    .end
    #else
        lookup(outputs, B, S, inputs, 26)
        lookup(outputs, byte2, S, inputs, 18)
        lookup(outputs, byte1, S, inputs, 10)
        lookup(outputs, byte0, S, inputs, 2)
    #endif
#endm

// What four of the boxes add to f.
#macro des_half_of_f(permuted, boxes, inputs)
.begin
    .reg outputs
    des_substitute(outputs, inputs)
    lookups_done()
    des_p(permuted, boxes, outputs, outputs)
.end
#endm

// target ^= f(source, the next round key)
#macro des_round(target, source)
.begin
    .reg odd_in even_in odd_out even_out permuted
    key_fetch(2)

    // The expansion gives each box six adjacent bits. The odd boxes' do not overlap, nor do the even ones'.
    rotr(odd_in, source, 1)
    rotl(even_in, source, 3)
    key_alu(odd_in, odd_in, XOR)
    #if (FORK_JOIN)
        key_alu(FORKED(0), even_in, XOR)
        fork()
        des_half_of_f(permuted, DES_ODD, odd_in)
        join()
        alu[target, target, XOR, REPLY(0)]
    #else
        key_alu(even_in, even_in, XOR)
        des_substitute(odd_out, odd_in)
        des_substitute(even_out, even_in)
        lookups_done()
        des_p(permuted, (DES_ODD | DES_EVEN), odd_out, even_out)
    #endif
    alu[target, target, XOR, permuted]
.end
#endm

// Taking the rounds in pairs saves exchanging the halves.
#macro des_two_rounds(halves)
    des_round(halves[0], halves[1])
    des_round(halves[1], halves[0])
#endm

// ---- The partner ME of fork-join

#macro des_partner_round(boxes)
.begin
    .reg even_in permuted
    await_fork()
    move(even_in, FORKED(0))
    des_half_of_f(permuted, boxes, even_in)
    move(REPLY(0), permuted)
    reply(1)
.end
#endm

#macro partner_block()
    #if (HAS_XBOX)      // the outer permutations are then too short to share
        rounds(ROUNDS, des_partner_round, DES_EVEN)
    #else
        des_partner_permute(des_initial)
        rounds(ROUNDS, des_partner_round, DES_EVEN)
        des_partner_permute(des_final)
    #endif
#endm
