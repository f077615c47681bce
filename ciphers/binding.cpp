// Crypto++ by algorithm name, for cryptopp.py. It pads nothing and keeps no state.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>

// Crypto++ has macros of these names too, with another meaning.
#undef NAMESPACE_BEGIN
#undef NAMESPACE_END
#define CRYPTOPP_ENABLE_NAMESPACE_WEAK 1

#include <cryptopp/aes.h>
#include <cryptopp/algparam.h>
#include <cryptopp/arc4.h>
#include <cryptopp/blowfish.h>
#include <cryptopp/chacha.h>
#include <cryptopp/chachapoly.h>
#include <cryptopp/des.h>
#include <cryptopp/gcm.h>
#include <cryptopp/hmac.h>
#include <cryptopp/idea.h>
#include <cryptopp/mars.h>
#include <cryptopp/md5.h>
#include <cryptopp/modes.h>
#include <cryptopp/poly1305.h>
#include <cryptopp/rc5.h>
#include <cryptopp/rc6.h>
#include <cryptopp/seal.h>
#include <cryptopp/sha.h>
#include <cryptopp/twofish.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>

namespace nb = nanobind;
namespace cp = CryptoPP;

namespace {

constexpr int kNonceBytes = 12;  // of GCM and of ChaCha20
constexpr size_t kTagBytes = 16;

const cp::byte* bytes_of(const nb::bytes& value) { return static_cast<const cp::byte*>(value.data()); }

// A new bytes object may be filled in place, which spares a copy of a large message.
std::pair<nb::bytes, cp::byte*> new_bytes(size_t size) {
    auto object = nb::steal<nb::bytes>(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size)));
    if (!object.is_valid()) throw nb::python_error();
    return {object, reinterpret_cast<cp::byte*>(PyBytes_AsString(object.ptr()))};
}

void require(bool condition, const std::string& message) {
    if (!condition) throw std::invalid_argument(message);
}

void require_iv(const std::string& name, const nb::bytes& iv, size_t size) {
    require(iv.size() == size,
            name + " takes an IV of " + std::to_string(size) + " bytes, not " + std::to_string(iv.size()));
}

void require_key(const std::string& name, const cp::SimpleKeyingInterface& cipher, const nb::bytes& key) {
    require(key.size() > 0 && cipher.IsValidKeyLength(key.size()),
            name + " takes no key of " + std::to_string(key.size()) + " bytes");
}

template <class Cipher>
std::unique_ptr<cp::BlockCipher> one_way(bool inverse) {
    if (inverse) return std::make_unique<typename Cipher::Decryption>();
    return std::make_unique<typename Cipher::Encryption>();
}

std::unique_ptr<cp::BlockCipher> find_block_cipher(const std::string& name, size_t key_bytes, bool inverse) {
    if (name == "des") return one_way<cp::DES>(inverse);
    if (name == "3des" && key_bytes == cp::DES_EDE2::KEYLENGTH) return one_way<cp::DES_EDE2>(inverse);
    if (name == "3des") return one_way<cp::DES_EDE3>(inverse);
    if (name == "aes") return one_way<cp::AES>(inverse);
    if (name == "idea") return one_way<cp::IDEA>(inverse);
    if (name == "rc5") return one_way<cp::RC5>(inverse);
    if (name == "rc6") return one_way<cp::RC6>(inverse);
    if (name == "blowfish") return one_way<cp::Blowfish>(inverse);
    if (name == "twofish") return one_way<cp::Twofish>(inverse);
    if (name == "mars") return one_way<cp::MARS>(inverse);
    throw std::invalid_argument("no block cipher is named " + name);
}

nb::bytes transform(cp::StreamTransformation&& cipher, const nb::bytes& data) {
    require(data.size() % cipher.MandatoryBlockSize() == 0,
            std::to_string(data.size()) + " bytes are not a whole number of blocks");
    auto [output, bytes] = new_bytes(data.size());
    if (data.size() != 0) cipher.ProcessData(bytes, bytes_of(data), data.size());
    return output;
}

cp::AlgorithmParameters round_count(const std::string& name, std::optional<int> rounds) {
    if (!rounds) return {};
    require(name == "rc5" || name == "rc6", name + " has a fixed number of rounds");
    require(*rounds > 0, name + " needs at least one round");
    return cp::MakeParameters(cp::Name::Rounds(), *rounds);
}

nb::bytes block_cipher(const std::string& name, const std::string& mode, const nb::bytes& key,
                       const nb::bytes& iv, const nb::bytes& data, bool decrypt, std::optional<int> rounds) {
    require(mode == "ecb" || mode == "cbc" || mode == "ctr", "no mode is named " + mode);
    const auto cipher = find_block_cipher(name, key.size(), decrypt && mode != "ctr");
    require_key(name, *cipher, key);
    cipher->SetKey(bytes_of(key), key.size(), round_count(name, rounds));
    if (mode == "ecb") return transform(cp::ECB_Mode_ExternalCipher::Encryption(*cipher), data);
    require_iv(name, iv, cipher->BlockSize());
    if (mode == "ctr") return transform(cp::CTR_Mode_ExternalCipher::Encryption(*cipher, bytes_of(iv)), data);
    if (decrypt) return transform(cp::CBC_Mode_ExternalCipher::Decryption(*cipher, bytes_of(iv)), data);
    return transform(cp::CBC_Mode_ExternalCipher::Encryption(*cipher, bytes_of(iv)), data);
}

// RFC 8439 stops where the 32-bit counter wraps. OpenSSL carries into the nonce's first word, as this does.
nb::bytes chacha20(const nb::bytes& key, const nb::bytes& iv, const nb::bytes& data) {
    constexpr uint64_t kBlockBytes = 64;
    constexpr uint64_t kWrap = uint64_t{1} << 32;
    cp::ChaChaTLS::Encryption cipher;
    require_key("chacha20", cipher, key);
    require_iv("chacha20", iv, 4 + kNonceBytes);
    auto [output, bytes] = new_bytes(data.size());
    cp::SecByteBlock start(bytes_of(iv), iv.size());
    for (size_t done = 0; done < data.size();) {
        const auto counter = cp::GetWord<cp::word64>(false, cp::LITTLE_ENDIAN_ORDER, start.data());
        const cp::word64 block = counter % kWrap;
        const size_t size = std::min<uint64_t>(data.size() - done, (kWrap - block) * kBlockBytes);
        const cp::ConstByteArrayParameter nonce(std::as_const(start).data() + 4, kNonceBytes);
        cipher.SetKey(bytes_of(key), key.size(),
                      cp::MakeParameters(cp::Name::IV(), nonce)("InitialBlock", block));
        cipher.ProcessData(bytes + done, bytes_of(data) + done, size);
        cp::PutWord<cp::word64>(false, cp::LITTLE_ENDIAN_ORDER, start.data(), counter - block + kWrap);
        done += size;
    }
    return output;
}

nb::bytes stream_cipher(const std::string& name, const nb::bytes& key, const nb::bytes& iv,
                        const nb::bytes& data) {
    if (name == "chacha20") return chacha20(key, iv, data);
    if (name == "rc4") {
        require_key(name, cp::Weak::ARC4(), key);
        require_iv(name, iv, 0);
        return transform(cp::Weak::ARC4(bytes_of(key), key.size()), data);
    }
    require(name == "seal", "no stream cipher is named " + name);
    using Seal = cp::SEAL<cp::BigEndian>;
    require_key(name, Seal::Encryption(), key);
    require_iv(name, iv, Seal::IV_LENGTH);
    return transform(Seal::Encryption(bytes_of(key), key.size(), bytes_of(iv)), data);
}

// ---- Hashes and MACs

nb::bytes hash_with(cp::HashTransformation&& hash, const nb::bytes& data) {
    auto [output, bytes] = new_bytes(hash.DigestSize());
    hash.CalculateDigest(bytes, bytes_of(data), data.size());
    return output;
}

// Calls action with an object of the hash's own type.
template <class Action>
nb::bytes with_hash(const std::string& name, Action action) {
    if (name == "md5") return action(cp::Weak::MD5());
    if (name == "sha1") return action(cp::SHA1());
    if (name == "sha256") return action(cp::SHA256());
    if (name == "sha512") return action(cp::SHA512());
    throw std::invalid_argument("no hash is named " + name);
}

nb::bytes digest(const std::string& name, const nb::bytes& data) {
    return with_hash(name, [&]<class Hash>(const Hash&) { return hash_with(Hash(), data); });
}

nb::bytes hmac(const std::string& name, const nb::bytes& key, const nb::bytes& data) {
    return with_hash(name, [&]<class Hash>(const Hash&) {
        return hash_with(cp::HMAC<Hash>(bytes_of(key), key.size()), data);
    });
}

nb::bytes first_state(const std::string& name, const nb::bytes& block) {
    return with_hash(name, [&]<class Hash>(const Hash&) {
        require(block.size() == Hash::BLOCKSIZE,
                name + " has no block of " + std::to_string(block.size()) + " bytes");
        constexpr size_t kWords = 16;
        alignas(16) std::array<typename Hash::HashWordType, kWords> state{}, words{};
        const auto order = Hash::ByteOrderClass::ToEnum();
        cp::GetUserKey(order, words.data(), kWords, bytes_of(block), block.size());
        Hash::InitState(state.data());
        Hash::Transform(state.data(), words.data());
        cp::ConditionalByteReverse(order, state.data(), state.data(), Hash::DIGESTSIZE);
        return nb::bytes(state.data(), Hash::DIGESTSIZE);
    });
}

nb::bytes poly1305(const nb::bytes& key, const nb::bytes& data) {
    require_key("poly1305", cp::Poly1305TLS(), key);
    return hash_with(cp::Poly1305TLS(bytes_of(key), key.size()), data);
}

// ---- Authenticated encryption

// Encryption appends the tag. Decryption takes it off, and gives nothing unless it is right.
std::optional<nb::bytes> authenticated(cp::AuthenticatedSymmetricCipher& cipher, const nb::bytes& iv,
                                       const nb::bytes& aad, const nb::bytes& data) {
    if (cipher.IsForwardTransformation()) {
        auto [output, bytes] = new_bytes(data.size() + kTagBytes);
        cipher.EncryptAndAuthenticate(bytes, bytes + data.size(), kTagBytes, bytes_of(iv), kNonceBytes,
                                      bytes_of(aad), aad.size(), bytes_of(data), data.size());
        return output;
    }
    if (data.size() < kTagBytes) return std::nullopt;
    const size_t size = data.size() - kTagBytes;
    auto [output, bytes] = new_bytes(size);
    if (!cipher.DecryptAndVerify(bytes, bytes_of(data) + size, kTagBytes, bytes_of(iv), kNonceBytes,
                                 bytes_of(aad), aad.size(), bytes_of(data), size))
        return std::nullopt;
    return output;
}

// A user's cipher, as a Python function from block to block. The function already has its key.
class PythonCipher final
    : public cp::SimpleKeyingInterfaceImpl<cp::BlockCipher, cp::VariableKeyLength<16, 0, INT_MAX>> {
public:
    explicit PythonCipher(nb::callable encrypt) : encrypt_(std::move(encrypt)) {}
    unsigned BlockSize() const override { return cp::AES::BLOCKSIZE; }
    bool IsForwardTransformation() const override { return true; }

    void ProcessAndXorBlock(const cp::byte* input, const cp::byte* mask, cp::byte* output) const override {
        const nb::bytes block(encrypt_(nb::bytes(input, BlockSize())));
        require(block.size() == BlockSize(), "GCM needs a cipher with a block of 16 bytes");
        for (unsigned i = 0; i < BlockSize(); ++i)
            output[i] = bytes_of(block)[i] ^ (mask != nullptr ? mask[i] : 0);
    }

private:
    void UncheckedSetKey(const cp::byte* /*key*/, unsigned /*size*/,
                         const cp::NameValuePairs& /*options*/) override {}

    nb::callable encrypt_;
};

// Crypto++'s own GCM class fixes its cipher when it is compiled.
class AnyGcm final : public cp::GCM_Base {
public:
    AnyGcm(cp::BlockCipher& cipher, bool decrypt) : cipher_(&cipher), decrypt_(decrypt) {}
    bool IsForwardTransformation() const override { return !decrypt_; }

private:
    cp::BlockCipher& AccessBlockCipher() override { return *cipher_; }
    cp::GCM_TablesOption GetTablesOption() const override { return cp::GCM_2K_Tables; }

    cp::BlockCipher* cipher_;
    bool decrypt_;
};

std::optional<nb::bytes> gcm(const std::variant<std::string, nb::callable>& which, const nb::bytes& key,
                             const nb::bytes& iv, const nb::bytes& aad, const nb::bytes& data, bool decrypt,
                             std::optional<int> rounds) {
    const auto* const named = std::get_if<std::string>(&which);
    const std::string name = named != nullptr ? *named : "the cipher";
    std::unique_ptr<cp::BlockCipher> cipher;
    if (named != nullptr)
        cipher = find_block_cipher(name, key.size(), false);
    else
        cipher = std::make_unique<PythonCipher>(std::get<nb::callable>(which));
    require(cipher->BlockSize() == cp::AES::BLOCKSIZE, "GCM needs a cipher with a block of 16 bytes");
    require_key(name, *cipher, key);
    require_iv("GCM", iv, kNonceBytes);
    AnyGcm mode(*cipher, decrypt);
    const cp::ConstByteArrayParameter nonce(bytes_of(iv), iv.size());
    mode.SetKey(bytes_of(key), key.size(), round_count(name, rounds)(cp::Name::IV(), nonce));
    return authenticated(mode, iv, aad, data);
}

std::optional<nb::bytes> chacha20_poly1305(const nb::bytes& key, const nb::bytes& iv, const nb::bytes& aad,
                                           const nb::bytes& data, bool decrypt) {
    std::unique_ptr<cp::AuthenticatedSymmetricCipher> cipher;
    if (decrypt)
        cipher = std::make_unique<cp::ChaCha20Poly1305::Decryption>();
    else
        cipher = std::make_unique<cp::ChaCha20Poly1305::Encryption>();
    require_key("chacha20-poly1305", *cipher, key);
    require_iv("chacha20-poly1305", iv, kNonceBytes);
    cipher->SetKeyWithIV(bytes_of(key), key.size(), bytes_of(iv), iv.size());
    return authenticated(*cipher, iv, aad, data);
}

}  // namespace

NB_MODULE(_cryptopp, module) {
    using namespace nb::literals;
    module.def("block_cipher", &block_cipher, "name"_a, "mode"_a, "key"_a, "iv"_a, "data"_a, "decrypt"_a,
               "rounds"_a.none());
    module.def("stream_cipher", &stream_cipher, "name"_a, "key"_a, "iv"_a, "data"_a);
    module.def("digest", &digest, "name"_a, "data"_a);
    module.def("hmac", &hmac, "name"_a, "key"_a, "data"_a);
    module.def("first_state", &first_state, "name"_a, "block"_a);
    module.def("poly1305", &poly1305, "key"_a, "data"_a);
    module.def("gcm", &gcm, "cipher"_a, "key"_a, "iv"_a, "aad"_a, "data"_a, "decrypt"_a, "rounds"_a.none());
    module.def("chacha20_poly1305", &chacha20_poly1305, "key"_a, "iv"_a, "aad"_a, "data"_a, "decrypt"_a);
}
