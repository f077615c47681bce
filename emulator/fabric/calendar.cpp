#include "fabric/calendar.hpp"

#include <bit>
#include <stdexcept>

namespace npemu {

Calendar::Calendar(const sc_core::sc_module_name& name, unsigned me_clock_mhz)
    : sc_module(name), period_(1.0 / me_clock_mhz, sc_core::SC_US) {
    SC_METHOD(drain);
    sensitive << resumed_;
}

void Calendar::enrol(Unit& unit) {
    if (units_.size() == 64) {
        throw std::length_error("the calendar holds at most 64 units");
    }
    unit.calendar_bit_ = std::uint64_t{1} << units_.size();
    units_.push_back(&unit);
}

void Calendar::run_until(Cycle horizon) {
    horizon_ = horizon;
    hosted_ = true;
    resumed_.notify(sc_core::SC_ZERO_TIME);
}

void Calendar::wake_much_later(const Unit& unit, Cycle at) { distant_.emplace(at, unit.calendar_bit_); }

void Calendar::drain() {
    const Cycle last = last_unobserved_cycle();
    Cycle next = next_due();
    for (; next <= last && next < horizon_; next = next_due()) {
        now_ = next;
        run_cycle();
    }
    const sc_core::sc_time wait = time_until(next < horizon_ ? next : now_);
    if (wait != sc_core::SC_ZERO_TIME) {
        next_trigger(wait);
    }
}

// Beside other processes, each cycle is simulated at its own SystemC time. Alone under a host, nobody can
// see the chip in between, so many cycles share one activation and the kernel's time then catches up.
Cycle Calendar::last_unobserved_cycle() const {
    const auto present = static_cast<Cycle>(sc_core::sc_time_stamp().value() / period_.value());
    return hosted_ && !sc_core::sc_pending_activity() ? present + kLongestBatch : present;
}

sc_core::sc_time Calendar::time_until(Cycle cycle) const {
    const auto time = sc_core::sc_time::from_value(static_cast<std::uint64_t>(cycle) * period_.value());
    return time > sc_core::sc_time_stamp() ? time - sc_core::sc_time_stamp() : sc_core::SC_ZERO_TIME;
}

[[gnu::flatten]] void Calendar::run_cycle() {
    const auto slot = static_cast<std::size_t>(now_) % kSlots;
    std::uint64_t& due = due_[slot];
    for (; !distant_.empty() && distant_.top().first == now_; distant_.pop()) {
        due |= distant_.top().second;
    }
    while (due != 0) {
        Unit* unit = units_[static_cast<std::size_t>(std::countr_zero(due))];
        due &= due - 1;
        unit->step(now_);
    }
    occupied_[slot / 64] &= ~(std::uint64_t{1} << slot % 64);
    if (occupied_[slot / 64] == 0) {
        groups_ &= ~(1U << slot / 64);
    }
}

Cycle Calendar::next_due() const {
    const Cycle distant = distant_.empty() ? kNever : distant_.top().first;
    const auto slot = static_cast<std::size_t>(now_) % kSlots;
    if (const std::uint64_t rest = occupied_[slot / 64] >> slot % 64; rest != 0) {
        return std::min(distant, now_ + std::countr_zero(rest));
    }
    // Once round the wheel, ending with the part of this group that lies behind the present slot.
    const std::uint32_t groups = std::rotr(groups_, static_cast<int>(slot / 64 + 1));
    if (groups == 0) {
        return distant;
    }
    const Cycle group = (now_ | 63) + 1 + Cycle{64} * std::countr_zero(groups);
    return std::min(distant,
                    group + std::countr_zero(occupied_[static_cast<std::size_t>(group) % kSlots / 64]));
}

}  // namespace npemu
