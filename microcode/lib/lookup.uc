// Table look-ups.
//
// lookup() reads its index at once, but with `async` it only queues the step that folds the entry into
// the accumulator. There are two queues. Memory reads are in flight together, each with its own signal.
// Local-memory addresses wait in registers, so that their pointer writes can share one delay.
// The queues are preprocessor state, and cost no instructions. The sbox instruction needs neither.

#include "sbox.uc"

.reg _pointer[7] _offset[8]
.reg read $_entry[8]
.xfer_order $_entry
.sig _looked0 _looked1 _looked2 _looked3 _looked4 _looked5 _looked6 _looked7

#define_eval _LOCAL_QUEUED 0
#define_eval _READS_QUEUED 0
#define_eval _AWAITED '|'        // the accumulators of the queued reads

// acc = acc op table[index], where the index is the bits of `word` from bit `low` up.
// op is an ALU operation, or byte0 to byte3 to copy that byte alone. Use acc after lookups_done().
#macro lookup(acc, op, table, word, low)
    lookup(acc, op, table, word, low, _BITS_/**/table, 0)
#endm

// The same for a part of a table: 2^bits entries from entry `first`.
#macro lookup(acc, op, table, word, low, bits, first)
    #ifndef _BITS_/**/table
        #error "lookup: the algorithm's Python module declares no such table"
    #elif (((low) + (bits) > 32) || ((first) & (((1 << (bits)) - 1) | 7)))
        #error "lookup: the index must lie within the word, and first must be a multiple of 8 and of 2^bits"
    #elif (SBOX_/**/table && (_CACHE_TRUSTED || (_TIER_/**/table == _LOCAL)))
        _lookup_sbox(acc, op, table, word, low, bits, first)
    #elif (_TIER_/**/table == _LOCAL)
        _lookup_local(acc, op, table, word, low, bits, first)
    #else
        _lookup_memory(acc, op, table, word, low, bits, first)
    #endif
#endm

// Finishes every look-up so far.
#macro lookups_done()
    #if (_LOCAL_QUEUED)
        _finish_local()
    #endif
    #if (_READS_QUEUED)
        _finish_reads()
    #endif
#endm

#macro _combine(acc, op, entry)
    #if (streq('op', 'B'))
        alu[acc, --, B, entry]
    #elif (!strstr('op', 'byte'))
        alu[acc, acc, op, entry]
    #else
        ld_field[acc, _MASK_/**/op, entry]
    #endif
#endm
#define _MASK_byte0 0001
#define _MASK_byte1 0010
#define _MASK_byte2 0100
#define _MASK_byte3 1000

// ---- Local memory

#macro _lookup_local(acc, op, table, word, low, bits, first)
    #if (strstr('_AWAITED', '|acc|'))
        lookups_done()          // an earlier read must reach this accumulator first
    #endif
    #if (_SCALE_/**/table == 0)
        _lookup_local_byte(acc, op, table, word, low, bits, first)
    #else
        _local_address(_pointer[_LOCAL_QUEUED], table, word, low, bits, first)
        #define_eval _LOCAL_ACC/**/_LOCAL_QUEUED 'acc'
        #define_eval _LOCAL_OP/**/_LOCAL_QUEUED 'op'
        #define_eval _LOCAL_QUEUED (_LOCAL_QUEUED + 1)
        #if (_LOCAL_QUEUED == _LOCAL_DEPTH)
            _finish_local()
        #endif
    #endif
#endm

// Pointer writes land in order, one a cycle, so each use sees its own.
#macro _finish_local()
    #define_eval _SLOT 0
    #repeat (_LOCAL_QUEUED)
        local_csr_wr[ACTIVE_LM_ADDR_0, _pointer[_SLOT]]
        #define_eval _SLOT (_SLOT + 1)
    #endloop
    _nops((_CSR_DELAY + 1 - _LOCAL_QUEUED))
    #define_eval _SLOT 0
    #repeat (_LOCAL_QUEUED)
        _combine(_LOCAL_ACC/**/_SLOT, _LOCAL_OP/**/_SLOT, *l$index0)
        #define_eval _SLOT (_SLOT + 1)
    #endloop
    #define_eval _LOCAL_QUEUED 0
#endm

// A packed byte has work of its own to fill the pointer's delay.
#macro _lookup_local_byte(acc, op, table, word, low, bits, first)
.begin
    .reg _address _shift _byte
    _local_address(_address, table, word, low, bits, first)
    #if (_LOCAL_QUEUED)
        _finish_local()
    #endif
    local_csr_wr[ACTIVE_LM_ADDR_0, _address]
    _byte_shift(_shift, _address)
    _nops((_CSR_DELAY - 2))
    #if (streq('op', 'B'))
        _extract_byte(acc, *l$index0, _shift)
    #else
        _extract_byte(_byte, *l$index0, _shift)
        _combine(acc, op, _byte)
    #endif
.end
#endm

// ---- Scratch, SRAM and RDRAM

#macro _lookup_memory(acc, op, table, word, low, bits, first)
.begin
    .reg _spare
    #define_eval _SLOT_NOW (_READS_QUEUED % _READ_DEPTH)
    #if (_READS_QUEUED == _READ_DEPTH)
        lookups_done()
    #endif
    _entry_offset(_offset[_SLOT_NOW], table, word, low, bits)
    _find_start(_spare, table, first, 127)
    #if (OPT_ASYNC)
        _issue(_TIER_/**/table, read, $_entry[(_SLOT_NOW * _SLOT_WORDS)], _START, _offset[_SLOT_NOW], 1, _looked/**/_SLOT_NOW)
        #define_eval _READ_ACC/**/_SLOT_NOW 'acc'
        #define_eval _READ_OP/**/_SLOT_NOW 'op'
        #define_eval _READ_TABLE/**/_SLOT_NOW 'table'
        #define_eval _AWAITED '_AWAITED acc|'
        #define_eval _READS_QUEUED (_SLOT_NOW + 1)
    #else
        _transfer(_TIER_/**/table, read, $_entry[0], _START, _offset[0], 1)
        _use_read(acc, op, table, 0)
    #endif
.end
#endm

#macro _finish_reads()
    #define_eval _SIGNALS '_looked0'
    #define_eval _SLOT 1
    #while (_SLOT < _READS_QUEUED)
        #define_eval _SIGNALS '_SIGNALS, _looked/**/_SLOT'
        #define_eval _SLOT (_SLOT + 1)
    #endloop
    #if (_KEYS_IN_FLIGHT)       // one swap serves for the round keys too
        #define_eval _SIGNALS '_SIGNALS, _keys_arrived'
        #define_eval _KEYS_IN_FLIGHT 0
    #endif
    ctx_arb[_SIGNALS]
    #define_eval _SLOT 0
    #repeat (_READS_QUEUED)
        _use_read(_READ_ACC/**/_SLOT, _READ_OP/**/_SLOT, _READ_TABLE/**/_SLOT, _SLOT)
        #define_eval _SLOT (_SLOT + 1)
    #endloop
    #define_eval _READS_QUEUED 0
    #define_eval _AWAITED '|'
#endm

#macro _use_read(acc, op, table, slot)
    #if (_PACKED_/**/table)
    .begin
        .reg _value
        _unpack(_value, table, $_entry[(slot * _SLOT_WORDS)], $_entry[(slot * _SLOT_WORDS + 1)], _offset[slot])
        _combine(acc, op, _value)
    .end
    #else
        _combine(acc, op, $_entry[(slot * _SLOT_WORDS)])
    #endif
#endm
