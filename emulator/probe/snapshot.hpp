// An ME's threads at one cycle. tools/npemu/emulator/replies.py says what every field means.
#pragma once

#include <array>
#include <vector>

#include "isa/compute.hpp"

namespace npemu {

inline std::vector<unsigned> signal_numbers(Word mask) {
    std::vector<unsigned> numbers;
    for (unsigned signal = 1; signal < 16; ++signal) {
        if (bit(mask, signal)) {
            numbers.push_back(signal);
        }
    }
    return numbers;
}

struct ContextSnapshot {
    unsigned id = 0;
    std::string state;
    unsigned pc = 0, swap_pc = 0;
    std::vector<unsigned> signals, waits_for;
    bool waits_for_any = false;
    std::array<Word, 2> lm_pointers{};
};

struct EngineSnapshot {
    unsigned id = 0;
    bool halted = false;
    isa::Flags flags;
    std::size_t fifo_commands = 0;
    bool stalled = false;
    std::vector<ContextSnapshot> contexts;
};

}  // namespace npemu
