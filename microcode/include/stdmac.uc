// The standard macros, under the names that IXP programs expect. docs/assembler.md lists them.
//
// An operand may be a register of any kind or a 32-bit constant, and the destination may also be a
// source. What one instruction cannot take goes through a temporary GPR. Names that start with _std or
// _STD are private.

#pragma once

// The kinds of operand. One instruction cannot take two of the same kind, except for two different GPRs.
#define _STD_NOTHING 0
#define _STD_BYTE 1
#define _STD_WIDE 2
#define _STD_GPR 3
#define _STD_TRANSFER 4
#define _STD_LOCAL 5
#define _STD_NEIGHBOUR 6

// Sets _STD_KIND, and _STD_SHIFTS if a shift instruction is sure to take the operand.
#macro _std_classify(operand)
    #define_eval _STD_SHIFTS 0
    #if (streq(operand, "--"))
        #define_eval _STD_KIND _STD_NOTHING
        #define_eval _STD_SHIFTS 1
    #elif (isnum(operand))
        #define_eval _STD_SHIFTS (((operand) & ~0xff) == 0)
        #define_eval _STD_KIND (_STD_SHIFTS ? _STD_BYTE : _STD_WIDE)
    #elif (!is_register(operand))
        #define_eval _STD_KIND _STD_WIDE    // an address, whose value the preprocessor does not know
    #elif (strstr(operand, "*l$") || strstr(operand, "*L$"))
        #define_eval _STD_KIND _STD_LOCAL
    #elif (strstr(operand, "n$") || strstr(operand, "N$"))
        #define_eval _STD_KIND _STD_NEIGHBOUR
    #else
        #define_eval _STD_KIND (strstr(operand, "$") ? _STD_TRANSFER : _STD_GPR)
        #define_eval _STD_SHIFTS (!strstr(operand, "@"))
    #endif
#endm

// Sets _STD_A and _STD_B to the kinds of two sources, _STD_CLASH if they cannot meet in an
// instruction, and _STD_BOTH_SHIFT if a shift instruction takes each.
#macro _std_classify(first, second)
    _std_classify(first)
    #define_eval _STD_A _STD_KIND
    #define_eval _STD_BOTH_SHIFT _STD_SHIFTS
    _std_classify(second)
    #define_eval _STD_B _STD_KIND
    #define_eval _STD_BOTH_SHIFT (_STD_BOTH_SHIFT && _STD_SHIFTS)
    #define_eval _STD_CLASH ((_STD_A == _STD_B) && ((_STD_A != _STD_GPR) || streq(first, second)))
#endm

#define _std_uses_carry(op) (strstr(op, "carry") || strstr(op, "CARRY"))

// dest = value. If dest is a GPR, the flags are unchanged.
#macro immed32(dest, value)
    #define_eval _STD_HALVES 2
    #if (isnum(value))
        #define_eval _STD_HIGH (((value) >> 16) & 0xffff)
        #define_eval _STD_HALVES ((_STD_HIGH != 0 && _STD_HIGH != 0xffff) + (((value) & 0xffff) != 0))
    #endif
    _std_classify(dest)
    #if (_STD_HALVES < 2)
        #if (_STD_HIGH == 0 || _STD_HIGH == 0xffff)
            immed[dest, (value)]
        #else
            immed[dest, _STD_HIGH, <<16]
        #endif
    #elif (_STD_KIND == _STD_GPR)
        immed[dest, ((value) & 0xffff)]
        immed_w1[dest, (((value) >> 16) & 0xffff)]
    #else
        .begin
            .reg _std_word    // immed_w1 reads its destination, which only a GPR is sure to allow
            immed32(_std_word, value)
            alu[dest, --, B, _std_word]
        .end
    #endif
#endm

// dest = source, a register or a constant.
#macro move(dest, source)
    #if (is_register(source))
        alu[dest, --, B, source]
    #else
        immed32(dest, source)
    #endif
#endm

// dest = first op second, for any operator of alu.
#macro alu_op(dest, first, op, second)
    _std_classify(first, second)
    .begin
    #if (_STD_B == _STD_WIDE)
        .reg _std_second
        immed32(_std_second, second)
        _std_alu(dest, first, op, _std_second)
    #else
        _std_alu(dest, first, op, second)
    #endif
    .end
#endm

// The same, where the second source is no wide constant.
#macro _std_alu(dest, first, op, second)
    _std_classify(first, second)
    #if (_STD_A == _STD_WIDE || _STD_CLASH)
        .begin
            .reg _std_first
            #if (is_register(first) && _std_uses_carry(op))
                ld_field_w_clr[_std_first, 1111, first]    // unlike alu, this leaves the carry alone
            #else
                move(_std_first, first)
            #endif
            alu[dest, _std_first, op, second]
        .end
    #else
        alu[dest, first, op, second]
    #endif
#endm

// dest = first op (second, shifted). shift is a constant one as alu_shf takes it, such as <<8 or >>rot3.
#macro alu_shf_op(dest, first, op, second, shift)
    #if (_std_uses_carry(op))
        #error "a shift clears the carry: shift first, and then use alu_op"
    #elif (strstr(shift, "indirect") || strstr(shift, "INDIRECT"))
        #error "give the direction and the register as two arguments, as in <<, amount"
    #endif
    #define_eval _STD_FUSES (streq(op, "B") || streq(op, "~B") || streq(op, "OR") || strstr(op, "AND"))
    _std_classify(dest)
    #define_eval _STD_FUSES (_STD_FUSES && _STD_SHIFTS)
    _std_classify(first, second)
    .begin
    #if (_STD_FUSES && _STD_BOTH_SHIFT && !_STD_CLASH)
        alu_shf[dest, first, op, second, shift]
    #else
        .reg _std_shifted
        #if (_STD_SHIFTS)
            alu_shf[_std_shifted, --, B, second, shift]
        #else
            move(_std_shifted, second)
            alu_shf[_std_shifted, --, B, _std_shifted, shift]
        #endif
        alu_op(dest, first, op, _std_shifted)
    #endif
    .end
#endm

// The same, with direction <<, >>, <<rot or >>rot. amount is a constant, or a register's low five bits.
#macro alu_shf_op(dest, first, op, second, direction, amount)
    #define_eval _STD_ROTATES (strlen(direction) > 2)
    #if (!is_register(amount) && _STD_ROTATES)
        alu_shf_op(dest, first, op, second, direction((amount) & 31))
    #elif (!is_register(amount))
        alu_shf_op(dest, first, op, second, direction(amount))
    #elif (_std_uses_carry(op))
        #error "a shift clears the carry: shift first, and then use alu_op"
    #else
        .begin
            .reg _std_value
            move(_std_value, second)
            #if (_STD_ROTATES)
                _std_rotate(_std_value, direction, amount)
            #else
                alu[--, amount, OR, 0]
                alu_shf[_std_value, --, B, _std_value, direction indirect]
            #endif
            alu_op(dest, first, op, _std_value)
        .end
    #endif
#endm

// There is no indirect rotate, but a double shift of two copies is one. Left by n is right by -n.
#macro _std_rotate(value, direction, amount)
.begin
    .reg _std_copy _std_right
    alu[_std_copy, --, B, value]
    #if (strstr(direction, "<<"))
        alu[_std_right, 0, -, amount]
        alu[--, _std_right, OR, 0]
    #else
        alu[--, amount, OR, 0]
    #endif
    dbl_shf[value, value, _std_copy, >>indirect]
.end
#endm

#macro add(dest, first, second)
    alu_op(dest, first, +, second)
#endm

#macro sub(dest, first, second)
    alu_op(dest, first, -, second)
#endm

#macro shf_left(dest, source, amount)
    alu_shf_op(dest, --, B, source, <<, amount)
#endm

#macro shf_right(dest, source, amount)
    alu_shf_op(dest, --, B, source, >>, amount)
#endm

#macro rot_left(dest, source, amount)
    alu_shf_op(dest, --, B, source, <<rot, amount)
#endm

#macro rot_right(dest, source, amount)
    alu_shf_op(dest, --, B, source, >>rot, amount)
#endm

#macro alu_shf_left(dest, first, op, second, amount)
    alu_shf_op(dest, first, op, second, <<, amount)
#endm

#macro alu_shf_right(dest, first, op, second, amount)
    alu_shf_op(dest, first, op, second, >>, amount)
#endm

#macro alu_rot_left(dest, first, op, second, amount)
    alu_shf_op(dest, first, op, second, <<rot, amount)
#endm

#macro alu_rot_right(dest, first, op, second, amount)
    alu_shf_op(dest, first, op, second, >>rot, amount)
#endm

#macro add_shf_left(dest, first, second, amount)
    alu_shf_op(dest, first, +, second, <<, amount)
#endm

#macro add_shf_right(dest, first, second, amount)
    alu_shf_op(dest, first, +, second, >>, amount)
#endm

#macro sub_shf_left(dest, first, second, amount)
    alu_shf_op(dest, first, -, second, <<, amount)
#endm

#macro sub_shf_right(dest, first, second, amount)
    alu_shf_op(dest, first, -, second, >>, amount)
#endm

#macro and_shf_left(dest, first, second, amount)
    alu_shf_op(dest, first, AND, second, <<, amount)
#endm

#macro and_shf_right(dest, first, second, amount)
    alu_shf_op(dest, first, AND, second, >>, amount)
#endm

#macro or_shf_left(dest, first, second, amount)
    alu_shf_op(dest, first, OR, second, <<, amount)
#endm

#macro or_shf_right(dest, first, second, amount)
    alu_shf_op(dest, first, OR, second, >>, amount)
#endm
