// How a bus chooses among those who ask for it: MEs on a command bus, and lanes on a push or pull bus.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "fabric/round_robin.hpp"
#include "machine.hpp"

namespace npemu {

class Policy {
public:
    static constexpr unsigned kMostRequesters = 32;
    // For each requester, the cycle from which it has been asking.
    using Since = std::array<Cycle, kMostRequesters>;

    virtual ~Policy() = default;
    // One of the candidates (a bit each, and at least one). If its queue is full, the bus asks again.
    [[nodiscard]] virtual unsigned choose(std::uint32_t candidates, const Since& since) const = 0;
    virtual void served(unsigned winner) = 0;
};

class RoundRobinPolicy final : public Policy {
public:
    [[nodiscard]] unsigned choose(std::uint32_t candidates, const Since& /*since*/) const override {
        return turn_.first(candidates);
    }
    void served(unsigned winner) override { turn_.served(winner); }

private:
    RoundRobin turn_;
};

// The lowest number always wins.
class FixedPriorityPolicy final : public Policy {
public:
    [[nodiscard]] unsigned choose(std::uint32_t candidates, const Since& /*since*/) const override {
        return static_cast<unsigned>(std::countr_zero(candidates));
    }
    void served(unsigned /*winner*/) override {}
};

// Whoever has asked for longest wins. Those that began together take turns.
class OldestFirstPolicy final : public Policy {
public:
    [[nodiscard]] unsigned choose(std::uint32_t candidates, const Since& since) const override {
        unsigned oldest = turn_.first(candidates);
        for (std::uint32_t rest = candidates & ~(1U << oldest); rest != 0;) {
            const unsigned next = turn_.first(rest);
            oldest = since[next] < since[oldest] ? next : oldest;
            rest &= ~(1U << next);
        }
        return oldest;
    }
    void served(unsigned winner) override { turn_.served(winner); }

private:
    RoundRobin turn_;
};

// Each bus has a policy of its own.
inline std::unique_ptr<Policy> make_policy(const Machine::Bus& bus) {
    switch (bus.policy) {
    case Machine::Bus::Policy::FixedPriority: return std::make_unique<FixedPriorityPolicy>();
    case Machine::Bus::Policy::OldestFirst: return std::make_unique<OldestFirstPolicy>();
    default: return std::make_unique<RoundRobinPolicy>();
    }
}

// Holds a platform's own policy to its contract, since a bus indexes by what it is told.
class CheckedPolicy final : public Policy {
public:
    CheckedPolicy(std::unique_ptr<Policy> policy, std::string_view bus)
        : policy_(std::move(policy)), bus_(bus) {}

    [[nodiscard]] unsigned choose(std::uint32_t candidates, const Since& since) const override {
        const unsigned chosen = policy_->choose(candidates, since);
        if (chosen >= kMostRequesters || (candidates >> chosen & 1U) == 0) {
            throw std::logic_error("the policy of " + bus_ + " chose " + std::to_string(chosen) +
                                   ", which is not asking for the bus");
        }
        return chosen;
    }
    void served(unsigned winner) override { policy_->served(winner); }

private:
    std::unique_ptr<Policy> policy_;
    std::string bus_;
};

// A platform's own policy for the bus of this name, such as "cluster0-sram" or "d-push"; or none.
using PolicyMaker = std::function<std::unique_ptr<Policy>(std::string_view bus)>;

}  // namespace npemu
