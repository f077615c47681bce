// IDEA key set-up.
//
// The subkeys are the key's 16-bit parts, with the key rotated left by 25 bits after every eight. A step
// takes a round's six, and threads that share the work take the steps in turn. Decryption needs two
// reciprocals a step, which are most of its cost.

// Rotates the 128 bits left, by 1 to 31.
#macro idea_rotate_key(key, amount)
.begin
    .reg first low
    alu_shf[first, --, B, key[0], >>(32 - amount)]
    #for WORD [0, 1, 2]
        alu_shf[low, --, B, key[(WORD + 1)], >>(32 - amount)]
        alu_shf[key[WORD], low, OR, key[WORD], <<amount]
    #endloop
    alu_shf[key[3], first, OR, key[3], <<amount]
.end
#endm

// Takes the next two subkeys. Four such turns bring the words back to where they were.
#macro idea_take_pair(first, second, key, pairs)
.begin
    .reg word
    move(word, key[0])
    alu_shf[first, --, B, word, >>16]
    alu[second, 0, +16, word]
    #for WORD [0, 1, 2]
        move(key[WORD], key[(WORD + 1)])
    #endloop
    move(key[3], word)
    alu[pairs, pairs, +, 1]
    .if (!(pairs & 3))
        idea_rotate_key(key, 25)
    .endif
.end
#endm

// x = x * y mod 65537, for a product that fits in a word.
#macro idea_product(x, y)
.begin
    .reg product low high
    mul32(product, x, y)
    alu_shf[high, --, B, product, >>16]
    alu[low, 0, +16, product]
    alu[x, low, -, high]
    bpl[done#]
    alu[x, 0, +16, x]
    alu[x, x, +, 1]
done#:
.end
#endm

// By Fermat, the reciprocal is the 65535th power. Only an even power can be 65536, so no product
// overflows. A subkey of 0 stands for 65536, which is its own reciprocal, and stays 0.
#macro idea_reciprocal(subkey)
.begin
    .reg power copy left
    move(power, subkey)
    immed[left, 15]
again#:
    move(copy, power)
    idea_product(power, copy)
    idea_product(power, subkey)
    alu[left, left, -, 1]
    bne[again#]
    move(subkey, power)
.end
#endm

#macro idea_negate(subkey)
    alu[subkey, 0, -, subkey]
    alu[subkey, 0, +16, subkey]
#endm

// Stores a step's subkeys. `index` is that of the first, when encrypting. The last step has only four.
#macro idea_store_step(z, index)
.begin
    .reg place other
    #if (DECRYPT)
        idea_reciprocal(z[0])
        idea_negate(z[1])
        idea_negate(z[2])
        idea_reciprocal(z[3])
        .if ((index != 0) && (index != 48)) // between rounds, the middle parts change places
            move(other, z[1])
            move(z[1], z[2])
            move(z[2], other)
        .endif
        alu[place, 48, -, index]
        alu[other, place, -, 2]
    #else
        move(place, index)
        alu[other, place, +, 4]
    #endif
    #for SUBKEY [0, 1, 2, 3]
        entry_stage(z[SUBKEY])
    #endloop
    entries_write(K, place)
    entries_done()
    .if (index != 48)
        entry_stage(z[4])
        entry_stage(z[5])
        entries_write(K, other)
        entries_done()
    .endif
.end
#endm

#macro key_setup(part)
.begin
    .reg key[4] z[6] pairs index
    load_raw_key(key)
    immed[pairs, 0]
    immed[index, 0]
    .repeat
        idea_take_pair(z[0], z[1], key, pairs)
        idea_take_pair(z[2], z[3], key, pairs)
        idea_take_pair(z[4], z[5], key, pairs)
        .if (part == 0)                     // counts down to this thread's next turn
            idea_store_step(z, index)
            immed[part, SETUP_PARTS]
        .endif
        alu[part, part, -, 1]
        alu[index, index, +, 6]
    .until (index > 48)
.end
#endm
