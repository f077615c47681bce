#include "memory/controller.hpp"

#include <utility>

namespace npemu {

Controller::Controller(const sc_core::sc_module_name& name, const Services& services, unsigned queue_depth,
                       unsigned pull_delay)
    : sc_module(name),
      CommandQueue(queue_depth),
      services_(services),
      bus_clock_(services.machine.bus.clock_divider),
      pull_delay_(services.machine.bus_cycles(pull_delay)) {}

void Controller::end_of_elaboration() {
    for (unsigned me = 0; me < kEngines; ++me) {
        const unsigned bus = me * static_cast<unsigned>(push_buses.size()) / kEngines;
        push_bus_of_[me] = push_buses[bus];
        pull_bus_of_[me] = pull_buses[bus];
    }
}

void Controller::take_place(Reference& ref) {
    --share_of(ref).free_places;
    count_queued(1);
    ref.order = arrivals_++;
    ref.owner = this;
    ref.data_arrives = ref.pull.words != 0 ? kNever : 0;
}

void Controller::free_place(const Reference& ref, Cycle now) {
    Share& share = share_of(ref);
    ++share.free_places;
    if (Unit* arbiter = std::exchange(share.held_arbiter, nullptr); arbiter != nullptr) {
        services_.calendar.wake(*arbiter, bus_clock_.align(now));
    }
}

void Controller::count_queued(int change) {
    if (services_.trace != nullptr) [[unlikely]] {
        depths_.hold(queued_, services_.calendar.now());
    }
    queued_ += change;
    queue_peak_ = std::max(queue_peak_, queued_);
}

LevelSeries Controller::queue_depth(Cycle until) const {
    LevelSeries series = depths_;
    series.hold(queued_, until);
    return series;
}

// Commands pull in the order of the queue, so the targets that share it share a lane on the pull bus.
void Controller::request_pull(Reference& ref, Cycle from) {
    if (ref.pull.words != 0) {
        // The pull buses have had their turn in this cycle.
        const Cycle ready = std::max(from + pull_delay_, services_.calendar.now() + 1);
        pull_bus_of_[ref.pull.me]->offer(lanes_[index_of(row_of(ref.target).served_by)], ref, ready);
    }
}

bool Controller::has_arrived(const Reference& ref, Cycle now) {
    const Cycle arrival = std::max(ref.arrives, ref.data_arrives);
    if (arrival > now && arrival != kNever) {
        services_.calendar.wake(*this, arrival);
    }
    return arrival <= now;
}

bool Controller::can_push(const Reference& ref, Cycle now) {
    if (ref.push.words == 0) {
        return true;
    }
    if (push_bus_of_[ref.push.me]->is_full(lanes_[index_of(ref.target)], now, *this)) {
        blocked_since_ = std::min(blocked_since_, now);
        return false;
    }
    if (blocked_since_ != kNever) {
        push_blocked_ += now - std::exchange(blocked_since_, kNever);
    }
    return true;
}

void Controller::finish(Reference& ref, Cycle now, Cycle served, Cycle ready) {
    ++accesses_;
    count_queued(ref.action == isa::Action::FastWrite ? 0 : -1);
    ref.place = Route::Place::Service;
    ref.started = now;
    services_.calendar.note_work_until(served);
    if (ref.push.words != 0) {
        push_bus_of_[ref.push.me]->offer(lanes_[index_of(ref.target)], ref, std::max(ready, now + 1));
        return;
    }
    if (ref.pull.words == 0) {
        services_.traffic.record(ref, served, served);
    }
    services_.pool.give_back(ref);
}

void Controller::push_unasked(Reference& ref, Cycle now) {
    ref.place = Route::Place::Service;
    ref.controller = services_.addresses.controller(ref.target, ref.address);
    ref.issued = ref.headed = ref.granted = ref.started = now;
    services_.traffic.classify(ref);
    push_bus_of_[ref.push.me]->offer(lanes_[index_of(ref.target)], ref, now + 1);
}

void Controller::access(Storage& storage, Reference& ref) {
    if (ref.action == isa::Action::Read) {
        storage.read(ref.address, ref.payload());
    } else if (ref.action == isa::Action::Write) {
        storage.write(ref.address, ref.payload(), ref.byte_mask);
    } else {
        Word& stored = storage.at(ref.address);
        ref.data[0] = std::exchange(stored, isa::atomic_result(ref.action, ref.target, stored, ref.data[0]));
    }
}

ChannelCounters Controller::common_counters(Edge clocks, Cycle until) const {
    return {.name = basename(),
            .clocks = clocks,
            .accesses = accesses_,
            .push_blocked = push_blocked_ + std::max<Cycle>(0, until - blocked_since_),
            .queue_peak = queue_peak_};
}

}  // namespace npemu
