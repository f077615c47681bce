#include "host/requests.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

namespace npemu::host {
namespace {

using nlohmann::json;

constexpr std::uint64_t kAddressSpace = std::uint64_t{1} << 32;

void parse_field(const json& table, const char* key, bool& field) { table.at(key).get_to(field); }

void parse_field(const json& table, const char* key, unsigned& field, unsigned low, unsigned high,
                 bool power_of_two = false) {
    field = static_cast<unsigned>(parse_number(table, key, low, high));
    if (power_of_two && !std::has_single_bit(field)) {
        throw std::out_of_range(text(key, " must be a power of two"));
    }
}

template <typename Choice>
void parse_field(const json& table, const char* key, Choice& field,
                 std::initializer_list<std::string_view> names) {
    const auto* const found = std::find(names.begin(), names.end(), table.at(key).get<std::string>());
    if (found == names.end()) {
        throw std::out_of_range(text(key, " cannot be ", table.at(key).dump()));
    }
    field = static_cast<Choice>(found - names.begin());
}

#include "host/parse_machine.inc"

unsigned parse_space(const json& name, std::size_t choices) {
    const auto* const end = kSpaceNames.begin() + choices;
    const auto* const found = std::find(kSpaceNames.begin(), end, name.get<std::string>());
    if (found == end) {
        throw std::out_of_range(text("there is no memory called ", name.dump()));
    }
    return static_cast<unsigned>(found - kSpaceNames.begin());
}

Program parse_program(const json& fields, const Machine& machine) {
    Program program;
    program.me = static_cast<unsigned>(parse_number(fields, "me", 0, kEngines - 1));
    program.contexts = static_cast<unsigned>(parse_number(fields, "contexts", 4, kContexts));
    program.threads = static_cast<unsigned>(parse_number(fields, "threads", 1, program.contexts));
    fields.at("nn_self").get_to(program.nn_self);
    if (program.contexts % 4 != 0) {
        throw std::out_of_range("contexts must be 4 or 8");
    }
    for (const json& word : fields.at("words")) {
        if (!word.is_number_unsigned() || word.get<std::uint64_t>() >> isa::kInstructionBits != 0) {
            throw std::out_of_range(
                text("word ", program.words.size(), " of ME ", program.me, " is not a 40-bit number"));
        }
        program.words.push_back(word.get<std::uint64_t>());
    }
    fields.at("trusted").get_to(program.trusted);
    if (program.words.size() > machine.me.control_store_words) {
        throw std::out_of_range(text("the program of ME ", program.me, " has ", program.words.size(),
                                     " words, and the control store holds ", machine.me.control_store_words));
    }
    return program;
}

Region parse_region(const json& fields) {
    return {fields.at("name").get<std::string>(),
            static_cast<isa::Target>(parse_space(fields.at("tier"), isa::kMemories)),
            parse_number(fields, "address", 0, kAddressSpace), parse_number(fields, "size", 0, kAddressSpace),
            fields.value("metered", false)};
}

// A list of MEs, as a bit each.
Word parse_engines(const json& list) {
    Word engines = 0;
    for (const json& me : list) {
        engines |= 1U << parse_number({{"me", me}}, "me", 0, kEngines - 1);
    }
    return engines;
}

TraceWindow parse_window(const json& fields) {
    constexpr std::uint64_t kAnyCycle = kNever;
    TraceWindow window{.start = static_cast<Cycle>(parse_number(fields, "start", 0, kAnyCycle)),
                       .end = static_cast<Cycle>(parse_number(fields, "end", 0, kAnyCycle)),
                       .most_events = parse_number(fields, "most_events", 1, kAddressSpace)};
    window.engines = parse_engines(fields.at("mes"));
    if (const json only = fields.value("only_dram", json()); !only.is_null()) {
        window.only_dram = {only.at(0), only.at(1)};
    }
    return window;
}

}  // namespace

std::uint64_t parse_number(const json& object, const char* key, std::uint64_t low, std::uint64_t high) {
    const json& value = object.at(key);
    if (!value.is_number_unsigned() || value.get<std::uint64_t>() < low ||
        value.get<std::uint64_t>() > high) {
        throw std::out_of_range(text(key, " must be from ", low, " to ", high, ", not ", value.dump()));
    }
    return value.get<std::uint64_t>();
}

Setup parse_setup(const json& request) {
    Setup setup;
    setup.machine = parse_machine(request.at("machine"));
    if (setup.machine.crypto_units() > kEngines) {
        throw std::out_of_range("a chip has at most 16 crypto units");
    }
    std::set<unsigned> loaded;
    for (const json& program : request.at("programs")) {
        setup.programs.push_back(parse_program(program, setup.machine));
        if (!loaded.insert(setup.programs.back().me).second) {
            throw std::out_of_range(text("ME ", setup.programs.back().me, " has two programs"));
        }
    }
    for (const json& region : request.at("regions")) {
        setup.regions.push_back(parse_region(region));
    }
    request.at("meter").get_to(setup.meter);
    request.at("strict").get_to(setup.strict);
    request.at("lockstep").get_to(setup.lockstep);
    setup.probe_values = request.value("probe_values", false);
    if (const json window = request.value("trace", json()); !window.is_null()) {
        setup.trace = parse_window(window);
    }
    if (const json media = request.value("media", json()); !media.is_null()) {
        const json& receivers = media.at("receivers");
        setup.media = receivers.is_null() ? MediaSetup{} : MediaSetup{parse_engines(receivers)};
    }
    return setup;
}

Frame parse_frame(const json& row) {
    const json fields{
        {"a frame's cycle", row.at(0)}, {"a frame's length", row.at(1)}, {"a frame's port", row.at(2)}};
    return {static_cast<Cycle>(parse_number(fields, "a frame's cycle", 0, kLastCycle)),
            Bytes(parse_number(fields, "a frame's length", 1, ethernet::kLongest)),
            static_cast<std::uint8_t>(parse_number(fields, "a frame's port", 0, 255)), row.at(3).get<bool>()};
}

Extent parse_extent(const json& request) {
    const unsigned space = parse_space(request.at("space"), kSpaceNames.size());
    const auto me = static_cast<unsigned>(parse_number(request, "me", 0, kEngines - 1));
    const std::uint64_t address = parse_number(request, "address", 0, kAddressSpace - 1);
    const std::uint64_t size = parse_number(request, "size", 0, kAddressSpace - address);
    const std::string owner =
        space < isa::kMemories || static_cast<Space>(space) > Space::Nn ? "" : text(" of ME ", me);
    return {static_cast<Space>(space), me, address, size,
            text(size, " bytes at ", hex(address), " lie outside ", kSpaceNames[space], owner)};
}

}  // namespace npemu::host
