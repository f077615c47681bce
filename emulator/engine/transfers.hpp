// Which transfer registers have a push or a pull in flight. The hardware keeps no such record; run-ahead
// and the hazard checks need one.
#pragma once

#include <array>

#include "fabric/reference.hpp"
#include "isa/operand.hpp"

namespace npemu {

// Nearly every burst lies within one frame and overlaps no other, and is then marked in one go.
class TransfersInFlight {
public:
    void reserve(const Endpoint& end) {
        if (end.reserved == 0) {
            return;
        }
        isa::TransferMask& marked = by_frame_[frame_of(end.cell)];
        if (is_in_one_frame(end) && (marked & mask_of(end)) == 0) [[likely]] {
            marked |= mask_of(end);
        } else {
            reserve_each(end);
        }
    }

    void release(const Endpoint& end) {
        if (end.reserved == 0) {
            return;
        }
        if (is_in_one_frame(end) && all_repeats_ == 0) [[likely]] {
            by_frame_[frame_of(end.cell)] &= ~mask_of(end);
        } else {
            release_each(end);
        }
    }

    [[nodiscard]] bool includes(unsigned cell) const {
        return (by_frame_[frame_of(cell)] & isa::transfer_bit(cell)) != 0;
    }
    [[nodiscard]] isa::TransferMask in_frame(unsigned context) const { return by_frame_[context]; }

private:
    static constexpr unsigned kFirst = isa::cell(isa::File::SIn, 0);

    static unsigned frame_of(unsigned cell) { return cell % isa::kFileCells / isa::kFrameCells; }
    static bool is_in_one_frame(const Endpoint& end) {
        return end.cell % isa::kFrameCells + end.reserved <= isa::kFrameCells;
    }
    static isa::TransferMask mask_of(const Endpoint& end) {
        return (isa::transfer_bit(end.cell) << end.reserved) - isa::transfer_bit(end.cell);
    }

    [[gnu::noinline]] void reserve_each(const Endpoint& end) {
        for (unsigned word = 0; word < end.reserved; ++word) {
            const unsigned cell = isa::burst_cell(end.cell, word);
            if (includes(cell)) {
                ++repeats_[cell - kFirst];
                ++all_repeats_;
            }
            by_frame_[frame_of(cell)] |= isa::transfer_bit(cell);
        }
    }

    [[gnu::noinline]] void release_each(const Endpoint& end) {
        for (unsigned word = 0; word < end.reserved; ++word) {
            const unsigned cell = isa::burst_cell(end.cell, word);
            if (repeats_[cell - kFirst] != 0) {
                --repeats_[cell - kFirst];
                --all_repeats_;
            } else {
                by_frame_[frame_of(cell)] &= ~isa::transfer_bit(cell);
            }
        }
    }

    std::size_t all_repeats_ = 0;
    std::array<isa::TransferMask, kContexts> by_frame_{};
    std::array<unsigned, std::size_t{4} * isa::kFileCells> repeats_{};  // transfers beyond a register's first
};

}  // namespace npemu
