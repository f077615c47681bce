// Look-ups in local memory at three instructions each: an address, a pointer write, and the use.
//
// The shifter and a mask in a register make an address in one instruction, if the table is at address 0.
// Several tables can all be there, interleaved: the offset in *l$index0[n] then picks one for free.
// A pointer write lands three instructions later. So four writes in a row, and then four uses in a row,
// each see their own entry with no wait. Nothing may come between those uses.

#if (_CSR_DELAY != 3)
    #error "its look-ups are scheduled for a me.csr_delay of 3"
#endif

.reg address[4]

#macro require_at_zero(table)
    #if ((_TIER_/**/table != _LOCAL) || _OWN_/**/table || _BASE_/**/table)
        #error "it needs one copy of its table at the start of local memory"
    #endif
#endm

// Declares a mask for indices of `bits` bits, into entries that are 2^scale bytes apart.
#macro index_mask(mask, bits, scale)
    .reg global volatile mask
    .init mask (((1 << bits) - 1) << scale)
    #define_eval _SCALE_OF_/**/mask scale
#endm

// dest = the offset of the entry that `word` indexes, from bit `low` up. The index may wrap round the word.
#macro locate(dest, mask, word, low)
    #define_eval _TURN (((low) - _SCALE_OF_/**/mask) & 31)
    #if (_TURN)
        rotl_alu(dest, mask, AND, word, (32 - _TURN))
    #else
        alu[dest, mask, AND, word]
    #endif
#endm

#macro point_at(place)
    local_csr_wr[ACTIVE_LM_ADDR_0, place]
#endm

#macro point_at_four()
    #for SLOT [0, 1, 2, 3]
        point_at(address[SLOT])
    #endloop
#endm
