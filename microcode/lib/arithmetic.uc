// Moves, rotates and multiplies. Kernels use these rather than the bare instructions, so that
// a machine with other instructions needs a change here and nowhere else.

#include "rotates.uc"
#include "bits.uc"

#ifndef _STD_GPR            // stdmac.uc has one already
    #macro move(dest, source)
        alu[dest, --, B, source]
    #endm
#endif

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

// The product modulo 65537 of two 16-bit numbers, in which 0 stands for 65536. The upper half of left is
// ignored, that of right must be clear, and that of dest may hold anything. dest is not right.
#macro mul65537(dest, left, right)
    #if (HAS_MULMOD)
        mulmod[dest, left, right]
    #else
    .begin
        .reg _factor
        ld_field_w_clr[_factor, 0011, left]
        _multiply_and_reduce(dest, _factor, right)
    .end
    #endif
#endm

// Since 65536 is -1, the remainder is the product's low half less its high half, plus 1 after a borrow.
#macro _multiply_and_reduce(dest, left, right)
.begin
    .reg _product _low _high _excess _sum
    #if (OPT_REDUCE)        // both factors are narrow, which saves two of the multiplier's steps
        mul16(_product, left, right)
    #else
        mul32(_product, left, right)
    #endif
    ld_field_w_clr[_low, 0011, _product]        // keeps the flags of the product
    bne[done#], defer[3]
        alu_shf[_high, --, B, _product, >>16]
        alu[_excess, _high, -, _low]            // carries if high is the greater
        alu[dest, 1, -carry, _excess]           // low - high + carry

    // A factor was 65536, or -1, so the result is 65537 less the other.
    alu[_sum, left, +, right]
    alu[dest, 1, -, _sum]
done#:
.end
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
