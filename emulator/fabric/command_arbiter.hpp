// One command bus: it takes the heads of its MEs' command FIFOs to the controllers that have room.
#pragma once

#include <set>

#include "fabric/clock.hpp"
#include "fabric/policy.hpp"
#include "fabric/ports.hpp"
#include "probe/counters.hpp"

namespace npemu {

struct ArbiterCounters {
    std::string name;
    unsigned cluster = 0;
    NPEMU_COUNTERS((Count, cycles, "bus cycles", "of the whole run"),
                   (Count, granted, "bus cycles", "for which a grant held the bus"),
                   (Count, idle_empty, "bus cycles", "in which no ME asked: all that are left"),
                   (Count, idle_queue_full, "bus cycles", "in which every request was for a full queue"),
                   (Count, commands, "commands", "granted"))
};

// How one ME has fared at a command bus. The ME reports it.
struct EngineShare {
    Count commands = 0;
    Cycle waited = 0, longest_wait = 0;
    Count most_overtaken = 0;

    void add_wait(Cycle wait, Count overtaken) {
        waited += wait;
        longest_wait = std::max(longest_wait, wait);
        most_overtaken = std::max(most_overtaken, overtaken);
    }
};

class CommandArbiter final : public Unit, public sc_core::sc_module, public virtual sc_core::sc_interface {
public:
    MultiPort<EngineIf> engines{"engines"};
    MultiPort<CommandQueue> controllers{"controllers"};

    CommandArbiter(const sc_core::sc_module_name& name, const Services& services, unsigned cluster);

    // An ME's FIFO has a new head, which may be granted from that cycle on.
    void request(Reference& ref, Cycle from);
    [[nodiscard]] bool is_holding(unsigned me) const { return bit(held_, me); }
    void step(Cycle now) override;

    // Binds the next of a target's controllers, and returns its number on this bus.
    unsigned attach(isa::Target target, CommandQueue& controller);
    [[nodiscard]] const std::set<isa::Target>& serves() const { return serves_; }
    [[nodiscard]] ArbiterCounters counters(Cycle until) const;
    [[nodiscard]] EngineShare share(unsigned me, Cycle until) const;

private:
    struct Destination {
        CommandQueue* queue = nullptr;
        std::uint32_t wanted_by = 0;  // MEs, a bit each, whether or not their request has arrived
        Count grants = 0;
    };

    struct Head {
        Reference* ref = nullptr;
        Destination* destination = nullptr;
        Count grants_before = 0, destination_grants_before = 0;  // when its request arrived
    };

    void admit_requests(Cycle now);
    std::uint32_t held_with(unsigned me);
    [[nodiscard]] Count overtaken(unsigned me) const;
    void grant(unsigned me, Cycle now);
    void send(Reference& ref, Cycle now);

    Calendar& calendar_;
    BusClock clock_;
    unsigned hold_;  // bus cycles for which a grant keeps the bus
    Cycle hold_cycles_;
    Cycle latency_;
    unsigned width_;
    unsigned cluster_;

    // Sets of MEs, a bit each.
    std::uint32_t coming_ = 0;  // their request has not reached the arbiter yet
    std::uint32_t waiting_ = 0;
    std::uint32_t held_ = 0;  // their command has found its queue full

    std::unique_ptr<Policy> policy_;
    Cycle last_step_ = -1;
    Cycle free_at_ = 0;
    bool blocked_ = false;  // at its last step, every request was for a full queue
    Cycle blocked_cycles_ = 0;
    ArbiterCounters counters_;
    std::array<Head, kEngines> heads_{};
    std::array<EngineShare, kEngines> shares_{};
    Policy::Since since_{};
    std::vector<Destination> destinations_;  // by controller
    Destination bypass_;                     // for fast writes, which need no place in a queue
    std::set<isa::Target> serves_;
};

}  // namespace npemu
