#include "chip.hpp"

#include <algorithm>

#include "crypto/crypto_unit.hpp"
#include "memory/dram_channel.hpp"
#include "memory/scratch_unit.hpp"
#include "memory/sram_channel.hpp"

namespace npemu {
namespace {

using isa::Target;

template <typename Module, typename Owners, typename... Arguments>
Module& add(Owners& owners, const std::string& name, Arguments&&... arguments) {
    auto module = std::make_unique<Module>(name.c_str(), std::forward<Arguments>(arguments)...);
    Module& added = *module;
    owners.push_back(std::move(module));
    return added;
}

}  // namespace

void Setup::load(const Image& image, unsigned me, unsigned threads) {
    const bool taken =
        std::any_of(programs.begin(), programs.end(), [me](const Program& each) { return each.me == me; });
    if (me >= kEngines || taken || threads == 0 || threads > image.contexts) {
        throw std::out_of_range(text("cannot run ", threads, " threads on ME ", me, ": the image has ",
                                     image.contexts, " contexts, and each of MEs 0 to 15 takes one program"));
    }
    programs.push_back({me, image.words, threads, image.contexts, image.nn_self});
    for (const InitialData& each : image.data) {
        data.emplace_back(each).me = me;
    }
}

Chip::Chip(const sc_core::sc_module_name& name, Setup setup)
    : sc_module(name),
      setup_(std::move(setup)),
      calendar_("calendar", setup_.machine.me.clock_mhz),
      addresses_(setup_.machine),
      incidents_(setup_.strict, [this](Cycle cycle) { calendar_.stop_before(cycle + 1); }),
      trace_(setup_.trace ? std::make_unique<Trace>(*setup_.trace) : nullptr),
      traffic_(trace_.get()),
      services_{setup_.machine, calendar_, pool_,        addresses_,
                incidents_,     traffic_,  trace_.get(), setup_.policy} {
    host.register_b_transport(this, &Chip::b_transport);
    host.register_transport_dbg(this, &Chip::transport_dbg);
    traffic_.watch(setup_.regions, setup_.meter);

    std::array<EngineLoad, kEngines> loads =
        prepare_engines(setup_.programs, setup_.machine, setup_.media.value_or(MediaSetup{}).receivers);
    const std::set<Target> used = loads.front().targets;
    build_engines(std::move(loads));
    build_controllers();
    build_optional_controllers(used);
    for (unsigned cluster = 0; cluster < setup_.machine.bus.clusters; ++cluster) {
        for (unsigned command_bus = 0; command_bus < kCommandBuses.size(); ++command_bus) {
            build_arbiter(cluster, command_bus);
        }
        build_data_bus({DataSide::S, DataBus::Direction::Push, cluster});
        build_data_bus({DataSide::S, DataBus::Direction::Pull, cluster});
    }
    build_data_bus({DataSide::D, DataBus::Direction::Push, std::nullopt});
    build_data_bus({DataSide::D, DataBus::Direction::Pull, std::nullopt});
    enrol_units();
    write_initial_data();
}

void Chip::build_engines(std::array<EngineLoad, kEngines> loads) {
    for (unsigned me = 0; me < kEngines; ++me) {
        auto& engine =
            add<Microengine>(engines_, text("me", me), services_, me, std::move(loads[me]), setup_.lockstep);
        if (setup_.probe_values) {
            engine.start_value_probe();
        }
        if (me != 0) {
            engine.previous_neighbor(*engines_[me - 1]);
            engines_[me - 1]->next_neighbor(engine);
        }
    }
}

// Each target with a queue of its own gets its controllers here. The table of targets does the wiring.
void Chip::build_controllers() {
    auto& scratch = add<ScratchUnit>(controllers_[index_of(Target::Scratch)], "scratch", services_,
                                     storage_[index_of(Target::Scratch)]);
    bind_engines(scratch.engines);
    for (const auto& engine : engines_) {
        engine->status(scratch);
    }
    for (unsigned channel = 0; channel < setup_.machine.sram.channels; ++channel) {
        add<SramChannel>(controllers_[index_of(Target::Sram)], text("sram", channel), services_,
                         storage_[index_of(Target::Sram)]);
    }
    for (unsigned channel = 0; channel < setup_.machine.dram.channels; ++channel) {
        add<DramChannel>(controllers_[index_of(Target::Dram)], text("dram", channel), services_,
                         storage_[index_of(Target::Dram)]);
    }
}

void Chip::build_optional_controllers(const std::set<Target>& used) {
    if (setup_.media || used.contains(Target::Msf)) {
        media_ = &add<Msf>(controllers_[index_of(Target::Msf)], "msf", services_, setup_.media);
    }
    for (unsigned unit = 0; used.contains(Target::Crypto) && unit < setup_.machine.crypto_units(); ++unit) {
#ifdef NPEMU_HAS_CRYPTOPP
        crypto_units_.members.push_back(
            &add<CryptoUnit>(controllers_[index_of(Target::Crypto)], text("crypto", unit), services_));
#else
        throw std::invalid_argument(
            "this emulator was built without Crypto++, so it has no crypto unit; install Crypto++ and build "
            "it again");
#endif
    }
    if (setup_.pci) {
        controllers_[index_of(Target::Pci)].push_back(setup_.pci("pci", services_));
    }
}

void Chip::build_arbiter(unsigned cluster, unsigned command_bus) {
    auto& arbiter = add<CommandArbiter>(
        arbiters_, text("cluster", cluster, "-", kCommandBuses.at(command_bus)), services_, cluster);
    bind_engines(arbiter.engines);
    for (const Target target : kAllTargets) {
        const TargetRow& row = row_of(target);
        if (row.command_bus != command_bus || (row.optional && controllers(target).empty())) {
            continue;
        }
        if (controllers(row.served_by).empty()) {
            throw std::logic_error(text("build_controllers() makes no controller for ", row.name));
        }
        unsigned first = addresses_.first_controller(row.served_by);
        for (const auto& controller : controllers(target)) {
            const unsigned number = arbiter.attach(target, *controller);
            first = controller == controllers(target).front() ? number : first;
        }
        addresses_.set_first_controller(target, first);
    }
    const unsigned size = setup_.machine.cluster_size();
    for (unsigned me = cluster * size; me < (cluster + 1) * size; ++me) {
        engines_[me]->command_buses(arbiter);
    }
}

// A controller has one lane for each target that it serves.
void Chip::build_data_bus(const DataBus::Wiring& wiring) {
    const bool pushes = wiring.direction == DataBus::Direction::Push;
    const std::string name = text(wiring.cluster ? text("cluster", *wiring.cluster, "-") : "",
                                  wiring.side == DataSide::S ? "s" : "d", pushes ? "-push" : "-pull");
    auto& bus = add<DataBus>(buses_, name, services_, wiring);
    bind_engines(bus.engines);
    if (media_ != nullptr) {
        bus.buffers(*media_);
    }
    for (const Target owner : kAllTargets) {
        if (row_of(owner).data_bus != wiring.side) {
            continue;
        }
        for (const auto& controller : controllers(owner)) {
            (pushes ? controller->push_buses : controller->pull_buses)(bus);
            for (const Target target : kAllTargets) {
                if (row_of(target).served_by == owner) {
                    controller->set_lane(target, bus.add_lane(owner));
                }
            }
        }
    }
}

void Chip::bind_engines(MultiPort<EngineIf>& port) {
    for (const auto& engine : engines_) {
        port(*engine);
    }
}

// Within a cycle, units act from the far end of a reference's path back to the MEs. So a place that is
// freed in one cycle can be taken in the same cycle.
void Chip::enrol_units() {
    const auto enrol_all = [this](const auto& modules) {
        for (const auto& module : modules) {
            calendar_.enrol(*module);
        }
    };
    enrol_all(buses_);
    for (const Target target : kAllTargets) {
        target == Target::Crypto ? calendar_.enrol_together(crypto_units_) : enrol_all(controllers(target));
    }
    enrol_all(arbiters_);
    enrol_all(engines_);
    for (const auto& engine : engines_) {
        calendar_.wake(*engine, 0);
    }
}

const Controller& Chip::controller_of(const Route& route) const {
    return *controllers(row_of(route.target).served_by)
                .at(route.controller - addresses_.first_controller(route.target));
}

Cycle Chip::next_change() const {
    Cycle next = calendar_.next_due();
    for (const auto& engine : engines_) {
        next = std::min(next, engine->next_message());
    }
    // With nothing left to happen, the run ends once its last work has landed.
    return next == kNever ? calendar_.work_until() : next;
}

// No command is under way, and no controller has anything of its own to come.
bool Chip::is_quiet() const {
    return pool_.all_returned() &&
           std::all_of(controllers_.begin(), controllers_.end(), [](const auto& channels) {
               return std::none_of(channels.begin(), channels.end(),
                                   std::mem_fn(&Controller::has_work_to_come));
           });
}

Outcome Chip::settle() {
    const Cycle horizon = calendar_.reached();
    for (const auto& engine : engines_) {
        // A timer that a thread left behind must not fire after the end of the run.
        engine->settle(engine->has_ended() ? std::min(horizon, calendar_.work_until())
                                           : std::min(horizon, kNever - 1));
    }
    if (const auto& fault = incidents_.first_fault(); fault && fault->cycle < horizon) {
        cycles_ = fault->cycle;
        return Outcome::Fault;
    }
    cycles_ = calendar_.work_until();
    if (cycles_ <= horizon && is_quiet()) {
        if (std::all_of(engines_.begin(), engines_.end(),
                        [](const auto& engine) { return engine->has_ended(); })) {
            return incidents_.first_fault() ? Outcome::Fault : Outcome::Finished;
        }
        // The calendar is no guide: it may still hold the wake-up for a timer that has been cancelled.
        if (std::none_of(engines_.begin(), engines_.end(), std::mem_fn(&Microengine::may_resume))) {
            return Outcome::Deadlock;
        }
    }
    cycles_ = horizon == kNever ? std::max(cycles_, calendar_.present()) : horizon;
    return Outcome::Paused;
}

}  // namespace npemu
