// Twofish key set-up.
//
// The function h makes the 20 pairs of round keys and the 256 entries of each table. None of these needs
// another, so threads take them in turn. Each thread works out the tables' key for itself.
// Q0 and Q1 are the two permutations. LAST0 to LAST3 are the last q and a column of the MDS matrix.

#define_eval PIECES (KEY_BYTES / 8)

// Each byte goes through its q and meets a byte of `key_word`. An index ignores the bits above its own.
#macro twofish_layer(y, key_word, q0, q1, q2, q3)
    entry_read(y[0], XOR, q0, y[0], 0)
    entry_read(y[1], XOR, q1, y[1], 0)
    entry_read(y[2], XOR, q2, y[2], 0)
    entry_read(y[3], XOR, q3, y[3], 0)
    move(y[0], key_word)
    #for BYTE [1, 2, 3]
        alu_shf[y[BYTE], --, B, key_word, >>(8 * BYTE)]
    #endloop
    entries_done()
#endm

// What the byte x gives to h, in each of the four places. Its key is key[first], key[first + step]...
#macro twofish_columns(y, x, key, first, step)
    #for BYTE [0, 1, 2, 3]
        move(y[BYTE], x)
    #endloop
    #if (PIECES == 4)
        twofish_layer(y, key[(first + 3 * step)], Q1, Q0, Q0, Q1)
    #endif
    #if (PIECES >= 3)
        twofish_layer(y, key[(first + 2 * step)], Q1, Q1, Q0, Q0)
    #endif
    twofish_layer(y, key[(first + step)], Q0, Q1, Q0, Q1)
    twofish_layer(y, key[first], Q0, Q0, Q1, Q1)
    #for BYTE [0, 1, 2, 3]
        entry_read(y[BYTE], B, LAST/**/BYTE, y[BYTE], 0)
    #endloop
    entries_done()
#endm

#macro twofish_h(dest, x, key, first)
.begin
    .reg y[4]
    twofish_columns(y, x, key, first, 2)
    alu[dest, y[0], XOR, y[1]]
    alu[dest, dest, XOR, y[2]]
    alu[dest, dest, XOR, y[3]]
.end
#endm

// Pairs 0 and 1 whiten the input, and 2 and 3 the output. K holds them in the order of use.
#macro twofish_key_pair(pair, key)
.begin
    .reg x a b place
    alu_shf[x, --, B, pair, <<1]
    twofish_h(a, x, key, 0)
    alu[x, x, +, 1]
    twofish_h(b, x, key, 1)
    rotl(x, b, 8)
    alu[a, a, +, x]
    entry_stage(a)
    alu[a, a, +, x]
    rotl(b, a, 9)
    entry_stage(b)

    alu[place, pair, -, 2]
    .if (pair < 2)
        alu[place, pair, +, (18 * DECRYPT)]
    #if (DECRYPT)
    .elif (pair >= 4)
        alu[place, 21, -, pair]
    #else
    .elif (pair < 4)
        alu[place, pair, +, 16]
    #endif
    .endif
    alu_shf[place, --, B, place, <<1]
    entries_write(K, place)
    entries_done()
.end
#endm

// The Reed-Solomon code of eight bytes is a remainder, found a byte at a time.
#macro twofish_remainder(rest, low, high)
.begin
    .reg left top double third feedback
    move(rest, high)
    immed[left, 8]
    .repeat
        alu_shf[top, --, B, rest, >>24]
        alu_shf[double, --, B, top, <<1]
        .if (bit(top, 7))
            alu[double, double, XOR, 0x4d]
            alu[double, double, AND, 0xff]
        .endif
        alu_shf[third, --, B, top, >>1]
        .if (bit(top, 0))
            alu[third, third, XOR, 0xa6]
        .endif
        alu[third, third, XOR, double]
        alu_shf[feedback, top, OR, third, <<24]
        alu_shf[feedback, feedback, OR, third, <<8]
        alu_shf[feedback, feedback, OR, double, <<16]
        alu_shf[rest, --, B, rest, <<8]
        alu[rest, rest, XOR, feedback]
        alu[left, left, -, 1]
        .if (left == 4)
            alu[rest, rest, XOR, low]
        .endif
    .until (left == 0)
.end
#endm

#macro key_setup(part)
.begin
    .reg key[(2 * PIECES)] table_key[PIECES] y[4] index
    load_raw_key(key)
    move(index, part)
    .while (index < 20)
        twofish_key_pair(index, key)
        alu[index, index, +, SETUP_PARTS]
    .endw

    #define_eval PIECE 0
    #repeat (PIECES)
        twofish_remainder(table_key[(PIECES - 1 - PIECE)], key[(2 * PIECE)], key[(2 * PIECE + 1)])
        #define_eval PIECE (PIECE + 1)
    #endloop
    move(index, part)
    .repeat
        twofish_columns(y, index, table_key, 0, 1)
        #for BYTE [0, 1, 2, 3]
            entry_stage(y[BYTE])
            entries_write(S/**/BYTE, index)
        #endloop
        entries_done()
        alu[index, index, +, SETUP_PARTS]
    .until (index > 255)
.end
#endm
