// The local CSRs that change with time alone. Their values are worked out when read, so idle cycles cost
// nothing.
#pragma once

#include "isa/polynomial.hpp"

namespace npemu {

// Goes up by one every `period` cycles while it runs.
class Counter {
public:
    explicit Counter(Cycle period) : period_(period) {}

    [[nodiscard]] bool running() const { return running_; }
    [[nodiscard]] std::uint64_t read(Cycle now) const {
        return count_ + static_cast<std::uint64_t>(running_ ? now / period_ - since_ / period_ : 0);
    }

    void write(std::uint64_t count, Cycle now) {
        count_ = count;
        since_ = now;
    }

    void set_running(bool running, Cycle now) {
        write(read(now), now);
        running_ = running;
    }

    // The first cycle after this one at which the low 16 bits are seen to match.
    [[nodiscard]] Cycle next_match(Word low_bits, Cycle now) const {
        const Cycle counts = bits(low_bits - read(now), 15, 0);
        return counts == 0 ? now + 1 : (now / period_ + counts) * period_;
    }

private:
    Cycle period_;
    std::uint64_t count_ = 0;
    Cycle since_ = 0;
    bool running_ = true;
};

// Steps on each read, or on each cycle.
class RandomNumber {
public:
    Word read(Cycle now) {
        advance(now);
        state_ = isa::random_after(state_, every_cycle_ ? 0 : 1);
        return state_;
    }

    void write(Word state, Cycle now) {
        state_ = state;
        since_ = now;
    }

    void set_every_cycle(bool every_cycle, Cycle now) {
        advance(now);
        every_cycle_ = every_cycle;
    }

private:
    void advance(Cycle now) {
        write(isa::random_after(state_, every_cycle_ ? static_cast<std::uint64_t>(now - since_) : 0), now);
    }

    Word state_ = 1;
    Cycle since_ = 0;
    bool every_cycle_ = false;
};

}  // namespace npemu
