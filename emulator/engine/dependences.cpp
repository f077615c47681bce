// Tells the value probe what each instruction needs and makes.
#include "engine/microengine.hpp"

namespace npemu {
namespace {

using isa::Mode;
using Place = ValueProbe::Place;

// The first three match isa::Target.
enum class Holder : std::uint8_t { Scratch, Sram, Dram, Cell, Local, Pointer, Previous, Product };

constexpr Place place(Holder holder, Word index = 0) {
    return Place{static_cast<unsigned>(holder)} << 32 | index;
}

// Each write to a pointer has a place of its own, while it can still be in flight.
constexpr Place pointer_place(unsigned slot, unsigned write) {
    return place(Holder::Pointer, slot * 16 + write % 16);
}

}  // namespace

// Call this before the instruction steps its pointers.
Place Microengine::place_of(const isa::Operand& operand) {
    switch (operand.mode) {
    case Mode::Absolute: return place(Holder::Cell, operand.cell);
    case Mode::TransferIndex: return place(Holder::Cell, transfer_cell(operand));
    case Mode::Local: {
        const DelayedCsrs::Slot slot = lm_slot(datapath_.context(), operand.pointer);
        // The pointer's value is that of the last write to land, not of one that is still on its way.
        values_->needs(
            pointer_place(slot, pointer_writes_[slot] - datapath_.csrs.at(slot, cycle_).in_flight));
        return place(Holder::Local, csr(slot) / kWordBytes | operand.cell);
    }
    default: return place(Holder::Cell, datapath_.frame() + operand.cell);
    }
}

void Microengine::probe_values(const isa::Instruction& inst) {
    const bool takes_only_b =
        inst.kind == isa::Kind::Compute && (inst.op == isa::Op::B || inst.op == isa::Op::NotB);
    values_->begin();
    values_->needs(place_of(inst.b));
    if (!takes_only_b) {
        values_->needs(place_of(inst.a));
    }
    if (inst.kind == isa::Kind::Command) {
        probe_reference(*fifo_[fifo_.size() - 1]);
    } else if (inst.kind == isa::Kind::CsrWrite) {
        probe_pointer_write(static_cast<isa::Csr>(inst.constant));
    } else if (inst.kind == isa::Kind::Compute || inst.kind == isa::Kind::Sbox) {
        probe_result(inst);
    }
}

void Microengine::probe_result(const isa::Instruction& inst) {
    const bool multiplies = inst.op >= isa::Op::MultiplyStart && inst.op <= isa::Op::ProductHigh;
    if (inst.indirect || isa::operation(inst.op).reads_previous) {
        values_->needs(place(Holder::Previous));
    }
    if (multiplies && inst.op != isa::Op::MultiplyStart) {
        values_->needs(place(Holder::Product));
    }
    const Place dest = place_of(inst.dest);
    if (multiplies) {
        values_->makes(place(Holder::Product));
    }
    values_->makes(dest);
    if (inst.dest.cell != isa::kDiscardCell) {
        values_->result(site(), datapath_.alu.result);
    }
    // What the next instruction may pick up includes the a operand, even where this one ignored it.
    values_->needs(place_of(inst.a));
    values_->makes(place(Holder::Previous));
}

void Microengine::probe_pointer_write(isa::Csr csr) {
    if (csr == isa::Csr::ActiveLmAddr0 || csr == isa::Csr::ActiveLmAddr1) {
        const DelayedCsrs::Slot slot = lm_slot(datapath_.context(), isa::lm_pointer_of(csr));
        values_->makes(pointer_place(slot, ++pointer_writes_[slot]));
    }
}

void Microengine::probe_reference(const Reference& ref) {
    if (!is_memory(ref.target) || ref.buffer != 0) {
        return;
    }
    const unsigned words = ref.words + (ref.other_half != nullptr ? ref.other_half->words : 0);
    for (unsigned word = 0; word < words; ++word) {
        const Place memory = place(static_cast<Holder>(ref.target), ref.address + word * kWordBytes);
        if (ref.push.words != 0) {
            values_->moves(memory, place(Holder::Cell, isa::burst_cell(ref.push.cell, word)));
        }
        if (ref.pull.words != 0) {
            values_->moves(place(Holder::Cell, isa::burst_cell(ref.pull.cell, word)), memory);
        }
    }
}

}  // namespace npemu
