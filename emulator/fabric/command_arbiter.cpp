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
      cluster_(cluster),
      policy_(services.policy_for(basename())),
      counters_{.name = basename(), .cluster = cluster} {}

unsigned CommandArbiter::attach(isa::Target target, CommandQueue& controller) {
    serves_.insert(target);
    controllers(controller);
    destinations_.push_back({&controller});
    return static_cast<unsigned>(destinations_.size() - 1);
}

void CommandArbiter::request(Reference& ref, Cycle from) {
    const Cycle edge = clock_.align(from);
    const unsigned me = ref.site.me;
    Destination& destination = ref.action == isa::Action::FastWrite ? bypass_ : destinations_[ref.controller];
    destination.wanted_by |= 1U << me;
    heads_[me] = {&ref, &destination};
    since_[me] = edge;
    coming_ |= 1U << me;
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
    blocked_cycles_ += blocked_ ? now - last_step_ : 0;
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
        if (waiting_ != 0) {
            calendar_.wake(*this, free_at_);
        }
    }
}

void CommandArbiter::admit_requests(Cycle now) {
    for (std::uint32_t rest = coming_; rest != 0; rest &= rest - 1) {
        const auto me = static_cast<unsigned>(std::countr_zero(rest));
        if (since_[me] <= now) {
            coming_ ^= 1U << me;
            waiting_ |= 1U << me;
            heads_[me].grants_before = counters_.commands;
            heads_[me].destination_grants_before = heads_[me].destination->grants;
        }
    }
}

// The MEs to pass over: none if this ME's command has room, or else all that want the same full queue.
std::uint32_t CommandArbiter::held_with(unsigned me) {
    const Destination* destination = heads_[me].destination;
    if (destination->queue != nullptr && !destination->queue->has_room(cluster_, *this)) {
        return destination->wanted_by & waiting_;
    }
    const Reference* other = heads_[me].ref->other_half;
    return other == nullptr || destinations_[other->controller].queue->has_room(cluster_, *this) ? 0
                                                                                                 : 1U << me;
}

// Grants to other MEs since this one asked. If its queue has been full, only those for that queue count.
Count CommandArbiter::overtaken(unsigned me) const {
    const Head& head = heads_[me];
    return is_holding(me) ? head.destination->grants - head.destination_grants_before
                          : counters_.commands - head.grants_before;
}

void CommandArbiter::grant(unsigned me, Cycle now) {
    Reference& ref = *heads_[me].ref;
    const bool held = is_holding(me);
    shares_[me].add_wait(now - since_[me], overtaken(me));
    ++shares_[me].commands;
    ++counters_.commands;
    ++heads_[me].destination->grants;
    waiting_ &= ~(1U << me);
    held_ &= waiting_;
    heads_[me].destination->wanted_by &= ~(1U << me);
    policy_->served(me);
    send(ref, now);
    if (ref.other_half != nullptr) {
        ref.other_half->headed = ref.headed;
        send(*ref.other_half, now);
    }
    engines[me]->granted(now, held);
}

void CommandArbiter::send(Reference& ref, Cycle now) {
    ref.place = Route::Place::Queue;
    ref.granted = now;
    ref.arrives = now + latency_;
    destinations_[ref.controller].queue->accept(ref);
}

ArbiterCounters CommandArbiter::counters(Cycle until) const {
    ArbiterCounters counters = counters_;
    counters.cycles = clock_.first_edge(until);
    counters.granted -= std::max<Edge>(0, clock_.first_edge(free_at_) - counters.cycles);
    // A blocked arbiter sleeps, and stays blocked until something wakes it.
    counters.idle_queue_full = clock_.first_edge(blocked_cycles_ + (blocked_ ? until - last_step_ : 0));
    counters.idle_empty = counters.cycles - counters.granted - counters.idle_queue_full;
    return counters;
}

EngineShare CommandArbiter::share(unsigned me, Cycle until) const {
    EngineShare share = shares_[me];
    if (bit(waiting_, me)) {
        share.add_wait(until - since_[me], overtaken(me));
    }
    return share;
}

}  // namespace npemu
