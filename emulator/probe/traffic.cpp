#include "probe/traffic.hpp"

#include <algorithm>
#include <bit>

namespace npemu {

unsigned Latency::bin_of(Cycle latency) {
    const auto value = static_cast<std::uint64_t>(latency);
    const auto octave = static_cast<unsigned>(std::bit_width(value >> 7));
    return std::min(kBins - 1, 8 * octave + static_cast<unsigned>(value >> (3 + octave)));
}

Cycle Latency::bin_start(unsigned bin) {
    const unsigned octave = bin < 16 ? 0 : bin / 8 - 1;
    return Cycle{bin - 8 * octave} << (3 + octave);
}

void Latency::add(Cycle latency) {
    ++count;
    min = std::min(min, latency);
    max = std::max(max, latency);
    total += latency;
    ++histogram[bin_of(latency)];
}

void Latency::merge(const Latency& other) {
    count += other.count;
    min = std::min(min, other.min);
    max = std::max(max, other.max);
    total += other.total;
    std::transform(histogram.begin(), histogram.end(), other.histogram.begin(), histogram.begin(),
                   std::plus{});
}

void Traffic::merge(const Traffic& other) {
    read_bytes += other.read_bytes;
    write_bytes += other.write_bytes;
    stages.fifo += other.stages.fifo;
    stages.arbiter += other.stages.arbiter;
    stages.queue += other.stages.queue;
    stages.service += other.stages.service;
    stages.transfer += other.stages.transfer;
    exposed += other.exposed;
    read_latency.merge(other.read_latency);
    write_latency.merge(other.write_latency);
}

void TrafficProbe::watch(const std::vector<Region>& regions, const std::string& meter) {
    for (const Region& region : regions) {
        auto& [key, traffic] = *named_.try_emplace({region.name, region.tier}).first;
        traffic.region = key.first;
        traffic.metered = traffic.metered || region.metered || region.name == meter;
        if (region.size != 0) {
            ranges_[index_of(region.tier)].push_back({region.address, region.address + region.size, &traffic,
                                                      static_cast<std::uint32_t>(spans_.size())});
        }
        spans_.emplace_back();
    }
    for (auto& ranges : ranges_) {
        std::stable_sort(ranges.begin(), ranges.end(),
                         [](const Range& a, const Range& b) { return a.start < b.start; });
    }
}

// Where regions overlap, each ends where the next begins.
std::pair<std::uint64_t, std::uint64_t> TrafficProbe::classify(Route& route) {
    const auto& ranges = ranges_[index_of(route.target)];
    const auto after = std::upper_bound(ranges.begin(), ranges.end(), route.address,
                                        [](Word value, const Range& range) { return value < range.start; });
    const std::uint64_t next_start = after != ranges.end() ? after->start : std::uint64_t{1} << 32;
    const Range before = after != ranges.begin() ? *std::prev(after) : Range{};
    if (route.address < before.end && !route.is_on_ring()) {
        route.traffic = before.traffic;
        route.region = before.region;
        return {before.start, std::min(before.end, next_start)};
    }
    route.traffic = &elsewhere_[index_of(route.target)];
    route.region = 0;
    return {before.end, next_start};
}

void TrafficProbe::record(Reference& ref, Cycle ready, Cycle done) {
    if (trace_ != nullptr) [[unlikely]] {
        trace_->add(ref, ready, done);
    }
    // The media interface counts these itself. No thread waits out their latency, which would blur the
    // rest's.
    if (ref.target == isa::Target::Msf && ref.action != isa::Action::Read &&
        ref.action != isa::Action::Write) {
        return;
    }
    RegionSpan& span = spans_[ref.region];
    span = {std::min(span.first, ref.issued), std::max(span.last, done)};
    Traffic& traffic = *ref.traffic;
    const bool is_read = ref.push.words != 0 && ref.action != isa::Action::Write;
    const Count bytes = Count{is_read ? ref.push.words : ref.words} * kWordBytes;
    (is_read ? traffic.read_bytes : traffic.write_bytes) += bytes;
    if (is_read && traffic.metered) {
        meter(done, bytes);
    }
    // An access that spans two channels is one reference, as slow as its slower half.
    if (ref.other_half != nullptr) {
        ref.other_half->other_half = nullptr;
        ref.other_half = nullptr;
        return;
    }
    (is_read ? traffic.read_latency : traffic.write_latency).add(done - ref.issued);
    traffic.stages.fifo += ref.headed - ref.issued;
    traffic.stages.arbiter += ref.granted - ref.headed;
    traffic.stages.queue += ref.started - ref.granted;
    traffic.stages.service += ready - ref.started;
    traffic.stages.transfer += done - ready;
}

// Keeps every stride-th sample, and doubles the stride whenever there are too many.
void TrafficProbe::meter(Cycle at, Count bytes) {
    latest_ = {std::max(at, latest_.first), latest_.second + bytes};
    if ((metered_reads_++ & (stride_ - 1)) != 0) {
        return;
    }
    if (samples_.size() == kMostSamples) {
        for (std::size_t kept = 0; kept < kMostSamples / 2; ++kept) {
            samples_[kept] = samples_[2 * kept];
        }
        samples_.resize(kMostSamples / 2);
        stride_ *= 2;
    }
    samples_.push_back(latest_);
}

std::vector<TrafficProbe::Sample> TrafficProbe::progress() const {
    std::vector<Sample> samples = samples_;
    if (!samples.empty() && samples.back() != latest_) {
        samples.push_back(latest_);
    }
    return samples;
}

Traffic TrafficProbe::of_target(isa::Target target) const {
    Traffic total = elsewhere_[index_of(target)];
    for (const auto& [key, traffic] : named_) {
        if (key.second == target) {
            total.merge(traffic);
        }
    }
    return total;
}

std::map<std::string, Traffic> TrafficProbe::by_region() const {
    std::map<std::string, Traffic> regions;
    for (const auto& [key, traffic] : named_) {
        regions[key.first].merge(traffic);
    }
    return regions;
}

}  // namespace npemu
