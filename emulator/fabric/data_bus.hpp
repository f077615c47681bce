// A push bus carries data into MEs' in-registers, and a pull bus out of their out-registers. Each unit on
// it has a lane of its own, a FIFO. Lanes take turns, and a burst keeps the bus to its end.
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

class DataBus final : public Unit, public sc_core::sc_module, public virtual sc_core::sc_interface {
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
    sc_core::sc_port<BufferIf, 1, sc_core::SC_ZERO_OR_MORE_BOUND> buffers{"buffers"};

    DataBus(const sc_core::sc_module_name& name, const Services& services, Wiring wiring);

    // Gives a target's controller the next lane.
    unsigned add_lane(isa::Target target);
    [[nodiscard]] const Wiring& wiring() const { return wiring_; }

    void offer(unsigned lane, Reference& ref, Cycle ready);
    // If the lane is full, the unit is woken when something leaves it.
    bool is_full(unsigned lane, Cycle now, Unit& unit);
    void step(Cycle now) override;

    [[nodiscard]] BusCounters counters(Cycle until) const;

private:
    struct Transfer {
        Reference* ref;
        Cycle ready;
        unsigned words;
    };

    // Transfers that are not ready yet are still in their unit's pipeline, and take no room in the FIFO.
    struct alignas(64) Lane {
        unsigned words = 0;    // of them all
        unsigned waiting = 0;  // the first so many have been seen to be ready
        unsigned waiting_words = 0;
        Unit* stopped = nullptr;
        Queue<Transfer> transfers;
    };

    [[nodiscard]] Cycle first_ready() const { return std::min(since_[leader_], others_ready_); }
    void choose_leader(Cycle now);
    Transfer take(Cycle now);
    [[gnu::noinline]] void finish_at_buffer(Reference& ref, Cycle ready, Cycle done);
    void finish_push(Reference& ref, Cycle ready, Cycle done);
    void finish_pull(Reference& ref, Cycle ready, Cycle done);

    Calendar& calendar_;
    TrafficProbe& traffic_;
    ReferencePool& pool_;
    Wiring wiring_;
    Port<BusClock> port_;
    Edge latency_;
    unsigned queue_words_;
    std::uint32_t in_use_ = 0;
    unsigned leader_ = 0;          // the lane that was served last, which usually goes again
    Cycle others_ready_ = kNever;  // no other lane is ready before this
    std::unique_ptr<Policy> policy_;
    Policy::Since since_{};  // when the first transfer in each lane is ready, if ever
    std::array<Lane, kLanes> lanes_;
    unsigned lanes_given_ = 0;
    Count second_words_ = 0;  // that crossed beside another, to or from a buffer
};

}  // namespace npemu
