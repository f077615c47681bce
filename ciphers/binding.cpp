// Crypto++ by algorithm name, for cryptopp.py. It pads nothing and keeps no state.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

// Crypto++ has macros of these names too, with another meaning.
#undef NAMESPACE_BEGIN
#undef NAMESPACE_END
#define CRYPTOPP_ENABLE_NAMESPACE_WEAK 1

#include <cryptopp/aes.h>
#include <cryptopp/algparam.h>
#include <cryptopp/arc4.h>
#include <cryptopp/blowfish.h>
#include <cryptopp/des.h>
#include <cryptopp/idea.h>
#include <cryptopp/mars.h>
#include <cryptopp/md5.h>
#include <cryptopp/modes.h>
#include <cryptopp/rc5.h>
#include <cryptopp/rc6.h>
#include <cryptopp/seal.h>
#include <cryptopp/sha.h>
#include <cryptopp/twofish.h>

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace nb = nanobind;
namespace cp = CryptoPP;

namespace {

const cp::byte* bytes_of(const nb::bytes& value) { return static_cast<const cp::byte*>(value.data()); }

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
    // A new bytes object may be filled in place, which spares a copy of a large message.
    auto output =
        nb::steal<nb::bytes>(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(data.size())));
    if (!output.is_valid()) throw nb::python_error();
    auto* const bytes = reinterpret_cast<cp::byte*>(PyBytes_AsString(output.ptr()));
    if (data.size() != 0) cipher.ProcessData(bytes, bytes_of(data), data.size());
    return output;
}

nb::bytes block_cipher(const std::string& name, const std::string& mode, const nb::bytes& key,
                       const nb::bytes& iv, const nb::bytes& data, bool decrypt, std::optional<int> rounds) {
    require(mode == "ecb" || mode == "cbc" || mode == "ctr", "no mode is named " + mode);
    const auto cipher = find_block_cipher(name, key.size(), decrypt && mode != "ctr");
    require_key(name, *cipher, key);
    if (rounds) {
        require(name == "rc5" || name == "rc6", name + " has a fixed number of rounds");
        require(*rounds > 0, name + " needs at least one round");
        cipher->SetKeyWithRounds(bytes_of(key), key.size(), *rounds);
    } else {
        cipher->SetKey(bytes_of(key), key.size());
    }
    if (mode == "ecb") return transform(cp::ECB_Mode_ExternalCipher::Encryption(*cipher), data);
    require_iv(name, iv, cipher->BlockSize());
    if (mode == "ctr") return transform(cp::CTR_Mode_ExternalCipher::Encryption(*cipher, bytes_of(iv)), data);
    if (decrypt) return transform(cp::CBC_Mode_ExternalCipher::Decryption(*cipher, bytes_of(iv)), data);
    return transform(cp::CBC_Mode_ExternalCipher::Encryption(*cipher, bytes_of(iv)), data);
}

nb::bytes stream_cipher(const std::string& name, const nb::bytes& key, const nb::bytes& iv,
                        const nb::bytes& data) {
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

nb::bytes hash_with(cp::HashTransformation&& hash, const nb::bytes& data) {
    std::vector<cp::byte> output(hash.DigestSize());
    hash.CalculateDigest(output.data(), bytes_of(data), data.size());
    return nb::bytes(output.data(), output.size());
}

nb::bytes digest(const std::string& name, const nb::bytes& data) {
    if (name == "md5") return hash_with(cp::Weak::MD5(), data);
    require(name == "sha1", "no hash is named " + name);
    return hash_with(cp::SHA1(), data);
}

}  // namespace

NB_MODULE(_cryptopp, module) {
    using namespace nb::literals;
    module.def("block_cipher", &block_cipher, "name"_a, "mode"_a, "key"_a, "iv"_a, "data"_a, "decrypt"_a,
               "rounds"_a.none());
    module.def("stream_cipher", &stream_cipher, "name"_a, "key"_a, "iv"_a, "data"_a);
    module.def("digest", &digest, "name"_a, "data"_a);
}
