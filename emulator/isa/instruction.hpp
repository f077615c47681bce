// A 40-bit word, decoded.
#pragma once

#include "isa/command.hpp"
#include "isa/compute.hpp"
#include "isa/csr.hpp"
#include "isa/operand.hpp"

namespace npemu::isa {

constexpr unsigned kInstructionBits = 40;

enum class Kind : std::uint8_t {
    Illegal,
    Compute,  // a row of kOperations
    Crc,      // `constant` holds the control byte
    CamLookup,
    CamWrite,
    CamWriteState,
    CamReadTag,
    CamReadState,
    CamClear,
    Branch,
    Jump,  // to target + a + b
    Swap,
    Halt,
    CsrRead,   // `constant` holds the address
    CsrWrite,  // of a
    Command,
    Sbox,  // entry (b >> amount) & 255 of table number a
    SboxSync,
};

// What a machine must have for an instruction to exist.
enum class Extension : std::uint8_t { None, StockRotates, Rotate, RotateXor, Mulmod, Sbox, SboxCache, Xbox };

// The numbers are those of the branch word's condition field. Each odd one is the opposite of the one before.
enum class Condition : std::uint8_t {
    Equal = 0,
    Minus = 2,
    Carry = 4,
    Overflow = 6,
    GreaterOrEqual = 8,
    LessOrEqual = 10,
    Context = 16,
    Signal = 18,
    InputState = 20,
    Always = 24,
    Field = 32,  // a's bits under `constant`, shifted by `amount`, equal `number`
};

constexpr bool holds(Condition condition, const Flags& flags) {
    switch (condition) {
    case Condition::Equal: return flags.zero;
    case Condition::Minus: return flags.negative;
    case Condition::Carry: return flags.carry;
    case Condition::Overflow: return flags.overflow;
    case Condition::GreaterOrEqual: return flags.negative == flags.overflow;
    default: return flags.zero || flags.negative != flags.overflow;
    }
}

// The bits of a context's wake-up mask, beside signals 1 to 15.
constexpr Word kVoluntary = 1;
constexpr Word kAnySignal = 1U << 16;

struct Instruction {
    Kind kind = Kind::Illegal;
    Operand a{};
    Operand b{};
    Operand dest = kNoDestination;
    Word constant = 0;

    Op op = Op::B;
    Shift shift = Shift::None;
    std::uint8_t amount = 0;
    bool indirect = false;
    bool sets_flags = false;

    Condition condition = Condition::Always;
    bool negated = false;
    std::uint8_t number = 0;  // a context, signal, input or value to compare with
    std::uint8_t defer = 0;
    std::uint16_t target = 0;
    bool resumes_at_target = false;
    bool keeps_wakeup = false;  // ctx_arb[--]; otherwise `constant` is the new mask

    Command command{};

    Extension extension = Extension::None;
    Target tier = Target::Scratch;  // of a cached S-box
    bool aliased = false;
    std::uint8_t extra_cycles = 0;  // for which it holds up the ME

    bool plain = true;  // every operand is Mode::Plain
    bool wide = false;  // it names a register that only 4-context mode has

    // Which of the running thread's local-memory pointers it writes, if that is all that it does.
    [[nodiscard]] std::optional<unsigned> written_pointer() const {
        const auto csr = static_cast<Csr>(constant);
        const bool writes =
            kind == Kind::CsrWrite && (csr == Csr::ActiveLmAddr0 || csr == Csr::ActiveLmAddr1);
        return writes ? std::optional{lm_pointer_of(csr)} : std::nullopt;
    }
    [[nodiscard]] bool aligns_bytes() const { return op == Op::AlignBig || op == Op::AlignLittle; }
};

Instruction decode(std::uint64_t word);

}  // namespace npemu::isa
