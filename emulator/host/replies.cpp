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
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ValueCounters, longest_chain, results, repeats)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LinkCounters, nn_words, reflector_words, signals, ring_words)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stages, fifo, arbiter, queue, service, transfer)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ContextSnapshot, id, state, pc, swap_pc, signals, waits_for, waits_for_any,
                                   lm_pointers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EngineSnapshot, id, halted, flags, fifo_commands, stalled, contexts)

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
            {"stalled_by",
             by_name({"scratch", "sram", "dram", "command-bus", "extension", "sbox-miss"}, me.stalled_by)},
            {"idle_by", by_name({"scratch", "sram", "dram", "sync", "timer", "done"}, me.idle_by)},
            {"polling", me.polling},
            {"swaps", me.swaps},
            {"finished", finished},
            {"links", me.links},
            {"profile", me.profile},
            {"values", me.values ? json(*me.values) : json()}};
}

std::string unit_of(const Route& route) {
    switch (route.target) {
    case isa::Target::Sram: return text("sram", unsigned{route.controller});
    case isa::Target::Dram: return text("dram", route.controller - 1);
    default: return "scratch";
    }
}

json describe(const Route& route) {
    constexpr std::array kActions{"read",      "write",     "swap", "set", "clear",      "add", "subtract",
                                  "increment", "decrement", "get",  "put", "fast-write", "hash"};
    return {{"me", route.site.me},
            {"context", route.site.context},
            {"pc", route.site.pc},
            {"target", kTargetNames.at(static_cast<std::size_t>(route.target))},
            {"action", kActions.at(static_cast<std::size_t>(route.action))},
            {"unit", unit_of(route)},
            {"address", route.address},
            {"bytes", route.words * kWordBytes},
            {"issued", route.issued}};
}

json describe(const CompletedReference& completed) {
    const Route& route = completed.route;
    json fields = describe(route);
    fields.update({{"region", route.traffic->region},
                   {"headed", route.headed},
                   {"granted", route.granted},
                   {"started", route.started},
                   {"ready", completed.ready},
                   {"done", completed.done}});
    return fields;
}

json queue_depths(const Chip& chip) {
    json queues = json::array();
    for (unsigned memory = 0; memory < isa::kMemories; ++memory) {
        for (const auto& controller : chip.controllers(static_cast<isa::Target>(memory))) {
            const LevelSeries series = controller->queue_depth(chip.cycles());
            queues.push_back(
                {{"name", controller->basename()}, {"step", series.step()}, {"means", series.means()}});
        }
    }
    return queues;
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

json state_reply(const Chip& chip, unsigned me) {
    Microengine& engine = *chip.engines().at(me);
    json reply = engine.snapshot(chip.cycles());
    const std::optional<Site> site = engine.upcoming(chip.cycles());
    reply["upcoming"] = site ? json{site->context, site->pc} : json();
    return reply;
}

json in_flight_reply(const Chip& chip) {
    constexpr std::array kPlaces{"fifo", "queue", "service", "bus"};
    std::vector<const Route*> routes;
    for (const Route& route : chip.references().all()) {
        if (route.place != Route::Place::Gone) {
            routes.push_back(&route);
        }
    }
    const auto order = [](const Route* route) {
        return std::tuple{route->place, route->granted, route->site.me, route->issued, route->address};
    };
    std::sort(routes.begin(), routes.end(),
              [&](const Route* a, const Route* b) { return order(a) < order(b); });
    json all = json::array();
    for (const Route* route : routes) {
        all.push_back(describe(*route));
        all.back().update({{"place", kPlaces.at(static_cast<std::size_t>(route->place))},
                           {"signals", signal_numbers(route->pull.signals | route->push.signals)}});
    }
    return {{"references", all}};
}

json trace_reply(const Chip& chip) {
    constexpr std::array kStates{"executing", "aborted", "stalled"};
    if (chip.recording() == nullptr) {
        throw std::invalid_argument("the job has no trace window");
    }
    const Trace& trace = *chip.recording();
    json spans = json::array();
    for (const Span& span : trace.spans(chip.cycles())) {
        spans.push_back({span.site.me, span.site.context, kStates.at(static_cast<std::size_t>(span.state)),
                         span.start, span.cycles, span.site.pc});
    }
    json references = json::array();
    for (const CompletedReference& each : trace.references(chip.cycles())) {
        references.push_back(describe(each));
    }
    return {{"start", trace.start()},
            {"end", trace.end(chip.cycles())},
            {"spans", std::move(spans)},
            {"references", std::move(references)},
            {"queues", queue_depths(chip)}};
}

}  // namespace host
}  // namespace npemu
