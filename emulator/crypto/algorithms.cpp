#include "crypto/algorithms.hpp"

#include <cryptopp/aes.h>
#include <cryptopp/des.h>
#include <cryptopp/sha.h>

#include <boost/endian/conversion.hpp>

namespace npemu::crypto {
namespace {

template <typename Algorithm>
class Keyed final : public BlockCipher {
public:
    explicit Keyed(std::span<const std::uint8_t> key)
        : forward_(key.data(), key.size()), backward_(key.data(), key.size()) {}

    void encrypt(std::span<std::uint8_t> block) const override { forward_.ProcessBlock(block.data()); }
    void decrypt(std::span<std::uint8_t> block) const override { backward_.ProcessBlock(block.data()); }

private:
    typename Algorithm::Encryption forward_;
    typename Algorithm::Decryption backward_;
};

}  // namespace

std::unique_ptr<BlockCipher> make_aes(std::span<const std::uint8_t> key) {
    return std::make_unique<Keyed<CryptoPP::AES>>(key);
}

std::unique_ptr<BlockCipher> make_triple_des(std::span<const std::uint8_t> key) {
    return std::make_unique<Keyed<CryptoPP::DES_EDE3>>(key);
}

void sha1_compress(Sha1State& state, std::span<const std::uint8_t, kSha1BlockBytes> block) {
    alignas(16) std::array<Word, kSha1BlockBytes / kWordBytes> words{};
    for (std::size_t index = 0; index < words.size(); ++index) {
        words[index] = boost::endian::load_big_u32(&block[index * kWordBytes]);
    }
    CryptoPP::SHA1::Transform(state.data(), words.data());
}

}  // namespace npemu::crypto
