#include "memory/scratch_unit.hpp"

#include "isa/polynomial.hpp"

namespace npemu {
namespace {

bool reaches_local_csr(const Reference& ref) {
    return ref.target == isa::Target::Cap && isa::CapAddress{ref.address}.is_local_csr();
}

}  // namespace

ScratchUnit::ScratchUnit(const sc_core::sc_module_name& name, const Services& services, Storage& storage)
    : Controller(name, services, services.machine.scratch.queue_depth, services.machine.scratch.pull_delay),
      scratch_(services.machine.scratch),
      storage_(storage),
      rings_(services, storage),
      cap_(services, engines, rings_),
      port_(BusClock(services.machine.bus.clock_divider), scratch_.words_per_cycle),
      hash_array_(port_.clock(), 1) {}

[[gnu::flatten]] void ScratchUnit::accept(Reference& ref) {
    Queue<Reference*>& queue = ref.action == isa::Action::FastWrite ? fast_writes_ : queue_;
    if (&queue == &queue_) {
        take_place(ref);
        request_pull(ref, ref.arrives);
    }
    // If it has data to pull, the pull bus does the waking.
    if (queue.empty() && ref.pull.words == 0) {
        services().calendar.wake(*this, ref.arrives);
    }
    queue.push(&ref);
    remote_csr_commands_ += reaches_local_csr(ref) ? 1 : 0;
}

[[gnu::flatten]] void ScratchUnit::step(Cycle now) {
    while (!fast_writes_.empty() && serve_fast_write(now)) {
    }
    while (serve_next(now)) {
    }
}

// Fast writes carry their data with them, and bypass the queue.
bool ScratchUnit::serve_fast_write(Cycle now) {
    if (!has_arrived(*fast_writes_.front(), now)) {
        return false;
    }
    Reference& ref = *fast_writes_.front();
    fast_writes_.pop();
    cap_.access(ref, now);
    finish(ref, now, now, now);
    return true;
}

bool ScratchUnit::serve_next(Cycle now) {
    if (queue_.empty()) {
        return false;
    }
    Reference& ref = *queue_.front();
    const std::optional<Edge> start = has_arrived(ref, now) ? free_edge(port_, now) : std::nullopt;
    if (!start || !can_push(ref, now) || (ref.target == isa::Target::Hash && !free_edge(hash_array_, now))) {
        return false;
    }
    queue_.pop();
    free_place(ref, now);
    Edge ready = 0;
    switch (ref.target) {
    case isa::Target::Cap: ready = serve_cap(ref, *start, now); break;
    case isa::Target::Hash: ready = serve_hash(ref, *start); break;
    default: ready = serve_scratch(ref, *start, now);
    }
    finish(ref, now, port_.clock().cycle_of(port_.end()), port_.clock().cycle_of(ready));
    return true;
}

// The array has one port, so an atomic takes it twice.
Edge ScratchUnit::serve_scratch(Reference& ref, Edge start, Cycle now) {
    if (ref.action == isa::Action::Get) {
        rings_.get(ref, now);
    } else if (ref.action == isa::Action::Put) {
        rings_.put(ref, now);
    } else {
        access(storage_, ref);
    }
    written_words_ += ref.action == isa::Action::Read || ref.action == isa::Action::Get ? 0 : ref.words;
    return port_.transfer(start, isa::is_atomic(ref.action) ? 2 : ref.words) + scratch_.latency;
}

Edge ScratchUnit::serve_cap(Reference& ref, Edge start, Cycle now) {
    cap_.access(ref, now);
    remote_csr_commands_ -= reaches_local_csr(ref) ? 1 : 0;
    return port_.transfer(start, 1) + scratch_.cap_latency;
}

Edge ScratchUnit::serve_hash(Reference& ref, Edge start) {
    constexpr std::array<unsigned, 3> kArrayCycles{3, 4, 8};
    const unsigned words = isa::hash_words(ref.token);
    const std::array<Word, 4> multiplier = cap_.hash_multiplier(ref.token);
    for (unsigned first = 0; first < ref.words; first += words) {
        isa::hash_operand(ref.token, ref.payload().subspan(first, words), multiplier);
    }
    port_.transfer(start, 1);
    return hash_array_.transfer(start, ref.words / words * kArrayCycles[ref.token]) + scratch_.hash_latency;
}

ChannelCounters ScratchUnit::counters(Cycle until) const {
    ChannelCounters counters = common_counters(port_.clock().first_edge(until), until);
    const double busy = port_.busy(until);
    counters.write_busy = std::min(busy, static_cast<double>(written_words_) / scratch_.words_per_cycle);
    counters.read_busy = busy - counters.write_busy;
    counters.own = {
        {"hash_busy", "bus cycles", "for which the hash unit's array worked", hash_array_.busy(until)}};
    return counters;
}

}  // namespace npemu
