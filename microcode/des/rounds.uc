// The parts that DES and 3DES share (FIPS 46-3).
//
// The standard numbers bits from 1, at the most significant end, and gives each permutation as a list
// of the input bits in output order. The lists below are those, and each bit takes two instructions.
//
// Word x of the table S holds the four output bits of all eight S-boxes for the input x, S1 at the top.
//
// In fork-join, the partner ME takes the second word of each outer permutation, and the even S-boxes.

// Shifts `count` bits of `word` into the low end of `gathered`. The last of them is bit `position`.
#macro des_take_bits(gathered, word, position, count)
.begin
    .reg on_top
    #if ((position) == (count))
        move(on_top, word)
    #else
        rotl(on_top, word, (((position) - (count)) & 31))
    #endif
    dbl_shf[gathered, gathered, on_top, >>(32 - (count))]
.end
#endm

// Shifts in one of the 64 bits of two words.
#macro des_take_bit(gathered, first, second, position)
    #if ((position) <= 32)
        des_take_bits(gathered, first, position, 1)
    #else
        des_take_bits(gathered, second, ((position) - 32), 1)
    #endif
#endm

// Word 0 or 1 of the initial permutation. Each row of its list is one column of the block's bytes, read upwards.
#macro des_initial(output, word, first, second)
    .set output                     // whatever it holds is shifted out
    #for TOP [58, 60, 62, 64]
        #for ROW [0, 1, 2, 3, 4, 5, 6, 7]
            des_take_bit(output, first, second, (TOP - 8 * ROW - word))
        #endloop
    #endloop
#endm

// A word of its inverse. The list starts 40, 8, 48, 16, and each row is one less than the row above.
#macro des_final(output, word, first, second)
    .set output
    #for ROW [0, 1, 2, 3]
        #for TOP [40, 8, 48, 16, 56, 24, 64, 32]
            des_take_bit(output, first, second, (TOP - ROW - 4 * word))
        #endloop
    #endloop
#endm

#macro des_permute(permutation, output, first, second)
    #if (FORK_JOIN)
        move(FORKED(0), first)
        move(FORKED(1), second)
        fork()
        permutation(output[0], 0, first, second)
        join()
        move(output[1], REPLY(0))
    #else
        permutation(output[0], 0, first, second)
        permutation(output[1], 1, first, second)
    #endif
#endm

#macro des_permute_in(halves, input)
    des_permute(des_initial, halves, input[0], input[1])
#endm

#macro des_permute_out(output, left, right)
    des_permute(des_final, output, left, right)
#endm

// Four S-boxes, whose inputs are the top six bits of each byte of `inputs`. Each entry gives one byte,
// which holds the wanted box's output beside that of its neighbour.
#macro des_substitute(outputs, inputs)
    lookup(outputs, B, S, inputs, 26)
    lookup(outputs, byte2, S, inputs, 18)
    lookup(outputs, byte1, S, inputs, 10)
    lookup(outputs, byte0, S, inputs, 2)
#endm

#define DES_ODD 1
#define DES_EVEN 2

// The permutation P, of the outputs of the odd boxes, the even boxes or both. The other bits are left 0.
// Bits 1 to 4 come from S1, 5 to 8 from S2, and so on.
#macro des_p(permuted, boxes, odd_out, even_out)
    .set permuted
    #define_eval DES_PLACES 0       // since the last bit that was taken
    #define_eval DES_TAKEN 0
    #for BIT [16, 7, 20, 21, 29, 12, 28, 17, 1, 15, 23, 26, 5, 18, 31, 10, \
              2, 8, 24, 14, 32, 27, 3, 9, 19, 13, 30, 6, 22, 11, 4, 25]
        #define_eval DES_BOX (DES_ODD + ((BIT - 1) / 4) % 2)
        #define_eval DES_PLACES (DES_PLACES + 1)
        #define_eval DES_TAKEN (DES_TAKEN << 1)
        #if (DES_BOX & (boxes))
            #if (DES_BOX == DES_EVEN)
                des_take_bits(permuted, even_out, BIT, DES_PLACES)
            #else
                des_take_bits(permuted, odd_out, BIT, DES_PLACES)
            #endif
            #define_eval DES_PLACES 0
            #define_eval DES_TAKEN (DES_TAKEN | 1)
        #endif
    #endloop
    #if (DES_PLACES)
        alu_shf[permuted, --, B, permuted, <<DES_PLACES]
    #endif
    #if ((boxes) != (DES_ODD | DES_EVEN))
        constant_alu(permuted, permuted, AND, DES_TAKEN)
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

#macro des_partner_permute(permutation)
.begin
    .reg first second permuted
    await_fork()
    move(first, FORKED(0))
    move(second, FORKED(1))
    permutation(permuted, 1, first, second)
    move(REPLY(0), permuted)
    reply(1)
.end
#endm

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
    des_partner_permute(des_initial)
    rounds(ROUNDS, des_partner_round, DES_EVEN)
    des_partner_permute(des_final)
#endm
