// Turns a command instruction into a reference: its size, its registers, and who gets which signal.
#pragma once

#include "fabric/address_map.hpp"
#include "fabric/reference.hpp"
#include "isa/instruction.hpp"

namespace npemu {

struct Issuer {
    Site site;
    bool four_contexts;
    Word address;
    Word previous_result;
};

// Returns what is wrong with the address, or nothing.
std::optional<Detail> compose(Reference& ref, const isa::Command& command, const Issuer& issuer,
                              const AddressMap& addresses);

// Nearly every command is a plain read or write of a memory, with nothing overridden.
bool is_plain_command(const isa::Instruction& inst);

// Such a command, composed once. It then lacks only its address and its thread.
struct PlainCommand {
    PlainCommand(const isa::Instruction& inst, const AddressMap& addresses);

    void complete(Route& route, Site site, bool four_contexts, Word address) const {
        route.site = site;
        route.address = address;
        Endpoint& own = pulls ? route.pull : route.push;
        own.me = site.me;
        own.context = site.context;
        own.cell = static_cast<std::uint16_t>(
            isa::burst_cell(first_cell[four_contexts ? 1 : 0], site.context * isa::kFrameCells));
    }

    std::uint16_t a, b;                         // the cells whose sum is the address
    std::array<std::uint16_t, 2> first_cell{};  // of context 0, in 8- and in 4-context mode
    Word ignored_bits;
    bool pulls;
    bool swaps;
    // Every address in [first, first + span) is valid, and has the prototype's region.
    Word first = 0;
    std::uint64_t span = 0;
    Route prototype;
};

// Moves what lies in the next RDRAM block, if anything, into a second reference with the second signal.
void split_at_block(Reference& ref, ReferencePool& pool, const AddressMap& addresses);

}  // namespace npemu
