// What the controllers of all bus targets share: a finite command queue, and lanes on the push and pull
// buses.
#pragma once

#include "fabric/clock.hpp"
#include "fabric/data_bus.hpp"
#include "fabric/ports.hpp"
#include "fabric/queue.hpp"
#include "memory/storage.hpp"
#include "probe/counters.hpp"

namespace npemu {

// Busy times are in the controller's own clock.
struct ChannelCounters {
    std::string name;
    NPEMU_COUNTERS((Count, clocks, "clocks", "of the whole run"), (Count, accesses, "commands", "served"),
                   (double, read_busy, "clocks", "spent reading"),
                   (double, write_busy, "clocks", "spent writing"),
                   (double, turnaround, "clocks", "lost between a read and a write"),
                   (double, bank_wait, "clocks", "in which all its work was for resting banks"),
                   (Count, push_blocked, "ME cycles", "stopped by a full lane on the push bus"),
                   (Count, queue_peak, "commands", "queued at once, at most"))
    bool duplex = false;  // reads and writes have a port each
    Readings own{};       // counters that only this kind of controller has
};

class Controller : public Unit, public sc_core::sc_module, public CommandQueue {
public:
    // One for each cluster, or one for all.
    MultiPort<DataBus> push_buses{"push_buses"};
    MultiPort<DataBus> pull_buses{"pull_buses"};

    // Its lane on the push and pull buses, for one of the targets that it serves.
    void set_lane(isa::Target target, unsigned lane) { lanes_[index_of(target)] = lane; }

    [[nodiscard]] virtual ChannelCounters counters(Cycle until) const = 0;
    // Whether it will act again although no command is under way.
    [[nodiscard]] virtual bool has_work_to_come() const { return false; }
    // How many commands were waiting, over time. It is kept only while tracing.
    [[nodiscard]] LevelSeries queue_depth(Cycle until) const;

protected:
    Controller(const sc_core::sc_module_name& name, const Services& services, unsigned queue_depth,
               unsigned pull_delay);

    // A place in the queue is taken at the grant, so it is there on arrival.
    void take_place(Reference& ref);
    void free_place(const Reference& ref, Cycle now);

    void request_pull(Reference& ref, Cycle from);
    // True once the command and any data to pull are here. If not, this unit is woken when they are.
    bool has_arrived(const Reference& ref, Cycle now);
    // True if the result, if any, has somewhere to go. If not, this unit is woken when that may have changed.
    bool can_push(const Reference& ref, Cycle now);
    // The edge at which the port can start, if that is now. If not, this unit is woken when it can.
    template <typename ClockType>
    std::optional<Edge> free_edge(const Port<ClockType>& port, Cycle now) {
        Cycle start = port.free_at();
        if (start <= now) {
            const Edge edge = port.next_edge(now);
            start = port.clock().cycle_of(edge);
            if (start <= now) {
                return edge;
            }
        }
        services_.calendar.wake(*this, start);
        return std::nullopt;
    }

    // Hands a served reference to the push bus, or retires it.
    void finish(Reference& ref, Cycle now, Cycle served, Cycle ready);

    // Sends a thread data that no command has asked for.
    void push_unasked(Reference& ref, Cycle now);

    // Carries out a read, a write or an atomic.
    static void access(Storage& storage, Reference& ref);

    [[nodiscard]] const Services& services() const { return services_; }
    [[nodiscard]] ChannelCounters common_counters(Edge clocks, Cycle until) const;

private:
    void end_of_elaboration() override;
    void count_queued(int change);

    Services services_;
    BusClock bus_clock_;
    Cycle pull_delay_;
    std::array<DataBus*, kEngines> push_bus_of_{};
    std::array<DataBus*, kEngines> pull_bus_of_{};
    std::array<unsigned, isa::kTargets> lanes_{};
    std::uint64_t arrivals_ = 0;
    Count queued_ = 0;
    Count queue_peak_ = 0;
    LevelSeries depths_;
    Count accesses_ = 0;
    Cycle push_blocked_ = 0;
    Cycle blocked_since_ = kNever;
};

}  // namespace npemu
