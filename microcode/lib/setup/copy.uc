// Copying a schedule from the work area to where the kernel expects it.
//
// A thread has a list of copies in SRAM. Each is: the source, the destination, the number of trips, the
// form, and the address of the next copy or 0. A form is a tier, the bytes between entries there, and the
// entries moved in one trip. The planner lists those in use as _each_copy_form.

#macro _run_copies(list)
.begin
    .reg _from _to _trips _form
    .reg read $_copy[5]
    .xfer_order $_copy
next#:
    alu[--, --, B, list]
    beq[done#]
    _transfer(_SRAM, read, $_copy[0], list, 0, 5)
    move(_from, $_copy[0])
    move(_to, $_copy[1])
    move(_trips, $_copy[2])
    move(_form, $_copy[3])
    move(list, $_copy[4])
    _each_copy_form(_copy_in_form, next#)
    br[next#]
done#:
.end
#endm

#macro _copy_in_form(next, form, tier, stride, count)
    br!=byte[_form, 0, form, other#]
    #if (tier == _REGISTERS)
        _copy_to_registers(count)
    #else
        #if (tier == _LOCAL)
            local_csr_wr[ACTIVE_LM_ADDR_0, _to]
            _nops((_CSR_DELAY - 1))
        #endif
    again#:
        _transfer(_WORK_TIER, read, $_got[0], _from, 0, count)
        _store_entries(tier, stride, count)
        alu[_from, _from, +, (4 * count)]
        alu[_trips, _trips, -, 1]
        bne[again#]
    #endif
    br[next]
other#:
#endm

// Registers cannot be indexed, so this one is written out.
#macro _copy_to_registers(count)
    #define_eval _COPIED 0
    #repeat (count)
        #if (_COPIED % 8 == 0)
            #define_eval _RUN (count - _COPIED)
            #if (_RUN > 8)
                #define_eval _RUN 8
            #endif
            _transfer(_WORK_TIER, read, $_got[0], _from, 0, _RUN)
            alu[_from, _from, +, 32]
        #endif
        move(@_round_key[_COPIED], $_got[(_COPIED % 8)])
        #define_eval _COPIED (_COPIED + 1)
    #endloop
#endm

#macro _store_entries(tier, stride, count)
    #define_eval _STORED ((count * stride + 3) / 4)
    #if (tier == _DRAM)
        #define_eval _STORED ((_STORED + 1) & ~1)
    #endif
    #define_eval _STORING 0
    #repeat (_STORED)
        #if (tier == _LOCAL)
            _stored_word(*l$index0++, stride, count, _STORING)
        #else
            _stored_word($_put[_STORING], stride, count, _STORING)
        #endif
        #define_eval _STORING (_STORING + 1)
    #endloop
    #if (tier != _LOCAL)
        _transfer(tier, write, $_put[0], _to, 0, _STORED)
        alu[_to, _to, +, (4 * _STORED)]
    #endif
#endm

// Word n of the entries as their tier holds them: four packed bytes, one entry, or padding.
#macro _stored_word(dest, stride, count, n)
    #define_eval _TAKEN (4 * n / stride)
    #if ((_TAKEN >= count) || ((4 * n) % stride))
        move(dest, 0)
    #elif (stride > 1)
        move(dest, $_got[_TAKEN])
    #else
    .begin
        .reg _packed
        alu_shf[_packed, --, B, $_got[_TAKEN], <<24]
        #for _BYTE [1, 2]
            #if (_TAKEN + _BYTE < count)
                alu_shf[_packed, _packed, OR, $_got[(_TAKEN + _BYTE)], <<(24 - 8 * _BYTE)]
            #endif
        #endloop
        #if (_TAKEN + 3 < count)
            alu[dest, _packed, OR, $_got[(_TAKEN + 3)]]
        #else
            move(dest, _packed)
        #endif
    .end
    #endif
#endm
