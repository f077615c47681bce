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

[[gnu::always_inline]] inline void next(const MicroOp* op, Word* frame, Datapath& datapath, Word last) {
    op[1].run(op + 1, frame, datapath, last);
}

// Which source, if any, is the last result. Like the ME's own bypass, that saves a trip through memory.
enum class Bypass : std::uint8_t { None, A, B };
constexpr std::size_t kBypasses = 3;

// Most results are never looked at again as flags or as "the previous result". Those skip the latches.
template <isa::Op Operation, isa::Shift Shift, Bypass Source, bool Observed>
void compute(const MicroOp* op, Word* frame, Datapath& datapath, Word last) {
    constexpr auto kCompute = isa::operation(Operation).compute;
    const Word a = Source == Bypass::A ? last : frame[op->a];
    const Word b = Source == Bypass::B ? last : frame[op->b];
    const unsigned amount = Observed && op->indirect ? isa::indirect_amount(datapath.alu) : op->amount;
    const isa::Result result =
        kCompute({a, isa::shifted(b, Shift, amount), op->constant, amount, datapath.alu});
    frame[op->dest] = result.value;
    if constexpr (Observed) {
        isa::latch(datapath.alu, a, b, result, op->sets_flags);
    }
    next(op, frame, datapath, result.value);
}

// The observed form, and then the quiet one with each bypass.
using Variants = std::array<MicroOp::Handler, 1 + kBypasses>;

template <isa::Op Operation, isa::Shift Shift>
constexpr Variants kVariants{
    compute<Operation, Shift, Bypass::None, true>, compute<Operation, Shift, Bypass::None, false>,
    compute<Operation, Shift, Bypass::A, false>, compute<Operation, Shift, Bypass::B, false>};

template <std::size_t... Row>
constexpr auto make_handlers(std::index_sequence<Row...> /*rows*/) {
    return std::array{
        kVariants<static_cast<isa::Op>(Row / isa::kShifts), static_cast<isa::Shift>(Row % isa::kShifts)>...};
}

MicroOp::Handler compute_handler(const Instruction& inst, bool observed, Bypass bypass) {
    static constexpr auto kHandlers =
        make_handlers(std::make_index_sequence<isa::kOperations.size() * isa::kShifts>{});
    const std::size_t row =
        static_cast<std::size_t>(inst.op) * isa::kShifts + static_cast<std::size_t>(inst.shift);
    return kHandlers[row][observed || inst.indirect ? 0 : 1 + static_cast<std::size_t>(bypass)];
}

template <bool Reports>
Word* local_operand(const MicroOp* op, Datapath& datapath) {
    return Reports ? &datapath.local_word(op->amount, op->constant, op->pc)
                   : datapath.plain_local_word(op->amount, op->constant, op->pc);
}

// In the handlers below, `amount` is the LM pointer and `constant` its offset or step. One that finds
// something to report jumps to its `Reports` form, so that the usual form calls nothing and saves no
// registers.
template <bool Reports>
[[gnu::noinline]] void load_local(const MicroOp* op, Word* frame, Datapath& datapath, Word last) {
    const Word* word = local_operand<Reports>(op, datapath);
    if (word == nullptr) [[unlikely]] {
        return load_local<true>(op, frame, datapath, last);
    }
    frame[op->dest] = *word;
    next(op, frame, datapath, last);
}

template <bool Reports>
[[gnu::noinline]] void store_local(const MicroOp* op, Word* frame, Datapath& datapath, Word last) {
    Word* word = local_operand<Reports>(op, datapath);
    if (word == nullptr) [[unlikely]] {
        return store_local<true>(op, frame, datapath, last);
    }
    *word = frame[op->a];
    next(op, frame, datapath, last);
}

void step_pointer(const MicroOp* op, Word* frame, Datapath& datapath, Word last) {
    datapath.step_lm_pointer(op->amount, static_cast<int>(op->constant), op->pc);
    next(op, frame, datapath, last);
}

template <bool Reports>
[[gnu::noinline]] void write_pointer(const MicroOp* op, Word* frame, Datapath& datapath, Word last) {
    if constexpr (Reports) {
        datapath.check_lm_alignment(frame[op->a], op->pc);
    } else if (datapath.watches(frame[op->a] % kWordBytes, op->pc)) [[unlikely]] {
        return write_pointer<true>(op, frame, datapath, last);
    }
    datapath.write_lm_pointer(op->amount, frame[op->a], op->pc);
    next(op, frame, datapath, last);
}

void load_absolute(const MicroOp* op, Word* frame, Datapath& datapath, Word last) {
    frame[op->dest] = datapath.cells[op->a];
    next(op, frame, datapath, last);
}

void store_absolute(const MicroOp* op, Word* frame, Datapath& datapath, Word last) {
    datapath.cells[op->dest] = frame[op->a];
    next(op, frame, datapath, last);
}

void stop(const MicroOp* /*op*/, Word* /*frame*/, Datapath& /*datapath*/, Word /*last*/) {}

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
    last_result_ = isa::kDiscardCell;
    Stretch rest;
    for (unsigned pc = end; pc-- > first;) {
        ++rest.length;
        add_registers(rest, code[pc]);
        by_pc_[pc] = rest;
    }
    const std::vector<bool> observed = find_observed(code.subspan(first, end - first));
    for (unsigned pc = first; pc < end; ++pc) {
        by_pc_[pc].first_op = static_cast<std::uint32_t>(ops_.size());
        by_pc_[pc].last_result = last_result_;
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
        ops_.push_back({.run = write_pointer<false>, .a = a, .pc = at, .amount = pointer});
    } else {
        const bool in_frame = inst.dest.mode == Mode::Plain || inst.dest.mode == Mode::Transfer;
        const Bypass from_b = b == last_result_ ? Bypass::B : Bypass::None;
        const MicroOp::Handler handler =
            compute_handler(inst, observed, a == last_result_ ? Bypass::A : from_b);
        last_result_ = in_frame ? inst.dest.cell : kTemporaryResult;
        ops_.push_back(
            {handler, a, b, last_result_, at, inst.constant, inst.amount, inst.indirect, inst.sets_flags});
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
        ops_.push_back({.run = load_local<false>,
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
        ops_.push_back({.run = store_local<false>,
                        .a = temporary,
                        .pc = pc,
                        .constant = dest.cell,
                        .amount = dest.pointer});
    } else if (dest.mode == Mode::Absolute) {
        ops_.push_back({.run = store_absolute, .a = temporary, .dest = dest.cell});
    }
}

}  // namespace npemu
