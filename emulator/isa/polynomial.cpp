#include "isa/polynomial.hpp"

#include <array>
#include <bitset>
#include <boost/crc.hpp>
#include <boost/endian/conversion.hpp>

namespace npemu::isa {
namespace {

template <std::size_t Width>
Word divide(Word polynomial, Word remainder, std::span<const std::uint8_t> bytes, bool swap_bits) {
    using Crc = boost::crc_basic<Width>;
    using Value = typename Crc::value_type;
    Crc crc(static_cast<Value>(polynomial), static_cast<Value>(bits(remainder, Width - 1, 0)), 0, swap_bits,
            false);
    crc.process_bytes(bytes.data(), bytes.size());
    return static_cast<Word>(crc.checksum());
}

using Polynomial = std::bitset<129>;

struct Field {
    unsigned degree;
    std::array<unsigned, 3> middle_terms;

    [[nodiscard]] Polynomial multiply(const Polynomial& a, const Polynomial& b) const {
        Polynomial modulus{1};
        modulus.set(degree).set(middle_terms[0]).set(middle_terms[1]).set(middle_terms[2]);
        Polynomial product;
        for (unsigned place = degree; place-- > 0;) {
            product <<= 1;
            product ^= product[degree] ? modulus : Polynomial{};
            product ^= b[place] ? a : Polynomial{};
        }
        return product;
    }

    [[nodiscard]] Polynomial element(std::span<const Word> words) const {
        Polynomial value;
        for (unsigned place = 0; place < degree; ++place) {
            value[place] = bit(words[place / 32], place % 32);
        }
        return value;
    }
};

constexpr std::array kHashFields{Field{48, {36, 25, 10}}, Field{64, {54, 35, 17}}, Field{128, {98, 69, 33}}};

// The chip's own polynomial is not published. This one has the full period, 2^32 - 1.
constexpr Field kRandomField{32, {22, 2, 1}};

Word low_word(const Polynomial& value) {
    return static_cast<Word>((value & Polynomial{0xffffffff}).to_ullong());
}

}  // namespace

std::optional<Word> crc_step(Word control, Word remainder, Word data) {
    struct Bytes {
        std::size_t first, count;
    };
    constexpr std::array<Bytes, 7> kSelections{{{0, 4}, {1, 3}, {2, 2}, {3, 1}, {0, 3}, {0, 2}, {0, 1}}};
    if (bits(control, 2, 0) >= kSelections.size()) {
        return std::nullopt;
    }
    std::array<std::uint8_t, kWordBytes> all{};
    boost::endian::store_big_u32(all.data(), bit(control, 3) ? boost::endian::endian_reverse(data) : data);
    const Bytes chosen = kSelections[bits(control, 2, 0)];
    const auto bytes = std::span<const std::uint8_t>{all}.subspan(chosen.first, chosen.count);
    const bool swap_bits = bit(control, 4);
    switch (bits(control, 7, 5)) {
    case 0: return remainder;
    case 2: return divide<16>(0x1021, remainder, bytes, swap_bits);
    case 4: return divide<32>(0x04c11db7, remainder, bytes, swap_bits);
    case 5: return divide<32>(0x1edc6f41, remainder, bytes, swap_bits);
    case 6: return divide<10>(0x233, remainder, bytes, swap_bits);
    case 7: return divide<5>(0x05, remainder, bytes, swap_bits);
    default: return std::nullopt;
    }
}

void hash_operand(Word token, std::span<Word> operand, std::span<const Word> multiplier) {
    const Field& field = kHashFields[token];
    Polynomial product = field.multiply(field.element(operand), field.element(multiplier));
    for (Word& word : operand) {
        word = low_word(product);
        product >>= 32;
    }
}

Word random_after(Word state, std::uint64_t steps) {
    // One step multiplies by x, so many steps multiply by a power of x.
    Polynomial value{state};
    for (Polynomial power{2}; steps != 0; steps /= 2, power = kRandomField.multiply(power, power)) {
        if (steps % 2 != 0) {
            value = kRandomField.multiply(value, power);
        }
    }
    return low_word(value);
}

}  // namespace npemu::isa
