// The whole chip: its modules, and how they are bound together.
#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <memory>
#include <systemc>
#include <tlm>

#include "engine/microengine.hpp"
#include "fabric/command_arbiter.hpp"
#include "fabric/data_bus.hpp"
#include "memory/controller.hpp"

namespace npemu {

// What the host socket can reach. Every space is addressed in bytes and holds big-endian words.
enum class Space : std::uint8_t { Scratch, Sram, Dram, Local, GprA, GprB, SIn, DIn, SOut, DOut, Nn };

constexpr std::uint64_t host_address(Space space, unsigned me, Word address) {
    return std::uint64_t{static_cast<unsigned>(space)} << 40 | std::uint64_t{me} << 32 | address;
}

struct Setup {
    Machine machine{};
    std::vector<Program> programs;
    std::vector<Region> regions;
    std::string meter;
    bool strict = false;
    bool lockstep = false;
    bool probe_values = false;
    std::optional<TraceWindow> trace;
};

enum class Outcome : std::uint8_t { Paused, Finished, Deadlock, Fault };

// The programs start at SystemC time 0.
class Chip : public sc_core::sc_module {
public:
    template <typename Module>
    using Modules = std::vector<std::unique_ptr<Module>>;

    // Loads and dumps, at host_address(). They take no simulated time.
    tlm_utils::simple_target_socket<Chip> host{"host"};

    Chip(const sc_core::sc_module_name& name, Setup setup);

    // For a host that owns the simulation: the next sc_start() returns before this cycle is simulated.
    void run_until(Cycle cycle) { calendar_.run_until(cycle); }
    // Call this when sc_start() has returned, before looking at anything.
    Outcome settle();
    [[nodiscard]] Cycle cycles() const { return cycles_; }
    // Nothing happens between cycles() and this one.
    [[nodiscard]] Cycle next_change() const;

    [[nodiscard]] const Setup& setup() const { return setup_; }
    [[nodiscard]] const Modules<Microengine>& engines() const { return engines_; }
    [[nodiscard]] const Modules<CommandArbiter>& arbiters() const { return arbiters_; }
    [[nodiscard]] const Modules<DataBus>& buses() const { return buses_; }
    [[nodiscard]] const Modules<Controller>& controllers(isa::Target target) const {
        return controllers_.at(index_of(target));
    }
    [[nodiscard]] const Controller& controller_of(const Route& route) const;
    [[nodiscard]] const TrafficProbe& traffic() const { return traffic_; }
    [[nodiscard]] const ReferencePool& references() const { return pool_; }
    [[nodiscard]] const Trace* recording() const { return trace_.get(); }
    [[nodiscard]] const Incidents& incidents() const { return incidents_; }

private:
    void build_engines();
    void build_controllers();
    void build_arbiter(unsigned cluster, unsigned command_bus);
    void build_data_bus(const DataBus::Wiring& wiring);
    void bind_engines(MultiPort<EngineIf>& port);
    void enrol_units();

    void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
    unsigned transport_dbg(tlm::tlm_generic_payload& payload);
    std::span<Word> engine_words(Space space, unsigned me);

    Setup setup_;
    Calendar calendar_;
    ReferencePool pool_;
    AddressMap addresses_;
    Incidents incidents_;
    std::unique_ptr<Trace> trace_;
    TrafficProbe traffic_;
    Services services_;
    Cycle cycles_ = 0;

    std::array<Storage, isa::kMemories> storage_;
    Modules<Microengine> engines_;
    std::array<Modules<Controller>, isa::kTargets> controllers_;  // none for a target that another serves
    Modules<CommandArbiter> arbiters_;
    Modules<DataBus> buses_;
};

}  // namespace npemu
