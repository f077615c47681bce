// Taking turns, for threads, banks and buses: whoever comes next after the last winner goes first.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>

namespace npemu {

class RoundRobin {
public:
    // The first of the candidates (a bit each), in turn, that `accepts` says yes to.
    template <typename Predicate>
    [[nodiscard]] std::optional<unsigned> first(std::uint32_t candidates, Predicate accepts) const {
        for (std::uint32_t rest = std::rotr(candidates, static_cast<int>(next_)); rest != 0;
             rest &= rest - 1) {
            const unsigned candidate = (static_cast<unsigned>(std::countr_zero(rest)) + next_) % 32;
            if (accepts(candidate)) {
                return candidate;
            }
        }
        return std::nullopt;
    }

    // The first of the candidates in turn. There must be one.
    [[nodiscard]] unsigned first(std::uint32_t candidates) const {
        return (static_cast<unsigned>(std::countr_zero(std::rotr(candidates, static_cast<int>(next_)))) +
                next_) %
               32;
    }

    void served(unsigned winner) { next_ = (winner + 1) % 32; }
    void start_at(unsigned candidate) { next_ = candidate; }
    [[nodiscard]] unsigned next() const { return next_; }

private:
    unsigned next_ = 0;
};

}  // namespace npemu
