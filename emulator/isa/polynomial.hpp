// The chip's arithmetic over GF(2): the CRC unit, the hash unit and the random-number generator.
#pragma once

#include <optional>
#include <span>

#include "basics.hpp"

namespace npemu::isa {

// The remainder after one crc instruction with this control byte; nothing if the byte is invalid.
std::optional<Word> crc_step(Word control, Word remainder, Word data);

// A hash command's token picks 48, 64 or 128 bits.
constexpr unsigned hash_words(Word token) { return token == 2 ? 4 : 2; }

// Replaces the operand with (operand * multiplier) mod G. Both have their low word first.
void hash_operand(Word token, std::span<Word> operand, std::span<const Word> multiplier);

// The generator's state `steps` later.
Word random_after(Word state, std::uint64_t steps);

}  // namespace npemu::isa
