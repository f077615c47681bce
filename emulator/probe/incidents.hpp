// Faults stop a run. Silicon would pass over the rest in silence: hazards, which a strict run treats as
// faults, and warnings, for what is well defined but seldom meant.
#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

#include "basics.hpp"

namespace npemu {

// The instruction to blame.
struct Site {
    std::uint8_t me = 0;
    std::uint8_t context = 0;
    std::uint16_t pc = 0;
};

// What went wrong, as named operands and a sentence with a gap for each: {name}, or {name:#x} for hex.
// A client that knows the source can fill the gaps with the program's own names.
struct Detail {
    struct Operand {
        Operand(const char* key, std::integral auto number)
            : name(key), value(static_cast<std::int64_t>(number)) {}
        [[gnu::cold, gnu::noinline]] Operand(const char* key, std::string_view words);

        std::string_view name;
        std::variant<std::int64_t, std::string> value;
    };

    Detail() = default;
    [[gnu::cold, gnu::noinline]] Detail(const char* sentence, std::initializer_list<Operand> values = {});

    [[nodiscard]] std::string message() const;
    // One sentence from two parts.
    [[gnu::cold, gnu::noinline]] Detail operator+(const Detail& rest) const;

    std::string pattern;
    std::vector<Operand> operands;
};

struct Incident {
    std::string kind;
    std::string message;  // of the detail
    Site site;
    Cycle cycle = 0;
    std::int64_t count = 1;
    Detail detail{};

    // MEs that run ahead report out of order, so "first" needs a total order of its own.
    [[nodiscard]] auto order() const {
        return std::tie(cycle, site.me, site.context, site.pc, kind, message);
    }
};

class Incidents {
public:
    using Describe = std::function<Detail()>;

    // `on_fault` gets the cycle of each fault. A strict run treats every hazard as one.
    Incidents(bool strict, std::function<void(Cycle)> on_fault)
        : strict_(strict), on_fault_(std::move(on_fault)) {}

    // `kind` must be a literal. A repeat is only counted, without building its message.
    [[gnu::cold, gnu::noinline]] void hazard(std::string_view kind, Site site, Cycle cycle,
                                             const Describe& describe);
    [[gnu::cold, gnu::noinline]] void warn(std::string_view kind, Site site, Cycle cycle,
                                           const Describe& describe);
    [[gnu::cold, gnu::noinline]] void fault(std::string_view kind, Site site, Cycle cycle,
                                            const Detail& detail);
    // The warning for an address whose low bits are ignored. `space` is a target's name, or "local".
    [[gnu::cold, gnu::noinline]] void unaligned(Site site, Cycle cycle, const char* space, const char* title,
                                                Word address, Word alignment);

    [[nodiscard]] const std::optional<Incident>& first_fault() const { return fault_; }
    // With the warnings, in order of time.
    [[nodiscard]] std::vector<Incident> hazards() const;

private:
    bool strict_;
    std::function<void(Cycle)> on_fault_;
    std::optional<Incident> fault_;
    std::map<std::tuple<std::uint8_t, std::uint16_t, std::string_view>, Incident> hazards_;
};

}  // namespace npemu
