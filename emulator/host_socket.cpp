// The chip's TLM-2.0 target socket.
#include <boost/endian/conversion.hpp>

#include "chip.hpp"

namespace npemu {
namespace {

// Moves a payload's bytes to or from big-endian words.
template <typename Read, typename Locate>
void copy_bytes(tlm::tlm_generic_payload& payload, Word address, Read read, Locate locate) {
    if (!payload.is_read() && !payload.is_write()) {
        return;
    }
    for (std::span bytes{payload.get_data_ptr(), payload.get_data_length()}; !bytes.empty();) {
        const std::size_t first = address % kWordBytes;
        const std::size_t count = std::min<std::size_t>(bytes.size(), kWordBytes - first);
        if (count == kWordBytes && payload.is_read()) {
            boost::endian::store_big_u32(bytes.data(), read(address));
        } else if (count == kWordBytes) {
            locate(address) = boost::endian::load_big_u32(bytes.data());
        } else {
            std::array<unsigned char, kWordBytes> word{};
            boost::endian::store_big_u32(word.data(), read(address));
            if (payload.is_read()) {
                std::copy_n(&word[first], count, bytes.data());
            } else {
                std::copy_n(bytes.data(), count, &word[first]);
                locate(address) = boost::endian::load_big_u32(word.data());
            }
        }
        address += static_cast<Word>(count);
        bytes = bytes.subspan(count);
    }
}

}  // namespace

std::span<Word> Chip::engine_words(Space space, unsigned me) {
    if (me >= kEngines || space > Space::Nn) {
        return {};
    }
    Datapath& datapath = engines_[me]->datapath();
    if (space == Space::Local) {
        return datapath.local;
    }
    const auto file =
        static_cast<isa::File>(static_cast<unsigned>(space) - static_cast<unsigned>(Space::GprA));
    return std::span{datapath.cells}.subspan(isa::cell(file, 0), isa::kFileCells);
}

void Chip::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
    if (payload.get_byte_enable_ptr() != nullptr) {
        payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
    } else if (payload.get_streaming_width() != 0 &&
               payload.get_streaming_width() < payload.get_data_length()) {
        payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
    } else {
        transport_dbg(payload);
    }
}

unsigned Chip::transport_dbg(tlm::tlm_generic_payload& payload) {
    const Word space_number = bits(payload.get_address(), 63, 40);
    const Word address = bits(payload.get_address(), 31, 0);
    const unsigned length = payload.get_data_length();
    payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    if (space_number < isa::kMemories) {
        if (!addresses_.holds(static_cast<isa::Target>(space_number), address, length)) {
            return 0;
        }
        Storage& storage = storage_[space_number];
        copy_bytes(
            payload, address, [&](Word at) { return storage.read(at); },
            [&](Word at) -> Word& { return storage.at(at); });
    } else {
        const auto space = static_cast<Space>(std::min<Word>(space_number, 0xff));
        const std::span<Word> words = engine_words(space, bits(payload.get_address(), 39, 32));
        if (std::uint64_t{address} + length > words.size_bytes()) {
            return 0;
        }
        const auto locate = [&](Word at) -> Word& { return words[at / kWordBytes]; };
        copy_bytes(payload, address, locate, locate);
    }
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    return length;
}

}  // namespace npemu
