#include "host/replies.hpp"

#include <boost/algorithm/hex.hpp>

namespace npemu {

using nlohmann::json;

namespace isa {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Flags, negative, zero, overflow, carry)
}  // namespace isa

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, executing, aborted, stalled, idle)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ValueCounters, longest_chain, results, repeats)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stages, fifo, arbiter, queue, service, transfer)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ContextSnapshot, id, state, pc, swap_pc, signals, waits_for, waits_for_any,
                                   lm_pointers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EngineSnapshot, id, halted, flags, fifo_commands, stalled, contexts)

namespace host {
namespace {

json value_of(const auto& variant) {
    return std::visit([](const auto& value) { return json(value); }, variant);
}

template <typename T>
json or_null(const std::optional<T>& value) {
    return value ? json(*value) : json();
}

json values_of(const Readings& readings) {
    json values = json::object();
    for (const Reading& reading : readings) {
        values[reading.name] = value_of(reading.value);
    }
    return values;
}

json meanings_of(const Readings& readings) {
    json meanings = json::array();
    for (const Reading& reading : readings) {
        meanings.push_back(
            {{"name", reading.name}, {"unit", reading.unit}, {"description", reading.description}});
    }
    return meanings;
}

// A unit's counters, beside the other fields of its entry.
json with_counters(json fields, const Readings& readings) {
    fields.update(values_of(readings));
    return fields;
}

json names_of(const std::set<isa::Target>& targets) {
    json names = json::array();
    for (const isa::Target target : targets) {
        names.push_back(row_of(target).name);
    }
    return names;
}

json stalls_by_name(const EngineCounters& me) {
    json stalls;
    for (unsigned cause = 0; cause < me.stalled_by.size(); ++cause) {
        stalls[cause < kQueues ? kCauseNames.at(cause)
                               : EngineCounters::kOtherStallNames.at(cause - kQueues)] = me.stalled_by[cause];
    }
    return stalls;
}

json idle_by_name(const EngineCounters& me) {
    json idle{{"done", me.idle_by[EngineCounters::kDone]}};
    for (unsigned cause = 0; cause < kCauses; ++cause) {
        idle[kCauseNames.at(cause)] = me.idle_by[cause];
    }
    return idle;
}

json describe(const Incident& incident) {
    json operands = json::object();
    for (const auto& [name, value] : incident.detail.operands) {
        operands[std::string(name)] = value_of(value);
    }
    return {{"kind", incident.kind},
            {"pattern", incident.detail.pattern},
            {"operands", operands},
            {"me", incident.site.me},
            {"context", incident.site.context},
            {"pc", incident.site.pc},
            {"cycle", incident.cycle},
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

// The causes of targets that this chip lacks are left out.
json only_present(json causes, const Chip& chip) {
    for (const isa::Target target : kAllTargets) {
        if (row_of(target).optional && chip.controllers(target).empty()) {
            causes.erase(row_of(target).name);
        }
    }
    return causes;
}

json describe(const Msf& media) {
    const MediaEvents held = media.held();
    return {{"fed", media.fed()},
            {"offered", media.totals().rx_frames},
            {"dropped", media.totals().rx_dropped},
            {"sent", media.totals().tx_frames},
            {"held", held.received.size() + held.sent.size()},
            {"moving", media.is_moving()},
            {"last_move", media.last_move()}};
}

json describe(const EngineCounters& me, const Chip& chip) {
    json finished = json::array();
    for (const std::optional<Cycle>& cycle : me.finished) {
        finished.push_back(or_null(cycle));
    }
    return with_counters({{"id", me.id},
                          {"stalled_by", only_present(stalls_by_name(me), chip)},
                          {"idle_by", only_present(idle_by_name(me), chip)},
                          {"finished", finished},
                          {"links", values_of(me.links.readings())},
                          {"profile", me.profile},
                          {"values", or_null(me.values)}},
                         me.readings());
}

json describe(const CommandArbiter& arbiter, Cycle until) {
    const ArbiterCounters counters = arbiter.counters(until);
    return with_counters(
        {{"name", counters.name}, {"cluster", counters.cluster}, {"serves", names_of(arbiter.serves())}},
        counters.readings());
}

json describe(const DataBus& bus, Cycle until) {
    const DataBus::Wiring& wiring = bus.wiring();
    return with_counters({{"name", bus.basename()},
                          {"cluster", or_null(wiring.cluster)},
                          {"side", wiring.side == DataSide::S ? "S" : "D"},
                          {"direction", wiring.direction == DataBus::Direction::Push ? "push" : "pull"},
                          {"serves", names_of(wiring.serves)}},
                         bus.counters(until).readings());
}

json describe(const Controller& controller, Cycle until) {
    const ChannelCounters counters = controller.counters(until);
    return with_counters(
        with_counters({{"name", counters.name}, {"duplex", counters.duplex}}, counters.readings()),
        counters.own);
}

json describe(const Route& route, const Chip& chip) {
    constexpr std::array kActions{
        "read",      "write",   "swap",   "set",        "clear",      "add",        "subtract", "increment",
        "decrement", "get",     "put",    "fast-write", "hash",       "unmodelled", "status",   "write-key",
        "write-iv",  "read-iv", "cipher", "hash",       "write-hash", "read-hash",  "hmac"};
    return {{"me", route.site.me},
            {"context", route.site.context},
            {"pc", route.site.pc},
            {"target", row_of(route.target).name},
            {"action", kActions.at(static_cast<std::size_t>(route.action))},
            {"unit", chip.controller_of(route).basename()},
            {"address", route.address},
            {"bytes", route.words * kWordBytes},
            {"issued", route.issued}};
}

json describe(const CompletedReference& completed, const Chip& chip) {
    const Route& route = completed.route;
    json fields = describe(route, chip);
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
    for (const isa::Target target : kAllTargets) {
        for (const auto& controller : chip.controllers(target)) {
            const LevelSeries series = controller->queue_depth(chip.cycles());
            queues.push_back({{"name", controller->basename()},
                              {"target", row_of(target).name},
                              {"step", series.step()},
                              {"means", series.means()}});
        }
    }
    return queues;
}

template <typename Modules>
json counters_of(const Modules& modules, Cycle until) {
    json all = json::array();
    for (const auto& module : modules) {
        all.push_back(describe(*module, until));
    }
    return all;
}

// What each counter means, by kind of unit, and by target for those that only its controllers have.
json glossary(const Chip& chip) {
    json kinds{{"me", meanings_of(EngineCounters{}.readings())},
               {"links", meanings_of(LinkCounters{}.readings())},
               {"arbiter", meanings_of(ArbiterCounters{}.readings())},
               {"bus", meanings_of(BusCounters{}.readings())},
               {"channel", meanings_of(ChannelCounters{}.readings())}};
    for (const isa::Target target : kAllTargets) {
        if (!chip.controllers(target).empty()) {
            kinds[row_of(target).name] =
                meanings_of(chip.controllers(target).front()->counters(chip.cycles()).own);
        }
    }
    return kinds;
}

void add_traffic(json& reply, const Chip& chip) {
    for (const isa::Target target : kAllTargets) {
        if (has_controllers(target) && chip.controllers(target).empty()) {
            continue;
        }
        json& entry = reply[has_controllers(target) ? "memories" : "units"][row_of(target).name];
        entry = describe(chip.traffic().of_target(target));
        if (has_controllers(target)) {
            entry["channels"] = counters_of(chip.controllers(target), chip.cycles());
        }
    }
    reply["regions"] = json::object();
    for (const auto& [name, traffic] : chip.traffic().by_region()) {
        reply["regions"][name] = describe(traffic);
    }
    json& spans = reply["region_spans"] = json::array();
    for (const RegionSpan& span : chip.traffic().region_spans()) {
        spans.push_back(span.first == kNever ? json() : json{span.first, span.last});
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
            {"fault", fault && outcome == Outcome::Fault ? describe(*fault) : json()},
            {"media", chip.setup().media ? describe(*chip.media()) : json()}};
}

json counters_reply(const Chip& chip) {
    json reply{{"cycles", chip.cycles()},
               {"mes", json::array()},
               {"arbiters", counters_of(chip.arbiters(), chip.cycles())},
               {"buses", counters_of(chip.buses(), chip.cycles())},
               {"hazards", json::array()},
               {"glossary", glossary(chip)}};
    for (const Program& program : chip.setup().programs) {
        reply["mes"].push_back(describe(chip.engines()[program.me]->counters(chip.cycles()), chip));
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
        return std::tuple{route->place,   route->granted,      route->site.me, route->issued,
                          route->address, route->site.context, route->site.pc, route->push.cell};
    };
    std::sort(routes.begin(), routes.end(),
              [&](const Route* a, const Route* b) { return order(a) < order(b); });
    json all = json::array();
    for (const Route* route : routes) {
        all.push_back(describe(*route, chip));
        all.back().update({{"place", kPlaces.at(static_cast<std::size_t>(route->place))},
                           {"signals", signal_numbers(route->pull.signals | route->push.signals)}});
    }
    return {{"references", all}};
}

// Rows, in the order of the fields of Received and Sent in tools/npemu/emulator/media.py.
json frames_reply(const MediaEvents& events) {
    constexpr std::array kReceivedFates{"dropped", "freed", "fifo", "rbuf", "unfreed"};
    constexpr std::array kSentFates{"sent", "aborted", "broken", "tbuf"};
    json received = json::array();
    for (const Received& each : events.received) {
        received.push_back({each.number, kReceivedFates.at(static_cast<std::size_t>(each.fate)), each.arrived,
                            or_null(each.buffered), or_null(each.pushed), or_null(each.freed),
                            or_null(each.me), or_null(each.context), each.fifo_bytes, each.backlog});
    }
    json sent = json::array();
    for (const Sent& each : events.sent) {
        std::string digits(2 * each.data.size(), '0');
        boost::algorithm::hex(each.data, digits.begin());
        sent.push_back({digits, each.port, kSentFates.at(static_cast<std::size_t>(each.fate)), each.validated,
                        or_null(each.started), or_null(each.ended), each.site.me, each.site.context});
    }
    return {{"received", std::move(received)}, {"sent", std::move(sent)}};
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
        references.push_back(describe(each, chip));
    }
    return {{"start", trace.start()},
            {"end", trace.end(chip.cycles())},
            {"spans", std::move(spans)},
            {"references", std::move(references)},
            {"queues", queue_depths(chip)}};
}

}  // namespace host
}  // namespace npemu
