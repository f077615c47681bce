// RC4.
//
// The table S is a permutation of the 256 bytes, which the host has shuffled with the key. Each byte of
// keystream swaps two of its entries, so every flow has its own copy. A look-up uses only the low
// 8 bits of an index, so the sums need no masking.

.reg i j

// Folds the next byte of keystream into dest.
#macro rc4_byte(dest, op)
.begin
    .reg si sj sum
    alu[i, i, +, 1]
    table_hold(si, S, i, 0)             // si = S[i]
    alu[j, j, +, si]
    table_exchange(sj, S, j, 0, si)     // sj = S[j]; S[j] = si
    table_replace(S, sj)                // S[i] = sj
    alu[sum, si, +, sj]
    lookup(dest, op, S, sum, 0)
.end
#endm

// As a loop: shift the block up by a byte, and put the new one at the bottom.
#macro rc4_shift_in_byte(block)
    shift_pair(block[0], block[0], block[1], 24)
    alu_shf[block[1], --, B, block[1], <<8]
    rc4_byte(block[1], OR)
#endm

// Unrolled: build the keystream a word at a time.
#macro rc4_word(word)
    rc4_byte(word, B)
    #repeat (3)
        lookups_done()
        alu_shf[word, --, B, word, <<8]
        rc4_byte(word, OR)
    #endloop
#endm

#macro stream_start(iv)
    immed[i, 0]
    immed[j, 0]
#endm

#macro stream_block(block)
    #if (UNROLL >= 8)
        rc4_word(block[0])
        rc4_word(block[1])
    #else
        immed[block[0], 0]
        immed[block[1], 0]
        rounds(8, rc4_shift_in_byte, block)
    #endif
#endm
