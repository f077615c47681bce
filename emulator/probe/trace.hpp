// A record of what threads and references did within a window of cycles. It only watches.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "fabric/reference.hpp"

namespace npemu {

struct TraceWindow {
    Cycle start = 0;
    Cycle end = 0;
    std::uint32_t engines = 0;  // a bit each
    std::size_t most_events = 0;
    // If set, nothing is recorded but references to these RDRAM addresses: [first, end).
    std::optional<std::pair<std::uint64_t, std::uint64_t>> only_dram{};
};

// Consecutive cycles of one thread in one state. While it is executing, the pc goes up by one a cycle.
struct Span {
    enum class State : std::uint8_t { Executing, Aborted, Stalled };

    Site site;
    State state;
    Cycle start;
    Cycle cycles;
};

struct CompletedReference {
    Route route;
    Cycle ready;
    Cycle done;
};

class Trace {
public:
    explicit Trace(TraceWindow window) : window_(window) { ends_.fill(window.end); }

    [[nodiscard]] bool follows(unsigned me) const { return bit(window_.engines, me); }
    [[gnu::noinline]] void add(Span span);
    [[gnu::noinline]] void add(const Route& route, Cycle ready, Cycle done);

    [[nodiscard]] Cycle start() const { return window_.start; }
    // The window ends early where the first kind of event ran out of room.
    [[nodiscard]] Cycle end(Cycle until) const;
    [[nodiscard]] std::vector<Span> spans(Cycle until) const;
    [[nodiscard]] std::vector<CompletedReference> references(Cycle until) const;

private:
    TraceWindow window_;
    std::array<Cycle, kEngines + 1> ends_{};  // of each ME's spans, and of the references
    std::array<std::vector<Span>, kEngines> spans_;
    std::vector<CompletedReference> references_;
};

// The mean of a level over time, in a bounded number of equal steps.
class LevelSeries {
public:
    // The level has had this value since the last call.
    [[gnu::noinline]] void hold(std::int64_t level, Cycle until);

    [[nodiscard]] Cycle step() const { return step_; }
    [[nodiscard]] std::vector<double> means() const;

private:
    static constexpr Cycle kMostSteps = 512;

    Cycle step_ = 1;
    Cycle covered_ = 0;
    std::vector<std::int64_t> areas_ = std::vector<std::int64_t>(kMostSteps);
};

}  // namespace npemu
