// One slot of a crypto unit: a key, an IV and a hash, and what each command does to them. It keeps no time.
#pragma once

#include <optional>
#include <utility>

#include "crypto/algorithms.hpp"
#include "fabric/reference.hpp"

namespace npemu::crypto {

enum class Core : std::uint8_t { Aes, Des, Sha };

// SHA-1, with its state open to be loaded and read.
class Hash {
public:
    static constexpr unsigned kWords = 6;  // the state, and the count of bytes hashed

    void load(std::span<const Word> words);
    void store(std::span<Word> words) const;
    void add(std::span<const std::uint8_t> bytes);
    void finish();
    // Finishes, and hashes the digest on from another state.
    void finish_within(std::span<const Word> outer);
    // The blocks compressed since the last call.
    unsigned take_blocks() { return std::exchange(blocks_, 0); }

private:
    Sha1State state_{};
    std::uint64_t bytes_ = 0;
    std::array<std::uint8_t, kSha1BlockBytes> block_{};
    unsigned blocks_ = 0;
};

class Slot {
public:
    // Why the command cannot be carried out, if it cannot.
    [[nodiscard]] std::optional<Detail> refusal(const Reference& ref) const;
    // Carries it out on the reference's data, and returns how many blocks that gave the hash.
    unsigned perform(Reference& ref);

    [[nodiscard]] Core core() const { return core_; }
    [[nodiscard]] unsigned block_words() const { return core_ == Core::Aes ? 4 : 2; }
    [[nodiscard]] unsigned key_words() const { return key_words_; }

private:
    void cipher(std::span<std::uint8_t> bytes, isa::CryptoAddress flags);

    std::unique_ptr<BlockCipher> cipher_;
    Core core_ = Core::Aes;
    unsigned key_words_ = 0;
    std::array<std::uint8_t, 16> iv_{};
    Hash hash_;
};

}  // namespace npemu::crypto
