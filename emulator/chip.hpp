// The whole chip: its modules, and how they are bound together.
#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <memory>
#include <systemc>
#include <tlm>

#include "engine/microengine.hpp"
#include "fabric/command_arbiter.hpp"
#include "fabric/data_bus.hpp"
#include "image.hpp"
#include "media/msf.hpp"
#include "memory/controller.hpp"

namespace npemu {

// How the host socket lays out the four bytes of a word. TLM-2.0's convention is the host's own order.
enum class ByteOrder : std::uint8_t { BigEndian, Host };

using ControllerMaker =
    std::function<std::unique_ptr<Controller>(const char* name, const Services& services)>;

struct Setup {
    Machine machine{};
    std::vector<Program> programs;
    std::vector<Region> regions;
    std::string meter;
    bool strict = false;
    bool lockstep = false;
    bool probe_values = false;
    std::optional<TraceWindow> trace;
    std::optional<MediaSetup> media{};  // if the platform will offer frames
    std::vector<InitialData> data{};
    ByteOrder byte_order = ByteOrder::BigEndian;
    PolicyMaker policy{};   // in place of machine.bus.policy
    ControllerMaker pci{};  // a bus target of the platform's own, which the pci commands reach

    // Gives an ME the image's words and its initial data.
    void load(const Image& image, unsigned me, unsigned threads = 1);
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
    // Call this when sc_start() has returned, before looking at anything. The run can go on afterwards.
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
    // None unless the setup has `media`, or a program has a command for it.
    [[nodiscard]] Msf* media() const { return media_; }
    [[nodiscard]] const TrafficProbe& traffic() const { return traffic_; }
    [[nodiscard]] const ReferencePool& references() const { return pool_; }
    [[nodiscard]] const Trace* recording() const { return trace_.get(); }
    [[nodiscard]] const Incidents& incidents() const { return incidents_; }

private:
    void build_engines(std::array<EngineLoad, kEngines> loads);
    void build_controllers();
    void build_optional_controllers(const std::set<isa::Target>& used);
    void build_arbiter(unsigned cluster, unsigned command_bus);
    void build_data_bus(const DataBus::Wiring& wiring);
    void bind_engines(MultiPort<EngineIf>& port);
    void enrol_units();
    [[nodiscard]] bool is_quiet() const;
    void write_initial_data();

    void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
    unsigned transport_dbg(tlm::tlm_generic_payload& payload);
    std::span<Word> words_of(Space space, unsigned me);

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
    Msf* media_ = nullptr;
    UnitGroup crypto_units_;  // there may be more of them than the calendar has places left
};

}  // namespace npemu
