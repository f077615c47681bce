// How a bus chooses among those who ask for it: MEs on a command bus, and lanes on a push or pull bus.
#pragma once

#include <array>
#include <memory>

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

// Each bus has a policy of its own.
inline std::unique_ptr<Policy> make_policy(const Machine::Bus& /*bus*/) {
    return std::make_unique<RoundRobinPolicy>();
}

}  // namespace npemu
