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
    Datapath(const Machine& machine, Incidents& incidents, unsigned me,
             std::vector<std::uint8_t> watched_bits);

    DelayedCsrs csrs;
    alignas(
        64) std::array<Word, isa::kCells> cells{};  // a frame of each file is one of the host's cache lines
    isa::AluState alu;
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
    Word* frame_cells() { return &cells[frame()]; }
    [[nodiscard]] Site site(unsigned pc) const { return {me_, context_, static_cast<std::uint16_t>(pc)}; }

    Word use_pointer(DelayedCsrs::Slot slot, unsigned pc) {
        DelayedCsrs::Register& pointer = csrs.at(slot, cycle_at(pc));
        if (pointer.use_is_early(cycle_at(pc))) [[unlikely]] {
            report_early_use(slot, pc);
        }
        return pointer.value;
    }

    // The offset is ORed into the pointer's address, not added. Both are in bytes.
    Word& local_word(unsigned pointer, Word address, Word offset, unsigned pc) {
        if ((address & offset) != 0) [[unlikely]] {
            report_lost_offset(pointer, address, offset, pc);
        }
        return local_at((address | offset) / kWordBytes, pc);
    }

    Word& local_word(const isa::Operand& operand, unsigned pc) {
        const Word address = use_pointer(pointers_[operand.pointer], pc);
        return local_word(operand.pointer, address, operand.cell * kWordBytes, pc);
    }

    // True if local_word() would have nothing to report.
    [[nodiscard]] bool is_plain_local(Word address, Word offset) const {
        return (address & offset) == 0 && (address | offset) < local_bytes_;
    }

    Word& local_at(Word index, unsigned pc) {
        return index < local.size() ? local[index] : report_missing_word(index, pc);
    }

    void step_lm_pointer(unsigned pointer, int step, unsigned pc) {
        Word& address = csrs.at(pointers_[pointer], cycle_at(pc)).value;
        address = lm_address(address + static_cast<Word>(step) * kWordBytes);
    }

    // A word of the program is reported for dropping address bits only once, so that a loop which does so on
    // purpose keeps its speed.
    [[nodiscard]] bool watches(Word dropped_bits, unsigned pc) const {
        return (dropped_bits & watched_bits_[pc]) != 0;
    }
    bool is_first_unaligned(Word dropped_bits, unsigned pc) {
        if (!watches(dropped_bits, pc)) [[likely]] {
            return false;
        }
        watched_bits_[pc] = 0;
        return true;
    }

    void check_lm_alignment(Word address, unsigned pc) {
        if (is_first_unaligned(address % kWordBytes, pc)) {
            report_unaligned(address, pc);
        }
    }

    void write_lm_pointer(unsigned pointer, Word value, unsigned pc) {
        csrs.write(pointers_[pointer], lm_address(value), cycle_at(pc));
    }

    [[nodiscard]] Word lm_address(Word value) const { return value & lm_address_mask_; }

    // A stretch has the pointers that it touches (a bit each) to itself, once no write is on its way to them.
    bool lm_pointers_have_landed(unsigned pointers, Cycle now) {
        return (!bit(pointers, 0) || csrs.at(pointers_[0], now).in_flight == 0) &&
               (!bit(pointers, 1) || csrs.at(pointers_[1], now).in_flight == 0);
    }
    DelayedCsrs::Register& lm_pointer(unsigned pointer) { return csrs[pointers_[pointer]]; }
    void report_early_lm_use(unsigned pointer, unsigned pc) { report_early_use(pointers_[pointer], pc); }

private:
    [[gnu::cold, gnu::noinline]] void report_unaligned(Word address, unsigned pc);
    [[gnu::cold, gnu::noinline]] void report_early_use(DelayedCsrs::Slot slot, unsigned pc);
    [[gnu::cold, gnu::noinline]] void report_lost_offset(unsigned pointer, Word address, Word offset,
                                                         unsigned pc);
    [[gnu::cold, gnu::noinline]] Word& report_missing_word(Word index, unsigned pc);

    Cycle origin_ = 0;
    std::array<DelayedCsrs::Slot, 2> pointers_{};
    std::uint8_t me_;
    std::uint8_t context_ = 0;
    Word lm_address_mask_;
    Word local_bytes_;
    unsigned csr_delay_;
    std::vector<std::uint8_t> watched_bits_;  // by word of the program
    Incidents& incidents_;
};

}  // namespace npemu
