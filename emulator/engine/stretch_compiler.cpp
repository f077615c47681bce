// Turns a stretch into micro-ops.
//
// Each word of a stretch takes one cycle, so it is known here which write to a local-memory pointer each use
// will see. No delay is left to simulate: a write goes into a cell of its own, which its uses then name.
#include <deque>
#include <utility>

#include "engine/stretch.hpp"

namespace npemu {
namespace {

using isa::Instruction;
using isa::Mode;
using isa::Op;
using isa::Operand;

// For each instruction, whether anything later can see what it leaves in the flags and latches.
std::vector<bool> find_observed(std::span<const Instruction> words) {
    std::vector<bool> observed(words.size());
    bool latches_live = true;
    bool flags_live = true;
    for (std::size_t index = words.size(); index-- > 0;) {
        const Instruction& inst = words[index];
        if (inst.kind == isa::Kind::Compute) {
            observed[index] = latches_live || (flags_live && inst.sets_flags);
            latches_live = inst.indirect || isa::operation(inst.op).reads_previous;
            flags_live = latches_live || (flags_live && !inst.sets_flags);
        }
    }
    return observed;
}

bool commutes(const Form& form) {
    return (form.op == Op::Add || form.op == Op::And || form.op == Op::Or || form.op == Op::Xor) &&
           form.shift == isa::Shift::None && !form.observed;
}

std::uint16_t temporary_for(MicroOp::Side side) { return isa::cell(isa::File::Temporary, 1 + side); }

class StretchCompiler {
public:
    StretchCompiler(unsigned first, unsigned csr_delay) : pc_(first), csr_delay_(csr_delay) {}

    void add(const Instruction& inst, bool observed) {
        land_writes();
        if (const std::optional<unsigned> pointer = inst.written_pointer()) {
            write_pointer(*pointer, inst.a);
        } else {
            compute(inst, observed);
        }
        for (const Operand& operand : {inst.a, inst.b, inst.dest}) {
            step_pointer(operand);
        }
        ++pc_;
    }

    std::vector<MicroOp> finish() {
        for (unsigned number = 0; number < pointers_.size(); ++number) {
            if (const Pointer& pointer = pointers_[number]; pointer.first_use || pointer.landed != 0) {
                emit(pointer.first_use ? steps::close_used_pointer : steps::close_fresh_pointer,
                     present_cell(number), pc_);
            }
        }
        for (const Write& write : in_flight_) {
            emit(steps::delay_pointer, write.cell, write.pc);
        }
        emit(steps::stop, 0, pc_);
        choose_handlers(ops_);
        return std::move(ops_);
    }

private:
    // Value 0 of a pointer is the one that it has when the stretch begins, and value n is its nth write.
    struct Pointer {
        unsigned written = 0;
        unsigned landed = 0;
        std::optional<unsigned> first_use{};  // the word that first used its present value
    };

    struct Write {
        unsigned pointer;
        std::uint16_t cell;
        unsigned pc;
    };

    [[nodiscard]] std::uint16_t present_cell(unsigned number) const {
        return pointer_cell(number, pointers_[number].landed);
    }

    MicroOp& emit(MicroOp::Handler run, std::uint16_t cell, unsigned pc) {
        return ops_.emplace_back(MicroOp{.run = run, .cells = {cell}, .pc = static_cast<std::uint16_t>(pc)});
    }

    void land_writes() {
        for (; !in_flight_.empty() && in_flight_.front().pc + csr_delay_ < pc_; in_flight_.pop_front()) {
            Pointer& pointer = pointers_[in_flight_.front().pointer];
            ++pointer.landed;
            pointer.first_use.reset();
        }
    }

    // The same rule as DelayedCsrs::Register::use_is_early().
    std::uint16_t use_pointer(unsigned number) {
        Pointer& pointer = pointers_[number];
        const bool from_before = pointer.landed == 0;
        if (from_before && !pointer.first_use) {
            emit(steps::open_pointer, present_cell(number), pc_);
        }
        pointer.first_use = pointer.first_use.value_or(pc_);
        const bool used_before = *pointer.first_use < pc_;
        if (pointer.written != pointer.landed && (used_before || from_before)) {
            emit(steps::check_early_use, present_cell(number), pc_).constant = used_before ? 1 : 0;
        }
        return present_cell(number);
    }

    Where locate(MicroOp& op, MicroOp::Side side, const Operand& operand) {
        if (operand.mode == Mode::Local) {
            op.cells[side] = use_pointer(operand.pointer);
            op.offsets[side] = static_cast<std::uint8_t>(operand.cell * kWordBytes);
            return Where::Local;
        }
        const bool outgoing = side == MicroOp::Dest && operand.mode == Mode::Neighbor;
        op.cells[side] = outgoing ? isa::outgoing_cell(operand.cell) : operand.cell;
        return operand.mode == Mode::Absolute ? Where::Absolute : Where::Frame;
    }

    // An operand that no handler takes where it is goes through a temporary, with a step of its own.
    void append(MicroOp op) {
        if (has_handler(arranged(op).form)) {
            push(op);
            return;
        }
        fetch(op, MicroOp::A, op.form.a);
        fetch(op, MicroOp::B, op.form.b);
        if (op.form.dest != Where::Local && op.form.dest != Where::Absolute) {
            push(op);
            return;
        }
        const std::uint16_t temporary = temporary_for(MicroOp::Dest);
        const MicroOp store{.cells = {0, temporary, std::exchange(op.cells[MicroOp::Dest], temporary)},
                            .pc = op.pc,
                            .offsets = op.offsets,
                            .form = {.dest = std::exchange(op.form.dest, Where::Frame)}};
        push(op);
        push(store);
    }

    void fetch(MicroOp& op, MicroOp::Side side, Where& where) {
        if (where != Where::Frame) {
            const std::uint16_t temporary = temporary_for(side);
            push({.cells = {0, std::exchange(op.cells[side], temporary), temporary},
                  .pc = op.pc,
                  .offsets = {0, op.offsets[side]},
                  .form = {.b = std::exchange(where, Where::Frame)}});
        }
    }

    // Handlers expect the last result in a, and an operand from outside the frame in b.
    [[nodiscard]] MicroOp arranged(MicroOp op) const {
        Form& form = op.form;
        if (form.b == Where::Frame && op.cells[MicroOp::B] == last_result_) {
            form.b = Where::Last;
        } else if (form.a == Where::Frame && op.cells[MicroOp::A] == last_result_) {
            form.a = Where::Last;
        }
        if (commutes(form) &&
            (form.a == Where::Local || form.a == Where::Absolute || form.b == Where::Last)) {
            std::swap(form.a, form.b);
            std::swap(op.cells[MicroOp::A], op.cells[MicroOp::B]);
            std::swap(op.offsets[MicroOp::A], op.offsets[MicroOp::B]);
        }
        return op;
    }

    void push(const MicroOp& op) {
        ops_.push_back(arranged(op));
        if (op.form.dest == Where::Frame) {
            last_result_ = op.cells[MicroOp::Dest];
        } else if (op.form.dest == Where::Absolute) {
            last_result_.reset();  // it may be the same register
        }
    }

    void compute(const Instruction& inst, bool observed) {
        MicroOp op{.pc = static_cast<std::uint16_t>(pc_),
                   .constant = inst.constant,
                   .amount = inst.amount,
                   .indirect = inst.indirect,
                   .sets_flags = inst.sets_flags};
        op.form = {inst.op,
                   inst.shift,
                   locate(op, MicroOp::A, inst.a),
                   locate(op, MicroOp::B, inst.b),
                   locate(op, MicroOp::Dest, inst.dest),
                   observed || inst.indirect};
        const bool is_nop = inst.op == Op::Immediate && inst.dest.cell == isa::kDiscardCell;
        if (observed || !is_nop) {
            append(op);
        }
    }

    void write_pointer(unsigned number, const Operand& source) {
        MicroOp op{.pc = static_cast<std::uint16_t>(pc_), .form = {.dest = Where::Pointer}};
        op.form.b = locate(op, MicroOp::B, source);
        op.cells[MicroOp::Dest] = pointer_cell(number, ++pointers_[number].written);
        append(op);
        in_flight_.push_back({number, op.cells[MicroOp::Dest], pc_});
    }

    void step_pointer(const Operand& operand) {
        if (operand.step != 0) {
            const std::uint16_t cell = present_cell(operand.pointer);
            ops_.push_back(
                {.cells = {cell, isa::constant_cell(kWordBytes), cell},
                 .pc = static_cast<std::uint16_t>(pc_),
                 .form = {.op = operand.step > 0 ? Op::Add : Op::Subtract, .dest = Where::Pointer}});
        }
    }

    unsigned pc_;
    unsigned csr_delay_;
    std::array<Pointer, 2> pointers_{};
    std::deque<Write> in_flight_;
    std::optional<std::uint16_t> last_result_;
    std::vector<MicroOp> ops_;
};

}  // namespace

std::vector<MicroOp> compile_stretch(std::span<const Instruction> words, unsigned first, unsigned csr_delay) {
    const std::vector<bool> observed = find_observed(words);
    StretchCompiler compiler(first, csr_delay);
    for (std::size_t index = 0; index < words.size(); ++index) {
        compiler.add(words[index], observed[index]);
    }
    return compiler.finish();
}

}  // namespace npemu
