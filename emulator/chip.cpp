#include "chip.hpp"

#include <algorithm>

#include "memory/dram_channel.hpp"
#include "memory/scratch_unit.hpp"
#include "memory/sram_channel.hpp"

namespace npemu {
namespace {

using isa::Target;

constexpr std::size_t index(Target memory) { return static_cast<std::size_t>(memory); }

template <typename Module, typename Owners, typename... Arguments>
Module& add(Owners& owners, const std::string& name, Arguments&&... arguments) {
    auto module = std::make_unique<Module>(name.c_str(), std::forward<Arguments>(arguments)...);
    Module& added = *module;
    owners.push_back(std::move(module));
    return added;
}

}  // namespace

Chip::Chip(const sc_core::sc_module_name& name, Setup setup)
    : sc_module(name),
      setup_(std::move(setup)),
      calendar_("calendar", setup_.machine.me.clock_mhz),
      addresses_(setup_.machine),
      incidents_(setup_.strict, [this](Cycle cycle) { calendar_.stop_before(cycle + 1); }),
      trace_(setup_.trace ? std::make_unique<Trace>(*setup_.trace) : nullptr),
      traffic_(trace_.get()),
      services_{setup_.machine, calendar_, pool_, addresses_, incidents_, traffic_, trace_.get()} {
    host.register_b_transport(this, &Chip::b_transport);
    host.register_transport_dbg(this, &Chip::transport_dbg);
    traffic_.watch(setup_.regions, setup_.meter);

    const Machine::Bus& bus = setup_.machine.bus;
    build_engines();
    build_controllers();
    build_arbiters();
    for (unsigned cluster = 0; cluster < bus.clusters; ++cluster) {
        build_buses(text("cluster", cluster, "-s"), bus.s_words_per_cycle, bus.s_push_queue_words,
                    {Target::Scratch, Target::Sram});
    }
    build_buses("d", bus.d_words_per_cycle, bus.d_push_queue_words, {Target::Dram});
    enrol_units();
}

void Chip::build_engines() {
    std::array<EngineLoad, kEngines> loads = prepare_engines(setup_.programs, setup_.machine);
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

void Chip::build_controllers() {
    auto& scratch = add<ScratchUnit>(controllers_[index(Target::Scratch)], "scratch", services_,
                                     storage_[index(Target::Scratch)]);
    bind_engines(scratch.engines);
    for (const auto& engine : engines_) {
        engine->status(scratch);
    }
    for (unsigned channel = 0; channel < setup_.machine.sram.channels; ++channel) {
        add<SramChannel>(controllers_[index(Target::Sram)], text("sram", channel), services_,
                         storage_[index(Target::Sram)], channel);
    }
    for (unsigned channel = 0; channel < setup_.machine.dram.channels; ++channel) {
        add<DramChannel>(controllers_[index(Target::Dram)], text("dram", channel), services_,
                         storage_[index(Target::Dram)], channel);
    }
}

void Chip::build_arbiters() {
    const unsigned size = setup_.machine.cluster_size();
    for (unsigned cluster = 0; cluster < setup_.machine.bus.clusters; ++cluster) {
        auto& sram = add<CommandArbiter>(arbiters_, text("cluster", cluster, "-sram"), services_, cluster);
        auto& scratch_dram =
            add<CommandArbiter>(arbiters_, text("cluster", cluster, "-scratch-dram"), services_, cluster);
        bind_engines(sram.engines);
        bind_engines(scratch_dram.engines);
        for (const Target memory : {Target::Scratch, Target::Sram, Target::Dram}) {
            for (const auto& controller : controllers(memory)) {
                (memory == Target::Sram ? sram : scratch_dram).controllers(*controller);
            }
        }
        for (unsigned me = cluster * size; me < (cluster + 1) * size; ++me) {
            engines_[me]->sram_bus(sram);
            engines_[me]->scratch_dram_bus(scratch_dram);
        }
    }
}

void Chip::build_buses(const std::string& prefix, unsigned width, unsigned queue_words,
                       std::initializer_list<Target> served) {
    auto& push =
        add<DataBus>(buses_, prefix + "-push", services_, DataBus::Direction::Push, width, queue_words);
    auto& pull =
        add<DataBus>(buses_, prefix + "-pull", services_, DataBus::Direction::Pull, width, queue_words);
    bind_engines(push.engines);
    bind_engines(pull.engines);
    for (const Target memory : served) {
        for (const auto& controller : controllers(memory)) {
            controller->push_buses(push);
            controller->pull_buses(pull);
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
    std::for_each(controllers_.begin(), controllers_.end(), enrol_all);
    enrol_all(arbiters_);
    enrol_all(engines_);
    for (const auto& engine : engines_) {
        calendar_.wake(*engine, 0);
    }
}

Cycle Chip::next_change() const {
    Cycle next = calendar_.next_due();
    for (const auto& engine : engines_) {
        next = std::min(next, engine->next_message());
    }
    // With nothing left to happen, the run ends once its last work has landed.
    return next == kNever ? calendar_.work_until() : next;
}

Outcome Chip::settle() {
    const Cycle horizon = calendar_.horizon();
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
    if (cycles_ <= horizon && pool_.all_returned()) {
        if (std::all_of(engines_.begin(), engines_.end(),
                        [](const auto& engine) { return engine->has_ended(); })) {
            return incidents_.first_fault() ? Outcome::Fault : Outcome::Finished;
        }
        if (calendar_.next_due() == kNever) {
            return Outcome::Deadlock;
        }
    }
    cycles_ = horizon;
    return Outcome::Paused;
}

}  // namespace npemu
