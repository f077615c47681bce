// A flow's descriptor in SRAM tells a thread what to do next. Its words are:
//
//   the input's address, the output's address, and the length in bytes (whole blocks)
//   if any thread has several flows: the address of the next descriptor, or 0;
//       and the address of the tables to copy into the thread's own slots, or 0
//   the address of each table of which the flow has its own copy
//   the IV
//
// Each thread's first descriptor is at 64 times its hardware number, on the channel that its ME's number
// picks. The tables of that flow are already in place.

#pragma once

.reg _descriptor _home _iv[4]

#macro _read_descriptor()
.begin
    .reg read $_field[_DESCRIPTOR_WORDS]
    .xfer_order $_field
    #if (_DESCRIPTOR_WORDS > 8)
        sram[read, $_field[0], _descriptor, 0, 8]
        _transfer(_SRAM, read, $_field[8], _descriptor, 32, (_DESCRIPTOR_WORDS - 8))
    #else
        _transfer(_SRAM, read, $_field[0], _descriptor, 0, _DESCRIPTOR_WORDS)
    #endif
    #define_eval _FIELD 0
    _next_field(_source)
    _next_field(_target)
    _next_field(_left)
    #if (_MORE_FLOWS)
        _next_field(_descriptor)
        _next_field(_home)
    #endif
    _each_table(_next_base)
    _each_word(_IV_WORDS, _next_iv_word, 0)
.end
#endm

#macro _next_field(dest)
    move(dest, $_field[_FIELD])
    #define_eval _FIELD (_FIELD + 1)
#endm

#macro _next_base(table)
    #if (_OWN_/**/table)
        _next_field(_base_/**/table)
    #endif
#endm

#macro _next_iv_word(n, i)
    _next_field(_iv[i])
#endm

// Local memory and scratch hold one copy for each thread, not each flow. A later flow brings its own.
// With _MAKE_COPIES every flow does, to any tier.
#macro _copy_tables()
    #if (_COPIED_TABLES)
        alu[--, --, B, _home]
        beq[in_place#]
        _each_table(_copy_table)
    in_place#:
    #endif
#endm

#macro _copy_table(table)
    #if (_OWN_/**/table && ((_TIER_/**/table == _LOCAL) || (_TIER_/**/table == _SCRATCH) || _MAKE_COPIES))
    .begin
        .reg _slot _trips
        #if (_TIER_/**/table == _LOCAL)
            local_csr_wr[ACTIVE_LM_ADDR_0, _base_/**/table]
        #else
            move(_slot, _base_/**/table)
        #endif
        #if (_WORDS_/**/table >= 8)
            load_constant(_trips, (_WORDS_/**/table / 8))
        again#:
            _copy_words(_TIER_/**/table, _slot, 8)
            alu[_trips, _trips, -, 1]
            bne[again#]
        #endif
        #if (_WORDS_/**/table % 8)
            _copy_words(_TIER_/**/table, _slot, (_WORDS_/**/table % 8))
        #endif
    .end
    #endif
#endm

#macro _copy_words(tier, slot, count)
.begin
    .reg read $_from[8]
    .reg write $_to[8]
    .xfer_order $_from
    .xfer_order $_to
    _transfer(_SRAM, read, $_from[0], _home, 0, count)
    alu[_home, _home, +, (4 * count)]
    _each_word(count, _copy_word, tier)
    #if (tier == _DRAM)
        #error "a thread cannot copy a table to RDRAM"
    #elif (tier != _LOCAL)
        _transfer(tier, write, $_to[0], slot, 0, count)
        alu[slot, slot, +, (4 * count)]
    #endif
.end
#endm

#macro _copy_word(tier, i)
    #if (tier == _LOCAL)
        move(*l$index0++, $_from[i])
    #else
        move($_to[i], $_from[i])
    #endif
#endm
