// What each unit reports. tools/npemu/emulator/replies.py says what every field means.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "fabric/reference.hpp"

namespace npemu {

using Count = std::int64_t;

struct ArbiterCounters {
    std::string name;
    unsigned cluster = 0;
    Count cycles = 0, granted = 0, idle_empty = 0, idle_queue_full = 0, commands = 0;
};

struct BusCounters {
    std::string name;
    Count cycles = 0;
    double busy = 0;
    Count words = 0;
};

struct ChannelCounters {
    std::string name;
    Count clocks = 0, accesses = 0;
    double read_busy = 0, write_busy = 0, turnaround = 0, bank_wait = 0;
    Count push_blocked = 0, queue_peak = 0;
};

// Cycles by control-store word.
struct Profile {
    std::vector<Count> executing, aborted, stalled, idle;
};

struct LinkCounters {
    Count nn_words = 0, reflector_words = 0, signals = 0, ring_words = 0;
};

struct ValueCounters {
    Count longest_chain = 0;
    std::vector<Count> results, repeats;  // by control-store word
};

struct EngineCounters {
    // A stall is put down to the memory whose queue was full, or else to the command bus.
    static constexpr unsigned kCommandBus = isa::kMemories;
    static constexpr unsigned kExtension = kCommandBus + 1;
    static constexpr unsigned kSboxMiss = kCommandBus + 2;
    // Idle time that no signal has ended.
    static constexpr unsigned kDone = kCauses;

    unsigned id = 0;
    Count executing = 0, aborted = 0, stalled = 0, idle = 0;
    std::array<Count, kSboxMiss + 1> stalled_by{};
    std::array<Count, kDone + 1> idle_by{};
    Count polling = 0, swaps = 0;
    std::array<std::optional<Cycle>, kContexts> finished{};
    LinkCounters links;
    Profile profile;
    std::optional<ValueCounters> values;
};

}  // namespace npemu
