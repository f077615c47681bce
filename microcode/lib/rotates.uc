// Rotates, in the fewest instructions that the machine allows. It may have rol and ror, or rolx and rorx,
// and it may lack the chip's own rotating shifter. A constant amount is 1 to 31.

#macro rotl(dest, source, amount)
    #if (HAS_STOCK_ROTATES)
        alu_shf[dest, --, B, source, <<rot(amount)]
    #elif (HAS_ROTATE)
        rol[dest, source, (amount)]
    #else
        shift_pair(dest, source, source, (32 - (amount)))
    #endif
#endm

#macro rotr(dest, source, amount)
    rotl(dest, source, (32 - (amount)))
#endm

// dest ^= source, rotated. They must be in different banks.
#macro rotl_xor(dest, source, amount)
    #if (HAS_ROTATE_XOR)
        rolx[dest, source, (amount)]
    #else
    .begin
        .reg _rotated       // the shifter cannot feed an XOR
        rotl(_rotated, source, amount)
        alu[dest, dest, XOR, _rotated]
    .end
    #endif
#endm

#macro rotr_xor(dest, source, amount)
    rotl_xor(dest, source, (32 - (amount)))
#endm

// dest = left op (source, rotated), for an operation of alu_shf.
#macro rotl_alu(dest, left, op, source, amount)
    #if (HAS_STOCK_ROTATES)
        alu_shf[dest, left, op, source, <<rot(amount)]
    #else
    .begin
        .reg _rotated
        rotl(_rotated, source, amount)
        alu[dest, left, op, _rotated]
    .end
    #endif
#endm

// The marked bytes of dest come from source, rotated.
#macro rotl_field(dest, mask, source, amount)
    #if (HAS_STOCK_ROTATES)
        ld_field[dest, mask, source, <<rot(amount)]
    #else
    .begin
        .reg _rotated
        rotl(_rotated, source, amount)
        ld_field[dest, mask, _rotated]
    .end
    #endif
#endm

// Rotates by the low five bits of a register. source and amount must be in different banks.
#macro rotr_by(dest, source, amount)
    #if (HAS_ROTATE)
        ror[dest, source, amount]
    #elif (HAS_STOCK_ROTATES)
    .begin
        .reg _copy                          // shift a double word with the value in both halves
        alu[_copy, amount, B, source]       // the A operand sets the next instruction's shift
        dbl_shf[dest, source, _copy, >>indirect]
    .end
    #else
        _shift_both_ways(dest, source, amount, >>, <<)
    #endif
#endm

#macro rotl_by(dest, source, amount)
    #if (HAS_ROTATE)
        rol[dest, source, amount]
    #elif (HAS_STOCK_ROTATES)
    .begin
        .reg _negated
        alu[_negated, 0, -, amount]
        rotr_by(dest, source, _negated)
    .end
    #else
        _shift_both_ways(dest, source, amount, <<, >>)
    #endif
#endm

// Each instruction's A operand sets the next one's shift: first the amount, then 32 less the amount.
#macro _shift_both_ways(dest, source, amount, forward, backward)
.begin
    .reg _negated _part
    alu[_negated, amount, B-A, 0]
    alu_shf[_part, _negated, B, source, forward indirect]
    alu_shf[dest, _part, OR, source, backward indirect]
.end
#endm

// The low word of high:low, shifted right.
#macro shift_pair(dest, high, low, amount)
    #if (HAS_STOCK_ROTATES)
        dbl_shf[dest, high, low, >>(amount)]
    #else
    .begin
        .reg _part
        alu_shf[_part, --, B, low, >>(amount)]
        alu_shf[dest, _part, OR, high, <<(32 - (amount))]
    .end
    #endif
#endm

// ABCD becomes DCBA. dest is a general register other than source.
#macro swap_bytes(dest, source)
    #if (HAS_STOCK_ROTATES)
        ld_field_w_clr[dest, 1010, source, >>rot8]      // D.B.
        ld_field[dest, 0101, source, <<rot8]            // .C.A
    #else
        alu_shf[dest, --, B, source, <<24]              // D...
        ld_field[dest, 0100, source, <<8]               // .C..
        ld_field[dest, 0010, source, >>8]               // ..B.
        ld_field[dest, 0001, source, >>24]              // ...A
    #endif
#endm
