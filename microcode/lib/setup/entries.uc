// What a key set-up reads and writes. The planner describes each table x with these:
//
//   _SETUP_KIND_x   _RAW_KEY for KEY, _FIXED for a constant, or _BUILT for one in the work area
//   _SETUP_AT_x     a constant's address, or the offset of a built table in the work area
//   _SETUP_BITS_x   the width of an index
//
// An entry is one word here, however the kernel will store it. References are only started, and
// entries_done() waits for them all. The queue is preprocessor state, and costs no instructions.

#define _RAW_KEY 0
#define _FIXED 1
#define _BUILT 2

#define_eval _STARTED 0         // references, each with its own signal
#define_eval _GOT 0             // read registers in use
#define_eval _PUT 0             // write registers in use
#define_eval _STAGED 0          // the last of them, which no write has taken yet
#define_eval _FOLDS 0           // reads that have an accumulator

// Word i of what entries_read() fetched.
#define ENTRY(i) $_got[i]

.reg _raw_key _work
.reg read $_got[8]
.reg write $_put[8]
.xfer_order $_got
.xfer_order $_put
.sig _moved0 _moved1 _moved2 _moved3 _moved4 _moved5 _moved6 _moved7

// acc = acc op table[index] at the next entries_done(), where the index is `word` from bit `low` up.
#macro entry_read(acc, op, table, word, low)
    #define_eval _FOLD_ACC/**/_FOLDS 'acc'
    #define_eval _FOLD_OP/**/_FOLDS 'op'
    #define_eval _FOLD_FROM/**/_FOLDS _GOT
    #define_eval _FOLDS (_FOLDS + 1)
    _start_entries(read, $_got[_GOT], table, word, low, 1)
    #define_eval _GOT (_GOT + 1)
#endm

// Fetches `count` entries from entry `index` on, as ENTRY(0), ENTRY(1)... It has finished when it returns.
#macro entries_read(table, index, count)
    entries_done()
    _start_entries(read, $_got[0], table, index, 0, count)
    entries_done()
#endm

// Adds a value to those that the next entries_write() stores.
#macro entry_stage(value)
    #if (_PUT == 8)
        #error "entry_stage: at most 8 entries may be written before entries_done()"
    #else
        move($_put[_PUT], value)
        #define_eval _PUT (_PUT + 1)
        #define_eval _STAGED (_STAGED + 1)
    #endif
#endm

// Stores the staged values from entry `index` on. They can be read back after entries_done().
#macro entries_write(table, index)
    #if (_SETUP_KIND_/**/table != _BUILT)
        #error "entries_write: only K, a table that depends on the key, or a work table can be written"
    #elif (_STAGED == 0)
        #error "entries_write: no value is staged"
    #else
        _start_entries(write, $_put[(_PUT - _STAGED)], table, index, 0, _STAGED)
        #define_eval _STAGED 0
    #endif
#endm

#macro entries_done()
    #if (_STAGED)
        #error "entries_done: staged values still need their entries_write()"
    #elif (_STARTED)
        ctx_arb[_ENTRY_SIGNALS]
    #endif
    #define_eval _FOLD 0
    #while (_FOLD < _FOLDS)
        _combine(_FOLD_ACC/**/_FOLD, _FOLD_OP/**/_FOLD, $_got[_FOLD_FROM/**/_FOLD])
        #define_eval _FOLD (_FOLD + 1)
    #endloop
    #define_eval _STARTED 0
    #define_eval _GOT 0
    #define_eval _PUT 0
    #define_eval _STAGED 0
    #define_eval _FOLDS 0
#endm

#macro _start_entries(operation, xfer, table, word, low, count)
    #ifndef _SETUP_KIND_/**/table
        #error "the key set-up has no such table: it has KEY, K, those that depend on the key, `constants` and `work`"
    #elif (_STARTED == 8)
        #error "at most 8 reads and writes may be started before entries_done()"
    #else
    .begin
        .reg _base _offset
        #if ((low) + _SETUP_BITS_/**/table >= 32)
            alu_shf[_offset, --, B, word, >>((low) - 2)]
        #else
            alu_shf[_offset, --, B, word, <<(32 - (low) - _SETUP_BITS_/**/table)]
            alu_shf[_offset, --, B, _offset, >>(30 - _SETUP_BITS_/**/table)]
        #endif
        #if (_SETUP_KIND_/**/table == _RAW_KEY)
            _issue(_SRAM, operation, xfer, _raw_key, _offset, count, _moved/**/_STARTED)
        #elif (_SETUP_KIND_/**/table == _FIXED)
            load_constant(_base, _SETUP_AT_/**/table)
            _issue(_FIXED_TIER, operation, xfer, _base, _offset, count, _moved/**/_STARTED)
        #elif (_SETUP_AT_/**/table == 0)
            _issue(_WORK_TIER, operation, xfer, _work, _offset, count, _moved/**/_STARTED)
        #else
            load_constant(_base, _SETUP_AT_/**/table)
            alu[_base, _base, +, _work]
            _issue(_WORK_TIER, operation, xfer, _base, _offset, count, _moved/**/_STARTED)
        #endif
    .end
        #if (_STARTED == 0)
            #define_eval _ENTRY_SIGNALS '_moved0'
        #else
            #define_eval _ENTRY_SIGNALS '_ENTRY_SIGNALS, _moved/**/_STARTED'
        #endif
        #define_eval _STARTED (_STARTED + 1)
    #endif
#endm

// Loads an array of registers with the whole key, up to 32 bytes, in the algorithm's byte order.
#macro load_raw_key(words)
.begin
    .reg _first
    immed[_first, 0]
    entries_read(KEY, _first, ((KEY_BYTES + 3) / 4))
    #define_eval _KEY_WORD 0
    #repeat ((KEY_BYTES + 3) / 4)
        #if (_LITTLE_ENDIAN)
            swap_bytes(words[_KEY_WORD], ENTRY(_KEY_WORD))
        #else
            move(words[_KEY_WORD], ENTRY(_KEY_WORD))
        #endif
        #define_eval _KEY_WORD (_KEY_WORD + 1)
    #endloop
.end
#endm
