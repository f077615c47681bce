// The memories and register files that a host can reach.
#pragma once

#include <array>
#include <string_view>

#include "basics.hpp"

namespace npemu {

// Every space is addressed in bytes. Those from Local to Nn belong to one ME.
enum class Space : std::uint8_t {
    Scratch,
    Sram,
    Dram,
    Local,
    GprA,
    GprB,
    SIn,
    DIn,
    SOut,
    DOut,
    Nn,
    Rbuf,
    Tbuf
};

inline constexpr std::array<std::string_view, 13> kSpaceNames{"scratch", "sram", "dram", "local", "gpr_a",
                                                              "gpr_b",   "s_in", "d_in", "s_out", "d_out",
                                                              "nn",      "rbuf", "tbuf"};

constexpr std::uint64_t host_address(Space space, unsigned me, Word address) {
    return std::uint64_t{static_cast<unsigned>(space)} << 40 | std::uint64_t{me} << 32 | address;
}

}  // namespace npemu
