// The commands that an ME sends to the rest of the chip.
#pragma once

#include <optional>

#include "isa/targets.hpp"

namespace npemu::isa {

enum class Action : std::uint8_t {
    Read,
    Write,
    Swap,
    Set,
    Clear,
    Add,
    Subtract,
    Increment,
    Decrement,
    Get,
    Put,
    FastWrite,
    Hash,
    Unmodelled,
    Status,  // the media interface's, which no command asks for
    WriteKey,
    WriteIv,
    ReadIv,
    Cipher,
    Absorb,  // data into a crypto unit's hash
    WriteHash,
    ReadHash,
    Hmac,
};

constexpr bool is_atomic(Action action) { return action >= Action::Swap && action <= Action::Decrement; }

// The value that an atomic leaves in memory. Whatever would go below zero stops there.
constexpr Word atomic_result(Action action, Target target, Word old, Word operand) {
    const auto less = [old](Word amount) { return old > amount ? old - amount : 0; };
    switch (action) {
    case Action::Set: return old | operand;
    case Action::Clear: return old & ~operand;
    case Action::Add: return target == Target::Sram && bit(operand, 31) ? less(0 - operand) : old + operand;
    case Action::Subtract: return less(operand);
    case Action::Increment: return old + 1;
    case Action::Decrement: return less(1);
    default: return operand;
    }
}

struct Command {
    Target target = Target::Scratch;
    Action action = Action::Unmodelled;
    bool pulls = false;
    bool pushes = false;
    bool indirect = false;
    bool swaps = false;
    bool named = false;     // the address is a constant in the word, not a + b
    bool from_alu = false;  // a fast write of the previous result
    std::uint8_t token = 0;
    std::uint8_t signal = 0;
    std::uint8_t count = 1;
    std::uint8_t xfer = 0;
    std::uint16_t data = 0;    // of a fast write
    const char* missing = "";  // what an unmodelled command would need
    bool in_pairs = false;     // its count is of 8-byte units
    bool to_buffer = false;    // RDRAM's other end is RBUF or TBUF, not the thread's registers
};

// The operation that an opcode and its token stand for, if any.
std::optional<Command> find_command(Word opcode, Word token);

// What an indirect_ref word overrides.
struct Overrides {
    Word word = 0;

    [[nodiscard]] constexpr bool has_engine() const { return bit(word, 31); }
    [[nodiscard]] constexpr Word engine_id() const { return bits(word, 30, 26); }
    [[nodiscard]] constexpr bool has_count() const { return bit(word, 25); }
    [[nodiscard]] constexpr Word count() const { return bits(word, 24, 21) + 1; }
    [[nodiscard]] constexpr Word byte_mask() const { return bit(word, 20) ? bits(word, 19, 12) : 0xff; }
    [[nodiscard]] constexpr bool has_xfer() const { return bit(word, 4); }
    [[nodiscard]] constexpr Word xfer() const { return bits(word, 11, 5); }
    [[nodiscard]] constexpr bool has_context() const { return bit(word, 3); }
    [[nodiscard]] constexpr Word context() const { return bits(word, 2, 0); }
    [[nodiscard]] constexpr bool has_operand() const { return bits(word, 25, 24) == 3 && bit(word, 20); }
    [[nodiscard]] constexpr Word operand() const { return bits(word, 19, 8); }
    // In place of a register, for rbuf_rd and tbuf_wr.
    [[nodiscard]] constexpr Word buffer_address() const { return bits(word, 18, 5); }
};

// Where RBUF and TBUF lie among the media interface's addresses.
constexpr Word kBufferStart = 0x2000;
constexpr Word kBufferBytes = 0x2000;
constexpr bool is_in_buffer(Word address, std::uint64_t bytes) {
    return address >= kBufferStart && address + bytes <= kBufferStart + kBufferBytes;
}

// The sum of a crypto command's operands. What the low bits mean depends on the operation.
struct CryptoAddress {
    Word word = 0;

    [[nodiscard]] constexpr Word unit() const { return bits(word, 31, 16); }
    [[nodiscard]] constexpr Word slot() const { return bits(word, 15, 8); }
    [[nodiscard]] constexpr bool is_triple_des() const { return bit(word, 0); }  // write_key
    [[nodiscard]] constexpr bool decrypts() const { return bit(word, 0); }       // cipher, and the next three
    [[nodiscard]] constexpr bool is_ecb() const { return bit(word, 1); }
    [[nodiscard]] constexpr bool hashes_input() const { return bit(word, 2); }
    [[nodiscard]] constexpr bool hashes_output() const { return bit(word, 3); }
    [[nodiscard]] constexpr Word bytes_left_off() const { return bits(word, 2, 0); }  // hash
    [[nodiscard]] constexpr bool finishes() const { return bit(word, 0); }            // read_hash
};

// What a CAP address reaches: a CSR of CAP itself, an ME's transfer registers, or an ME's local CSR.
struct CapAddress {
    Word word = 0;

    [[nodiscard]] constexpr bool is_own_csr() const { return word < 0x8000; }
    [[nodiscard]] constexpr bool is_transfer() const { return word >> 15 == 1; }
    [[nodiscard]] constexpr bool is_local_csr() const { return word >> 15 == 3; }
    [[nodiscard]] constexpr Word local_csr() const { return word & 0x3fc; }
    [[nodiscard]] constexpr bool d_file() const { return bit(word, 9); }
    [[nodiscard]] constexpr Word xfer() const { return bits(word, 8, 2); }
    [[nodiscard]] constexpr bool same_context() const { return bit(word, 0); }

    // Bit 1 makes the ME field a signed step along the neighbour chain.
    [[nodiscard]] constexpr std::optional<unsigned> engine(unsigned issuer) const {
        const Word field = bits(word, 14, 10);
        if (is_transfer() && bit(word, 1)) {
            const unsigned me = (issuer + field) % 32;
            return me < kEngines ? std::optional{me} : std::nullopt;
        }
        return is_hardware_id(field) ? std::optional{engine_of(field)} : std::nullopt;
    }
};

// A reflector command's token says which ends get its signal.
constexpr bool signals_issuer(Word token) { return token != 1; }
constexpr bool signals_remote(Word token) { return token != 0; }

}  // namespace npemu::isa
