// The parts that DES and 3DES share (FIPS 46-3).
//
// The standard numbers bits from 1, at the most significant end, and gives each permutation as a list
// of the input bits in output order. The lists below are those, and each bit takes two instructions.
//
// Word x of the table S holds the four output bits of all eight S-boxes for the input x, S1 at the top.

// Shifts bit `position` of `word` into the low end of `gathered`.
#macro des_take_bit(gathered, word, position)
.begin
    .reg on_top
    #if ((position) == 1)
        move(on_top, word)
    #else
        rotl(on_top, word, ((position) - 1))
    #endif
    dbl_shf[gathered, gathered, on_top, >>31]
.end
#endm

// The same for the 64 bits of two words.
#macro des_take_bit(gathered, first, second, position)
    #if ((position) <= 32)
        des_take_bit(gathered, first, position)
    #else
        des_take_bit(gathered, second, ((position) - 32))
    #endif
#endm

// The initial permutation. Each row of its list is one column of the block's bytes, read upwards.
#macro des_permute_in(halves, input)
    .set halves[0] halves[1]        // whatever they hold is shifted out
    #for TOP [58, 60, 62, 64]
        #for ROW [0, 1, 2, 3, 4, 5, 6, 7]
            des_take_bit(halves[0], input[0], input[1], (TOP - 8 * ROW))
            des_take_bit(halves[1], input[0], input[1], (TOP - 8 * ROW - 1))
        #endloop
    #endloop
#endm

// Its inverse. The list starts 40, 8, 48, 16, and each row is one less than the row above.
#macro des_permute_out(output, left, right)
    #for ROW [0, 1, 2, 3, 4, 5, 6, 7]
        #define_eval DES_WORD (ROW / 4)
        #for TOP [40, 8, 48, 16, 56, 24, 64, 32]
            des_take_bit(output[DES_WORD], left, right, (TOP - ROW))
        #endloop
    #endloop
#endm

// Four S-boxes, whose inputs are the top six bits of each byte of `inputs`. Each entry gives one byte,
// which holds the wanted box's output beside that of its neighbour.
#macro des_substitute(outputs, inputs)
    lookup(outputs, B, S, inputs, 26)
    lookup(outputs, byte2, S, inputs, 18)
    lookup(outputs, byte1, S, inputs, 10)
    lookup(outputs, byte0, S, inputs, 2)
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
    key_alu(even_in, even_in, XOR)

    des_substitute(odd_out, odd_in)
    des_substitute(even_out, even_in)
    lookups_done()

    // The permutation P. Bits 1 to 4 come from S1, 5 to 8 from S2, and so on.
    .set permuted
    #for BIT [16, 7, 20, 21, 29, 12, 28, 17, 1, 15, 23, 26, 5, 18, 31, 10, \
              2, 8, 24, 14, 32, 27, 3, 9, 19, 13, 30, 6, 22, 11, 4, 25]
        #if ((BIT - 1) & 4)
            des_take_bit(permuted, even_out, BIT)
        #else
            des_take_bit(permuted, odd_out, BIT)
        #endif
    #endloop
    alu[target, target, XOR, permuted]
.end
#endm

// Taking the rounds in pairs saves exchanging the halves.
#macro des_two_rounds(halves)
    des_round(halves[0], halves[1])
    des_round(halves[1], halves[0])
#endm
