// Blowfish key set-up.
//
// The round keys and the tables start as the digits of pi, and the key is XORed into the round keys. Then
// 521 encryptions replace them all, two words at a time. Each needs the one before it, so the work cannot
// be shared. P holds the round keys in the order of encryption, and K gets them at the end.

#macro blowfish_copy_digits(table, digits)
.begin
    .reg index
    immed[index, 0]
    .repeat
        entries_read(digits, index, 8)
        #for WORD [0, 1, 2, 3, 4, 5, 6, 7]
            entry_stage(ENTRY(WORD))
        #endloop
        entries_write(table, index)
        entries_done()
        alu[index, index, +, 8]
    .until (index > 255)
.end
#endm

// The key repeats for as long as it is needed.
#macro blowfish_mix_in_key()
.begin
    .reg index at word four_bytes shift bytes
    immed[index, 0]
    immed[at, 0]
    immed[word, 0]
    .repeat
        immed[bytes, 4]
        .repeat
            entry_read(four_bytes, B, KEY, at, 2)
            entries_done()
            alu_shf[shift, --, B, at, <<3]
            alu[--, shift, OR, 0]
            alu_shf[four_bytes, --, B, four_bytes, <<indirect]
            alu_shf[word, --, B, word, <<8]
            alu_shf[word, word, OR, four_bytes, >>24]
            alu[at, at, +, 1]
            .if (at == KEY_BYTES)
                immed[at, 0]
            .endif
            alu[bytes, bytes, -, 1]
        .until (bytes == 0)
        entry_read(word, XOR, PIK, index, 0)
        entries_done()
        entry_stage(word)
        entries_write(P, index)
        entries_done()
        alu[index, index, +, 1]
    .until (index == 18)
.end
#endm

// A round reads the next round's key along with its four entries, so it waits only once.
#macro blowfish_setup_encrypt(left, right)
.begin
    .reg round f
    immed[round, 0]
    entry_read(left, XOR, P, round, 0)
    entries_done()
    .repeat
        alu[round, round, +, 1]
        entry_read(f, B, S0, left, 24)
        entry_read(f, +, S1, left, 16)
        entry_read(f, XOR, S2, left, 8)
        entry_read(f, +, S3, left, 0)
        entry_read(f, XOR, P, round, 0)
        entries_done()
        alu[f, f, XOR, right]
        move(right, left)
        move(left, f)
    .until (round == 16)
    alu[round, round, +, 1]
    move(f, right)
    entry_read(f, XOR, P, round, 0)
    move(right, left)
    entries_done()
    move(left, f)
.end
#endm

#macro blowfish_replace(table, last, left, right)
.begin
    .reg index
    immed[index, 0]
    .repeat
        blowfish_setup_encrypt(left, right)
        entry_stage(left)
        entry_stage(right)
        entries_write(table, index)
        entries_done()
        alu[index, index, +, 2]
    .until (index > last)
.end
#endm

#macro blowfish_order_keys()
.begin
    .reg index place
    immed[index, 0]
    .repeat
        entries_read(P, index, 2)
        entry_stage(ENTRY(DECRYPT))
        entry_stage(ENTRY((1 - DECRYPT)))
        #if (DECRYPT)
            alu[place, 16, -, index]
        #else
            move(place, index)
        #endif
        entries_write(K, place)
        entries_done()
        alu[index, index, +, 2]
    .until (index == 18)
.end
#endm

#macro key_setup(part)
.begin
    .reg left right
    #for BOX [0, 1, 2, 3]
        blowfish_copy_digits(S/**/BOX, PI/**/BOX)
    #endloop
    blowfish_mix_in_key()
    immed[left, 0]
    immed[right, 0]
    blowfish_replace(P, 17, left, right)
    #for BOX [0, 1, 2, 3]
        blowfish_replace(S/**/BOX, 255, left, right)
    #endloop
    blowfish_order_keys()
.end
#endm
