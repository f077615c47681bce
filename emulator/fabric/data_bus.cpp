#include "fabric/data_bus.hpp"

#include <utility>

namespace npemu {

DataBus::DataBus(const sc_core::sc_module_name& name, const Services& services, Wiring wiring)
    : sc_module(name),
      calendar_(services.calendar),
      traffic_(services.traffic),
      pool_(services.pool),
      wiring_(std::move(wiring)),
      port_(BusClock(services.machine.bus.clock_divider), wiring_.side == DataSide::S
                                                              ? services.machine.bus.s_words_per_cycle
                                                              : services.machine.bus.d_words_per_cycle),
      latency_(wiring_.direction == Direction::Push ? services.machine.bus.push_latency
                                                    : services.machine.bus.pull_latency),
      queue_words_(wiring_.side == DataSide::S ? services.machine.bus.s_push_queue_words
                                               : services.machine.bus.d_push_queue_words),
      policy_(services.policy_for(basename())) {
    since_.fill(kNever);
}

unsigned DataBus::add_lane(isa::Target target) {
    if (lanes_given_ == kLanes) {
        throw std::length_error(text(basename(), " holds at most ", kLanes, " lanes"));
    }
    wiring_.serves.insert(target);
    return lanes_given_++;
}

void DataBus::offer(unsigned lane, Reference& ref, Cycle ready) {
    unsigned words = wiring_.direction == Direction::Push ? ref.push.words : ref.pull.words;
    if (ref.buffer != 0 && wiring_.side == DataSide::D) [[unlikely]] {
        words /= 2;  // the D buses are 64 bits wide, of which an ME uses 32
    }
    lanes_[lane].transfers.push({&ref, ready, words});
    lanes_[lane].words += words;
    if (!bit(in_use_, lane)) {
        if (ready < first_ready()) {
            calendar_.wake(*this, port_.next_start(ready));
        }
        in_use_ |= 1U << lane;
        since_[lane] = ready;
        others_ready_ = lane == leader_ ? others_ready_ : std::min(others_ready_, ready);
    }
}

bool DataBus::is_full(unsigned lane, Cycle now, Unit& unit) {
    Lane& fifo = lanes_[lane];
    if (fifo.words < queue_words_) {
        return false;
    }
    for (; fifo.waiting < fifo.transfers.size() && fifo.transfers[fifo.waiting].ready <= now;
         ++fifo.waiting) {
        fifo.waiting_words += fifo.transfers[fifo.waiting].words;
    }
    if (fifo.waiting_words < queue_words_) {
        return false;
    }
    fifo.stopped = &unit;
    return true;
}

[[gnu::flatten]] void DataBus::step(Cycle now) {
    while (in_use_ != 0) {
        if (const Cycle start = port_.next_start(std::max(now, first_ready())); start > now) {
            calendar_.wake(*this, start);
            return;
        }
        if (others_ready_ <= now) {
            choose_leader(now);
        }
        const Transfer transfer = take(now);
        const Edge end = port_.transfer(port_.clock().first_edge(now), transfer.words);
        const Cycle done = port_.clock().cycle_of(end + latency_);
        if (transfer.ref->buffer != 0) [[unlikely]] {
            finish_at_buffer(*transfer.ref, transfer.ready, done);
        } else if (wiring_.direction == Direction::Push) {
            finish_push(*transfer.ref, transfer.ready, done);
        } else {
            finish_pull(*transfer.ref, transfer.ready, done);
        }
    }
}

void DataBus::choose_leader(Cycle now) {
    std::uint32_t ready = 0;
    Cycle first_later = kNever;
    for (std::uint32_t rest = in_use_; rest != 0; rest &= rest - 1) {
        const auto lane = static_cast<unsigned>(std::countr_zero(rest));
        ready |= (since_[lane] <= now ? 1U : 0U) << lane;
        first_later = std::min(first_later, since_[lane] <= now ? kNever : since_[lane]);
    }
    leader_ = policy_->choose(ready, since_);
    others_ready_ = ready == 1U << leader_ ? first_later : now;
}

DataBus::Transfer DataBus::take(Cycle now) {
    Lane& lane = lanes_[leader_];
    const Transfer transfer = lane.transfers.front();
    lane.transfers.pop();
    lane.words -= transfer.words;
    policy_->served(leader_);
    if (lane.transfers.empty()) {
        in_use_ &= ~(1U << leader_);
        since_[leader_] = kNever;
    } else {
        since_[leader_] = lane.transfers.front().ready;
    }
    if (lane.waiting != 0) {
        --lane.waiting;
        lane.waiting_words -= transfer.words;
    }
    if (lane.stopped != nullptr) {
        calendar_.wake(*std::exchange(lane.stopped, nullptr), now);
    }
    return transfer;
}

// Between RDRAM and the media interface, the thread gets nothing but its signals.
void DataBus::finish_at_buffer(Reference& ref, Cycle ready, Cycle done) {
    if (wiring_.direction == Direction::Push) {
        buffers->pushed(ref, calendar_.now(), done);
    }
    if (ref.action == isa::Action::Status) {
        finish_push(ref, ready, done);
        return;
    }
    second_words_ += ref.words / 2;
    if (wiring_.direction == Direction::Pull) {
        finish_pull(ref, ready, done);
        buffers->pulled(ref, calendar_.now());
        return;
    }
    traffic_.record(ref, ready, done);
    engines[ref.push.me]->post(completion(ref, ref.push, done));
    pool_.give_back(ref);
}

// The whole burst lands together with its signal.
void DataBus::finish_push(Reference& ref, Cycle ready, Cycle done) {
    traffic_.record(ref, ready, done);
    ref.place = Route::Place::Bus;
    engines[ref.push.me]->push(ref, done);
}

// The whole burst is read when it gets the bus. The signal does not wait for memory to be written.
void DataBus::finish_pull(Reference& ref, Cycle ready, Cycle done) {
    engines[ref.pull.me]->pull(ref, done);
    if (ref.push.words == 0) {
        ref.started = ready;
        traffic_.record(ref, ready, done);
    }
    ref.data_arrives = done;
    calendar_.wake(*ref.owner, done);
}

BusCounters DataBus::counters(Cycle until) const {
    return {basename(), port_.clock().first_edge(until), port_.busy(until), port_.units() + second_words_};
}

}  // namespace npemu
