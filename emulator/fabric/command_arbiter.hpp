// One command bus: it takes the heads of its MEs' command FIFOs to the controllers that have room.
#pragma once

#include "fabric/clock.hpp"
#include "fabric/ports.hpp"
#include "fabric/round_robin.hpp"
#include "probe/counters.hpp"

namespace npemu {

class CommandArbiter final : public sc_core::sc_module, public ArbiterIf, public Unit {
public:
    MultiPort<EngineIf> engines{"engines"};
    MultiPort<ControllerIf> controllers{"controllers"};

    CommandArbiter(const sc_core::sc_module_name& name, const Services& services, unsigned cluster);

    void request(Reference& ref, Cycle from) override;
    void step(Cycle now) override;

    [[nodiscard]] ArbiterCounters counters(Cycle until) const;

private:
    struct Head {
        Reference* ref = nullptr;
        Cycle from = 0;
    };

    bool has_room(Reference& ref);
    void grant(unsigned me, Cycle now);
    void send(Reference& ref, Cycle now);
    [[nodiscard]] std::int64_t blocked_edges(Cycle until) const;

    Calendar& calendar_;
    Clock clock_;
    Cycle period_;
    Cycle latency_;
    unsigned width_;
    std::array<Head, kEngines> heads_{};
    std::uint32_t requesting_ = 0;
    RoundRobin turn_;
    Cycle last_step_ = -1;
    bool blocked_ = false;  // at its last step, every request was for a full queue
    ArbiterCounters counters_;
};

}  // namespace npemu
