#include "fabric/calendar.hpp"

#include <bit>
#include <stdexcept>

namespace npemu {

Calendar::Calendar(const sc_core::sc_module_name& name, unsigned me_clock_mhz)
    : sc_module(name),
      cycles_per_second_(std::uint64_t{me_clock_mhz} * 1'000'000),
      ticks_per_second_(sc_core::sc_time(1, sc_core::SC_SEC).value()) {
    SC_METHOD(drain);
    sensitive << resumed_;
}

void Calendar::enrol(Unit& unit) {
    if (enrolled_ == units_.size()) {
        throw std::length_error("the calendar holds at most 64 units");
    }
    unit.calendar_bit_ = std::uint64_t{1} << enrolled_;
    units_[enrolled_++] = &unit;
}

void Calendar::enrol_together(UnitGroup& group) {
    enrol(group);
    for (Unit* member : group.members) {
        member->calendar_bit_ = group.calendar_bit_;
    }
}

void Calendar::wake_from_outside(const Unit& unit, Cycle at) {
    wake(unit, at);
    resumed_.notify(sc_core::SC_ZERO_TIME);
}

void Calendar::run_until(Cycle horizon) {
    horizon_ = horizon;
    hosted_ = true;
    resumed_.notify(sc_core::SC_ZERO_TIME);
}

void Calendar::wake_much_later(const Unit& unit, Cycle at) {
    distant_.emplace(at, unit.calendar_bit_);
    next_distant_ = distant_.top().first;
}

void Calendar::admit_distant() {
    for (; !distant_.empty() && distant_.top().first == now_; distant_.pop()) {
        due_[static_cast<std::size_t>(now_) % kSlots] |= distant_.top().second;
    }
    next_distant_ = distant_.empty() ? kNever : distant_.top().first;
}

[[gnu::flatten]] void Calendar::drain() {
    const Cycle last = last_unobserved_cycle();
    Cycle next = next_due();
    for (; next <= last && next < horizon_; next = next_due()) {
        now_ = next;
        run_cycle();
    }
    const sc_core::sc_time wait = time_until(next < horizon_ ? next : now_);
    if (wait != sc_core::SC_ZERO_TIME) {
        next_trigger(wait, resumed_);
    }
}

// Beside other processes, each cycle is simulated at its own SystemC time. Alone under a host, nobody can
// see the chip in between, so many cycles share one activation and the kernel's time then catches up.
Cycle Calendar::last_unobserved_cycle() const {
    const Cycle latest = cycles_begun_by(sc_core::sc_time_stamp().value()) - 1;
    return hosted_ && !sc_core::sc_pending_activity() ? latest + kLongestBatch : latest;
}

// A cycle begins at the first tick that is not before its exact time.
Cycle Calendar::cycles_begun_by(std::uint64_t ticks) const {
    return static_cast<Cycle>(ticks * cycles_per_second_ / ticks_per_second_) + 1;
}

Cycle Calendar::present() const {
    const std::uint64_t ticks = sc_core::sc_time_stamp().value();
    return std::max(ticks == 0 ? 0 : cycles_begun_by(ticks - 1), next_due() == now_ ? now_ : now_ + 1);
}

sc_core::sc_time Calendar::time_until(Cycle cycle) const {
    const auto ticks =
        (static_cast<std::uint64_t>(cycle) * ticks_per_second_ + cycles_per_second_ - 1) / cycles_per_second_;
    const auto time = sc_core::sc_time::from_value(static_cast<std::uint64_t>(ticks));
    return time > sc_core::sc_time_stamp() ? time - sc_core::sc_time_stamp() : sc_core::SC_ZERO_TIME;
}

void Calendar::run_cycle() {
    const auto slot = static_cast<std::size_t>(now_) % kSlots;
    std::uint64_t& due = due_[slot];
    if (now_ == next_distant_) [[unlikely]] {
        admit_distant();
    }
    while (due != 0) {
        Unit* unit = units_[static_cast<std::size_t>(std::countr_zero(due))];
        due &= due - 1;
        unit->step(now_);
    }
    occupied_[slot / 64] &= ~(std::uint64_t{1} << slot % 64);
}

Cycle Calendar::next_due() const {
    const auto slot = static_cast<std::size_t>(now_) % kSlots;
    if (const std::uint64_t rest = occupied_[slot / 64] >> slot % 64; rest != 0) [[likely]] {
        return std::min(next_distant_, now_ + std::countr_zero(rest));
    }
    // Once round the wheel, ending with the part of this word that lies behind the present slot.
    for (Cycle first = (now_ | 63) + 1; first <= now_ + kSlots; first += 64) {
        if (const std::uint64_t word = occupied_[static_cast<std::size_t>(first) % kSlots / 64]; word != 0) {
            return std::min(next_distant_, first + std::countr_zero(word));
        }
    }
    return next_distant_;
}

}  // namespace npemu
