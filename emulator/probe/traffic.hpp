// Counts references and their latencies, by the region of memory that they fall in.
#pragma once

#include <map>

#include "probe/counters.hpp"
#include "probe/trace.hpp"

namespace npemu {

struct Latency {
    // Bins are 8 cycles wide up to 128, and an eighth of an octave from there on.
    static constexpr unsigned kBins = 352;
    static unsigned bin_of(Cycle latency);
    static Cycle bin_start(unsigned bin);

    Count count = 0;
    Cycle min = kNever, max = 0, total = 0;
    std::array<Count, kBins> histogram{};

    void add(Cycle latency);
    void merge(const Latency& other);
};

struct Stages {
    Cycle fifo = 0, arbiter = 0, queue = 0, service = 0, transfer = 0;
};

struct Traffic {
    Count read_bytes = 0, write_bytes = 0;
    Stages stages;
    Cycle exposed = 0;
    bool metered = false;
    std::string_view region;
    Latency read_latency, write_latency;

    void merge(const Traffic& other);
};

struct Region {
    std::string name;
    isa::Target tier = isa::Target::Scratch;
    std::uint64_t address = 0, size = 0;
    bool metered = false;  // its name counts as progress, as well as the run's `meter`
};

// From the issue of the first reference to a region until the last one was done.
struct RegionSpan {
    Cycle first = kNever, last = 0;
};

class TrafficProbe {
public:
    using Sample = std::pair<Cycle, Count>;

    explicit TrafficProbe(Trace* trace) : trace_(trace) {}

    // Bytes read from the regions called `meter` are the run's progress.
    void watch(const std::vector<Region>& regions, const std::string& meter);

    // Tells a reference where it is counted. Returns the addresses round its own that count alike: [start,
    // end).
    std::pair<std::uint64_t, std::uint64_t> classify(Route& route);
    // `ready` is when it asked for the bus that completes it.
    void record(Reference& ref, Cycle ready, Cycle done);

    [[nodiscard]] Traffic of_target(isa::Target target) const;
    [[nodiscard]] std::map<std::string, Traffic> by_region() const;
    // In the order of the regions given to watch().
    [[nodiscard]] std::span<const RegionSpan> region_spans() const { return std::span{spans_}.subspan(1); }
    [[nodiscard]] Count metered_bytes() const { return latest_.second; }
    [[nodiscard]] std::vector<Sample> progress() const;

private:
    static constexpr std::size_t kMostSamples = 4094;

    struct Range {
        std::uint64_t start, end;
        Traffic* traffic;
        std::uint32_t region;
    };

    [[gnu::noinline]] void meter(Cycle at, Count bytes);

    Trace* trace_;
    std::array<Traffic, isa::kTargets> elsewhere_{};
    std::map<std::pair<std::string, isa::Target>, Traffic> named_;
    std::array<std::vector<Range>, isa::kTargets> ranges_;
    std::vector<RegionSpan> spans_{1};  // by Route::region
    std::vector<Sample> samples_;
    Sample latest_;
    Count metered_reads_ = 0;
    Count stride_ = 1;
};

}  // namespace npemu
