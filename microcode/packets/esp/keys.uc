// An association's keys, as the tables that the bulk kernels' rounds read.
//
// With one association the tables are in place from the start. With several, each packet is like a bulk flow
// that has its own key: a table in SRAM or RDRAM is read where it is, and one in local memory or scratch is
// first copied into the thread's slot there.

#pragma once
#include <lib/library.uc>
#include <lib/descriptor.uc>

.reg salt                   // the start of an AEAD's nonce

#macro find_tables()
    _each_table(_preload_base)
    _each_table(_find_slot)
#endm

// Local memory has a slot for each of an ME's threads, and scratch one for each of all the workers'.
#macro _find_slot(table)
    #if (_OWN_/**/table && ((_TIER_/**/table == _LOCAL) || (_TIER_/**/table == _SCRATCH)))
    .begin
        .reg _status _rank _me _factor
        local_csr_rd[ACTIVE_CTX_STS]
        immed[_status, 0]
        alu_shf[_rank, (_CONTEXTS - 1), AND, _status, >>(_CONTEXTS == 4)]
        #if (_TIER_/**/table == _SCRATCH)
            alu_shf[_me, 7, AND, _status, >>3]
            alu_shf[_factor, 8, AND, _status, >>4]      // the hardware numbers the second cluster from 0x10
            alu[_me, _me, +, _factor]
            alu[_me, _me, -, FIRST_WORKER]
            mul16(_factor, _me, THREADS)
            alu[_rank, _rank, +, _factor]
        #endif
        immed[_factor, (4 * _WORDS_/**/table)]
        mul16(_me, _rank, _factor)
        add(_base_/**/table, _me, SLOTS_OF_/**/table)
    .end
    #endif
#endm

#macro take_keys(association)
.begin
    .reg read $_field[5]
    .sig _fetched
    sram[read, $_field[0], association, SA_KEYS, 5], ctx_swap[_fetched]
    #define_eval _FIELD 0
    _next_field(salt)
    _next_field(_home)
    _each_table(_next_shared_base)
.end
    _copy_tables()
#endm

// Round keys that go to the thread's registers are also read where they are.
#macro _next_shared_base(table)
    #if ((_TIER_/**/table != _LOCAL) && (_TIER_/**/table != _SCRATCH))
        _next_base(table)
    #endif
#endm
