// MARS key set-up, with the revised schedule.
//
// A pool of 15 words, in registers, is stirred four times and gives ten round keys after each. Then the
// keys that will be multiplied by are repaired. The S-box is the kernel's own, wherever that was placed.
// For decryption, K is held in reverse order from the start.

#define_eval KEY_WORDS (KEY_BYTES / 4)
#define POOL(i) pool[(((i) + 15) % 15)]
#define_eval PREVIOUS DECRYPT               // of a pair of round keys, as memory holds it
#define_eval MULTIPLIER (1 - DECRYPT)

#macro mars_spread(pool, turn)
.begin
    .reg mix rotated
    #define_eval WORD 0
    #repeat (15)
        move(mix, POOL(WORD - 7))           // by way of a copy, so that the pool may be in either bank
        alu[mix, mix, XOR, POOL(WORD - 2)]
        rotl(rotated, mix, 3)
        alu[mix, turn, +, (4 * WORD)]
        alu[mix, mix, XOR, rotated]
        alu[POOL(WORD), POOL(WORD), XOR, mix]
        #define_eval WORD (WORD + 1)
    #endloop
.end
#endm

#macro mars_stir(pool)
.begin
    .reg sum
    #define_eval WORD 0
    #repeat (15)
        move(sum, POOL(WORD))
        lookup(sum, +, S, POOL(WORD - 1), 0)
        lookups_done()
        rotl(POOL(WORD), sum, 9)
        #define_eval WORD (WORD + 1)
    #endloop
.end
#endm

// Stores the turn's ten keys, five at a time.
#macro mars_draw(pool, place)
    #define_eval DRAWN 0
    #repeat (10)
        entry_stage(POOL(4 * (DRAWN + DECRYPT * (9 - 2 * DRAWN))))
        #define_eval DRAWN (DRAWN + 1)
        #if (DRAWN % 5 == 0)
            entries_write(K, place)
            alu[place, place, +, 5]
            entries_done()
        #endif
    #endloop
    #if (DECRYPT)
        alu[place, place, -, 20]
    #endif
#endm

// mask = mask op (mask shifted)
#macro mars_fold(mask, op, direction, amount)
.begin
    .reg copy
    move(copy, mask)
    alu_shf[mask, mask, op, copy, direction amount]
.end
#endm

// The bits inside a run of ten or more equal ones, less the run's two ends.
#macro mars_inside_runs(mask, word)
    alu_shf[mask, --, B, word, >>1]
    alu[mask, mask, XOR, word]
    alu_shf[mask, mask, OR, 1, <<31]
    alu[mask, --, ~B, mask]                 // bits that equal the next one up
    #for AMOUNT [1, 2, 4, 1]
        mars_fold(mask, AND, >>, AMOUNT)    // nine of those in a row
    #endloop
    alu_shf[mask, --, B, mask, <<1]
    #for AMOUNT [1, 2, 4]
        mars_fold(mask, OR, <<, AMOUNT)
    #endloop
    alu[mask, mask, AND~, 3]
#endm

#macro mars_repair(pair)
.begin
    .reg previous word index pattern rotated mask
    entries_read(K, pair, 2)
    move(previous, ENTRY(PREVIOUS))
    move(word, ENTRY(MULTIPLIER))
    alu[index, word, AND, 3]
    alu[index, index, +, 9]
    lookup(pattern, B, S, index, 0, 8, 256) // entries 265 to 268
    alu[word, word, OR, 3]
    mars_inside_runs(mask, word)
    lookups_done()
    rotl_by(rotated, pattern, previous)
    alu[mask, mask, AND, rotated]
    alu[word, word, XOR, mask]
    entry_stage(word)
    alu[index, pair, +, MULTIPLIER]
    entries_write(K, index)
    entries_done()
.end
#endm

#macro key_setup(part)
.begin
    .reg pool[15] turn place stirs
    load_raw_key(pool)
    immed[pool[KEY_WORDS], KEY_WORDS]
    #define_eval WORD (KEY_WORDS + 1)
    #repeat (14 - KEY_WORDS)
        immed[pool[WORD], 0]
        #define_eval WORD (WORD + 1)
    #endloop
    immed[turn, 0]
    immed[place, (30 * DECRYPT)]
    .repeat
        mars_spread(pool, turn)
        immed[stirs, 4]
        .repeat
            mars_stir(pool)
            alu[stirs, stirs, -, 1]
        .until (stirs == 0)
        mars_draw(pool, place)
        alu[turn, turn, +, 1]
    .until (turn == 4)

    immed[place, 4]
    .repeat
        mars_repair(place)
        alu[place, place, +, 2]
    .until (place == 36)
.end
#endm
