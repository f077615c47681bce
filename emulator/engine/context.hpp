// One hardware thread.
#pragma once

#include "fabric/reference.hpp"
#include "isa/instruction.hpp"

namespace npemu {

struct Context {
    static constexpr Word kEvents = 0xffff;

    unsigned pc = 0;
    Word signals = isa::kVoluntary;
    Word wakeup = isa::kVoluntary;
    Word future_count = 0;
    Word future_signal = 0;
    Site timer_site;

    // For the profile: where it went to sleep, and what its latest signal came from.
    unsigned swap_pc = 0;
    Cause woken_by = Cause::Sync;
    Traffic* waited_on = nullptr;

    [[nodiscard]] bool waits_for_any() const { return (wakeup & isa::kAnySignal) != 0; }
    [[nodiscard]] bool is_killed() const { return wakeup == isa::kAnySignal; }

    [[nodiscard]] bool is_ready() const {
        const Word arrived = signals & wakeup;
        return arrived != 0 && (waits_for_any() || arrived == wakeup);
    }

    // A wait for all consumes its signals. A wait for any leaves them for br_signal to find.
    void swap_in() {
        signals &= ~(waits_for_any() ? isa::kVoluntary : wakeup);
        wakeup = 0;
    }
};

}  // namespace npemu
