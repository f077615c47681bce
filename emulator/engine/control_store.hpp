// The programs of all MEs, decoded once, with what each ME must expect from the others.
#pragma once

#include <array>
#include <memory>
#include <set>
#include <vector>

#include "engine/compose.hpp"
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

// How a word can run without the checks of execute().
struct Shortcut {
    enum class Kind : std::uint8_t { None, Stretch, Command, Redirect };

    Kind kind = Kind::None;
    std::unique_ptr<PlainCommand> command{};
    Stretch stretch{};  // that starts here, or else that fills this word's defer slots
};

// MEs that run the same words in the same surroundings share one of these.
class ControlStore {
public:
    ControlStore(std::vector<isa::Instruction> instructions, Surroundings around, const Machine& machine);

    [[gnu::noinline]] void compile(Stretch& stretch, unsigned first);

    std::vector<Shortcut> shortcuts;  // one for each word
    std::vector<isa::Instruction> code;
    Surroundings surroundings;

private:
    unsigned csr_delay_;
    std::size_t compiled_ops_ = 0;
};

struct EngineLoad {
    std::vector<std::uint8_t> watched_bits;  // by word: the address bits that it may not drop unreported
    std::shared_ptr<ControlStore> store;
    Word ctx_enables = 0;
    bool reports_nn_get = false;    // the previous ME tests NN_FULL
    bool csrs_exposed = false;      // some program computes CAP addresses, which can reach any local CSR
    bool may_redirect = false;      // some indirect_ref word may name another ME
    std::set<isa::Target> targets;  // that any program has a command for
};

// `receivers` has a bit for each ME that the media interface may push a status to.
std::array<EngineLoad, kEngines> prepare_engines(const std::vector<Program>& programs, const Machine& machine,
                                                 Word receivers = ~0U);

}  // namespace npemu
