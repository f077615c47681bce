#include "host/requests.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

namespace npemu::host {
namespace {

using nlohmann::json;

// The ranges here only keep the model safe. The client's are the ones that users see.
constexpr unsigned kLong = 100'000;
constexpr std::uint64_t kAddressSpace = std::uint64_t{1} << 32;

constexpr std::array<std::string_view, 11> kSpaceNames{"scratch", "sram", "dram",  "local", "gpr_a", "gpr_b",
                                                       "s_in",    "d_in", "s_out", "d_out", "nn"};

class Fields {
public:
    Fields(const json& machine, const char* section) : section_(machine.at(section)) {}

    unsigned operator()(const char* key, unsigned low = 1, unsigned high = kLong) const {
        return static_cast<unsigned>(parse_number(section_, key, low, high));
    }

    [[nodiscard]] bool is_on(const char* key) const { return section_.at(key).get<bool>(); }

    [[nodiscard]] unsigned power_of_two(const char* key, unsigned low, unsigned high) const {
        const unsigned value = (*this)(key, low, high);
        if (!std::has_single_bit(value)) {
            throw std::out_of_range(text(key, " must be a power of two"));
        }
        return value;
    }

private:
    const json& section_;
};

Machine::Microengine parse_engine(const Fields& field) {
    return {.clock_mhz = field("clock_mhz"),
            .control_store_words = field("control_store_words", 1, 8192),
            .local_memory_words = field("local_memory_words"),
            .command_fifo_depth = field("command_fifo_depth"),
            .command_delay = field("command_delay"),
            .branch_penalty = field("branch_penalty", 0),
            .flag_branch_penalty = field("flag_branch_penalty", 0),
            .signal_branch_penalty = field("signal_branch_penalty", 0),
            .register_branch_penalty = field("register_branch_penalty", 0),
            .jump_penalty = field("jump_penalty", 0),
            .swap_penalty = field("swap_penalty", 0),
            .csr_delay = field("csr_delay", 0, 6)};
}

Machine::Links parse_links(const Fields& field) {
    return {.nn_latency = field("nn_latency"),
            .nn_full_level = field("nn_full_level"),
            .same_me_signal_latency = field("same_me_signal_latency"),
            .neighbor_signal_latency = field("neighbor_signal_latency"),
            .barrier_latency = field("barrier_latency", 0)};
}

Machine::Bus parse_bus(const Fields& field) {
    return {.clusters = field.power_of_two("clusters", 1, 4),
            .clock_divider = field("clock_divider"),
            .commands_per_cycle = field("commands_per_cycle"),
            .command_cycles = field("command_cycles"),
            .command_latency = field("command_latency"),
            .s_words_per_cycle = field("s_words_per_cycle"),
            .d_words_per_cycle = field("d_words_per_cycle"),
            .push_latency = field("push_latency"),
            .pull_latency = field("pull_latency"),
            .s_push_queue_words = field("s_push_queue_words"),
            .d_push_queue_words = field("d_push_queue_words")};
}

Machine::Scratch parse_scratch(const Fields& field) {
    return {.size_kb = field("size_kb"),
            .words_per_cycle = field("words_per_cycle"),
            .latency = field("latency", 0),
            .pull_delay = field("pull_delay", 0),
            .queue_depth = field("queue_depth"),
            .ring_status_latency = field("ring_status_latency"),
            .ring_full_percent = field("ring_full_percent"),
            .cap_latency = field("cap_latency", 0),
            .hash_latency = field("hash_latency", 0)};
}

Machine::Sram parse_sram(const Fields& field) {
    return {.channels = field("channels", 1, 4),
            .channel_mb = field("channel_mb", 1, 1024),
            .clock_mhz = field("clock_mhz"),
            .words_per_clock = field("words_per_clock"),
            .latency = field("latency", 0),
            .pull_delay = field("pull_delay", 0),
            .queue_depth = field("queue_depth")};
}

Machine::Dram parse_dram(const Fields& field) {
    return {.channels = field("channels", 1, DataBus::kLanes),
            .size_mb = field("size_mb", 1, 4096),
            .clock_mhz = field("clock_mhz"),
            .bytes_per_clock = field("bytes_per_clock"),
            .min_access_bytes = field.power_of_two("min_access_bytes", 8, 128),
            .interleave_bytes = field.power_of_two("interleave_bytes", 128, kLong),
            .banks = field("banks", 1, 32),
            .latency = field("latency", 0),
            .bank_recovery = field("bank_recovery", 0),
            .turnaround = field("turnaround", 0),
            .turnaround_skips = field("turnaround_skips", 0),
            .pull_delay = field("pull_delay", 0),
            .queue_depth = field("queue_depth"),
            .bank_queue_depth = field("bank_queue_depth")};
}

Machine::Extensions parse_extensions(const Fields& field) {
    return {.rotate = field.is_on("rotate"),
            .rotate_xor = field.is_on("rotate_xor"),
            .mulmod = field.is_on("mulmod"),
            .sbox = field.is_on("sbox"),
            .sbox_cache = field.is_on("sbox_cache"),
            .xbox = field.is_on("xbox"),
            .stock_rotates = field.is_on("stock_rotates"),
            .rotate_latency = field("rotate_latency", 1, 64),
            .rotate_xor_latency = field("rotate_xor_latency", 1, 64),
            .mulmod_latency = field("mulmod_latency", 1, 64),
            .sbox_latency = field("sbox_latency", 1, 64),
            .sbox_cache_latency = field("sbox_cache_latency", 1, 64),
            .xbox_latency = field("xbox_latency", 1, 64),
            .sbox_cache_tables = field("sbox_cache_tables", 1, 64)};
}

Machine parse_machine(const json& machine) {
    return {parse_engine({machine, "me"}),
            parse_links({machine, "links"}),
            parse_bus({machine, "bus"}),
            parse_scratch({machine, "scratch"}),
            parse_sram({machine, "sram"}),
            parse_dram({machine, "dram"}),
            parse_extensions({machine, "extensions"})};
}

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
    if (program.words.size() > machine.me.control_store_words) {
        throw std::out_of_range(text("the program of ME ", program.me, " has ", program.words.size(),
                                     " words, and the control store holds ", machine.me.control_store_words));
    }
    return program;
}

Region parse_region(const json& fields) {
    return {fields.at("name").get<std::string>(),
            static_cast<isa::Target>(parse_space(fields.at("tier"), isa::kMemories)),
            parse_number(fields, "address", 0, kAddressSpace),
            parse_number(fields, "size", 0, kAddressSpace)};
}

TraceWindow parse_window(const json& fields) {
    constexpr std::uint64_t kAnyCycle = kNever;
    TraceWindow window{.start = static_cast<Cycle>(parse_number(fields, "start", 0, kAnyCycle)),
                       .end = static_cast<Cycle>(parse_number(fields, "end", 0, kAnyCycle)),
                       .most_events = parse_number(fields, "most_events", 1, kAddressSpace)};
    for (const json& me : fields.at("mes")) {
        window.engines |= 1U << parse_number({{"me", me}}, "me", 0, kEngines - 1);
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
    return setup;
}

Extent parse_extent(const json& request) {
    const unsigned space = parse_space(request.at("space"), kSpaceNames.size());
    const auto me = static_cast<unsigned>(parse_number(request, "me", 0, kEngines - 1));
    const std::uint64_t address = parse_number(request, "address", 0, kAddressSpace - 1);
    const std::uint64_t size = parse_number(request, "size", 0, kAddressSpace - address);
    const std::string owner = space < isa::kMemories ? "" : text(" of ME ", me);
    return {static_cast<Space>(space), me, address, size,
            text(size, " bytes at ", hex(address), " lie outside ", kSpaceNames[space], owner)};
}

}  // namespace npemu::host
