// A shared crypto unit. Each slot's commands run in order, and the oldest command that can have a core gets
// it. A slot's hashing goes on behind its ciphering, by up to one command.
#pragma once

#include "crypto/slot.hpp"
#include "memory/controller.hpp"

namespace npemu {

class CryptoUnit final : public Controller {
public:
    CryptoUnit(const sc_core::sc_module_name& name, const Services& services);

    void accept(Reference& ref) override;
    void step(Cycle now) override;
    [[nodiscard]] ChannelCounters counters(Cycle until) const override;

private:
    // The cores of one kind.
    struct Cores {
        std::vector<Edge> free_from;
        Edge worked = 0;

        [[nodiscard]] Edge first_free() const {
            return *std::min_element(free_from.begin(), free_from.end());
        }
        Edge take(Edge from, Edge clocks);  // returns the end
        [[nodiscard]] Edge busy(Edge until) const;
    };

    struct TimedSlot {
        crypto::Slot contents;
        Edge free_from = 0;
        Edge hashed_by = 0;
        bool waits_to_hash = false;
    };

    struct Hashing {
        TimedSlot* slot;
        unsigned blocks;
        Edge from;
        Reference* result;  // that waits for it, if any
    };

    struct Result {
        Reference* ref;
        Cycle done;
    };

    bool start_commands(Cycle now);
    bool can_start(const Reference& ref, const TimedSlot& slot, Cycle now);
    void start(Reference& ref, TimedSlot& slot, Cycle now);
    Edge cipher_clocks(const Reference& ref, const crypto::Slot& slot) const;
    bool start_hashing(Cycle now);
    void hand_over_results(Cycle now);
    [[nodiscard]] bool has_come(Edge edge, Cycle now) const { return clock_.cycle_of(edge) <= now; }
    Edge wake_at(Edge edge);
    Cores& cores(crypto::Core kind) { return cores_[static_cast<std::size_t>(kind)]; }

    const Machine::Crypto& crypto_;
    Clock clock_;
    std::array<Cores, 3> cores_;
    std::vector<TimedSlot> slots_;
    // Each in the order in which they came.
    std::vector<Reference*> commands_;
    std::vector<Hashing> hashings_;
    std::vector<Result> results_;
};

}  // namespace npemu
