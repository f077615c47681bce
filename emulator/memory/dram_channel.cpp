#include "memory/dram_channel.hpp"

namespace npemu {

DramChannel::DramChannel(const sc_core::sc_module_name& name, const Services& services, Storage& storage)
    : Controller(name, services, services.machine.dram.queue_depth, services.machine.dram.pull_delay),
      dram_(services.machine.dram),
      storage_(storage),
      pins_(Clock(dram_.clock_mhz, services.machine.me.clock_mhz), dram_.bytes_per_clock),
      banks_(dram_.banks) {}

void DramChannel::accept(Reference& ref) {
    take_place(ref);
    if (inlet_.empty()) {
        services().calendar.wake(*this, ref.arrives);
    }
    inlet_.push(&ref);
}

[[gnu::flatten]] void DramChannel::step(Cycle now) {
    for (fill_banks(now); in_use_ != 0 && free_edge(pins_, now); fill_banks(now)) {
        const std::uint32_t ready = ready_banks(now);
        if (ready == 0) {
            return;
        }
        serve(choose(ready), now);
    }
}

// A command whose bank FIFO is full blocks the inlet. A write asks for its data once it has a place.
void DramChannel::fill_banks(Cycle now) {
    while (!inlet_.empty()) {
        Reference& ref = *inlet_.front();
        if (ref.arrives > now) {
            services().calendar.wake(*this, ref.arrives);
            return;
        }
        const unsigned index = services().addresses.dram_bank(ref.address);
        if (banks_[index].fifo.size() >= dram_.bank_queue_depth) {
            return;
        }
        inlet_.pop();
        free_place(ref, now);
        ref.arrives = now;
        request_pull(ref, now);
        banks_[index].fifo.push(&ref);
        in_use_ |= 1U << index;
    }
}

std::uint32_t DramChannel::ready_banks(Cycle now) {
    std::uint32_t ready = 0;
    for (std::uint32_t rest = in_use_; rest != 0; rest &= rest - 1) {
        const auto index = static_cast<unsigned>(std::countr_zero(rest));
        const Bank& bank = banks_[index];
        if (const Cycle rested = pins_.clock().cycle_of(bank.rested); rested > now) {
            services().calendar.wake(*this, rested);
        } else if (has_arrived(*bank.fifo.front(), now) && can_push(*bank.fifo.front(), now)) {
            ready |= 1U << index;
        }
    }
    return ready;
}

// Banks take turns, but one that would turn the pins round may be passed over a few times.
unsigned DramChannel::choose(std::uint32_t ready) {
    const auto keeps_direction = [this](unsigned index) {
        return banks_[index].fifo.front()->action == direction_;
    };
    const unsigned due = turn_.first(ready);
    const unsigned cheaper = turn_.first(ready, keeps_direction).value_or(due);
    if (cheaper != due && banks_[due].skips < dram_.turnaround_skips) {
        ++banks_[due].skips;
        return cheaper;
    }
    turn_.served(due);
    return due;
}

void DramChannel::serve(unsigned index, Cycle now) {
    Bank& bank = banks_[index];
    Reference& ref = *bank.fifo.front();
    Edge start = std::max(pins_.next_edge(now), bank.rested);
    count_bank_wait(bank, start);
    if (ref.action != direction_ && dram_.turnaround != 0) {
        const Edge turned = std::max(start, pins_.end() + dram_.turnaround);
        turnaround_ += turned - start;
        start = turned;
    }
    direction_ = ref.action;

    const unsigned bytes = bytes_on_pins(ref);
    const Edge end = pins_.transfer(start, bytes);
    written_bytes_ += ref.action == isa::Action::Write ? bytes : 0;
    bank.rested = dram_.bank_recovery != 0 ? end + dram_.bank_recovery : 0;
    bank.skips = 0;
    bank.fifo.pop();
    if (bank.fifo.empty()) {
        in_use_ &= ~(1U << index);
    }
    access(storage_, ref);
    finish(ref, now, pins_.clock().cycle_of(end), pins_.clock().cycle_of(end + dram_.latency));
}

// The time for which the pins were free and this access lacked only a rested bank.
void DramChannel::count_bank_wait(const Bank& bank, Edge start) {
    const Reference& ref = *bank.fifo.front();
    const Edge could_start =
        std::max(pins_.end(), pins_.clock().first_edge(std::max(ref.arrives, ref.data_arrives)));
    bank_wait_ += std::max<Edge>(0, std::min(bank.rested, start) - could_start);
}

// Every aligned piece that an access touches is moved whole.
unsigned DramChannel::bytes_on_pins(const Reference& ref) const {
    const unsigned below = dram_.min_access_bytes - 1;
    return ((ref.address & below) + ref.words * kWordBytes + below) & ~below;
}

ChannelCounters DramChannel::counters(Cycle until) const {
    ChannelCounters counters = common_counters(pins_.clock().first_edge(until), until);
    const double busy = pins_.busy(until);
    counters.write_busy = std::min(busy, static_cast<double>(written_bytes_) / dram_.bytes_per_clock);
    counters.read_busy = busy - counters.write_busy;
    counters.turnaround = static_cast<double>(turnaround_);
    counters.bank_wait = static_cast<double>(bank_wait_);
    return counters;
}

}  // namespace npemu
