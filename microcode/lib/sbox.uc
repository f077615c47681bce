// Look-ups by the sbox instruction, which reads the word that one byte of a register indexes in a page
// of 1 KB. The planner decides which tables suit it, and describes each table x with these:
//
//   SBOX_x     1 if it has a word for each entry, starts a page, and is in local memory or fits the cache
//   _PAGE_x    the number of its first page, or -1 if that differs from thread to thread
//   _STORED_x  1 if the rounds rewrite it
//
// _CACHE_USED is 1 if any table is read through the S-box cache.

#define_eval _CACHE_TRUSTED 1

// The cache does not see stores. Code that writes a table goes between these two, and its look-ups
// are ordinary reads.
#macro tables_changing()
    #define_eval _CACHE_TRUSTED 0
#endm

#macro tables_changed()
    #define_eval _CACHE_TRUSTED 1
    #if (_CACHE_USED)
        sbox_sync
    #endif
#endm

#macro _lookup_sbox(acc, op, table, word, low, bits, first)
.begin
    .reg _page _index _entry
    #if (_LOCAL_QUEUED)
        _finish_local()
    #endif
    #if (strstr('_AWAITED', '|acc|'))
        lookups_done()          // an earlier read must reach this accumulator first
    #endif
    _find_page(_page, table, word, low, bits, first)
    _find_byte(_index, word, low, bits, first)
    #if (streq('op', 'B'))
        _sbox(acc, table)
    #else
        _sbox(_entry, table)
        _combine(acc, op, _entry)
    #endif
.end
#endm

// Sets _PAGE to an operand for the entry's page. The bits of an index above the eighth add to it.
#macro _find_page(spare, table, word, low, bits, first)
    #define_eval _PAGE 'spare'
    #if (_PAGE_/**/table < 0)
        alu_shf[spare, --, B, _base_/**/table, >>10]
        #if ((first) >> 8)
            constant_alu(spare, spare, +, ((first) >> 8))
        #endif
    #elif (_PAGE_/**/table + ((first) >> 8) > 255)
        load_constant(spare, (_PAGE_/**/table + ((first) >> 8)))
    #else
        #define_eval _PAGE (_PAGE_/**/table + ((first) >> 8))
    #endif
    #if ((bits) > 8)
        #if (streq('_PAGE', '0'))
            _take_field(spare, word, ((low) + 8), ((bits) - 8))
        #else
        .begin
            .reg _further
            _take_field(_further, word, ((low) + 8), ((bits) - 8))
            alu[spare, _further, +, _PAGE]
        .end
        #endif
        #define_eval _PAGE 'spare'
    #endif
#endm

// Sets _INDEX to a register, and _BYTE to the byte of it that picks the entry in its page.
#macro _find_byte(spare, word, low, bits, first)
    #define_eval _INDEX 'spare'
    #define_eval _BYTE 0
    #if ((bits) < 8)
        _take_field(spare, word, low, bits)
        #if ((first) & 255)
            alu[spare, spare, OR, ((first) & 255)]
        #endif
    #elif ((low) % 8)
        alu_shf[spare, --, B, word, >>(low)]
    #else
        #define_eval _INDEX 'word'
        #define_eval _BYTE ((low) / 8)
    #endif
#endm

#macro _take_field(dest, word, low, bits)
    alu_shf[dest, ((1 << (bits)) - 1), AND, word, >>(low)]
#endm

#macro _sbox(dest, table)
    #if (_STORED_/**/table)
        sbox[dest, local, _PAGE, _INDEX, _BYTE], aliased
    #elif (_TIER_/**/table == _LOCAL)
        sbox[dest, local, _PAGE, _INDEX, _BYTE]
    #elif (_TIER_/**/table == _SCRATCH)
        sbox[dest, scratch, _PAGE, _INDEX, _BYTE]
    #elif (_TIER_/**/table == _SRAM)
        sbox[dest, sram, _PAGE, _INDEX, _BYTE]
    #else
        sbox[dest, dram, _PAGE, _INDEX, _BYTE]
    #endif
#endm
