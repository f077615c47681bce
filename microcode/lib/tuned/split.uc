// Four tables of 256 words, of which local memory holds only two.
//
// S0 and S1 are interleaved there as S01. S2 and S3 are in scratch or SRAM, where a mask makes an offset in
// one instruction too. A round starts those reads first, and does its local look-ups while they travel.

#include "local.uc"

require_at_zero(S01)
index_mask(pair_mask, 8, 3)
index_mask(word_mask, 8, 2)

#if ((_TIER_S2 != _SCRATCH && _TIER_S2 != _SRAM) || (_TIER_S3 != _SCRATCH && _TIER_S3 != _SRAM))
    #error "it needs S2 and S3 in scratch or SRAM"
#elif (_TIER_K > _LOCAL)
    #error "it needs K in registers or local memory"
#endif

#define S0_ENTRY *l$index0[0]
#define S1_ENTRY *l$index0[1]

// Starts reading the entry that the byte at bit `low` of `word` indexes.
#macro start_read(dest, signal, table, word, low)
.begin
    .reg offset spare
    locate(offset, word_mask, word, low)
    _find_start(spare, table, 0, 127)
    _issue(_TIER_/**/table, read, dest, _START, offset, 1, signal)
.end
#endm
