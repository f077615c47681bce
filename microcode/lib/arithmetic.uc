// Moves, rotates and multiplies. Kernels use these rather than the bare instructions, so that
// a machine with other instructions needs a change here and nowhere else.

#macro move(dest, source)
    alu[dest, --, B, source]
#endm

// ABCD becomes DCBA. dest is a general register other than source.
#macro swap_bytes(dest, source)
    ld_field_w_clr[dest, 1010, source, >>rot8]      // D.B.
    ld_field[dest, 0101, source, <<rot8]            // .C.A
#endm

// Rotates by a constant, 1 to 31.
#macro rotl(dest, source, amount)
    alu_shf[dest, --, B, source, <<rot(amount)]
#endm

#macro rotr(dest, source, amount)
    alu_shf[dest, --, B, source, >>rot(amount)]
#endm

// dest ^= source, rotated. The shifter cannot feed an XOR, so this takes two instructions.
#macro rotl_xor(dest, source, amount)
.begin
    .reg _rotated
    rotl(_rotated, source, amount)
    alu[dest, dest, XOR, _rotated]
.end
#endm

#macro rotr_xor(dest, source, amount)
    rotl_xor(dest, source, (32 - (amount)))
#endm

// Rotates by the low five bits of a register. The ME has no such instruction, so shift a double
// word with the value in both halves. source and amount must be in different banks.
#macro rotr_by(dest, source, amount)
.begin
    .reg _copy
    alu[_copy, amount, B, source]       // the A operand sets the next instruction's shift
    dbl_shf[dest, source, _copy, >>indirect]
.end
#endm

#macro rotl_by(dest, source, amount)
.begin
    .reg _negated
    alu[_negated, 0, -, amount]
    rotr_by(dest, source, _negated)
.end
#endm

// The low word of a 32-bit product.
#macro mul32(dest, left, right)
    mul_step[left, right], 32x32_start
    mul_step[left, right], 32x32_step1
    mul_step[left, right], 32x32_step2
    mul_step[left, right], 32x32_step3
    mul_step[left, right], 32x32_step4
    mul_step[dest, --], 32x32_last
#endm

// The product of two 16-bit numbers.
#macro mul16(dest, left, right)
    mul_step[left, right], 16x16_start
    mul_step[left, right], 16x16_step1
    mul_step[left, right], 16x16_step2
    mul_step[dest, --], 16x16_last
#endm

// Multiplies by a constant, 2 to 255. `reduce` turns a power of two into a shift.
#macro times(dest, source, factor)
    #if (OPT_REDUCE && (((factor) & ((factor) - 1)) == 0))
        #define_eval _EXPONENT log2(factor)
        alu_shf[dest, --, B, source, <<_EXPONENT]
    #else
        mul32(dest, source, factor)
    #endif
#endm

#macro _nops(count)
    #if ((count) > 0)
        #repeat (count)
            nop
        #endloop
    #endif
#endm
