// The arithmetic of a crypto unit's cores. Crypto++ does it, and only algorithms.cpp sees its headers.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "basics.hpp"

namespace npemu::crypto {

class BlockCipher {
public:
    virtual ~BlockCipher() = default;
    virtual void encrypt(std::span<std::uint8_t> block) const = 0;
    virtual void decrypt(std::span<std::uint8_t> block) const = 0;
};

std::unique_ptr<BlockCipher> make_aes(std::span<const std::uint8_t> key);
std::unique_ptr<BlockCipher> make_triple_des(std::span<const std::uint8_t> key);

using Sha1State = std::array<Word, 5>;
constexpr unsigned kSha1BlockBytes = 64;
void sha1_compress(Sha1State& state, std::span<const std::uint8_t, kSha1BlockBytes> block);

}  // namespace npemu::crypto
