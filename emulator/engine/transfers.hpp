// Which transfer registers have a push or a pull in flight. The hardware keeps no such record; run-ahead
// and the hazard checks need one.
#pragma once

#include <array>

#include "fabric/reference.hpp"
#include "isa/operand.hpp"

namespace npemu {

class TransfersInFlight {
public:
    void reserve(const Endpoint& end) {
        for (unsigned word = 0; word < end.reserved; ++word) {
            const unsigned cell = isa::burst_cell(end.cell, word);
            ++counts_[cell - kFirst];
            by_frame_[frame_of(cell)] |= isa::transfer_bit(cell);
        }
    }

    void release(const Endpoint& end) {
        for (unsigned word = 0; word < end.reserved; ++word) {
            const unsigned cell = isa::burst_cell(end.cell, word);
            if (--counts_[cell - kFirst] == 0) {
                by_frame_[frame_of(cell)] &= ~isa::transfer_bit(cell);
            }
        }
    }

    [[nodiscard]] bool includes(unsigned cell) const { return counts_[cell - kFirst] != 0; }
    [[nodiscard]] isa::TransferMask in_frame(unsigned context) const { return by_frame_[context]; }

private:
    static constexpr unsigned kFirst = isa::cell(isa::File::SIn, 0);
    static unsigned frame_of(unsigned cell) { return cell % isa::kFileCells / isa::kFrameCells; }

    std::array<isa::TransferMask, kContexts> by_frame_{};
    std::array<unsigned, std::size_t{4} * isa::kFileCells> counts_{};
};

}  // namespace npemu
