// The byte addresses of an ME's local CSRs.
#pragma once

#include "basics.hpp"

namespace npemu::isa {

enum class Csr : Word {
    UstoreAddress = 0x000,
    UstoreDataLower = 0x004,
    UstoreDataUpper = 0x008,
    UstoreErrorStatus = 0x00c,
    AluOut = 0x010,
    CtxArbCntl = 0x014,
    CtxEnables = 0x018,
    CcEnable = 0x01c,
    CsrCtxPointer = 0x020,
    IndirectCtxSts = 0x040,
    ActiveCtxSts = 0x044,
    IndirectSigEvents = 0x048,
    ActiveSigEvents = 0x04c,
    IndirectWakeupEvents = 0x050,
    ActiveWakeupEvents = 0x054,
    IndirectFutureCount = 0x058,
    ActiveFutureCount = 0x05c,
    IndirectLmAddr0 = 0x060,
    ActiveLmAddr0 = 0x064,
    IndirectLmAddr1 = 0x068,
    ActiveLmAddr1 = 0x06c,
    ByteIndex = 0x070,
    TIndex = 0x074,
    IndirectFutureSignal = 0x078,
    ActiveFutureSignal = 0x07c,
    NnPut = 0x080,
    NnGet = 0x084,
    TimestampLow = 0x0c0,
    TimestampHigh = 0x0c4,
    IndirectLmAddr0ByteIndex = 0x0e0,
    ActiveLmAddr0ByteIndex = 0x0e4,
    IndirectLmAddr1ByteIndex = 0x0e8,
    ActiveLmAddr1ByteIndex = 0x0ec,
    TIndexByteIndex = 0x0f4,
    NextNeighborSignal = 0x100,
    PrevNeighborSignal = 0x104,
    SameMeSignal = 0x108,
    CrcRemainder = 0x140,
    ProfileCount = 0x144,
    PseudoRandomNumber = 0x148,
    LocalCsrStatus = 0x180,
};

// Of each per-context pair, the ACTIVE_ register has bit 2 set. Bit 3 tells the LM pointers apart.
constexpr bool is_active(Csr csr) { return bit(static_cast<Word>(csr), 2); }
constexpr bool is_indirect(Csr csr) {
    const bool per_context = (csr >= Csr::IndirectCtxSts && csr <= Csr::ActiveLmAddr1) ||
                             csr == Csr::IndirectFutureSignal ||
                             (csr >= Csr::IndirectLmAddr0ByteIndex && csr <= Csr::ActiveLmAddr1ByteIndex);
    return per_context && !is_active(csr);
}
constexpr unsigned lm_pointer_of(Csr csr) { return bits(static_cast<Word>(csr), 3, 3); }

// The fields of CTX_ENABLES.
struct CtxEnables {
    static constexpr Word kFourContexts = 1U << 31;
    static constexpr Word kBreakpoint = 1U << 27;
    static constexpr Word kNnSelf = 1U << 20;
    static constexpr Word kContextBits = 0xff00;

    Word word = 0;

    [[nodiscard]] constexpr bool four_contexts() const { return (word & kFourContexts) != 0; }
    [[nodiscard]] constexpr bool random_every_cycle() const { return bit(word, 30); }
    [[nodiscard]] constexpr bool halted() const { return (word & kBreakpoint) != 0; }
    [[nodiscard]] constexpr bool nn_self() const { return (word & kNnSelf) != 0; }
    [[nodiscard]] constexpr Word nn_empty_level() const { return bits(word, 19, 18); }
    [[nodiscard]] constexpr bool lm_global(unsigned pointer) const { return bit(word, 16 + pointer); }
    [[nodiscard]] constexpr unsigned context_step() const { return four_contexts() ? 2 : 1; }
    [[nodiscard]] constexpr Word contexts() const {
        return bits(word, 15, 8) & (four_contexts() ? 0x55 : 0xff);
    }
};

constexpr Word kTIndexMask = 0x1fc;
constexpr Word kCcEnabled = 1U << 13;

// The CAP CSR that signals any thread.
constexpr Word kInterthreadSig = 0x4b00;

// The inputs that br_inp_state tests.
constexpr unsigned kNnEmpty = 0;
constexpr unsigned kNnFull = 1;
constexpr unsigned kFirstRingStatus = 2;
constexpr unsigned kRingStatuses = 12;

}  // namespace npemu::isa
