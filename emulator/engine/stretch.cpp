// Finds where stretches begin and end, and what each depends on.
#include "engine/stretch.hpp"

namespace npemu {
namespace {

using isa::Instruction;
using isa::Kind;
using isa::Mode;
using isa::Operand;

// Bounds the stack in a build that does not turn the handlers' tail calls into jumps.
constexpr unsigned kLongestStretch = 1024;

bool is_private(const Operand& operand, Surroundings surroundings) {
    if (operand.mode == Mode::Transfer) {
        return (isa::transfer_bit(operand.cell) & surroundings.exposed) == 0;
    }
    return operand.mode == Mode::Plain || operand.mode == Mode::Absolute || operand.mode == Mode::Local;
}

// Only a message changes such a register, and messages are known a few cycles ahead.
bool comes_from_outside(const Operand& source, Surroundings surroundings) {
    return source.mode == Mode::Neighbor ? !surroundings.nn_self
                                         : source.mode == Mode::Transfer && !is_private(source, surroundings);
}

bool looks_outside(const Instruction& inst, Surroundings surroundings) {
    return comes_from_outside(inst.a, surroundings) || comes_from_outside(inst.b, surroundings);
}

bool fits_stretch(const Instruction& inst, Surroundings surroundings) {
    const auto can_read = [surroundings](const Operand& source) {
        return is_private(source, surroundings) || source.mode == Mode::Transfer ||
               source.mode == Mode::Neighbor;
    };
    const bool computes = inst.kind == Kind::Compute && !inst.aligns_bytes() && inst.extra_cycles == 0;
    const bool can_write =
        inst.dest.mode == Mode::Neighbor ? !surroundings.nn_self : is_private(inst.dest, surroundings);
    return (computes || inst.written_pointer()) && can_read(inst.a) && can_read(inst.b) && can_write;
}

std::uint32_t nn_written(const Instruction& inst) {
    return inst.dest.mode == Mode::Neighbor ? 1U << inst.dest.cell % isa::kFileCells : 0;
}

// An ME can see only a little way ahead, so the words that look outside come first in their stretch.
bool can_precede(const Instruction& inst, const Stretch& rest, Surroundings surroundings) {
    return rest.length < kLongestStretch && (rest.looks_for == 0 || looks_outside(inst, surroundings)) &&
           (rest.nn_written & nn_written(inst)) == 0;
}

// `rest`, with one more word in front.
Stretch extended(Stretch rest, const Instruction& inst, Surroundings surroundings) {
    ++rest.length;
    rest.looks_for += looks_outside(inst, surroundings) ? 1 : 0;
    rest.nn_written |= nn_written(inst);
    rest.wide = rest.wide || inst.wide;
    if (const std::optional<unsigned> pointer = inst.written_pointer()) {
        rest.pointers |= 1U << *pointer;
    }
    for (const Operand& operand : {inst.a, inst.b, inst.dest}) {
        if (operand.mode == Mode::Transfer) {
            (operand.is_wide() ? rest.wide_transfers : rest.transfers) |= isa::transfer_bit(operand.cell);
        } else if (operand.mode == Mode::Local) {
            rest.pointers |= 1U << operand.pointer;
        } else if (operand.mode == Mode::Neighbor) {
            rest.uses_nn = true;
        }
    }
    return rest;
}

}  // namespace

std::vector<Stretch> find_stretches(std::span<const Instruction> code, Surroundings surroundings) {
    std::vector<Stretch> stretches(code.size());
    Stretch rest;
    for (std::size_t pc = code.size(); pc-- > 0;) {
        if (!can_precede(code[pc], rest, surroundings)) {
            rest = {};
        }
        rest = fits_stretch(code[pc], surroundings) ? extended(rest, code[pc], surroundings) : Stretch{};
        stretches[pc] = rest;
    }
    return stretches;
}

}  // namespace npemu
