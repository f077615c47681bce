// Faults, which stop a run, and hazards, which silicon would pass over in silence.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "basics.hpp"

namespace npemu {

// The instruction to blame.
struct Site {
    std::uint8_t me = 0;
    std::uint8_t context = 0;
    std::uint16_t pc = 0;
};

struct Incident {
    std::string kind;
    std::string message;
    Site site;
    Cycle cycle = 0;
    std::int64_t count = 1;

    // MEs that run ahead report out of order, so "first" needs a total order of its own.
    [[nodiscard]] auto order() const {
        return std::tie(cycle, site.me, site.context, site.pc, kind, message);
    }
};

class Incidents {
public:
    using Describe = std::function<std::string()>;

    // `on_fault` gets the cycle of each fault. A strict run treats every hazard as one.
    Incidents(bool strict, std::function<void(Cycle)> on_fault)
        : strict_(strict), on_fault_(std::move(on_fault)) {}

    // `kind` must be a literal. A repeat is only counted, without building its message.
    [[gnu::cold, gnu::noinline]] void hazard(std::string_view kind, Site site, Cycle cycle,
                                             const Describe& describe);
    [[gnu::cold, gnu::noinline]] void fault(std::string_view kind, Site site, Cycle cycle,
                                            std::string message);

    [[nodiscard]] const std::optional<Incident>& first_fault() const { return fault_; }
    [[nodiscard]] std::vector<Incident> hazards() const;

private:
    bool strict_;
    std::function<void(Cycle)> on_fault_;
    std::optional<Incident> fault_;
    std::map<std::tuple<std::uint8_t, std::uint16_t, std::string_view>, Incident> hazards_;
};

}  // namespace npemu
