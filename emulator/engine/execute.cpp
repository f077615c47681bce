// Executes one instruction, of any kind, with every check.
#include <utility>

#include "engine/microengine.hpp"
#include "isa/extensions.hpp"

namespace npemu {
namespace {

using isa::Condition;
using isa::Instruction;
using isa::Kind;

unsigned branch_penalty(const Machine::Microengine& me, Condition condition) {
    switch (condition) {
    case Condition::Always:
    case Condition::Context: return me.branch_penalty;
    case Condition::Signal:
    case Condition::InputState: return me.signal_branch_penalty;
    case Condition::Field: return me.register_branch_penalty;
    default: return me.flag_branch_penalty;
    }
}

bool redirects(const Instruction& inst) {
    return inst.kind == Kind::Branch || inst.kind == Kind::Jump || inst.kind == Kind::Swap ||
           inst.kind == Kind::Halt || inst.command.swaps;
}

}  // namespace

[[gnu::flatten]] bool Microengine::execute() {
    const Instruction& inst = store_.code[pc_];
    datapath_.set_clock(cycle_, pc_);
    if (inst.wide && (!enables_.four_contexts() || datapath_.context() % 2 != 0)) [[unlikely]] {
        return fail("illegal-instruction", "relative registers 16 to 31 exist only in 4-context mode");
    }
    if (redirect_.pending && redirects(inst)) [[unlikely]] {
        return fail("illegal-instruction", "a defer slot cannot hold a branch or a swap");
    }
    if (!inst.plain &&
        !(is_settled(inst.a, false) && is_settled(inst.b, false) && is_settled(inst.dest, true))) {
        return false;
    }
    if (!dispatch(inst)) {
        return false;
    }
    if (values_) [[unlikely]] {
        probe_values(inst);
    }
    retire(inst);
    return true;
}

bool Microengine::dispatch(const Instruction& inst) {
    switch (inst.kind) {
    case Kind::Compute: compute(inst); return true;
    case Kind::Command: return issue(inst);
    case Kind::Branch: return branch(inst);
    case Kind::Jump: return jump(inst);
    case Kind::Swap: swap(inst); return true;
    case Kind::Halt: halt(inst); return true;
    case Kind::CsrRead:
    case Kind::CsrWrite: return access_csr(inst);
    case Kind::Crc: return crc(inst);
    case Kind::Sbox: return sbox(inst);
    case Kind::SboxSync: sbox_cache_.clear(); return true;
    case Kind::Illegal: return illegal(inst);
    default: cam(inst); return true;
    }
}

void Microengine::retire(const Instruction& inst) {
    if ((inst.a.step | inst.b.step | inst.dest.step) != 0) {
        step_pointers(inst);
    }
    if (inst.kind != Kind::CsrRead) {
        csr_read_.reset();
    }
    record(Span::State::Executing, pc_, 1);
    ++pc_;
    ++cycle_;
    if (inst.extra_cycles != 0) [[unlikely]] {
        extra_pc_ = pc_ - 1;
        stall(EngineCounters::kExtension, extra_pc_, inst.extra_cycles);
        extra_until_ = cycle_;
    }
    if (redirect_.pending && redirect_.slots-- == 0) {
        end_redirect();
    }
}

void Microengine::compute(const Instruction& inst) {
    const Word a = read(inst.a);
    const Word b = read(inst.b);
    unsigned amount = inst.indirect ? isa::indirect_amount(datapath_.alu) : inst.amount;
    if (inst.aligns_bytes()) {
        amount = 8 * datapath_.use_pointer(DelayedCsrs::ByteIndex, pc_);
    }
    const Word constant = inst.op == isa::Op::Immediate ? csr_read_.value_or(inst.constant) : inst.constant;
    finish_compute(inst, a, b,
                   isa::operation(inst.op).compute(
                       {a, isa::shifted(b, inst.shift, amount), constant, amount, datapath_.alu}));
}

void Microengine::finish_compute(const Instruction& inst, Word a, Word b, const isa::Result& result) {
    if (inst.dest.mode == isa::Mode::Plain) {
        in_frame(inst.dest) = result.value;
    } else {
        write_special(inst.dest, result.value);
    }
    const bool flags_enabled =
        cycle_ >= stretches_from_ || (csr(DelayedCsrs::CcEnable) & isa::kCcEnabled) != 0;
    isa::latch(datapath_.alu, a, b, result, inst.sets_flags && flags_enabled);
}

bool Microengine::crc(const Instruction& inst) {
    const Word data = read(inst.b);
    Word& remainder = csr(DelayedCsrs::CrcRemainder);
    const std::optional<Word> next = isa::crc_step(inst.constant, remainder, data);
    if (!next) {
        return fail("illegal-instruction", "this crc instruction names no polynomial or no bytes");
    }
    if (std::exchange(last_crc_, cycle_) == cycle_ - 1) {
        services_.incidents.hazard("early-crc", site(), cycle_, [] {
            return "two crc instructions need another instruction between them";
        });
    }
    if (datapath_.csrs.at(DelayedCsrs::CrcRemainder, cycle_).in_flight != 0) {
        services_.incidents.hazard("early-crc", site(), cycle_, [] {
            return "this crc comes too soon after a write to CRC_REMAINDER, which will land on top of its "
                   "result";
        });
    }
    remainder = *next;
    finish_compute(inst, 0, data, {data});
    return true;
}

void Microengine::cam(const Instruction& inst) {
    const Word a = read(inst.a);
    const Word b = read(inst.b);
    Word result = 0;
    switch (inst.kind) {
    case Kind::CamWrite: cam_.write(b, a, inst.constant); break;
    case Kind::CamWriteState: cam_.write_state(b, inst.constant); break;
    case Kind::CamReadTag: result = cam_.tag(b); break;
    case Kind::CamReadState: result = cam_.state(b); break;
    case Kind::CamClear: cam_.clear(); break;
    default:
        result = cam_.lookup(a);
        for (unsigned pointer = 0; pointer < 2; ++pointer) {
            if (bit(inst.constant, pointer)) {
                datapath_.write_lm_pointer(pointer, bits(inst.constant, 3, 2) << 10 | bits(result, 6, 3) << 6,
                                           pc_);
            }
        }
    }
    finish_compute(inst, a, b, {result});
}

bool Microengine::illegal(const Instruction& inst) {
    if (inst.extension == isa::Extension::None) {
        return fail("illegal-instruction", "this word is not an instruction");
    }
    return fail("illegal-instruction",
                "this machine lacks the instruction: it needs extensions.{field} = true",
                {{"field", isa::support(inst.extension, machine_.extensions).field}});
}

bool Microengine::branch(const Instruction& inst) {
    if ((inst.condition == Condition::Signal || inst.condition == Condition::InputState) && !see()) {
        return false;
    }
    return test(inst) == inst.negated ||
           begin_redirect(inst, branch_penalty(machine_.me, inst.condition), inst.target, false);
}

bool Microengine::jump(const Instruction& inst) {
    return begin_redirect(inst, machine_.me.jump_penalty, inst.target + read(inst.a) + read(inst.b), false);
}

bool Microengine::test(const Instruction& inst) {
    switch (inst.condition) {
    case Condition::Always: return true;
    case Condition::Context: return datapath_.context() == inst.number;
    case Condition::Field: return (read(inst.a) >> inst.amount & inst.constant) == inst.number;
    case Condition::Signal: return test_signal(inst.number);
    case Condition::InputState: return test_input(inst.number);
    default: return isa::holds(inst.condition, datapath_.alu.flags);
    }
}

bool Microengine::test_signal(unsigned signal) {
    const bool arrived = bit(active().signals, signal);
    active().signals &= ~(1U << signal);
    counters_.polling += arrived ? 0 : 1;
    return arrived;
}

// Every modelled input is true when a ring is empty or full, so a true one counts as a poll.
bool Microengine::test_input(unsigned input) {
    const auto ring_words = [](Word put, Word get) { return (put - get) % isa::kFileCells; };
    bool state = false;
    if (input == isa::kNnEmpty) {
        state = ring_words(nn_put_seen_, nn_get_) <= enables_.nn_empty_level();
    } else if (input == isa::kNnFull) {
        const Word get = enables_.nn_self() ? nn_get_ : nn_get_seen_;
        state = ring_words(csr(DelayedCsrs::NnPut), get) > machine_.links.nn_full_level;
    } else if (input < isa::kFirstRingStatus + isa::kRingStatuses) {
        state = status->ring_status(input - isa::kFirstRingStatus, cycle_);
    }
    counters_.polling += state ? 1 : 0;
    return state;
}

void Microengine::swap(const Instruction& inst) {
    sleep(inst, inst.keeps_wakeup ? active().wakeup : inst.constant);
}

void Microengine::sleep(const Instruction& inst, Word wakeup) {
    active().wakeup = wakeup;
    begin_redirect(inst, machine_.me.swap_penalty,
                   inst.resumes_at_target ? std::optional<unsigned>{inst.target} : std::nullopt, true);
}

void Microengine::halt(const Instruction& inst) {
    for (unsigned context = 0; context < kContexts; ++context) {
        if (bit(enables_.contexts(), context) && !contexts_[context].is_killed()) {
            counters_.finished[context] = cycle_;
        }
    }
    enables_.word = (enables_.word & ~isa::CtxEnables::kContextBits) | isa::CtxEnables::kBreakpoint;
    sleep(inst, isa::kVoluntary);
}

// Each defer slot wins back one of the lost cycles.
bool Microengine::begin_redirect(const Instruction& inst, unsigned penalty, std::optional<unsigned> target,
                                 bool swaps) {
    if (!swaps && target >= store_.code.size()) [[unlikely]] {
        return fail("end-of-code", "this branch goes to word {word}, past the end of the program",
                    {{"word", target.value_or(0)}});
    }
    redirect_ = {true, swaps, inst.defer, penalty - std::min<unsigned>(penalty, inst.defer), pc_, target};
    return true;
}

void Microengine::end_redirect() {
    redirect_.pending = false;
    counters_.profile.aborted[redirect_.from] += redirect_.lost;
    record(Span::State::Aborted, redirect_.from, redirect_.lost);
    cycle_ += redirect_.lost;
    go_to(redirect_.target.value_or(pc_));
    if (redirect_.swaps) {
        active().signals |= active().wakeup & isa::kVoluntary;
        csr_read_.reset();
        swap_out();
    }
}

}  // namespace npemu
