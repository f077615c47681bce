#include "fabric/command_arbiter.hpp"

namespace npemu {

CommandArbiter::CommandArbiter(const sc_core::sc_module_name& name, const Services& services,
                               unsigned cluster)
    : sc_module(name),
      calendar_(services.calendar),
      clock_(1, services.machine.bus.clock_divider),
      period_(services.machine.bus.clock_divider),
      latency_(services.machine.bus_cycles(services.machine.bus.command_latency)),
      width_(services.machine.bus.commands_per_cycle),
      counters_{.name = basename(), .cluster = cluster} {}

void CommandArbiter::request(Reference& ref, Cycle from) {
    const Cycle edge = clock_.align(from);
    heads_[ref.site.me] = {&ref, edge};
    requesting_ |= 1U << ref.site.me;
    calendar_.wake(*this, edge);
}

void CommandArbiter::step(Cycle now) {
    if (now == last_step_) {
        return;
    }
    counters_.idle_queue_full += blocked_edges(now);
    last_step_ = now;

    bool waiting = false;
    const auto can_go = [&](unsigned me) {
        const Head& head = heads_[me];
        waiting = waiting || head.from <= now;
        return head.from <= now && has_room(*head.ref);
    };
    unsigned grants = 0;
    for (; grants < width_; ++grants) {
        const std::optional<unsigned> winner = turn_.first(requesting_, can_go);
        if (!winner) {
            break;
        }
        grant(*winner, now);
    }

    blocked_ = waiting && grants == 0;
    if (grants != 0) {
        ++counters_.granted;
        counters_.commands += grants;
        if (requesting_ != 0) {
            calendar_.wake(*this, now + period_);
        }
    }
}

bool CommandArbiter::has_room(Reference& ref) {
    const bool room =
        controllers[ref.controller]->has_room(ref, *this) &&
        (ref.other_half == nullptr || controllers[ref.other_half->controller]->has_room(ref, *this));
    ref.held = ref.held || !room;
    return room;
}

void CommandArbiter::grant(unsigned me, Cycle now) {
    Reference& ref = *heads_[me].ref;
    requesting_ &= ~(1U << me);
    turn_.served(me);
    send(ref, now);
    if (ref.other_half != nullptr) {
        ref.other_half->headed = ref.headed;
        send(*ref.other_half, now);
    }
    engines[static_cast<int>(me)]->granted(now);
}

void CommandArbiter::send(Reference& ref, Cycle now) {
    ref.place = Route::Place::Queue;
    ref.granted = now;
    ref.arrives = now + latency_;
    controllers[ref.controller]->accept(ref);
}

// A blocked arbiter sleeps, and stays blocked until something wakes it.
std::int64_t CommandArbiter::blocked_edges(Cycle until) const {
    return blocked_ ? clock_.first_edge(until) - clock_.first_edge(last_step_) : 0;
}

ArbiterCounters CommandArbiter::counters(Cycle until) const {
    ArbiterCounters counters = counters_;
    counters.cycles = clock_.first_edge(until);
    counters.idle_queue_full += blocked_edges(until);
    counters.idle_empty = counters.cycles - counters.granted - counters.idle_queue_full;
    return counters;
}

}  // namespace npemu
