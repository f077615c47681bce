// AES key set-up.
//
// A window of one key's length slides along the schedule, two words at a time. Each word needs the one
// before it, so every thread that shares the work slides the whole way. What they share is the storing
// and, for decryption, InvMixColumns.

#define_eval KEY_WORDS (KEY_BYTES / 4)
#define_eval SCHEDULE_WORDS (4 * ROUNDS + 4)

// Doubles each byte in GF(2^8).
#macro aes_double_bytes(word)
.begin
    .reg tops carries mask
    load_constant(mask, 0x80808080)
    alu[tops, word, AND, mask]
    alu[word, word, XOR, tops]
    alu_shf[word, --, B, word, <<1]
    alu_shf[carries, --, B, tops, >>7]
    alu[carries, tops, -, carries]          // 0x7f in each byte that overflows
    load_constant(mask, 0x1b1b1b1b)
    alu[carries, carries, AND, mask]
    alu[word, word, XOR, carries]
.end
#endm

// InvMixColumns is MixColumns after each byte has gained four times its sum with the opposite one.
#macro aes_unmix(word)
.begin
    .reg sums next
    rotl(sums, word, 16)
    alu[sums, sums, XOR, word]
    aes_double_bytes(sums)
    aes_double_bytes(sums)
    alu[word, word, XOR, sums]

    rotl(next, word, 8)
    alu[word, word, XOR, next]
    rotl_xor(next, word, 16)
    aes_double_bytes(word)
    alu[word, word, XOR, next]
.end
#endm

#macro aes_store_pair(window, index)
.begin
    .reg first second place half
    move(first, window[0])
    move(second, window[1])
    #if (DECRYPT)
        // The round keys come in reverse order, and all but the two outer ones are unmixed.
        alu[place, index, AND~, 3]
        beq[outer#]
        alu[--, place, -, (4 * ROUNDS)]
        beq[outer#]
        aes_unmix(first)
        aes_unmix(second)
    outer#:
        alu[place, (4 * ROUNDS), -, place]
        alu[half, index, AND, 2]
        alu[place, place, +, half]
    #else
        move(place, index)
    #endif
    entry_stage(first)
    entry_stage(second)
    entries_write(K, place)
    entries_done()
.end
#endm

// Every byte of an entry of SBOX is the same.
#macro aes_substitute(word)
    entry_read(word, byte0, SBOX, word, 0)
    entry_read(word, byte1, SBOX, word, 8)
    entry_read(word, byte2, SBOX, word, 16)
    entry_read(word, byte3, SBOX, word, 24)
    entries_done()
#endm

#macro key_setup(part)
.begin
    .reg window[KEY_WORDS] index phase round_constant word first second shifted
    load_raw_key(window)
    immed[index, 0]
    immed[phase, 0]                         // index mod KEY_WORDS
    immed[round_constant, 1]
    .repeat
        .if (part == 0)                     // counts down to this thread's next turn
            aes_store_pair(window, index)
            immed[part, SETUP_PARTS]
        .endif
        alu[part, part, -, 1]

        move(word, window[(KEY_WORDS - 1)])
        .if (phase == 0)
            rotl(word, window[(KEY_WORDS - 1)], 8)
            aes_substitute(word)
            alu_shf[shifted, --, B, round_constant, <<24]
            alu[word, word, XOR, shifted]
            alu_shf[round_constant, --, B, round_constant, <<1]
            .if (bit(round_constant, 8))
                immed[round_constant, 0x1b]
            .endif
        #if (KEY_WORDS == 8)
        .elif (phase == 4)
            aes_substitute(word)
        #endif
        .endif
        alu[first, window[0], XOR, word]
        alu[second, window[1], XOR, first]
        #define_eval PLACE 0
        #repeat (KEY_WORDS - 2)
            move(window[PLACE], window[(PLACE + 2)])
            #define_eval PLACE (PLACE + 1)
        #endloop
        move(window[(KEY_WORDS - 2)], first)
        move(window[(KEY_WORDS - 1)], second)

        alu[phase, phase, +, 2]
        .if (phase == KEY_WORDS)
            immed[phase, 0]
        .endif
        alu[index, index, +, 2]
    .until (index == SCHEDULE_WORDS)
.end
#endm
