// Types and sizes that every part of the chip shares.
#pragma once

#include <cstdint>
#include <limits>
#include <sstream>
#include <string>

namespace npemu {

using Word = std::uint32_t;

// The time base. Other clocks are exact ratios of it (see fabric/clock.hpp).
using Cycle = std::int64_t;
constexpr Cycle kNever = std::numeric_limits<Cycle>::max();

constexpr unsigned kEngines = 16;
constexpr unsigned kContexts = 8;
constexpr unsigned kWordBytes = 4;

// Microcode numbers the MEs 0x00-0x07 and 0x10-0x17; everything else here uses 0 to 15.
constexpr unsigned hardware_id(unsigned me) { return (me / 8) << 4 | me % 8; }
constexpr bool is_hardware_id(unsigned id) { return (id & ~0x17U) == 0; }
constexpr unsigned engine_of(unsigned id) { return (id >> 4) * 8 + id % 8; }

// Bits high:low of a value, as the manuals write them.
constexpr Word bits(std::uint64_t value, unsigned high, unsigned low) {
    return static_cast<Word>((value >> low) & ((std::uint64_t{2} << (high - low)) - 1));
}
constexpr bool bit(std::uint64_t value, unsigned position) { return bits(value, position, position) != 0; }

// Widens four byte-enable bits into a mask of the word; bit 3 stands for bits 31:24.
constexpr Word byte_lanes(Word enables) {
    Word mask = 0;
    for (unsigned lane = 0; lane < kWordBytes; ++lane) {
        mask |= bit(enables, lane) ? 0xffU << (8 * lane) : 0;
    }
    return mask;
}

template <typename... Parts>
[[gnu::cold, gnu::noinline]] std::string text(const Parts&... parts) {
    std::ostringstream out;
    (out << ... << parts);
    return out.str();
}

inline std::string hex(std::uint64_t value) { return text("0x", std::hex, value); }

}  // namespace npemu
