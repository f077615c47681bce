#include <algorithm>
#include <tuple>
#include <utility>

#include "isa/instruction.hpp"

namespace npemu::isa {
namespace {

using Bits = std::uint64_t;
using Sources = std::pair<Operand, Operand>;

std::uint8_t small(Bits word, unsigned high, unsigned low) {
    return static_cast<std::uint8_t>(bits(word, high, low));
}
std::uint16_t address(Bits word) { return static_cast<std::uint16_t>(bits(word, 34, 22)); }
File bank(bool is_b) { return is_b ? File::B : File::A; }
Sources ordered(Operand a, Operand b, bool swap) { return swap ? Sources{b, a} : Sources{a, b}; }

Sources unrestricted(Bits word, bool swap) {
    return ordered(unrestricted_source(bits(word, 9, 0), File::A),
                   unrestricted_source(bits(word, 19, 10), File::B), swap);
}

Sources restricted(Bits word, bool swap, bool high_bit) {
    return ordered(restricted_source(bits(word, 7, 0), File::A, high_bit),
                   restricted_source(bits(word, 17, 10), File::B, high_bit), swap);
}

// For the formats in which a register and a constant may come in either order.
Sources register_first(const Sources& fields) {
    return ordered(fields.first, fields.second, fields.first.is_constant() && !fields.second.is_constant());
}

struct AluRow {
    Word code;
    Kind kind;
    Op op = Op::B;
    bool has_result = true;
    Extension extension = Extension::None;
};

constexpr std::array kAluRows{
    AluRow{0, Kind::Compute, Op::B},
    AluRow{1, Kind::Compute, Op::Add},
    AluRow{3, Kind::Compute, Op::PopCount},
    AluRow{4, Kind::Compute, Op::NotB},
    AluRow{5, Kind::Compute, Op::Add16},
    AluRow{6, Kind::Compute, Op::B, false},  // pop_count1
    AluRow{7, Kind::Compute, Op::B, false},  // pop_count2
    AluRow{8, Kind::Compute, Op::And},
    AluRow{9, Kind::Compute, Op::Add8},
    AluRow{11, Kind::CamClear, Op::B, false},
    AluRow{12, Kind::Compute, Op::NotAnd},
    AluRow{13, Kind::Compute, Op::SubtractCarry},
    AluRow{14, Kind::Compute, Op::FirstSet},
    AluRow{15, Kind::CamReadTag},
    AluRow{16, Kind::Compute, Op::AndNot},
    AluRow{17, Kind::Compute, Op::AddCarry},
    AluRow{18, Kind::Crc},
    AluRow{19, Kind::CamWrite, Op::B, false},
    AluRow{20, Kind::Compute, Op::Or},
    AluRow{21, Kind::Compute, Op::Subtract},
    AluRow{23, Kind::CamLookup},
    AluRow{24, Kind::Compute, Op::Xor},
    AluRow{25, Kind::Compute, Op::BMinusA},
    AluRow{27, Kind::CamWriteState, Op::B, false},
    AluRow{31, Kind::CamReadState},
    AluRow{2, Kind::Compute, Op::RotateLeft, true, Extension::Rotate},
    AluRow{10, Kind::Compute, Op::RotateRight, true, Extension::Rotate},
    AluRow{22, Kind::Compute, Op::MultiplyModulo, true, Extension::Mulmod},
    AluRow{26, Kind::Compute, Op::Gather, true, Extension::Xbox},
    AluRow{28, Kind::Compute, Op::GatherMore, true, Extension::Xbox},
};

Instruction alu_group(Bits word) {
    const auto* row = std::find_if(kAluRows.begin(), kAluRows.end(),
                                   [word](const AluRow& each) { return each.code == bits(word, 35, 31); });
    if (row == kAluRows.end()) {
        return {};
    }
    const auto [a, b] = unrestricted(word, bit(word, 30));
    Instruction inst{.kind = row->kind, .a = a, .b = b, .op = row->op, .extension = row->extension};
    if (row->has_result) {
        inst.dest = as_destination(unrestricted_source(bits(word, 29, 20), bank(bit(word, 36))));
        inst.sets_flags = inst.kind == Kind::Compute || inst.kind == Kind::Crc;
    }
    if (inst.kind == Kind::Crc) {
        inst.constant = bits(word, bit(word, 30) ? 17 : 7, bit(word, 30) ? 10 : 0);
        inst.a = {};
    } else if (inst.kind == Kind::CamLookup) {
        inst.constant = bits(word, bit(word, 30) ? 3 : 13, bit(word, 30) ? 0 : 10);
        inst.b = {};
    } else if (inst.kind == Kind::CamWrite || inst.kind == Kind::CamWriteState) {
        inst.constant = bits(word, 23, 20);
    }
    return inst;
}

// The shift fields that alu_shf and ld_field share. A left shift stores 32 - n, and 0 means indirect.
void decode_shift(Instruction& inst, Bits word) {
    constexpr std::array kKinds{Shift::Rotate, Shift::Right, Shift::Left, Shift::None};
    inst.shift = kKinds[bits(word, 9, 8)];
    inst.amount = small(word, 32, 28);
    inst.indirect = inst.amount == 0 && inst.shift != Shift::Rotate;
    // A double shift is how the chip rotates by a register, so it counts as a rotate.
    if (inst.shift == Shift::None || (inst.shift == Shift::Rotate && inst.amount != 0)) {
        inst.extension = Extension::StockRotates;
    }
    if (inst.shift == Shift::Left) {
        inst.amount = static_cast<std::uint8_t>((32 - inst.amount) % 32);
    }
}

Instruction shift_group(Bits word) {
    constexpr std::array kOps{
        Op::B, Op::NotB, Op::And, Op::NotAnd, Op::AndNot, Op::Or, Op::ShiftArithmetic, Op::AlignBig};
    const auto [a, b] = restricted(word, bit(word, 19), bit(word, 18));
    const Operand dest = as_destination(restricted_source(bits(word, 27, 20), bank(bit(word, 36)), false));
    Instruction inst{.kind = Kind::Compute,
                     .a = a,
                     .b = b,
                     .dest = dest,
                     .op = kOps[bits(word, 35, 33)],
                     .sets_flags = true};
    decode_shift(inst, word);
    const Shift shift = inst.shift;
    if (inst.op == Op::AlignBig) {
        inst.op = shift == Shift::Left ? Op::AlignLittle : Op::AlignBig;
        inst.shift = Shift::None;
        inst.indirect = false;
        return shift == Shift::Left || shift == Shift::Right ? inst : Instruction{};
    }
    if (inst.op == Op::ShiftArithmetic) {
        inst.shift = Shift::None;
        return shift == Shift::Right ? inst : Instruction{};
    }
    if (shift == Shift::None) {
        return std::exchange(inst.op, Op::ShiftDouble) == Op::B ? inst : Instruction{};
    }
    return inst;
}

// rolx and rorx: ld_field's format with the shift kind that it has no use for.
Instruction rotate_xor(Bits word) {
    const auto [dest, source] = restricted(word, bit(word, 19), bit(word, 18));
    return {.kind = Kind::Compute,
            .a = dest,
            .b = source,
            .dest = as_destination(dest),
            .op = Op::Xor,
            .shift = Shift::Rotate,
            .amount = small(word, 32, 28),
            .sets_flags = true,
            .extension = Extension::RotateXor};
}

Instruction substitution(Bits word) {
    if (bit(word, 8)) {
        return {.kind = Kind::SboxSync, .extension = Extension::Sbox};
    }
    const auto [table, index] = restricted(word, bit(word, 19), bit(word, 18));
    const Word tier = bits(word, 31, 30);  // 0 is local memory
    return {.kind = Kind::Sbox,
            .a = table,
            .b = index,
            .dest = as_destination(restricted_source(bits(word, 27, 20), bank(bit(word, 32)), false)),
            .amount = static_cast<std::uint8_t>(8 * bits(word, 29, 28)),
            .extension = tier == 0 ? Extension::Sbox : Extension::SboxCache,
            .tier = static_cast<Target>(std::max(tier, 1U) - 1),
            .aliased = bit(word, 9)};
}

Instruction load_field(Bits word) {
    if (bits(word, 9, 8) == 3) {
        return rotate_xor(word);
    }
    const auto [dest, source] = restricted(word, bit(word, 19), bit(word, 18));
    Instruction inst{.kind = Kind::Compute,
                     .a = bit(word, 20) ? Operand{} : dest,
                     .b = source,
                     .dest = as_destination(dest),
                     .constant = byte_lanes(bits(word, 27, 24)),
                     .op = Op::Field,
                     .sets_flags = bit(word, 34)};
    decode_shift(inst, word);
    return inst;
}

Instruction immediate(Bits word) {
    const auto [dest, low] = register_first(unrestricted(word, false));
    const Word position = bits(word, 34, 33);
    const Word width = bits(word, 30, 29);
    if (!low.is_constant() || width == 3) {
        return {};
    }
    const Word placed = (bits(word, 27, 20) << 8 | low.constant()) << (8 * position);
    Instruction inst{.kind = Kind::Compute,
                     .dest = as_destination(dest),
                     .constant = bit(word, 31) ? ~placed : placed,
                     .op = Op::Immediate};
    if (width != 0) {
        inst.op = Op::ImmediateField;
        inst.a = dest;
        inst.amount = static_cast<std::uint8_t>(((1U << width) - 1) << position);  // the byte enables
        inst.constant &= byte_lanes(inst.amount);
    }
    return inst;
}

Instruction multiply(Bits word) {
    constexpr std::array<Word, 4> kFactorMasks{0, 0xffffff, 0xffff, 0xffffffff};
    const Word size = bits(word, 32, 31);
    const Word step = bits(word, 22, 20);
    if (size == 0 || step < 4) {
        const auto [a, b] = unrestricted(word, bit(word, 30));
        return {.kind = Kind::Compute,
                .a = a,
                .b = b,
                .constant = kFactorMasks[size],
                .op = size == 0 ? Op::MultiplyStart : Op::MultiplyStep,
                .amount = static_cast<std::uint8_t>(8 * (step % 4))};
    }
    const Operand dest = as_destination(unrestricted_source(bits(word, 9, 0), bank(bit(word, 23))));
    return {.kind = step <= 5 ? Kind::Compute : Kind::Illegal,
            .dest = dest,
            .op = step == 4 ? Op::ProductLow : Op::ProductHigh,
            .sets_flags = true};
}

Instruction branch(Bits word) {
    const Word code = bits(word, 4, 0);
    const bool known = code < 12 || (code >= 16 && code < 22) || code == 24;
    return {.kind = known ? Kind::Branch : Kind::Illegal,
            .condition = static_cast<Condition>(code & ~1U),
            .negated = bit(code, 0),
            .number = small(word, 17, 14),
            .defer = small(word, 21, 20),
            .target = address(word)};
}

Instruction branch_on_field(Bits word, const Operand& reg, Word mask, Word position, Word value,
                            bool if_equal) {
    return {.kind = Kind::Branch,
            .a = reg,
            .constant = mask,
            .amount = static_cast<std::uint8_t>(position),
            .condition = Condition::Field,
            .negated = !if_equal,
            .number = static_cast<std::uint8_t>(value),
            .defer = small(word, 21, 20),
            .target = address(word)};
}

Instruction branch_on_byte(Bits word) {
    const auto [reg, value] = register_first(restricted(word, false, bit(word, 18)));
    return value.is_constant()
               ? branch_on_field(word, reg, 0xff, 8 * bits(word, 9, 8), value.constant(), bit(word, 19))
               : Instruction{};
}

Instruction branch_on_bit(Bits word) {
    const auto [reg, next_bit] = register_first(restricted(word, false, false));
    return next_bit.is_constant()
               ? branch_on_field(word, reg, 1, (next_bit.constant() + 31) % 32, 1, bit(word, 18))
               : Instruction{};
}

Instruction jump(Bits word) {
    const auto [a, b] = unrestricted(word, false);
    return {.kind = Kind::Jump,
            .a = a,
            .b = b,
            .defer = small(word, 21, 20),
            .target = static_cast<std::uint16_t>(bits(word, 26, 22) << 8)};
}

Instruction context_arbitration(Bits word) {
    return {.kind = bit(word, 17) ? Kind::Halt : Kind::Swap,
            .constant = bits(word, 16, 0),
            .defer = small(word, 21, 20),
            .target = address(word),
            .resumes_at_target = bit(word, 18),
            .keeps_wakeup = bit(word, 19)};
}

Instruction local_csr(Bits word) {
    const Word csr = bits(word, 32, 22) * kWordBytes;
    if (!bit(word, 21)) {
        return {.kind = Kind::CsrRead, .constant = csr};
    }
    return {.kind = Kind::CsrWrite, .a = register_first(unrestricted(word, false)).first, .constant = csr};
}

Instruction command(Bits word) {
    const std::optional<Command> found = find_command(bits(word, 37, 32), bits(word, 19, 18));
    if (!found) {
        return {};
    }
    Instruction inst{.kind = Kind::Command, .command = *found};
    Command& fields = inst.command;
    if (fields.named) {
        inst.constant = bits(word, 17, 10) << 8 | bits(word, 7, 0);
    } else if (fields.action != Action::Hash) {
        std::tie(inst.a, inst.b) = restricted(word, false, false);
    }
    if (fields.action == Action::FastWrite) {
        fields.data = static_cast<std::uint16_t>(bits(word, 31, 18));
        return inst;
    }
    fields.indirect = bit(word, 38);
    fields.signal = small(word, 31, 28);
    fields.count = static_cast<std::uint8_t>(fields.action == Action::Hash ? bits(word, 26, 25)
                                                                           : bits(word, 27, 25) + 1);
    fields.xfer = small(word, 24, 20);
    fields.token = small(word, 19, 18);
    fields.swaps = bits(word, 9, 8) != 3;
    inst.defer = fields.swaps ? small(word, 9, 8) : 0;
    return fields.action == Action::Hash && (fields.count == 0 || fields.token == 3) ? Instruction{} : inst;
}

// A word's class is a prefix of its bits.
struct Format {
    Word prefix;
    unsigned length;
    Instruction (*decode)(Bits);
};

constexpr std::array kFormats{
    Format{0b0, 1, command},
    Format{0b100, 3, shift_group},
    Format{0b101, 3, alu_group},
    Format{0b11000, 5, load_field},
    Format{0b11001, 5, branch_on_byte},
    Format{0b11010, 5, branch_on_bit},
    Format{0b11011, 5, branch},
    Format{0b11100, 5, context_arbitration},
    Format{0b11101, 5, jump},
    Format{0b11110, 5, immediate},
    Format{0b1111100, 7, multiply},
    Format{0b1111101, 7, substitution},
    Format{0b1111110, 7, local_csr},
};

// A pointer that an instruction both reads and writes through steps once.
void step_once(Operand& source, const Operand& dest) {
    if (source.mode == dest.mode && source.mode != Mode::NeighborRing && source.pointer == dest.pointer &&
        dest.step != 0) {
        source.step = 0;
    }
}

Instruction with_operands_checked(Instruction inst) {
    step_once(inst.a, inst.dest);
    step_once(inst.b, inst.dest);
    for (const Operand& operand : {inst.a, inst.b, inst.dest}) {
        if (operand.mode == Mode::Invalid || inst.kind == Kind::Illegal) {
            return {};
        }
        inst.plain = inst.plain && operand.mode == Mode::Plain;
        inst.wide = inst.wide || operand.is_wide();
    }
    return inst;
}

}  // namespace

Instruction decode(std::uint64_t word) {
    for (const Format& format : kFormats) {
        if (word >> (kInstructionBits - format.length) == format.prefix) {
            return with_operands_checked(format.decode(word));
        }
    }
    return {};
}

}  // namespace npemu::isa
