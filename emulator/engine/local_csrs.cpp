// Reads and writes of an ME's local CSRs, by its own threads or through the reflector.
#include "engine/microengine.hpp"

namespace npemu {
namespace {

using isa::Csr;
using Slot = DelayedCsrs::Slot;

constexpr Word kPcMask = 0x1fff;
constexpr Word kNnIndexMask = 0x7f;
constexpr Cycle kCrcLatency = 6;

// No message changes these, and none depends on them.
bool is_private(Csr csr) {
    switch (csr) {
    case Csr::ActiveLmAddr0:
    case Csr::ActiveLmAddr1:
    case Csr::ActiveLmAddr0ByteIndex:
    case Csr::ActiveLmAddr1ByteIndex:
    case Csr::ByteIndex:
    case Csr::TIndex:
    case Csr::TIndexByteIndex:
    case Csr::NextNeighborSignal:
    case Csr::PrevNeighborSignal:
    case Csr::SameMeSignal:
    case Csr::CrcRemainder:
    case Csr::ProfileCount: return true;
    default: return false;
    }
}

// The ACTIVE_ register of an INDIRECT_ and ACTIVE_ pair.
Csr as_active(Csr csr) { return static_cast<Csr>(static_cast<Word>(csr) | 4); }

}  // namespace

bool Microengine::access_csr(const isa::Instruction& inst) {
    const auto csr = static_cast<Csr>(inst.constant);
    if (!is_private(csr) && !see()) {
        return false;
    }
    if (csr == Csr::UstoreDataLower || csr == Csr::UstoreDataUpper) {
        return fail("not-modelled",
                    "access to the control store from microcode is not modelled; the host loads it");
    }
    if (isa::is_indirect(csr)) {
        datapath_.use_pointer(Slot::CtxPointer, pc_);
    }
    const Word value = inst.kind == isa::Kind::CsrRead ? 0 : read(inst.a);
    if (inst.kind == isa::Kind::CsrRead) {
        csr_read_ = read_csr(csr, cycle_);
    } else if (as_active(csr) == Csr::ActiveLmAddr0 || as_active(csr) == Csr::ActiveLmAddr1) {
        datapath_.check_lm_alignment(value, pc_);
    }
    if (inst.kind == isa::Kind::CsrRead ? !csr_read_ : !write_csr(csr, value, cycle_)) {
        return fail("bad-address", "there is no local CSR at {address:#x}", {{"address", inst.constant}});
    }
    if (inst.kind == isa::Kind::CsrRead && csr == Csr::CrcRemainder && cycle_ < last_crc_ + kCrcLatency) {
        services_.incidents.hazard("early-crc", site(), cycle_, [] {
            return "CRC_REMAINDER is read too early: it needs five instructions after the last crc";
        });
    }
    return true;
}

std::optional<Word> Microengine::read_remote_csr(Word address, Cycle now) {
    settle(now);
    return read_csr(static_cast<Csr>(address), now);
}

bool Microengine::write_remote_csr(Word address, Word value, Cycle now) {
    settle(now);
    services_.calendar.wake(*this, now);
    return write_csr(static_cast<Csr>(address), value, now);
}

DelayedCsrs::Slot Microengine::lm_slot(unsigned context, unsigned pointer) const {
    return DelayedCsrs::lm_pointer(enables_.lm_global(pointer) ? DelayedCsrs::kGlobal : context, pointer);
}

unsigned Microengine::context_of(Csr csr, Cycle now) {
    return isa::is_active(csr) ? datapath_.context() : datapath_.csrs.at(Slot::CtxPointer, now).value;
}

std::optional<Word> Microengine::read_csr(Csr csr, Cycle now) {
    const auto landed = [&](Slot slot) { return datapath_.csrs.at(slot, now).value; };
    switch (csr) {
    case Csr::UstoreAddress: return landed(Slot::UstoreAddress);
    case Csr::AluOut: return datapath_.alu.result;
    case Csr::CtxArbCntl: return previous_context_ << 4 | turn_.next() % kContexts;
    case Csr::CtxEnables: return enables_.word;
    case Csr::CcEnable: return landed(Slot::CcEnable);
    case Csr::CsrCtxPointer: return landed(Slot::CtxPointer);
    case Csr::ByteIndex: return landed(Slot::ByteIndex);
    case Csr::TIndex: return landed(Slot::TIndex);
    case Csr::TIndexByteIndex: return landed(Slot::TIndex) | landed(Slot::ByteIndex);
    case Csr::NnPut: return landed(Slot::NnPut);
    case Csr::NnGet: return nn_get_;
    case Csr::TimestampLow: return bits(timestamp_.read(now), 31, 0);
    case Csr::TimestampHigh: return bits(timestamp_.read(now), 63, 32);
    case Csr::CrcRemainder: return landed(Slot::CrcRemainder);
    case Csr::ProfileCount: return bits(profile_count_.read(now), 15, 0);
    case Csr::PseudoRandomNumber: return random_.read(now);
    case Csr::UstoreErrorStatus:
    case Csr::NextNeighborSignal:
    case Csr::PrevNeighborSignal:
    case Csr::SameMeSignal:
    case Csr::LocalCsrStatus: return 0;
    case Csr::ActiveCtxSts:
        return (running_ ? 1U << 31 : 0) | (pc_ & kPcMask) << 8 | hardware_id(id_) << 3 | datapath_.context();
    default: return read_context_csr(csr, now);
    }
}

std::optional<Word> Microengine::read_context_csr(Csr csr, Cycle now) {
    const unsigned id = context_of(csr, now);
    const Context& context = contexts_[id];
    const Word pointer = datapath_.csrs.at(lm_slot(id, isa::lm_pointer_of(csr)), now).value;
    switch (as_active(csr)) {
    case Csr::ActiveCtxSts: return (context.is_ready() ? 1U << 31 : 0) | context.pc;
    case Csr::ActiveSigEvents: return context.signals;
    case Csr::ActiveWakeupEvents: return context.wakeup;
    case Csr::ActiveFutureCount: return context.future_count;
    case Csr::ActiveFutureSignal: return context.future_signal;
    case Csr::ActiveLmAddr0:
    case Csr::ActiveLmAddr1: return pointer;
    case Csr::ActiveLmAddr0ByteIndex:
    case Csr::ActiveLmAddr1ByteIndex: return pointer | datapath_.csrs.at(Slot::ByteIndex, now).value;
    default: return std::nullopt;
    }
}

// Writes that steer the datapath are delayed. Those that steer the context arbiter act at once, which is
// why ACTIVE_CTX_WAKEUP_EVENTS may be written in a swap's defer slot.
bool Microengine::write_csr(Csr csr, Word value, Cycle now) {
    DelayedCsrs& delayed = datapath_.csrs;
    const Cycle lands = delayed.lands_at(now);
    switch (csr) {
    case Csr::UstoreAddress: delayed.write(Slot::UstoreAddress, value, now); break;
    case Csr::CsrCtxPointer: delayed.write(Slot::CtxPointer, value % kContexts, now); break;
    case Csr::CrcRemainder: delayed.write(Slot::CrcRemainder, value, now); break;
    case Csr::TIndex: delayed.write(Slot::TIndex, value & isa::kTIndexMask, now); break;
    case Csr::TIndexByteIndex: delayed.write(Slot::TIndex, value & isa::kTIndexMask, now); [[fallthrough]];
    case Csr::ByteIndex: delayed.write(Slot::ByteIndex, value % kWordBytes, now); break;
    case Csr::CcEnable:
        delayed.write(Slot::CcEnable, value & isa::kCcEnabled, now);
        stretches_from_ = (value & isa::kCcEnabled) != 0 ? lands : kNever;
        break;
    case Csr::NnPut:
        delayed.write(Slot::NnPut, value & kNnIndexMask, now);
        send_nn(Message::Kind::NnPutMove, value & kNnIndexMask, 0, lands);
        break;
    case Csr::NnGet:
        send(*this,
             {.kind = Message::Kind::NnOwnGetMove, .index = static_cast<std::uint8_t>(value & kNnIndexMask)},
             lands);
        report_nn_get(value & kNnIndexMask, lands);
        break;
    case Csr::CtxArbCntl: turn_.start_at(value % kContexts); break;
    case Csr::CtxEnables:
        enables_.word = value;
        random_.set_every_cycle(enables_.random_every_cycle(), now);
        select_context(datapath_.context());
        break;
    case Csr::TimestampLow:
    case Csr::TimestampHigh: write_timestamp(csr, value, now); break;
    case Csr::ProfileCount: profile_count_.write(value, now); break;
    case Csr::PseudoRandomNumber: random_.write(value, now); break;
    case Csr::NextNeighborSignal:
    case Csr::PrevNeighborSignal:
    case Csr::SameMeSignal: send_signal(csr, value, now); break;
    case Csr::UstoreErrorStatus:
    case Csr::AluOut:
    case Csr::ActiveCtxSts:
    case Csr::LocalCsrStatus: break;
    default: return write_context_csr(csr, value, now);
    }
    return true;
}

bool Microengine::write_context_csr(Csr csr, Word value, Cycle now) {
    const unsigned id = context_of(csr, now);
    Context& context = contexts_[id];
    switch (as_active(csr)) {
    case Csr::ActiveCtxSts: context.pc = value & kPcMask; break;
    case Csr::ActiveSigEvents: context.signals = value & Context::kEvents; break;
    case Csr::ActiveWakeupEvents: context.wakeup = value & (Context::kEvents | isa::kAnySignal); break;
    case Csr::ActiveFutureCount:
        context.future_count = bits(value, 15, 0);
        arm_timer(id, now);
        break;
    case Csr::ActiveFutureSignal:
        context.future_signal = bits(value, 3, 0);
        context.timer_site = site();
        arm_timer(id, now);
        break;
    case Csr::ActiveLmAddr0ByteIndex:
    case Csr::ActiveLmAddr1ByteIndex:
        datapath_.csrs.write(Slot::ByteIndex, value % kWordBytes, now);
        [[fallthrough]];
    case Csr::ActiveLmAddr0:
    case Csr::ActiveLmAddr1:
        datapath_.csrs.write(lm_slot(id, isa::lm_pointer_of(csr)), datapath_.lm_address(value), now);
        break;
    default: return false;
    }
    update_ready(id);
    return true;
}

void Microengine::write_timestamp(Csr csr, Word value, Cycle now) {
    const unsigned shift = csr == Csr::TimestampHigh ? 32 : 0;
    const std::uint64_t kept = timestamp_.read(now) & ~(std::uint64_t{0xffffffff} << shift);
    timestamp_.write(kept | std::uint64_t{value} << shift, now);
    arm_timers(now);
}

}  // namespace npemu
