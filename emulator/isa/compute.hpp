// What each data instruction computes. The single-step path and the run-ahead path are both compiled
// from this table.
#pragma once

#include <array>
#include <bit>

#include "basics.hpp"

namespace npemu::isa {

struct Flags {
    bool negative = false, zero = false, overflow = false, carry = false;
};

// What one instruction leaves behind for the next.
struct AluState {
    Word a = 0, b = 0, result = 0;
    Flags flags;
    std::uint64_t product = 0;
};

struct Inputs {
    Word a;
    Word b;  // after its shift
    Word constant;
    unsigned amount;
    AluState& previous;
};

struct Result {
    Word value;
    bool carry = false;
    bool overflow = false;
    bool zero = value == 0;
};

constexpr Result sum(Word a, Word b, bool carry) {
    const std::uint64_t wide = std::uint64_t{a} + b + (carry ? 1 : 0);
    const auto value = static_cast<Word>(wide);
    return {value, bit(wide, 32), bit(~(a ^ b) & (a ^ value), 31)};
}

constexpr Word funnel(Word high, Word low, unsigned right) {
    return static_cast<Word>((std::uint64_t{high} << 32 | low) >> right);
}

// One multiply step takes one byte of b; `constant` masks a to the factor's width.
constexpr Result multiply_step(const Inputs& in) {
    in.previous.product += std::uint64_t{in.a & in.constant} * (in.b & 0xffU << in.amount);
    return {static_cast<Word>(in.previous.product)};
}

// Modulo 65537, on 16-bit numbers in which 0 stands for 65536.
constexpr Result multiply_modulo(const Inputs& in) {
    const auto factor = [](Word value) { return std::uint64_t{bits(value - 1, 15, 0)} + 1; };
    return {bits(factor(in.a) * factor(in.b) % 65537, 15, 0)};
}

// Six bits of a, picked by the six 5-bit positions in b. The lowest position gives the lowest bit.
constexpr Word gather(const Inputs& in) {
    Word picked = 0;
    for (unsigned place = 0; place < 6; ++place) {
        picked |= (in.a >> bits(in.b, 5 * place + 4, 5 * place) & 1) << place;
    }
    return picked;
}

enum class Op : std::uint8_t {
    B,
    NotB,
    Add,
    Add16,
    Add8,
    AddCarry,
    Subtract,
    SubtractCarry,
    BMinusA,
    And,
    NotAnd,
    AndNot,
    Or,
    Xor,
    ShiftArithmetic,
    ShiftDouble,
    AlignBig,
    AlignLittle,
    Immediate,
    ImmediateField,
    Field,
    FirstSet,
    PopCount,
    MultiplyStart,
    MultiplyStep,
    ProductLow,
    ProductHigh,
    RotateLeft,
    RotateRight,
    MultiplyModulo,
    Gather,
    GatherMore,
};

struct Operation {
    Op op;
    Result (*compute)(const Inputs&);
    bool reads_previous = false;  // it uses the flags, or the last instruction's operands or result
};

// clang-format off
constexpr std::array kOperations{
  Operation{Op::B,               [](const Inputs& in) { return Result{in.b}; }},
  Operation{Op::NotB,            [](const Inputs& in) { return Result{~in.b}; }},
  Operation{Op::Add,             [](const Inputs& in) { return sum(in.a, in.b, false); }},
  Operation{Op::Add16,           [](const Inputs& in) { return sum(in.a, in.b & 0xffff, false); }},
  Operation{Op::Add8,            [](const Inputs& in) { return sum(in.a, in.b & 0xff, false); }},
  Operation{Op::AddCarry,        [](const Inputs& in) { return sum(in.a, in.b, in.previous.flags.carry); }, true},
  Operation{Op::Subtract,        [](const Inputs& in) { return sum(in.a, ~in.b, true); }},
  Operation{Op::SubtractCarry,   [](const Inputs& in) { return sum(in.a, ~in.b, in.previous.flags.carry); }, true},
  Operation{Op::BMinusA,         [](const Inputs& in) { return sum(in.b, ~in.a, true); }},
  Operation{Op::And,             [](const Inputs& in) { return Result{in.a & in.b}; }},
  Operation{Op::NotAnd,          [](const Inputs& in) { return Result{~in.a & in.b}; }},
  Operation{Op::AndNot,          [](const Inputs& in) { return Result{in.a & ~in.b}; }},
  Operation{Op::Or,              [](const Inputs& in) { return Result{in.a | in.b}; }},
  Operation{Op::Xor,             [](const Inputs& in) { return Result{in.a ^ in.b}; }},
  Operation{Op::ShiftArithmetic, [](const Inputs& in) {
                                   return Result{funnel(bit(in.previous.result, 31) ? ~0U : 0, in.b, in.amount)}; }, true},
  Operation{Op::ShiftDouble,     [](const Inputs& in) { return Result{funnel(in.a, in.b, in.amount)}; }},
  Operation{Op::AlignBig,        [](const Inputs& in) { return Result{funnel(in.previous.b, in.b, 32 - in.amount)}; }, true},
  Operation{Op::AlignLittle,     [](const Inputs& in) { return Result{funnel(in.a, in.previous.a, in.amount)}; }, true},
  Operation{Op::Immediate,       [](const Inputs& in) { return Result{in.constant}; }},
  Operation{Op::ImmediateField,  [](const Inputs& in) { return Result{(in.a & ~byte_lanes(in.amount)) | in.constant}; }},
  Operation{Op::Field,           [](const Inputs& in) { return Result{(in.a & ~in.constant) | (in.b & in.constant)}; }},
  Operation{Op::FirstSet,        [](const Inputs& in) {
                                   return Result{.value = static_cast<Word>(std::countr_zero(in.b)) % 32, .zero = in.b == 0}; }},
  Operation{Op::PopCount,        [](const Inputs& in) { return Result{static_cast<Word>(std::popcount(in.b))}; }},
  Operation{Op::MultiplyStart,   [](const Inputs& in) { in.previous.product = 0; return Result{0}; }},
  Operation{Op::MultiplyStep,    multiply_step},
  Operation{Op::ProductLow,      [](const Inputs& in) { return Result{bits(in.previous.product, 31, 0)}; }},
  Operation{Op::ProductHigh,     [](const Inputs& in) { return Result{bits(in.previous.product, 63, 32)}; }},
  Operation{Op::RotateLeft,      [](const Inputs& in) { return Result{std::rotl(in.a, static_cast<int>(in.b % 32))}; }},
  Operation{Op::RotateRight,     [](const Inputs& in) { return Result{std::rotr(in.a, static_cast<int>(in.b % 32))}; }},
  Operation{Op::MultiplyModulo,  multiply_modulo},
  Operation{Op::Gather,          [](const Inputs& in) { return Result{gather(in)}; }},
  Operation{Op::GatherMore,      [](const Inputs& in) { return Result{in.previous.result << 6 | gather(in)}; }, true},
};
// clang-format on

constexpr const Operation& operation(Op op) { return kOperations[static_cast<std::size_t>(op)]; }

static_assert(
    [] {
        for (const Operation& row : kOperations) {
            if (&operation(row.op) != &row) {
                return false;
            }
        }
        return true;
    }(),
    "kOperations must be in the order of Op");

enum class Shift : std::uint8_t { None, Rotate, Right, Left };
constexpr std::size_t kShifts = 4;

constexpr Word shifted(Word value, Shift shift, unsigned amount) {
    switch (shift) {
    case Shift::Rotate: return std::rotr(value, static_cast<int>(amount));
    case Shift::Right: return value >> amount;
    case Shift::Left: return value << amount;
    default: return value;
    }
}

// An indirect shift takes its amount from the previous instruction's a operand.
constexpr unsigned indirect_amount(const AluState& previous) { return previous.a % 32; }

constexpr void latch(AluState& state, Word a, Word b, const Result& result, bool sets_flags) {
    state.a = a;
    state.b = b;
    state.result = result.value;
    if (sets_flags) {
        state.flags = {bit(result.value, 31), result.zero, result.overflow, result.carry};
    }
}

}  // namespace npemu::isa
