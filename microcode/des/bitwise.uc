// The permutations of DES, a bit at a time.

// Shifts in one of the 64 bits of two words.
#macro des_take_bit(gathered, first, second, position)
    #if ((position) <= 32)
        append_bit(gathered, first, (32 - (position)))
    #else
        append_bit(gathered, second, (64 - (position)))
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

// The permutation P, of the outputs of the odd boxes, the even boxes or both. The other bits are left 0.
// Bits 1 to 4 come from S1, 5 to 8 from S2, and so on.
#macro des_p(permuted, boxes, odd_out, even_out)
    .set permuted
    #define_eval DES_PLACES 0       // since the last bit that was taken
    #for BIT [DES_P]
        #define_eval DES_BOX (DES_ODD + ((BIT - 1) / 4) % 2)
        #define_eval DES_PLACES (DES_PLACES + 1)
        #if (DES_BOX & (boxes))
            #if (DES_BOX == DES_EVEN)
                append_bit(permuted, even_out, (32 - BIT), DES_PLACES)
            #else
                append_bit(permuted, odd_out, (32 - BIT), DES_PLACES)
            #endif
            #define_eval DES_PLACES 0
        #endif
    #endloop
    #if (DES_PLACES)
        alu_shf[permuted, --, B, permuted, <<DES_PLACES]
    #endif
#endm
