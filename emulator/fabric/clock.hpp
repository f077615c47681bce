// Clocks other than the ME's, and the resources that they pace.
#pragma once

#include <algorithm>
#include <bit>
#include <numeric>

#include "basics.hpp"

namespace npemu {

// Edges are counted from 0, in a clock's own period.
using Edge = std::int64_t;

// A constant to divide by, as a multiplication by its reciprocal. That is exact for any number from 0 up
// (Granlund and Montgomery), and needs no test.
class Divisor {
public:
    explicit Divisor(std::int64_t value)
        : value_(value),
          shift_(std::bit_width(static_cast<std::uint64_t>(value - 1))),
          reciprocal_(static_cast<std::uint64_t>(((Wide{1} << (63 + shift_)) + value - 1) / value)) {}

    [[nodiscard]] std::int64_t value() const { return value_; }
    [[nodiscard]] std::int64_t floor(std::int64_t number) const {
        const Wide product = Wide{static_cast<std::uint64_t>(number) * 2} * reciprocal_;
        return static_cast<std::int64_t>(static_cast<std::uint64_t>(product >> 64) >> shift_);
    }
    [[nodiscard]] std::int64_t ceil(std::int64_t number) const { return floor(number + value_ - 1); }

private:
    using Wide = __uint128_t;

    std::int64_t value_;
    int shift_;
    std::uint64_t reciprocal_;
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
    explicit BusClock(unsigned divider)
        : period_(divider), mask_(std::has_single_bit(divider) ? -Cycle{divider} : 0) {}

    [[nodiscard]] Cycle cycle_of(Edge edge) const { return edge * period_.value(); }
    [[nodiscard]] Edge first_edge(Cycle cycle) const { return period_.ceil(cycle); }
    [[nodiscard]] Cycle align(Cycle cycle) const {
        if (mask_ != 0) [[likely]] {
            return (cycle + ~mask_) & mask_;
        }
        return cycle_of(first_edge(cycle));
    }

private:
    Divisor period_;
    Cycle mask_;  // if the period is a power of two
};

// A bus or memory port that moves `width` units on each edge, for one transfer after another.
template <typename ClockType>
class Port {
public:
    Port(ClockType clock, unsigned width) : clock_(clock), width_(width) {}

    [[nodiscard]] const ClockType& clock() const { return clock_; }

    // The first edge from this cycle on that has room for a transfer to start.
    [[nodiscard]] Edge next_edge(Cycle now) const { return std::max(clock_.first_edge(now), free_edge_); }
    [[nodiscard]] Cycle next_start(Cycle now) const { return std::max(clock_.align(now), free_at_); }

    // No transfer can start before this cycle.
    [[nodiscard]] Cycle free_at() const { return free_at_; }

    // The edge by which the last transfer has ended.
    [[nodiscard]] Edge end() const { return end_; }

    Edge transfer(Edge start, unsigned units) {
        free_slot_ = std::max(free_slot_, start * width_.value()) + units;
        units_ += units;
        free_edge_ = free_slot_;
        end_ = free_slot_;
        if (width_.value() != 1) {
            free_edge_ = width_.floor(free_slot_);
            end_ = width_.ceil(free_slot_);
        }
        free_at_ = clock_.cycle_of(free_edge_);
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
    Cycle free_at_ = 0;
    Edge end_ = 0;
    std::int64_t units_ = 0;
};

}  // namespace npemu
