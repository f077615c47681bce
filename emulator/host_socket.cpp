// The chip's TLM-2.0 target socket.
#include <boost/endian/conversion.hpp>
#include <cstring>

#include "chip.hpp"

namespace npemu {
namespace {

// Moves a payload's bytes to or from words.
template <typename Read, typename Locate>
void copy_bytes(tlm::tlm_generic_payload& payload, Word address, ByteOrder order, Read read, Locate locate) {
    if (!payload.is_read() && !payload.is_write()) {
        return;
    }
    // It is its own inverse.
    const auto laid_out = [order](Word word) {
        return order == ByteOrder::Host ? word : boost::endian::native_to_big(word);
    };
    for (std::span bytes{payload.get_data_ptr(), payload.get_data_length()}; !bytes.empty();) {
        const std::size_t first = address % kWordBytes;
        const std::size_t count = std::min<std::size_t>(bytes.size(), kWordBytes - first);
        if (count == kWordBytes && payload.is_read()) {
            const Word word = laid_out(read(address));
            std::memcpy(bytes.data(), &word, kWordBytes);
        } else if (count == kWordBytes) {
            Word word = 0;
            std::memcpy(&word, bytes.data(), kWordBytes);
            locate(address) = laid_out(word);
        } else {
            auto word = std::bit_cast<std::array<unsigned char, kWordBytes>>(laid_out(read(address)));
            if (payload.is_read()) {
                std::copy_n(&word[first], count, bytes.data());
            } else {
                std::copy_n(bytes.data(), count, &word[first]);
                locate(address) = laid_out(std::bit_cast<Word>(word));
            }
        }
        address += static_cast<Word>(count);
        bytes = bytes.subspan(count);
    }
}

}  // namespace

void Chip::write_initial_data() {
    for (const auto& [space, me, address, words] : setup_.data) {
        const auto memory = static_cast<isa::Target>(space);
        const std::size_t first = address / kWordBytes;
        if (is_memory(memory) && addresses_.holds(memory, address, words.size() * kWordBytes)) {
            storage_[index_of(memory)].write(address, words);
        } else if (const std::span<Word> place = words_of(space, me); first + words.size() <= place.size()) {
            std::copy(words.begin(), words.end(), place.subspan(first).begin());
        } else {
            throw std::out_of_range(text("the initial data at ", hex(address), " does not fit this machine"));
        }
    }
}

// Of any space but the three memories. It is empty if the chip has no such space.
std::span<Word> Chip::words_of(Space space, unsigned me) {
    if (media_ != nullptr && (space == Space::Rbuf || space == Space::Tbuf)) {
        return space == Space::Rbuf ? media_->rbuf() : media_->tbuf();
    }
    if (me >= kEngines || space < Space::Local || space > Space::Nn) {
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
            payload, address, setup_.byte_order, [&](Word at) { return storage.read(at); },
            [&](Word at) -> Word& { return storage.at(at); });
    } else {
        const auto space = static_cast<Space>(std::min<Word>(space_number, 0xff));
        const std::span<Word> words = words_of(space, bits(payload.get_address(), 39, 32));
        if (std::uint64_t{address} + length > words.size_bytes()) {
            return 0;
        }
        const auto locate = [&](Word at) -> Word& { return words[at / kWordBytes]; };
        copy_bytes(payload, address, setup_.byte_order, locate, locate);
    }
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    return length;
}

}  // namespace npemu
