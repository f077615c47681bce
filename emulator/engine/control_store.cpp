#include "engine/control_store.hpp"

#include <algorithm>
#include <map>

#include "isa/csr.hpp"
#include "isa/extensions.hpp"

namespace npemu {
namespace {

using isa::Instruction;
using Code = std::vector<Instruction>;

constexpr std::size_t kMostMicroOps = 1 << 16;
// The media interface can push a status into any S-in register.
constexpr isa::TransferMask kStatusRegisters = isa::transfer_bit(isa::cell(isa::File::SIn, 0)) * 0xffff;

// How far the programs' commands can reach into other MEs. Run-ahead stays clear of all of it.
struct Reach {
    std::array<isa::TransferMask, kEngines> exposed{};
    bool computes_cap_addresses = false;
    bool redirects = false;
    bool enrols = false;  // some command may put a thread on the freelist
    std::set<isa::Target> targets;
};

// An indirect_ref word is nearly always a constant, made by the instruction before the command.
bool may_name_an_engine(const Instruction& previous) {
    if (previous.kind == isa::Kind::Compute && previous.op == isa::Op::Immediate) {
        return isa::Overrides{previous.constant}.has_engine();
    }
    if (previous.kind == isa::Kind::Compute && previous.op == isa::Op::B && previous.b.is_constant() &&
        !previous.indirect) {
        return isa::Overrides{isa::shifted(previous.b.constant(), previous.shift, previous.amount)}
            .has_engine();
    }
    return true;
}

// One that is computed often ends with a mask or a shift that leaves bit 31 clear.
bool clears_top_bit(const Instruction& inst) {
    if (inst.kind != isa::Kind::Compute || inst.indirect) {
        return false;
    }
    const std::optional<bool> top_of_b =
        inst.b.is_constant()
            ? std::optional{bit(isa::shifted(inst.b.constant(), inst.shift, inst.amount), 31)}
        : inst.shift == isa::Shift::Right ? std::optional{false}
                                          : std::nullopt;
    switch (inst.op) {
    case isa::Op::B: return top_of_b == false;
    case isa::Op::And: return top_of_b == false || inst.a.is_constant();
    case isa::Op::AndNot: return top_of_b == true;
    default: return false;
    }
}

bool may_redirect(const Code& code, std::size_t pc) {
    const isa::Command& command = code[pc].command;
    if (!command.indirect || command.to_buffer || pc == 0 || !may_name_an_engine(code[pc - 1])) {
        return false;
    }
    return !clears_top_bit(code[pc - 1]) ||
           std::any_of(code.begin(), code.end(), [pc](const Instruction& inst) { return inst.target == pc; });
}

void add_reflector(Reach& reach, const Instruction& inst, unsigned issuer) {
    const isa::CapAddress address{inst.constant};
    const std::optional<unsigned> remote = address.engine(issuer);
    if (!address.is_transfer() || !remote) {
        return;
    }
    const bool writes = inst.command.action == isa::Action::Write;
    const isa::File s_file = writes ? isa::File::SIn : isa::File::SOut;
    const unsigned first = isa::cell(s_file, address.xfer() + (address.d_file() ? isa::kFileCells : 0));
    const unsigned words = inst.command.indirect ? isa::kFrameCells : inst.command.count;
    for (unsigned word = 0; word < words; ++word) {
        reach.exposed[*remote] |= isa::transfer_bit(isa::burst_cell(first, word));
    }
}

void add_program(Reach& reach, const Code& code, unsigned me) {
    for (std::size_t pc = 0; pc < code.size(); ++pc) {
        const isa::Command& command = code[pc].command;
        if (code[pc].kind != isa::Kind::Command) {
            continue;
        }
        reach.redirects = reach.redirects || may_redirect(code, pc);
        reach.enrols = reach.enrols || (command.target == isa::Target::Msf && !command.pushes);
        reach.targets.insert(command.to_buffer ? isa::Target::Msf : command.target);
        if (command.target == isa::Target::Cap && command.named) {
            add_reflector(reach, code[pc], me);
        } else if (command.target == isa::Target::Cap) {
            reach.computes_cap_addresses = true;
        }
    }
}

bool tests_nn_full(const Code& code) {
    return std::any_of(code.begin(), code.end(), [](const Instruction& inst) {
        return inst.kind == isa::Kind::Branch && inst.condition == isa::Condition::InputState &&
               inst.number == isa::kNnFull;
    });
}

Word initial_enables(const Program& program) {
    isa::CtxEnables enables{(program.contexts == 4 ? isa::CtxEnables::kFourContexts : 0) |
                            (program.nn_self ? isa::CtxEnables::kNnSelf : 0)};
    for (unsigned thread = 0; thread < program.threads; ++thread) {
        enables.word |= 0x100U << thread * enables.context_step();
    }
    return enables.word;
}

std::vector<std::uint8_t> watched_bits(const Program& program) {
    std::vector<std::uint8_t> watched(program.words.size(), 0xff);
    for (const auto& [first, end] : program.trusted) {
        for (std::size_t pc = first; pc < end && pc < watched.size(); ++pc) {
            watched[pc] = 0;
        }
    }
    return watched;
}

Shortcut shortcut_for(const Code& code, std::size_t pc, Surroundings surroundings,
                      const AddressMap& addresses) {
    const Instruction& inst = code[pc];
    if (!inst.plain || inst.wide || pc + inst.defer >= code.size()) {
        return {};
    }
    Shortcut shortcut;
    if (inst.kind == isa::Kind::Branch || inst.kind == isa::Kind::Jump || inst.kind == isa::Kind::Swap) {
        shortcut.kind = Shortcut::Kind::Redirect;
    } else if (is_plain_command(inst)) {
        shortcut.kind = Shortcut::Kind::Command;
        shortcut.command = std::make_unique<PlainCommand>(inst, addresses);
    }
    if (inst.defer != 0) {
        const Stretch slots =
            find_stretches(std::span{code}.subspan(pc + 1, inst.defer), surroundings).front();
        shortcut.stretch = slots.length == inst.defer ? slots : Stretch{};
    }
    return shortcut;
}

}  // namespace

ControlStore::ControlStore(Code instructions, Surroundings around, const Machine& machine)
    : code(std::move(instructions)), surroundings(around), csr_delay_(machine.me.csr_delay) {
    const AddressMap addresses(machine);
    const std::vector<Stretch> stretches = find_stretches(code, surroundings);
    for (std::size_t pc = 0; pc < code.size(); ++pc) {
        shortcuts.push_back(stretches[pc].length != 0
                                ? Shortcut{.kind = Shortcut::Kind::Stretch, .stretch = stretches[pc]}
                                : shortcut_for(code, pc, surroundings, addresses));
    }
}

// Stretches that start at different words share nothing, so a program that jumps to every word could fill
// the host's memory. Past a limit, all are forgotten.
void ControlStore::compile(Stretch& stretch, unsigned first) {
    if (compiled_ops_ > kMostMicroOps) {
        for (Shortcut& shortcut : shortcuts) {
            shortcut.stretch.ops = std::vector<MicroOp>();
        }
        compiled_ops_ = 0;
    }
    stretch.ops = compile_stretch(std::span{code}.subspan(first, stretch.length), first, csr_delay_);
    stretch.nn_writers.clear();
    for (unsigned pc = first; pc < first + stretch.length; ++pc) {
        if (code[pc].dest.mode == isa::Mode::Neighbor) {
            stretch.nn_writers.push_back(static_cast<std::uint16_t>(pc));
        }
    }
    compiled_ops_ += stretch.ops.capacity();
}

std::array<EngineLoad, kEngines> prepare_engines(const std::vector<Program>& programs, const Machine& machine,
                                                 Word receivers) {
    std::map<std::vector<std::uint64_t>, Code> decoded;
    const Code nothing;
    std::array<const Code*, kEngines> code_of{};
    code_of.fill(&nothing);
    std::array<EngineLoad, kEngines> loads{};
    Reach reach;
    for (const Program& program : programs) {
        const auto [place, is_new] = decoded.try_emplace(program.words);
        if (is_new) {
            std::transform(
                program.words.begin(), program.words.end(), std::back_inserter(place->second),
                [&machine](std::uint64_t word) { return isa::decode_for(word, machine.extensions); });
        }
        code_of.at(program.me) = &place->second;
        loads[program.me].ctx_enables = initial_enables(program);
        loads[program.me].watched_bits = watched_bits(program);
        add_program(reach, place->second, program.me);
    }

    std::map<std::pair<const Code*, Surroundings>, std::shared_ptr<ControlStore>> stores;
    for (unsigned me = 0; me < kEngines; ++me) {
        if (reach.enrols && bit(receivers, me)) {
            reach.exposed[me] |= kStatusRegisters;
        }
        const isa::TransferMask exposed =
            reach.computes_cap_addresses || reach.redirects ? ~isa::TransferMask{0} : reach.exposed[me];
        const Surroundings surroundings{exposed, isa::CtxEnables{loads[me].ctx_enables}.nn_self()};
        auto& store = stores[{code_of[me], surroundings}];
        if (!store) {
            store = std::make_shared<ControlStore>(*code_of[me], surroundings, machine);
        }
        loads[me].store = store;
        loads[me].reports_nn_get = me != 0 && tests_nn_full(*code_of[me - 1]);
        loads[me].csrs_exposed = reach.computes_cap_addresses;
        loads[me].may_redirect = reach.redirects;
        loads[me].targets = reach.targets;
    }
    return loads;
}

}  // namespace npemu
