// Key set-up for DES and 3DES.
//
// Both permuted choices are done a bit at a time, at two instructions a bit. That is no slower than
// waiting for tables in memory. The standard numbers bits from 1, at the most significant end.

#define_eval PASSES (ROUNDS / 16)
#define SINGLE_STEPS 0x8103                 // the rounds, from bit 0, before which the halves rotate by 1

// Shifts one bit of `source` in at the bottom of dest, which first moves up by `step`.
#macro des_append_bit(dest, step, source, position)
.begin
    .reg chosen
    #if ((position) == 0)
        alu[chosen, 1, AND, source]
    #else
        alu_shf[chosen, 1, AND, source, >>(position)]
    #endif
    alu_shf[dest, chosen, OR, dest, <<step]
.end
#endm

#macro des_append_key_bit(dest, number)
    des_append_bit(dest, 1, ENTRY(((number - 1) / 32)), (31 - (number - 1) % 32))
#endm

#macro des_choice_1(c, d)
    immed[c, 0]
    #for NUMBER [57, 49, 41, 33, 25, 17, 9, 1, 58, 50, 42, 34, 26, 18, 10, 2, 59, 51, 43, 35, 27, 19, 11, 3, 60, 52, 44, 36]
        des_append_key_bit(c, NUMBER)
    #endloop
    immed[d, 0]
    #for NUMBER [63, 55, 47, 39, 31, 23, 15, 7, 62, 54, 46, 38, 30, 22, 14, 6, 61, 53, 45, 37, 29, 21, 13, 5, 28, 20, 12, 4]
        des_append_key_bit(d, NUMBER)
    #endloop
#endm

// Appends one S-box's six bits as the next byte. `last` is the number of the half's lowest bit.
#macro des_append_box(dest, half, last, b1, b2, b3, b4, b5, b6)
    des_append_bit(dest, 3, half, (last - b1))
    #for NUMBER [b2, b3, b4, b5, b6]
        des_append_bit(dest, 1, half, (last - NUMBER))
    #endloop
#endm

// Stages the bits for S1, S3, S5 and S7, then for S2, S4, S6 and S8, six atop each byte.
#macro des_choice_2(c, d)
.begin
    .reg odd even
    immed[odd, 0]
    immed[even, 0]
    des_append_box(odd,  c, 28, 14, 17, 11, 24,  1,  5)
    des_append_box(even, c, 28,  3, 28, 15,  6, 21, 10)
    des_append_box(odd,  c, 28, 23, 19, 12,  4, 26,  8)
    des_append_box(even, c, 28, 16,  7, 27, 20, 13,  2)
    des_append_box(odd,  d, 56, 41, 52, 31, 37, 47, 55)
    des_append_box(even, d, 56, 30, 40, 51, 45, 33, 48)
    des_append_box(odd,  d, 56, 44, 49, 39, 56, 34, 53)
    des_append_box(even, d, 56, 46, 42, 50, 36, 29, 32)
    alu_shf[odd, --, B, odd, <<2]
    alu_shf[even, --, B, even, <<2]
    entry_stage(odd)
    entry_stage(even)
.end
#endm

// Rotates the low 28 bits left by one. Whatever gathers above them is never read.
#macro des_rotate_half(half)
    des_append_bit(half, 1, half, 27)
#endm

#macro key_setup(part)
.begin
    .reg pass word c d steps place reverse left
    immed[pass, 0]
    .repeat
        alu_shf[word, --, B, pass, <<1]
        #if (DECRYPT)
            alu[word, (2 * PASSES - 2), -, word]
        #endif
        #if (KEY_BYTES == 16)
            alu[word, word, AND, 3]         // the third key is the first
        #endif
        entries_read(KEY, word, 2)
        des_choice_1(c, d)

        // The middle pass runs the other way, so its round keys come in the other order.
        alu[reverse, pass, XOR, DECRYPT]
        alu[reverse, reverse, AND, 1]
        alu_shf[place, --, B, pass, <<5]
        .if (reverse)
            alu[place, place, +, 30]
        .endif
        immed[steps, SINGLE_STEPS]
        immed[left, 16]
        .repeat
            des_rotate_half(c)
            des_rotate_half(d)
            .if (!bit(steps, 0))
                des_rotate_half(c)
                des_rotate_half(d)
            .endif
            alu_shf[steps, --, B, steps, >>1]
            des_choice_2(c, d)
            entries_write(K, place)
            alu[place, place, +, 2]
            .if (reverse)
                alu[place, place, -, 4]
            .endif
            entries_done()
            alu[left, left, -, 1]
        .until (left == 0)
        alu[pass, pass, +, 1]
    .until (pass == PASSES)
.end
#endm
