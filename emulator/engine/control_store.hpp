// The programs of all MEs, decoded once, with what each ME must expect from the others.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "engine/stretch.hpp"

namespace npemu {

struct Program {
    unsigned me = 0;
    std::vector<std::uint64_t> words;
    unsigned threads = 1;
    unsigned contexts = kContexts;
    bool nn_self = false;
    // Ranges of words, [first, end), that drop low address bits on purpose and get no warning for it.
    std::vector<std::pair<unsigned, unsigned>> trusted{};
};

// MEs that run the same words share one of these.
struct ControlStore {
    ControlStore(std::vector<isa::Instruction> instructions, isa::TransferMask exposed_registers)
        : code(std::move(instructions)), exposed(exposed_registers), stretches(code, exposed) {}

    std::vector<isa::Instruction> code;
    isa::TransferMask exposed;  // the transfer registers that another ME's commands can reach
    Stretches stretches;
};

struct EngineLoad {
    std::vector<std::uint8_t> watched_bits;  // by word: the address bits that it may not drop unreported
    std::shared_ptr<const ControlStore> store;
    Word ctx_enables = 0;
    bool reports_nn_get = false;  // the previous ME tests NN_FULL
    bool csrs_exposed = false;    // some program computes CAP addresses, which can reach any local CSR
    bool may_redirect = false;    // some indirect_ref word may name another ME
};

std::array<EngineLoad, kEngines> prepare_engines(const std::vector<Program>& programs,
                                                 const Machine& machine);

}  // namespace npemu
