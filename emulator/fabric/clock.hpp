// Clocks other than the ME's, and the resources that they pace.
#pragma once

#include <algorithm>
#include <bit>
#include <numeric>

#include "basics.hpp"

namespace npemu {

// Edges are counted from 0, in a clock's own period.
using Edge = std::int64_t;

// A constant to divide by. Most are powers of two, and a shift is far cheaper than a division.
class Divisor {
public:
    explicit Divisor(std::int64_t value)
        : value_(value),
          shift_(std::has_single_bit(static_cast<std::uint64_t>(value))
                     ? std::countr_zero(static_cast<std::uint64_t>(value))
                     : -1) {}

    [[nodiscard]] std::int64_t value() const { return value_; }
    [[nodiscard]] std::int64_t floor(std::int64_t number) const {
        if (shift_ >= 0) [[likely]] {
            return number >> shift_;
        }
        return number / value_;
    }
    [[nodiscard]] std::int64_t ceil(std::int64_t number) const { return floor(number + value_ - 1); }

private:
    std::int64_t value_;
    int shift_;
};

// A clock with exactly `edges` edges in every `cycles` ME cycles, so nothing drifts. An edge takes effect
// in the first ME cycle that does not begin before it.
class Clock {
public:
    Clock(std::int64_t edges, std::int64_t cycles)
        : edges_(edges / std::gcd(edges, cycles)), cycles_(cycles / std::gcd(edges, cycles)) {}

    [[nodiscard]] Cycle cycle_of(Edge edge) const { return edges_.ceil(edge * cycles_.value()); }

    // The first edge that takes effect in this cycle or a later one.
    [[nodiscard]] Edge first_edge(Cycle cycle) const {
        return cycle <= 0 ? 0 : cycles_.floor((cycle - 1) * edges_.value()) + 1;
    }

    [[nodiscard]] Cycle align(Cycle cycle) const { return cycle_of(first_edge(cycle)); }

private:
    Divisor edges_;
    Divisor cycles_;
};

// The same for a clock that divides the ME's, as the buses' does, with less arithmetic.
class BusClock {
public:
    explicit BusClock(unsigned divider) : period_(divider) {}

    [[nodiscard]] Cycle cycle_of(Edge edge) const { return edge * period_.value(); }
    [[nodiscard]] Edge first_edge(Cycle cycle) const { return period_.ceil(cycle); }
    [[nodiscard]] Cycle align(Cycle cycle) const { return cycle_of(first_edge(cycle)); }

private:
    Divisor period_;
};

// A bus or memory port that moves `width` units on each edge, for one transfer after another.
template <typename ClockType>
class Port {
public:
    Port(ClockType clock, unsigned width) : clock_(clock), width_(width) {}

    [[nodiscard]] const ClockType& clock() const { return clock_; }

    // The first edge from this cycle on that has room for a transfer to start.
    [[nodiscard]] Edge next_edge(Cycle now) const { return std::max(clock_.first_edge(now), free_edge_); }
    [[nodiscard]] Cycle next_start(Cycle now) const { return clock_.cycle_of(next_edge(now)); }

    // The edge by which the last transfer has ended.
    [[nodiscard]] Edge end() const { return end_; }

    Edge transfer(Edge start, unsigned units) {
        free_slot_ = std::max(free_slot_, start * width_.value()) + units;
        units_ += units;
        free_edge_ = width_.floor(free_slot_);
        end_ = free_edge_ + (free_edge_ * width_.value() < free_slot_ ? 1 : 0);
        return end_;
    }

    [[nodiscard]] std::int64_t units() const { return units_; }

    // Edges spent on transfers before this cycle.
    [[nodiscard]] double busy(Cycle until) const {
        const std::int64_t ahead =
            std::max<std::int64_t>(0, free_slot_ - clock_.first_edge(until) * width_.value());
        return static_cast<double>(std::max<std::int64_t>(0, units_ - ahead)) /
               static_cast<double>(width_.value());
    }

private:
    ClockType clock_;
    Divisor width_;
    std::int64_t free_slot_ = 0;
    Edge free_edge_ = 0;
    Edge end_ = 0;
    std::int64_t units_ = 0;
};

}  // namespace npemu
