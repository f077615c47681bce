#include "engine/stretch.hpp"

#include <algorithm>
#include <utility>

#include "isa/csr.hpp"

namespace npemu {
namespace {

using isa::Instruction;
using isa::Kind;
using isa::Mode;
using isa::Operand;

// Bounds the stack in a build that does not turn the handlers' tail calls into jumps.
constexpr unsigned kLongestStretch = 256;

constexpr std::uint16_t kTemporaryA = isa::cell(isa::File::Temporary, 1);
constexpr std::uint16_t kTemporaryB = isa::cell(isa::File::Temporary, 2);
constexpr std::uint16_t kTemporaryResult = isa::cell(isa::File::Temporary, 3);

[[gnu::always_inline]] inline void next(const MicroOp* op, Word* frame, Datapath& datapath) {
    op[1].run(op + 1, frame, datapath);
}

// Most results are never looked at again as flags or as "the previous result". Those skip the latches.
template <isa::Op Operation, isa::Shift Shift, bool Observed>
void compute(const MicroOp* op, Word* frame, Datapath& datapath) {
    constexpr auto kCompute = isa::operation(Operation).compute;
    const Word a = frame[op->a];
    const Word b = frame[op->b];
    const unsigned amount = Observed && op->indirect ? isa::indirect_amount(datapath.alu) : op->amount;
    const isa::Result result =
        kCompute({a, isa::shifted(b, Shift, amount), op->constant, amount, datapath.alu});
    frame[op->dest] = result.value;
    if constexpr (Observed) {
        isa::latch(datapath.alu, a, b, result, op->sets_flags);
    }
    next(op, frame, datapath);
}

template <std::size_t... Index>
constexpr auto make_handlers(std::index_sequence<Index...> /*indices*/) {
    return std::array<MicroOp::Handler, sizeof...(Index)>{
        compute < static_cast<isa::Op>(Index / 2 / isa::kShifts),
        static_cast<isa::Shift>(Index / 2 % isa::kShifts), Index % 2 != 0 > ...};
}

MicroOp::Handler compute_handler(const Instruction& inst, bool observed) {
    static constexpr auto kHandlers =
        make_handlers(std::make_index_sequence<isa::kOperations.size() * isa::kShifts * 2>{});
    const std::size_t row =
        static_cast<std::size_t>(inst.op) * isa::kShifts + static_cast<std::size_t>(inst.shift);
    return kHandlers[2 * row + (observed || inst.indirect ? 1 : 0)];
}

// In the handlers below, `amount` is the LM pointer and `constant` its offset or step.
void load_local(const MicroOp* op, Word* frame, Datapath& datapath) {
    frame[op->dest] = datapath.local_word(op->amount, op->constant, op->pc);
    next(op, frame, datapath);
}

void store_local(const MicroOp* op, Word* frame, Datapath& datapath) {
    datapath.local_word(op->amount, op->constant, op->pc) = frame[op->a];
    next(op, frame, datapath);
}

void step_pointer(const MicroOp* op, Word* frame, Datapath& datapath) {
    datapath.step_lm_pointer(op->amount, static_cast<int>(op->constant), op->pc);
    next(op, frame, datapath);
}

void write_pointer(const MicroOp* op, Word* frame, Datapath& datapath) {
    datapath.write_lm_pointer(op->amount, frame[op->a], op->pc);
    next(op, frame, datapath);
}

void load_absolute(const MicroOp* op, Word* frame, Datapath& datapath) {
    frame[op->dest] = datapath.cells[op->a];
    next(op, frame, datapath);
}

void store_absolute(const MicroOp* op, Word* frame, Datapath& datapath) {
    datapath.cells[op->dest] = frame[op->a];
    next(op, frame, datapath);
}

void stop(const MicroOp* /*op*/, Word* /*frame*/, Datapath& /*datapath*/) {}

bool is_private(const Operand& operand, isa::TransferMask exposed) {
    if (operand.mode == Mode::Transfer) {
        return (isa::transfer_bit(operand.cell) & exposed) == 0;
    }
    return operand.mode == Mode::Plain || operand.mode == Mode::Absolute || operand.mode == Mode::Local;
}

bool fits_stretch(const Instruction& inst, isa::TransferMask exposed) {
    const auto csr = static_cast<isa::Csr>(inst.constant);
    const bool writes_pointer =
        inst.kind == Kind::CsrWrite && (csr == isa::Csr::ActiveLmAddr0 || csr == isa::Csr::ActiveLmAddr1);
    return (writes_pointer ||
            (inst.kind == Kind::Compute && !inst.aligns_bytes() && inst.extra_cycles == 0)) &&
           is_private(inst.a, exposed) && is_private(inst.b, exposed) && is_private(inst.dest, exposed);
}

// For each instruction, whether anything later can see what it leaves in the flags and latches.
std::vector<bool> find_observed(std::span<const Instruction> stretch) {
    std::vector<bool> observed(stretch.size());
    bool latches_live = true;
    bool flags_live = true;
    for (std::size_t index = stretch.size(); index-- > 0;) {
        const Instruction& inst = stretch[index];
        if (inst.kind == Kind::Compute) {
            observed[index] = latches_live || (flags_live && inst.sets_flags);
            latches_live = inst.indirect || isa::operation(inst.op).reads_previous;
            flags_live = latches_live || (flags_live && !inst.sets_flags);
        }
    }
    return observed;
}

void add_registers(Stretch& stretch, const Instruction& inst) {
    for (const Operand& operand : {inst.a, inst.b, inst.dest}) {
        if (operand.mode == Mode::Transfer) {
            (operand.is_wide() ? stretch.wide_transfers : stretch.transfers) |=
                isa::transfer_bit(operand.cell);
        }
    }
    stretch.wide = stretch.wide || inst.wide;
}

}  // namespace

Stretches::Stretches(std::span<const Instruction> code, isa::TransferMask exposed) : by_pc_(code.size()) {
    for (unsigned first = 0; first < code.size();) {
        unsigned end = first;
        while (end < code.size() && end - first < kLongestStretch && fits_stretch(code[end], exposed)) {
            ++end;
        }
        compile(code, first, end);
        first = std::max(end, first + 1);
    }
}

void Stretches::compile(std::span<const Instruction> code, unsigned first, unsigned end) {
    Stretch rest;
    for (unsigned pc = end; pc-- > first;) {
        ++rest.length;
        add_registers(rest, code[pc]);
        by_pc_[pc] = rest;
    }
    const std::vector<bool> observed = find_observed(code.subspan(first, end - first));
    for (unsigned pc = first; pc < end; ++pc) {
        by_pc_[pc].first_op = static_cast<std::uint32_t>(ops_.size());
        emit(code[pc], pc, observed[pc - first]);
    }
    ops_.push_back({.run = stop});
}

void Stretches::emit(const Instruction& inst, unsigned pc, bool observed) {
    const auto at = static_cast<std::uint16_t>(pc);
    const std::uint16_t a = emit_fetch(inst.a, kTemporaryA, at);
    const std::uint16_t b = emit_fetch(inst.b, kTemporaryB, at);
    if (inst.kind == Kind::CsrWrite) {
        const auto pointer =
            static_cast<std::uint8_t>(isa::lm_pointer_of(static_cast<isa::Csr>(inst.constant)));
        ops_.push_back({.run = write_pointer, .a = a, .pc = at, .amount = pointer});
    } else {
        const bool in_frame = inst.dest.mode == Mode::Plain || inst.dest.mode == Mode::Transfer;
        ops_.push_back({compute_handler(inst, observed), a, b, in_frame ? inst.dest.cell : kTemporaryResult,
                        at, inst.constant, inst.amount, inst.indirect, inst.sets_flags});
        emit_store(inst.dest, kTemporaryResult, at);
    }
    for (const Operand& operand : {inst.a, inst.b, inst.dest}) {
        if (operand.step != 0) {
            ops_.push_back({.run = step_pointer,
                            .pc = at,
                            .constant = static_cast<Word>(operand.step),
                            .amount = operand.pointer});
        }
    }
}

// Returns the cell of the frame in which the value will be.
std::uint16_t Stretches::emit_fetch(const Operand& source, std::uint16_t temporary, std::uint16_t pc) {
    if (source.mode == Mode::Local) {
        ops_.push_back({.run = load_local,
                        .dest = temporary,
                        .pc = pc,
                        .constant = source.cell,
                        .amount = source.pointer});
    } else if (source.mode == Mode::Absolute) {
        ops_.push_back({.run = load_absolute, .a = source.cell, .dest = temporary});
    } else {
        return source.cell;
    }
    return temporary;
}

void Stretches::emit_store(const Operand& dest, std::uint16_t temporary, std::uint16_t pc) {
    if (dest.mode == Mode::Local) {
        ops_.push_back(
            {.run = store_local, .a = temporary, .pc = pc, .constant = dest.cell, .amount = dest.pointer});
    } else if (dest.mode == Mode::Absolute) {
        ops_.push_back({.run = store_absolute, .a = temporary, .dest = dest.cell});
    }
}

}  // namespace npemu
