#include "fabric/data_bus.hpp"

#include <utility>

namespace npemu {
namespace {

Message completion(const Reference& ref, const Endpoint& end, Cycle done) {
    return {.at = done,
            .cause = cause_of(ref),
            .context = end.context,
            .signals = end.signals,
            .from = ref.site,
            .traffic = ref.traffic};
}

}  // namespace

DataBus::DataBus(const sc_core::sc_module_name& name, const Services& services, Wiring wiring)
    : sc_module(name),
      calendar_(services.calendar),
      traffic_(services.traffic),
      wiring_(std::move(wiring)),
      port_(BusClock(services.machine.bus.clock_divider), wiring_.side == DataSide::S
                                                              ? services.machine.bus.s_words_per_cycle
                                                              : services.machine.bus.d_words_per_cycle),
      latency_(wiring_.direction == Direction::Push ? services.machine.bus.push_latency
                                                    : services.machine.bus.pull_latency),
      queue_words_(wiring_.side == DataSide::S ? services.machine.bus.s_push_queue_words
                                               : services.machine.bus.d_push_queue_words),
      policy_(make_policy(services.machine.bus)) {}

unsigned DataBus::add_lane(isa::Target target) {
    if (lanes_.size() == kLanes) {
        throw std::length_error(text(basename(), " holds at most ", kLanes, " lanes"));
    }
    wiring_.serves.insert(target);
    lanes_.emplace_back();
    return static_cast<unsigned>(lanes_.size() - 1);
}

void DataBus::offer(unsigned lane, Reference& ref, Cycle ready) {
    lanes_[lane].transfers.push(
        {&ref, ready, wiring_.direction == Direction::Push ? ref.push.words : ref.pull.words});
    if (!bit(in_use_, lane)) {
        in_use_ |= 1U << lane;
        since_[lane] = ready;
        calendar_.wake(*this, port_.next_start(ready));
    }
}

bool DataBus::is_full(unsigned lane, Cycle now, Unit& unit) {
    Lane& fifo = lanes_[lane];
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
        const Edge edge = port_.next_edge(std::max(now, first_ready()));
        if (const Cycle start = port_.clock().cycle_of(edge); start > now) {
            calendar_.wake(*this, start);
            return;
        }
        const Transfer transfer = take(policy_->choose(ready_lanes(now), since_), now);
        const Cycle done = port_.clock().cycle_of(port_.transfer(edge, transfer.words) + latency_);
        if (wiring_.direction == Direction::Push) {
            finish_push(*transfer.ref, transfer.ready, done);
        } else {
            finish_pull(*transfer.ref, transfer.ready, done);
        }
    }
}

Cycle DataBus::first_ready() const {
    Cycle first = kNever;
    for (std::uint32_t rest = in_use_; rest != 0; rest &= rest - 1) {
        first = std::min(first, since_[static_cast<std::size_t>(std::countr_zero(rest))]);
    }
    return first;
}

std::uint32_t DataBus::ready_lanes(Cycle now) const {
    std::uint32_t ready = 0;
    for (std::uint32_t rest = in_use_; rest != 0; rest &= rest - 1) {
        const auto lane = static_cast<unsigned>(std::countr_zero(rest));
        ready |= since_[lane] <= now ? 1U << lane : 0;
    }
    return ready;
}

DataBus::Transfer DataBus::take(unsigned index, Cycle now) {
    Lane& lane = lanes_[index];
    const Transfer transfer = lane.transfers.front();
    lane.transfers.pop();
    policy_->served(index);
    if (lane.transfers.empty()) {
        in_use_ &= ~(1U << index);
    } else {
        since_[index] = lane.transfers.front().ready;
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

// The whole burst lands together with its signal.
void DataBus::finish_push(Reference& ref, Cycle ready, Cycle done) {
    traffic_.record(ref, ready, done);
    ref.place = Route::Place::Bus;
    Message message = completion(ref, ref.push, done);
    message.kind = Message::Kind::Push;
    message.reference = &ref;
    engines[ref.push.me]->post(message);
}

// The whole burst is read when it gets the bus. The signal does not wait for memory to be written.
void DataBus::finish_pull(Reference& ref, Cycle ready, Cycle done) {
    EngineIf& engine = *engines[ref.pull.me];
    engine.pull(ref);
    if (ref.pull.signals != 0) {
        engine.post(completion(ref, ref.pull, done));
    }
    if (ref.push.words == 0) {
        ref.started = ready;
        traffic_.record(ref, ready, done);
    }
    ref.data_arrives = done;
    calendar_.wake(*ref.owner, done);
}

BusCounters DataBus::counters(Cycle until) const {
    return {basename(), port_.clock().first_edge(until), port_.busy(until), port_.units()};
}

}  // namespace npemu
