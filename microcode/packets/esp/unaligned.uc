// Reading from the middle of a word, which is where Ethernet's 14 bytes leave all the words of an IP packet.
//
// With a BYTE_INDEX of 2, byte_align joins the second half of the last word that it saw to the first half of the
// next. RDRAM gives units of two words, and bit 2 of an address says which of them comes first.

#pragma once

// Reads up to six words into an array of general registers.
#macro read_words(dest, address, count)
.begin
    .reg _unit $$_words[8]
    alu[_unit, address, AND~, 7]
    dram_wait(read, $$_words[0], _unit, 0, ((count + 3) / 2))
    .if (bit(address, 2))
        byte_align_be[--, $$_words[1]]
        _align_words(dest, 0, $$_words, 2, count)
    .else
        byte_align_be[--, $$_words[0]]
        _align_words(dest, 0, $$_words, 1, count)
    .endif
.end
#endm

#macro _align_words(dest, to, words, from, count)
    #define_eval _WORD 0
    #repeat (count)
        byte_align_be[dest[(to + _WORD)], words[(from + _WORD)]]
        #define_eval _WORD (_WORD + 1)
    #endloop
#endm

// A longer text comes 64 bytes at a time, into `words`. `kept` is the unit before those, and `at` its address
// with the text's own low bits.
#macro start_reading(words, kept, at)
.begin
    .reg _unit
    alu[_unit, at, AND~, 7]
    dram_wait(read, words[0], _unit, 0, 1)
    alu[kept[0], --, B, words[0]]
    alu[kept[1], --, B, words[1]]
.end
#endm

#macro request_words(words, at, signal)
.begin
    .reg _unit
    alu[_unit, at, AND~, 7]
    dram[read, words[0], _unit, 8, 8], sig_done[signal]
    alu[at, at, +, 64]
.end
#endm

#macro take_words(dest, words, kept, at)
    .if (bit(at, 2))
        byte_align_be[--, kept[1]]
        _align_words(dest, 0, words, 0, 16)
    .else
        byte_align_be[--, kept[0]]
        byte_align_be[dest[0], kept[1]]
        _align_words(dest, 1, words, 0, 15)
    .endif
    alu[kept[0], --, B, words[14]]
    alu[kept[1], --, B, words[15]]
#endm

// Copies to the start of a unit, at least 64 bytes lower down. `target` is lost.
#macro copy_aligned(target, address, bytes)
.begin
    .reg _at _left _kept[2]
    .reg read $$_in[16]
    .reg write $$_out[16]
    .sig _fetched _stored
    alu[_at, --, B, address]
    alu[_left, --, B, bytes]
    start_reading($$_in, _kept, _at)
    request_words($$_in, _at, _fetched)
    ctx_arb[_fetched]
again#:
    take_words($$_out, $$_in, _kept, _at)
    dram[write, $$_out[0], target, 0, 8], sig_done[_stored]
    alu[_left, _left, -, 64]
    ble[copied#]
    request_words($$_in, _at, _fetched)
    ctx_arb[_stored, _fetched], br[again#], defer[1]
        alu[target, target, +, 64]
copied#:
    ctx_arb[_stored]
.end
#endm
