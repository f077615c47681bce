#include "fabric/command_arbiter.hpp"

namespace npemu {

CommandArbiter::CommandArbiter(const sc_core::sc_module_name& name, const Services& services,
                               unsigned cluster)
    : sc_module(name),
      calendar_(services.calendar),
      clock_(services.machine.bus.clock_divider),
      hold_(services.machine.bus.command_cycles),
      hold_cycles_(services.machine.bus_cycles(hold_)),
      latency_(services.machine.bus_cycles(services.machine.bus.command_latency)),
      width_(services.machine.bus.commands_per_cycle),
      policy_(make_policy(services.machine.bus)),
      counters_{.name = basename(), .cluster = cluster} {}

unsigned CommandArbiter::attach(isa::Target target, ControllerIf& controller) {
    serves_.insert(target);
    controllers(controller);
    queueing_.push_back(0);
    return static_cast<unsigned>(queueing_.size() - 1);
}

void CommandArbiter::request(Reference& ref, Cycle from) {
    const Cycle edge = clock_.align(from);
    heads_[ref.site.me] = &ref;
    since_[ref.site.me] = edge;
    coming_ |= 1U << ref.site.me;
    calendar_.wake(*this, edge);
}

[[gnu::flatten]] void CommandArbiter::step(Cycle now) {
    if (now == last_step_) {
        return;
    }
    if (now < free_at_) {
        calendar_.wake(*this, free_at_);
        return;
    }
    counters_.idle_queue_full += blocked_edges(now);
    last_step_ = now;
    admit_requests(now);

    unsigned grants = 0;
    for (std::uint32_t candidates = waiting_; grants < width_ && candidates != 0;) {
        const unsigned me = policy_->choose(candidates, since_);
        const std::uint32_t held = held_with(me);
        held_ |= held;
        if (held == 0) {
            grant(me, now);
            ++grants;
        }
        candidates &= ~held & waiting_;
    }

    blocked_ = waiting_ != 0 && grants == 0;
    if (grants != 0) {
        counters_.granted += hold_;
        free_at_ = now + hold_cycles_;
        counters_.commands += grants;
        if (waiting_ != 0) {
            calendar_.wake(*this, free_at_);
        }
    }
}

void CommandArbiter::admit_requests(Cycle now) {
    for (std::uint32_t rest = coming_; rest != 0; rest &= rest - 1) {
        const auto me = static_cast<unsigned>(std::countr_zero(rest));
        if (since_[me] <= now) {
            coming_ &= ~(1U << me);
            waiting_ |= 1U << me;
            queueing_for(*heads_[me]) |= 1U << me;
        }
    }
}

// The MEs to pass over: none if this ME's command has room, or else all that want the same full queue.
std::uint32_t CommandArbiter::held_with(unsigned me) {
    const Reference& ref = *heads_[me];
    if (ref.action == isa::Action::FastWrite) {
        return 0;
    }
    if (!controllers[ref.controller]->has_room(ref.cluster, *this)) {
        return queueing_for(ref);
    }
    const Reference* other = ref.other_half;
    return other == nullptr || controllers[other->controller]->has_room(ref.cluster, *this) ? 0 : 1U << me;
}

std::uint32_t& CommandArbiter::queueing_for(const Reference& ref) {
    return ref.action == isa::Action::FastWrite ? bypassing_ : queueing_[ref.controller];
}

void CommandArbiter::grant(unsigned me, Cycle now) {
    Reference& ref = *heads_[me];
    const bool held = is_holding(me);
    waiting_ &= ~(1U << me);
    held_ &= waiting_;
    queueing_for(ref) &= waiting_;
    policy_->served(me);
    send(ref, now);
    if (ref.other_half != nullptr) {
        ref.other_half->headed = ref.headed;
        send(*ref.other_half, now);
    }
    engines[static_cast<int>(me)]->granted(now, held);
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
    counters.granted -= std::max<Edge>(0, clock_.first_edge(free_at_) - counters.cycles);
    counters.idle_queue_full += blocked_edges(until);
    counters.idle_empty = counters.cycles - counters.granted - counters.idle_queue_full;
    return counters;
}

}  // namespace npemu
