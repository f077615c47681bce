// Turns a command instruction into a reference: its size, its registers, and who gets which signal.
#pragma once

#include "fabric/address_map.hpp"
#include "fabric/reference.hpp"

namespace npemu {

struct Issuer {
    Site site;
    bool four_contexts;
    Word address;
    Word previous_result;
};

// Nearly every command is a plain read or write of a memory. This is compose() for those, and is false for
// any other, or for a bad address.
bool compose_plain(Reference& ref, const isa::Command& command, const Issuer& issuer,
                   const AddressMap& addresses);

// Returns what is wrong with the address, or nothing.
std::optional<Detail> compose(Reference& ref, const isa::Command& command, const Issuer& issuer,
                              const AddressMap& addresses);

// Moves what lies in the next RDRAM block, if anything, into a second reference with the second signal.
void split_at_block(Reference& ref, ReferencePool& pool, const AddressMap& addresses);

}  // namespace npemu
