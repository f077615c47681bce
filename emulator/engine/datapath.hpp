// The part of an ME that data instructions touch: registers, local memory and its pointers, and the ALU.
#pragma once

#include <vector>

#include "engine/delayed_csrs.hpp"
#include "isa/compute.hpp"
#include "isa/operand.hpp"
#include "machine.hpp"
#include "probe/incidents.hpp"

namespace npemu {

class Datapath {
public:
    Datapath(const Machine& machine, Incidents& incidents, unsigned me);

    isa::AluState alu;
    DelayedCsrs csrs;
    std::array<Word, isa::kCells> cells{};
    std::vector<Word> local;

    // In straight-line code the cycle follows from the word's address, so nothing counts instruction by
    // instruction.
    void set_clock(Cycle cycle, unsigned pc) { origin_ = cycle - pc; }
    [[nodiscard]] Cycle cycle_at(unsigned pc) const { return origin_ + pc; }

    void select(unsigned context, DelayedCsrs::Slot pointer0, DelayedCsrs::Slot pointer1) {
        context_ = static_cast<std::uint8_t>(context);
        pointers_ = {pointer0, pointer1};
    }
    [[nodiscard]] unsigned context() const { return context_; }
    [[nodiscard]] unsigned frame() const { return context_ * isa::kFrameCells; }
    [[nodiscard]] Site site(unsigned pc) const { return {me_, context_, static_cast<std::uint16_t>(pc)}; }

    Word use_pointer(DelayedCsrs::Slot slot, unsigned pc) {
        DelayedCsrs::Register& pointer = csrs.at(slot, cycle_at(pc));
        if (pointer.use_is_early(cycle_at(pc))) [[unlikely]] {
            report_early_use(slot, pc);
        }
        return pointer.value;
    }

    // The offset is ORed into the pointer, not added.
    Word& local_word(unsigned pointer, unsigned offset, unsigned pc) {
        return local_at(use_pointer(pointers_[pointer], pc) / kWordBytes | offset, pc);
    }

    Word& local_at(Word index, unsigned pc) {
        return index < local.size() ? local[index] : report_missing_word(index, pc);
    }

    void step_lm_pointer(unsigned pointer, int step, unsigned pc) {
        Word& address = csrs.at(pointers_[pointer], cycle_at(pc)).value;
        address = lm_address(address + static_cast<Word>(step) * kWordBytes);
    }

    void write_lm_pointer(unsigned pointer, Word value, unsigned pc) {
        csrs.write(pointers_[pointer], lm_address(value), cycle_at(pc));
    }

    [[nodiscard]] Word lm_address(Word value) const { return value & lm_address_mask_; }

private:
    [[gnu::cold]] void report_early_use(DelayedCsrs::Slot slot, unsigned pc);
    [[gnu::cold]] Word& report_missing_word(Word index, unsigned pc);

    Cycle origin_ = 0;
    std::array<DelayedCsrs::Slot, 2> pointers_{};
    std::uint8_t me_;
    std::uint8_t context_ = 0;
    Word lm_address_mask_;
    unsigned csr_delay_;
    Incidents& incidents_;
};

}  // namespace npemu
