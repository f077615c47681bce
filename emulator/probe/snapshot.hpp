// An ME's threads at one cycle. tools/npemu/emulator/replies.py says what every field means.
#pragma once

#include <array>
#include <vector>

#include "isa/compute.hpp"

namespace npemu {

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
    std::vector<ContextSnapshot> contexts;
};

}  // namespace npemu
