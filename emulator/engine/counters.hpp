// What a microengine reports.
#pragma once

#include <array>
#include <optional>

#include "isa/targets.hpp"
#include "probe/counters.hpp"
#include "probe/values.hpp"

namespace npemu {

// Cycles by control-store word.
struct Profile {
    std::vector<Count> executing, aborted, stalled, idle;
};

struct LinkCounters {
    NPEMU_COUNTERS((Count, nn_words, "words", "written to next-neighbour registers"),
                   (Count, reflector_words, "words", "moved through the reflector"),
                   (Count, signals, "signals", "sent to other threads"),
                   (Count, ring_words, "words", "put on scratch rings, or taken from them"))
};

struct EngineCounters {
    // A stall is charged to the target whose queue was full, at the index of its Cause, or to one of these.
    static constexpr unsigned kCommandBus = kQueues;
    static constexpr unsigned kExtension = kCommandBus + 1;
    static constexpr unsigned kSboxMiss = kCommandBus + 2;
    static constexpr std::array kOtherStallNames{"command-bus", "extension", "sbox-miss"};
    // Idle time that no signal has ended.
    static constexpr unsigned kDone = kCauses;

    unsigned id = 0;
    NPEMU_COUNTERS((Count, executing, "ME cycles", "in which an instruction ran"),
                   (Count, aborted, "ME cycles", "lost to taken branches and context swaps"),
                   (Count, stalled, "ME cycles", "held by a full command FIFO or a slow instruction"),
                   (Count, idle, "ME cycles", "in which no thread was ready"),
                   (Count, polling, "tests", "of a signal, an input or a ring that found nothing yet"),
                   (Count, swaps, "swaps", "in which a thread gave up the ME"),
                   (Count, commands, "commands", "that the arbiters granted it"),
                   (Count, grant_wait, "ME cycles", "for which it was asking an arbiter"),
                   (Count, longest_grant_wait, "ME cycles", "that one command asked for, at most"),
                   (Count, most_overtaken, "grants",
                    "that went to other MEs while one command asked, at most"))
    std::array<Count, kSboxMiss + 1> stalled_by{};
    std::array<Count, kDone + 1> idle_by{};
    std::array<std::optional<Cycle>, kContexts> finished{};
    LinkCounters links;
    Profile profile;
    std::optional<ValueCounters> values;
};

}  // namespace npemu
