// The fast path. A stretch is a straight run of instructions that nothing outside the ME can affect, so it
// is checked once and then runs to its end, as a chain of micro-ops.
#pragma once

#include <span>
#include <vector>

#include "engine/micro_ops.hpp"
#include "isa/instruction.hpp"

namespace npemu {

// What must be clear before a stretch runs.
struct Stretch {
    isa::TransferMask transfers = 0;       // the transfer registers that it uses
    isa::TransferMask wide_transfers = 0;  // and those of the next frame, in 4-context mode
    std::uint32_t nn_written = 0;          // the next ME's registers that it writes, each only once
    std::uint16_t length = 0;              // 0: there is no stretch here
    std::uint16_t looks_for = 0;           // its first so many words read what a message may change
    std::uint8_t pointers = 0;             // the local-memory pointers that it uses or writes, a bit each
    bool wide = false;
    bool uses_nn = false;

    // These are filled in when it first runs.
    std::vector<MicroOp> ops{};
    std::vector<std::uint16_t> nn_writers{};  // the words whose results go to the next ME
};

// What the stretches of a program may take for granted.
struct Surroundings {
    isa::TransferMask exposed = 0;  // the transfer registers that another ME's commands can reach
    bool nn_self = false;           // the ME starts as its own next neighbour

    auto operator<=>(const Surroundings&) const = default;
};

// For each word, the longest stretch that starts there.
std::vector<Stretch> find_stretches(std::span<const isa::Instruction> code, Surroundings surroundings);

// `words` start at `first`. When they run, no write to a pointer that they touch may be on its way.
std::vector<MicroOp> compile_stretch(std::span<const isa::Instruction> words, unsigned first,
                                     unsigned csr_delay);

}  // namespace npemu
