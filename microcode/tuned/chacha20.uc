// ChaCha20, with most of its first round done once for the whole flow.
//
// From one block to the next, only the counter changes, and in the first round it touches only column 0.
// So the other three columns are kept as that round leaves them. The second round reads them where they
// are, and no word is ever copied. With the key, this needs the registers of four contexts.

#include <chacha20/common.uc>

.reg chacha20_constant[4] chacha20_key[8]
.reg chacha20_kept[16]      // the block after its first round, but for column 0

#macro chacha20_first_round(x, i)
    chacha20_quarter(x[i], x[(i + 4)], x[(i + 8)], x[(i + 12)],
                     chacha20_constant[i], chacha20_key[i], chacha20_key[(i + 4)], chacha20_position[i])
#endm

// Each diagonal has one word from column 0.
#macro chacha20_second_round(x, kept)
    chacha20_quarter(x[0], x[5], x[10], x[15], x[0],    kept[5], kept[10], kept[15])
    chacha20_quarter(x[1], x[6], x[11], x[12], kept[1], kept[6], kept[11], x[12])
    chacha20_quarter(x[2], x[7], x[8],  x[13], kept[2], kept[7], x[8],     kept[13])
    chacha20_quarter(x[3], x[4], x[9],  x[14], kept[3], x[4],    kept[9],  kept[14])
#endm

#macro stream_start(iv)
    key_fetch(8)
    chacha20_seek(iv)
    #for WORD [0, 1, 2, 3]
        load_constant(chacha20_constant[WORD], CHACHA20_WORD/**/WORD)
    #endloop
    #for WORD [0, 1, 2, 3, 4, 5, 6, 7]
        key_load(chacha20_key[WORD])
    #endloop
    #for COLUMN [1, 2, 3]
        chacha20_first_round(chacha20_kept, COLUMN)
    #endloop
#endm

#macro stream_block(block)
    chacha20_first_round(block, 0)
    chacha20_second_round(block, chacha20_kept)
    #repeat (ROUNDS / 2 - 1)
        chacha20_two_rounds(block)
    #endloop

    #for WORD [0, 1, 2, 3]
        constant_alu(block[WORD], block[WORD], +, CHACHA20_WORD/**/WORD)
        alu[block[(12 + WORD)], block[(12 + WORD)], +, chacha20_position[WORD]]
    #endloop
    #for WORD [4, 5, 6, 7, 8]
        alu[block[WORD], block[WORD], +, chacha20_key[(WORD - 4)]]
    #endloop
    alu[chacha20_position[0], chacha20_position[0], +, 1]
    bcc[counted#], defer[3]
        alu[block[9], block[9], +, chacha20_key[5]]
        alu[block[10], block[10], +, chacha20_key[6]]
        alu[block[11], block[11], +, chacha20_key[7]]

    // The carry changes column 1.
    alu[chacha20_position[1], chacha20_position[1], +, 1]
    chacha20_first_round(chacha20_kept, 1)
counted#:
#endm
