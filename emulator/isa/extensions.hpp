// Which instructions a machine has, and how long the optional ones take.
#pragma once

#include "isa/instruction.hpp"
#include "machine.hpp"

namespace npemu::isa {

struct Support {
    const char* field;  // the switch in the machine file
    bool present;
    unsigned latency;
};

constexpr Support support(Extension extension, const Machine::Extensions& machine) {
    switch (extension) {
    case Extension::StockRotates: return {"stock_rotates", machine.stock_rotates, 1};
    case Extension::Rotate: return {"rotate", machine.rotate, machine.rotate_latency};
    case Extension::RotateXor: return {"rotate_xor", machine.rotate_xor, machine.rotate_xor_latency};
    case Extension::Mulmod: return {"mulmod", machine.mulmod, machine.mulmod_latency};
    case Extension::Sbox: return {"sbox", machine.sbox, machine.sbox_latency};
    case Extension::SboxCache:
        return {machine.sbox ? "sbox_cache" : "sbox", machine.sbox && machine.sbox_cache,
                machine.sbox_cache_latency};
    case Extension::Xbox: return {"xbox", machine.xbox, machine.xbox_latency};
    default: return {"", true, 1};
    }
}

// An instruction that the machine lacks is illegal, and remembers what it needed.
inline Instruction decode_for(std::uint64_t word, const Machine::Extensions& machine) {
    Instruction inst = decode(word);
    const Support found = support(inst.extension, machine);
    inst.extra_cycles = static_cast<std::uint8_t>(inst.kind == Kind::SboxSync ? 0 : found.latency - 1);
    return found.present ? inst : Instruction{.extension = inst.extension};
}

}  // namespace npemu::isa
