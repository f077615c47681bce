// The permutations of DES on a machine with xbox, which picks bits from one word only.
// So the bits of each result are first brought together in a word, and then put in order.

// Exchanges the odd-numbered bits of `first` with the even-numbered bits of `second`.
#macro des_exchange(new_first, new_second, first, second)
.begin
    .reg difference shifted
    alu_shf[difference, --, B, first, >>1]
    alu[difference, difference, XOR, second]
    constant_alu(shifted, difference, AND, 0x55555555)
    alu_shf[difference, --, B, shifted, <<1]
    alu[new_second, second, XOR, shifted]
    alu[new_first, first, XOR, difference]
.end
#endm

// The left half is all the block's even-numbered bits, and the right half the rest. After the exchange
// one list serves for both: the second word's bits are one place higher than the first's.
#macro des_order_half(half, bits)
    #for TOP [58, 60, 62, 64]
        #for ROW [0, 1, 2, 3, 4, 5, 6, 7]
            permute_bit(((64 - TOP + 8 * ROW) % 32 + (ROW < 4)))
        #endloop
    #endloop
    permute(half, bits)
#endm

#macro des_permute_in(halves, input)
.begin
    .reg evens odds
    des_exchange(evens, odds, input[0], input[1])
    des_order_half(halves[0], evens)
    des_order_half(halves[1], odds)
.end
#endm

// The inverse of des_order_half. Each byte takes its bits in pairs, one pair from each byte of the half.
#macro des_unorder_half(bits, half)
    #for BYTE [0, 1, 2, 3]
        #for PAIR [3, 2, 1, 0]
            permute_bit((8 * PAIR + BYTE + 4))
            permute_bit((8 * PAIR + BYTE))
        #endloop
    #endloop
    permute(bits, half)
#endm

#macro des_permute_out(output, left, right)
.begin
    .reg evens odds
    des_unorder_half(evens, left)
    des_unorder_half(odds, right)
    des_exchange(output[0], output[1], evens, odds)
.end
#endm

// The permutation P, of the outputs of the odd boxes, the even boxes or both. The other bits are left 0.
// The odd boxes' outputs are the high four bits of each byte.
#macro des_p(permuted, boxes, odd_out, even_out)
.begin
    .reg difference merged
    #if ((boxes) == DES_ODD)
        constant_alu(merged, odd_out, AND, 0xf0f0f0f0)
    #elif ((boxes) == DES_EVEN)
        constant_alu(merged, even_out, AND, 0x0f0f0f0f)
    #else
        alu[difference, odd_out, XOR, even_out]
        constant_alu(merged, difference, AND, 0x0f0f0f0f)
        alu[merged, merged, XOR, odd_out]
    #endif
    #for BIT [DES_P]
        permute_bit((32 - BIT))
    #endloop
    permute(permuted, merged)
.end
#endm
