// The chip's one SystemC process. No clock runs: each unit says when it must next act.
#pragma once

#include <array>
#include <functional>
#include <queue>
#include <systemc>
#include <vector>

#include "basics.hpp"

namespace npemu {

// Something that acts at times of its own choosing. An extra call of step() must do no harm.
class Unit {
public:
    virtual ~Unit() = default;
    virtual void step(Cycle now) = 0;

private:
    friend class Calendar;
    std::uint64_t calendar_bit_ = 0;
};

// Units that act one after another, at one place in the calendar.
struct UnitGroup final : Unit {
    std::vector<Unit*> members;

    void step(Cycle now) override {
        for (Unit* member : members) {
            member->step(now);
        }
    }
};

// Units due in the same cycle act in the order of their enrolment, never in the order of their requests.
// That keeps a run the same however far ahead its MEs happen to be.
class Calendar : public sc_core::sc_module {
public:
    SC_HAS_PROCESS(Calendar);
    Calendar(const sc_core::sc_module_name& name, unsigned me_clock_mhz);

    void enrol(Unit& unit);
    void enrol_together(UnitGroup& group);

    void wake(const Unit& unit, Cycle at) {
        if (at - now_ >= kSlots) [[unlikely]] {
            wake_much_later(unit, at);
            return;
        }
        const auto slot = static_cast<std::size_t>(at) % kSlots;
        occupied_[slot / 64] |= std::uint64_t{1} << slot % 64;
        due_[slot] |= unit.calendar_bit_;
    }

    // The same from another SystemC process, for a cycle from present() on.
    void wake_from_outside(const Unit& unit, Cycle at);

    [[nodiscard]] Cycle now() const { return now_; }
    // The first cycle that has not been simulated, and that SystemC's time has not left behind.
    [[nodiscard]] Cycle present() const;
    // Every cycle before this one has been simulated, or has nothing due.
    [[nodiscard]] Cycle reached() const {
        return next_due() < horizon_ ? std::min(present(), next_due()) : horizon_;
    }
    [[nodiscard]] Cycle next_due() const;

    // The first cycle that may not be simulated yet.
    [[nodiscard]] Cycle horizon() const { return horizon_; }
    void stop_before(Cycle cycle) { horizon_ = std::min(horizon_, cycle); }

    // Moves the horizon, for a host that is about to call sc_start() and will not look in before it returns.
    void run_until(Cycle horizon);

    // The run is not over before the last cycle reported here.
    void note_work_until(Cycle cycle) { work_until_ = std::max(work_until_, cycle); }
    [[nodiscard]] Cycle work_until() const { return work_until_; }

private:
    static constexpr Cycle kSlots = 512;
    static constexpr Cycle kLongestBatch = 1 << 20;
    using Distant = std::pair<Cycle, std::uint64_t>;

    [[gnu::noinline]] void wake_much_later(const Unit& unit, Cycle at);
    void drain();
    void run_cycle();
    [[gnu::noinline]] void admit_distant();
    [[nodiscard]] Cycle last_unobserved_cycle() const;
    [[nodiscard]] Cycle cycles_begun_by(std::uint64_t ticks) const;
    [[nodiscard]] sc_core::sc_time time_until(Cycle cycle) const;

    Cycle now_ = 0;
    Cycle horizon_ = kNever;
    Cycle work_until_ = 0;
    Cycle next_distant_ = kNever;
    bool hosted_ = false;
    std::array<std::uint64_t, kSlots> due_{};            // a wheel: for each coming cycle, one bit per unit
    std::array<std::uint64_t, kSlots / 64> occupied_{};  // a bit for each slot that has any
    std::priority_queue<Distant, std::vector<Distant>, std::greater<>> distant_;
    std::array<Unit*, 64> units_{};
    std::size_t enrolled_ = 0;
    // A period need not be a whole number of SystemC's ticks, so times are worked out from these.
    __uint128_t cycles_per_second_, ticks_per_second_;
    sc_core::sc_event resumed_;
};

}  // namespace npemu
