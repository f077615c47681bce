#include "host/replies.hpp"

namespace npemu {

using nlohmann::json;

namespace isa {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Flags, negative, zero, overflow, carry)
}  // namespace isa

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ArbiterCounters, name, cluster, cycles, granted, idle_empty,
                                   idle_queue_full, commands)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BusCounters, name, cycles, busy, words)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChannelCounters, name, clocks, accesses, read_busy, write_busy, turnaround,
                                   bank_wait, push_blocked, queue_peak)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, executing, aborted, stalled, idle)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LinkCounters, nn_words, reflector_words, signals, ring_words)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stages, fifo, arbiter, queue, service, transfer)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ContextSnapshot, id, state, pc, swap_pc, signals, waits_for, waits_for_any,
                                   lm_pointers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EngineSnapshot, id, halted, flags, fifo_commands, contexts)

namespace host {
namespace {

constexpr std::array<const char*, isa::kTargets> kTargetNames{"scratch", "sram", "dram", "cap", "hash"};

template <std::size_t Size>
json by_name(const std::array<const char*, Size>& names, const std::array<Count, Size>& counts) {
    json object;
    for (std::size_t index = 0; index < Size; ++index) {
        object[names[index]] = counts[index];
    }
    return object;
}

json describe(const Incident& incident) {
    return {{"kind", incident.kind},  {"message", incident.message},
            {"me", incident.site.me}, {"context", incident.site.context},
            {"pc", incident.site.pc}, {"cycle", incident.cycle},
            {"count", incident.count}};
}

json describe(const Latency& latency) {
    json histogram = json::array();
    for (unsigned bin = 0; bin < Latency::kBins; ++bin) {
        if (latency.histogram[bin] != 0) {
            histogram.push_back({Latency::bin_start(bin), latency.histogram[bin]});
        }
    }
    return {{"count", latency.count},
            {"min", latency.count != 0 ? latency.min : 0},
            {"max", latency.max},
            {"total", latency.total},
            {"histogram", histogram}};
}

json describe(const Traffic& traffic) {
    return {{"reads", traffic.read_latency.count},
            {"writes", traffic.write_latency.count},
            {"read_bytes", traffic.read_bytes},
            {"write_bytes", traffic.write_bytes},
            {"read_latency", describe(traffic.read_latency)},
            {"write_latency", describe(traffic.write_latency)},
            {"stages", traffic.stages},
            {"exposed", traffic.exposed}};
}

json describe(const EngineCounters& me) {
    json finished = json::array();
    for (const std::optional<Cycle>& cycle : me.finished) {
        finished.push_back(cycle ? json(*cycle) : json());
    }
    return {{"id", me.id},
            {"executing", me.executing},
            {"aborted", me.aborted},
            {"stalled", me.stalled},
            {"idle", me.idle},
            {"stalled_by", by_name({"scratch", "sram", "dram", "command-bus"}, me.stalled_by)},
            {"idle_by", by_name({"scratch", "sram", "dram", "sync", "timer", "done"}, me.idle_by)},
            {"polling", me.polling},
            {"swaps", me.swaps},
            {"finished", finished},
            {"links", me.links},
            {"profile", me.profile}};
}

template <typename Modules>
json counters_of(const Modules& modules, Cycle until) {
    json all = json::array();
    for (const auto& module : modules) {
        all.push_back(module->counters(until));
    }
    return all;
}

void add_traffic(json& reply, const Chip& chip) {
    for (unsigned number = 0; number < isa::kTargets; ++number) {
        const auto target = static_cast<isa::Target>(number);
        json& entry = reply[number < isa::kMemories ? "memories" : "units"][kTargetNames[number]];
        entry = describe(chip.traffic().of_target(target));
        if (number < isa::kMemories) {
            entry["channels"] = counters_of(chip.controllers(target), chip.cycles());
        }
    }
    reply["regions"] = json::object();
    for (const auto& [name, traffic] : chip.traffic().by_region()) {
        reply["regions"][name] = describe(traffic);
    }
    reply["progress"] = chip.traffic().progress();
}

}  // namespace

json stop_reply(const Chip& chip, Outcome outcome) {
    constexpr std::array kReasons{"paused", "finished", "deadlock", "fault"};
    const std::optional<Incident>& fault = chip.incidents().first_fault();
    return {{"reason", kReasons.at(static_cast<std::size_t>(outcome))},
            {"cycle", chip.cycles()},
            {"metered_bytes", chip.traffic().metered_bytes()},
            {"fault", fault && outcome == Outcome::Fault ? describe(*fault) : json()}};
}

json counters_reply(const Chip& chip) {
    json reply{{"cycles", chip.cycles()},
               {"mes", json::array()},
               {"arbiters", counters_of(chip.arbiters(), chip.cycles())},
               {"buses", counters_of(chip.buses(), chip.cycles())},
               {"hazards", json::array()}};
    for (const Program& program : chip.setup().programs) {
        reply["mes"].push_back(describe(chip.engines()[program.me]->counters(chip.cycles())));
    }
    for (const Incident& hazard : chip.incidents().hazards()) {
        reply["hazards"].push_back(describe(hazard));
    }
    add_traffic(reply, chip);
    return reply;
}

json state_reply(const Chip& chip, unsigned me) { return chip.engines().at(me)->snapshot(chip.cycles()); }

}  // namespace host
}  // namespace npemu
