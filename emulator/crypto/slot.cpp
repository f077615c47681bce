#include "crypto/slot.hpp"

#include <algorithm>
#include <boost/endian/conversion.hpp>

namespace npemu::crypto {
namespace {

using isa::Action;

void to_bytes(std::span<const Word> words, std::uint8_t* bytes) {
    for (std::size_t index = 0; index < words.size(); ++index) {
        boost::endian::store_big_u32(&bytes[index * kWordBytes], words[index]);
    }
}

void to_words(const std::uint8_t* bytes, std::span<Word> words) {
    for (std::size_t index = 0; index < words.size(); ++index) {
        words[index] = boost::endian::load_big_u32(&bytes[index * kWordBytes]);
    }
}

}  // namespace

void Hash::load(std::span<const Word> words) {
    std::copy_n(words.begin(), state_.size(), state_.begin());
    bytes_ = words[state_.size()];
}

void Hash::store(std::span<Word> words) const {
    std::copy(state_.begin(), state_.end(), words.begin());
    words[state_.size()] = static_cast<Word>(bytes_);
}

void Hash::add(std::span<const std::uint8_t> bytes) {
    for (const std::uint8_t byte : bytes) {
        block_[bytes_++ % kSha1BlockBytes] = byte;
        if (bytes_ % kSha1BlockBytes == 0) {
            sha1_compress(state_, block_);
            ++blocks_;
        }
    }
}

void Hash::finish() {
    constexpr std::array<std::uint8_t, kSha1BlockBytes> kPadding{0x80};
    std::array<std::uint8_t, 8> length{};
    boost::endian::store_big_u64(length.data(), 8 * bytes_);
    add(std::span{kPadding}.first(kSha1BlockBytes - (bytes_ + length.size()) % kSha1BlockBytes));
    add(length);
}

void Hash::finish_within(std::span<const Word> outer) {
    finish();
    std::array<std::uint8_t, sizeof state_> digest{};
    to_bytes(state_, digest.data());
    load(outer);
    add(digest);
    finish();
}

std::optional<Detail> Slot::refusal(const Reference& ref) const {
    const auto unless = [&ref](bool allowed, const char* rule) -> std::optional<Detail> {
        if (allowed) {
            return std::nullopt;
        }
        return Detail(rule) + Detail(", and this command has {bytes}", {{"bytes", ref.words * kWordBytes}});
    };
    switch (ref.action) {
    case Action::WriteKey:
        return isa::CryptoAddress{ref.address}.is_triple_des()
                   ? unless(ref.words == 6, "a 3DES key has 24 bytes")
                   : unless(ref.words >= 4 && ref.words <= 8, "an AES key has 16, 24 or 32 bytes");
    case Action::WriteIv:
    case Action::ReadIv: return unless(ref.words <= 4, "an IV has 8 or 16 bytes");
    case Action::Cipher:
        if (!cipher_) {
            return Detail("slot {slot} has no key; give it one with crypto[write_key]",
                          {{"slot", isa::CryptoAddress{ref.address}.slot()}});
        }
        return unless(ref.words % block_words() == 0, "AES takes whole blocks of 16 bytes");
    case Action::Absorb: return std::nullopt;
    default:
        if (ref.words == Hash::kWords && ref.pull.words != 0 && ref.data[5] % kSha1BlockBytes != 0) {
            return Detail(
                "a hash state's last word counts the bytes hashed, in whole blocks of 64; it is {count}",
                {{"count", ref.data[5]}});
        }
        return unless(ref.words == Hash::kWords, "a hash state has 24 bytes");
    }
}

unsigned Slot::perform(Reference& ref) {
    const isa::CryptoAddress flags{ref.address};
    const std::span<Word> words = ref.payload();
    std::array<std::uint8_t, sizeof ref.data> storage{};
    const std::span<std::uint8_t> bytes{storage.data(), words.size_bytes()};
    to_bytes(words, bytes.data());
    switch (ref.action) {
    case Action::WriteKey:
        core_ = flags.is_triple_des() ? Core::Des : Core::Aes;
        cipher_ = flags.is_triple_des() ? make_triple_des(bytes) : make_aes(bytes);
        key_words_ = ref.words;
        break;
    case Action::WriteIv: std::copy(bytes.begin(), bytes.end(), iv_.begin()); break;
    case Action::ReadIv: to_words(iv_.data(), words); break;
    case Action::Cipher:
        hash_.add(bytes.first(flags.hashes_input() ? bytes.size() : 0));
        cipher(bytes, flags);
        hash_.add(bytes.first(flags.hashes_output() ? bytes.size() : 0));
        to_words(bytes.data(), words);
        break;
    case Action::Absorb: hash_.add(bytes.first(bytes.size() - flags.bytes_left_off())); break;
    case Action::WriteHash: hash_.load(words); break;
    case Action::Hmac:
        hash_.finish_within(words);
        hash_.store(words);
        break;
    default:
        if (flags.finishes()) {
            hash_.finish();
        }
        hash_.store(words);
    }
    return hash_.take_blocks();
}

void Slot::cipher(std::span<std::uint8_t> bytes, isa::CryptoAddress flags) {
    for (const unsigned size = block_words() * kWordBytes; !bytes.empty(); bytes = bytes.subspan(size)) {
        const std::span<std::uint8_t> block = bytes.first(size);
        const auto previous = flags.is_ecb() ? decltype(iv_){} : iv_;
        const auto mix = [&] {
            std::transform(block.begin(), block.end(), previous.begin(), block.begin(), std::bit_xor{});
        };
        const auto chain = [&] { std::copy_n(block.begin(), flags.is_ecb() ? 0 : size, iv_.begin()); };
        if (flags.decrypts()) {
            chain();
            cipher_->decrypt(block);
            mix();
        } else {
            mix();
            cipher_->encrypt(block);
            chain();
        }
    }
}

}  // namespace npemu::crypto
