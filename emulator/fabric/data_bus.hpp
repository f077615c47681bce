// A push bus carries data into MEs' in-registers, and a pull bus out of their out-registers. Lanes take
// turns, and a burst keeps the bus to its end.
#pragma once

#include <set>

#include "fabric/clock.hpp"
#include "fabric/policy.hpp"
#include "fabric/ports.hpp"
#include "fabric/queue.hpp"
#include "probe/counters.hpp"

namespace npemu {

struct BusCounters {
    std::string name;
    NPEMU_COUNTERS((Count, cycles, "bus cycles", "of the whole run"),
                   (double, busy, "bus cycles", "spent moving words"), (Count, words, "words", "moved"))
};

class DataBus final : public sc_core::sc_module, public DataBusIf, public Unit {
public:
    enum class Direction : std::uint8_t { Push, Pull };
    static constexpr unsigned kLanes = Policy::kMostRequesters;

    struct Wiring {
        DataSide side;
        Direction direction;
        std::optional<unsigned> cluster;  // none: it reaches every ME
        std::set<isa::Target> serves{};
    };

    MultiPort<EngineIf> engines{"engines"};

    DataBus(const sc_core::sc_module_name& name, const Services& services, Wiring wiring);

    // Gives a target's controller the next lane.
    unsigned add_lane(isa::Target target);
    [[nodiscard]] const Wiring& wiring() const { return wiring_; }

    void offer(unsigned lane, Reference& ref, Cycle ready) override;
    bool is_full(unsigned lane, Cycle now, Unit& unit) override;
    void step(Cycle now) override;

    [[nodiscard]] BusCounters counters(Cycle until) const;

private:
    struct Transfer {
        Reference* ref;
        Cycle ready;
        unsigned words;
    };

    // Transfers that are not ready yet are still in their unit's pipeline, and take no room in the FIFO.
    struct Lane {
        Queue<Transfer> transfers;
        std::size_t waiting = 0;
        unsigned waiting_words = 0;
        Unit* stopped = nullptr;
    };

    Transfer take(unsigned index, Cycle now);
    void finish_push(Reference& ref, Cycle ready, Cycle done);
    void finish_pull(Reference& ref, Cycle ready, Cycle done);
    [[nodiscard]] Cycle first_ready() const;
    [[nodiscard]] std::uint32_t ready_lanes(Cycle now) const;

    Calendar& calendar_;
    TrafficProbe& traffic_;
    Wiring wiring_;
    Port<BusClock> port_;
    Edge latency_;
    unsigned queue_words_;
    std::uint32_t in_use_ = 0;
    std::unique_ptr<Policy> policy_;
    std::vector<Lane> lanes_;
    Policy::Since since_{};  // when the first transfer in each lane is ready
};

}  // namespace npemu
