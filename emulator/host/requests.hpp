// Reads what a client sends. Anything out of range throws, with the field's name.
#pragma once

#include <nlohmann/json.hpp>

#include "chip.hpp"

namespace npemu::host {

// The clock conversions stay within 64 bits up to here.
constexpr Cycle kLastCycle = 10'000'000'000'000;

struct Extent {
    Space space;
    unsigned me;
    std::uint64_t address;
    std::uint64_t size;
    std::string description;
};

Setup parse_setup(const nlohmann::json& request);
// Its bytes are still to be read.
Frame parse_frame(const nlohmann::json& row);
Extent parse_extent(const nlohmann::json& request);
std::uint64_t parse_number(const nlohmann::json& object, const char* key, std::uint64_t low,
                           std::uint64_t high);

}  // namespace npemu::host
