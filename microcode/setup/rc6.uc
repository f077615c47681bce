// RC6 key set-up.
//
// Three passes stir the key into an arithmetic progression. Each step needs the one before it, so the
// work cannot be shared. The key's words stay in registers, and move along by two for each pair of steps.
// For decryption, K is held in reverse order from the start.

#define_eval KEY_WORDS (KEY_BYTES / 4)
#define_eval SCHEDULE_WORDS (2 * ROUNDS + 4)
#define_eval FIRST DECRYPT                  // of a pair, as memory holds it
#define_eval SECOND (1 - DECRYPT)

#macro rc6_stir(word, key_word, a, b)
.begin
    .reg sum mixed
    alu[sum, a, +, b]
    alu[mixed, word, +, sum]
    rotl(a, mixed, 3)
    move(word, a)
    alu[sum, a, +, b]
    alu[mixed, key_word, +, sum]
    rotl_by(b, mixed, sum)
.end
#endm

#macro key_setup(part)
.begin
    .reg key[KEY_WORDS] pair[2] a b stirred term step pass left place
    load_raw_key(key)
    immed[a, 0]
    immed[b, 0]
    load_constant(term, 0xb7e15163)         // from the digits of e
    load_constant(step, 0x9e3779b9)         // from the golden ratio
    immed[pass, 0]
    .repeat
        immed[place, (DECRYPT * (SCHEDULE_WORDS - 2))]
        immed[left, (SCHEDULE_WORDS / 2)]
        .repeat
            .if (pass == 0)
                move(pair[FIRST], term)
                alu[term, term, +, step]
                move(pair[SECOND], term)
                alu[term, term, +, step]
            .else
                entries_read(K, place, 2)
                move(pair[0], ENTRY(0))
                move(pair[1], ENTRY(1))
            .endif
            rc6_stir(pair[FIRST], key[0], a, b)
            move(stirred, b)
            rc6_stir(pair[SECOND], key[1], a, b)
            entry_stage(pair[0])
            entry_stage(pair[1])
            entries_write(K, place)

            #define_eval WORD 0
            #repeat (KEY_WORDS - 2)
                move(key[WORD], key[(WORD + 2)])
                #define_eval WORD (WORD + 1)
            #endloop
            move(key[(KEY_WORDS - 2)], stirred)
            move(key[(KEY_WORDS - 1)], b)
            #if (DECRYPT)
                alu[place, place, -, 2]
            #else
                alu[place, place, +, 2]
            #endif
            entries_done()
            alu[left, left, -, 1]
        .until (left == 0)
        alu[pass, pass, +, 1]
    .until (pass == 3)
.end
#endm
