// RC4 key set-up: the key shuffles the 256 bytes. Each swap needs the one before it.

#macro rc4_fill_in_order()
.begin
    .reg first value
    immed[value, 0]
    .repeat
        move(first, value)
        #repeat (8)
            entry_stage(value)
            alu[value, value, +, 1]
        #endloop
        entries_write(S, first)
        entries_done()
    .until (value > 255)
.end
#endm

#macro key_setup(part)
.begin
    .reg index next other at key_word shift entry next_entry other_entry
    rc4_fill_in_order()
    immed[index, 0]
    immed[other, 0]
    immed[at, 0]                            // in the key
    immed[entry, 0]                         // S[index]
    entry_read(key_word, B, KEY, at, 2)
    entries_done()
    .repeat
        alu_shf[shift, 24, AND~, at, <<3]
        alu[--, shift, OR, 0]
        alu_shf[key_word, --, B, key_word, >>indirect]
        alu[other, other, +, key_word]
        alu[other, other, +, entry]
        alu[other, other, AND, 0xff]

        // The next step's entry and key word come with this step's other entry.
        alu[next, index, +, 1]
        alu[at, at, +, 1]
        .if (at > (KEY_BYTES - 1))
            immed[at, 0]
        .endif
        entry_read(other_entry, B, S, other, 0)
        entry_read(next_entry, B, S, next, 0)
        entry_read(key_word, B, KEY, at, 2)
        entries_done()

        entry_stage(other_entry)
        entries_write(S, index)
        entry_stage(entry)
        entries_write(S, other)
        .if (other != next)                 // or else this swap has just put `entry` there
            move(entry, next_entry)
        .endif
        move(index, next)
        entries_done()
    .until (index > 255)
.end
#endm
