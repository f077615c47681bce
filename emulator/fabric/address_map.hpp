// Which controller, channel and bank an address belongs to.
#pragma once

#include "fabric/clock.hpp"
#include "isa/command.hpp"
#include "machine.hpp"
#include "probe/incidents.hpp"

namespace npemu {

class AddressMap {
public:
    static constexpr unsigned kSramChannelShift = 30;  // one less with more than four channels

    explicit AddressMap(const Machine& machine)
        : machine_(machine),
          block_(machine.dram.interleave_bytes),
          channels_(machine.dram.channels),
          sram_shift_(kSramChannelShift - (machine.sram.channels > 4 ? 1 : 0)) {
        extents_[index_of(isa::Target::Scratch)] = {std::uint64_t{machine.scratch.size_kb} << 10};
        extents_[index_of(isa::Target::Dram)] = {std::uint64_t{machine.dram.size_mb} << 20};
        extents_[index_of(isa::Target::Sram)] = {std::uint64_t{machine.sram.channel_mb} << 20,
                                                 std::uint64_t{machine.sram.channels} << sram_shift_,
                                                 (1U << sram_shift_) - 1};
    }

    [[nodiscard]] bool holds(isa::Target memory, std::uint64_t address, std::uint64_t bytes) const {
        const Extent& extent = extents_[index_of(memory)];
        return address < extent.end && (address & extent.offset_mask) + bytes <= extent.bytes;
    }

    // The first and last addresses round this one at which so many bytes can start. It must be one of them.
    [[nodiscard]] std::pair<Word, Word> window(isa::Target memory, Word address, Word bytes) const {
        const Extent& extent = extents_[index_of(memory)];
        const Word base = address & ~extent.offset_mask;
        return {base,
                base + static_cast<Word>(std::min<std::uint64_t>(extent.bytes - bytes, extent.offset_mask))};
    }

    // Why holds() is false.
    [[nodiscard, gnu::cold, gnu::noinline]] Detail describe_miss(isa::Target memory, std::uint64_t address,
                                                                 std::uint64_t bytes) const {
        Detail miss("{bytes} bytes at {address:#x} lie outside ",
                    {{"bytes", bytes}, {"address", address}, {"space", row_of(memory).name}});
        switch (memory) {
        case isa::Target::Scratch:
            return miss + Detail("scratch, which has {kb} KB", {{"kb", machine_.scratch.size_kb}});
        case isa::Target::Dram:
            return miss + Detail("RDRAM, which has {mb} MB", {{"mb", machine_.dram.size_mb}});
        default:
            return miss + Detail("SRAM: bits 31:{low} pick one of {channels} channels, of {mb} MB each",
                                 {{"low", sram_shift_},
                                  {"channels", machine_.sram.channels},
                                  {"mb", machine_.sram.channel_mb}});
        }
    }

    // The controllers on a command bus are numbered from 0, target after target.
    void set_first_controller(isa::Target target, unsigned number) {
        first_controller_[index_of(target)] = number;
        present_[index_of(target)] = true;
    }
    [[nodiscard]] bool has(isa::Target target) const { return present_[index_of(target)]; }
    [[nodiscard]] unsigned first_controller(isa::Target target) const {
        return first_controller_[index_of(target)];
    }
    [[nodiscard]] std::uint8_t controller(isa::Target target, Word address, unsigned me = 0) const {
        return static_cast<std::uint8_t>(first_controller(target) + channel(target, address, me));
    }

    // What is wrong with the unit and slot that a crypto command names, if anything.
    [[nodiscard]] std::optional<Detail> check_crypto(isa::CryptoAddress address) const {
        const Machine::Crypto& crypto = machine_.crypto;
        if (address.unit() < crypto.units && address.slot() < crypto.slots) {
            return std::nullopt;
        }
        return Detail(
            "there is no slot {slot} of crypto unit {unit}: an ME reaches {units} units, of {slots} slots "
            "each",
            {{"slot", address.slot()},
             {"unit", address.unit()},
             {"units", crypto.units},
             {"slots", crypto.slots}});
    }

    [[nodiscard]] unsigned dram_bank(Word address) const {
        return static_cast<unsigned>(channels_.floor(block_.floor(address))) % machine_.dram.banks;
    }

    [[nodiscard]] unsigned words_left_in_block(Word address) const {
        return static_cast<unsigned>((block_.floor(address) + 1) * block_.value() - address) / kWordBytes;
    }

private:
    // A memory has this many bytes in each of its windows, which lie below `end`. Only SRAM has several.
    struct Extent {
        std::uint64_t bytes = 0;
        std::uint64_t end = std::uint64_t{1} << 32;
        Word offset_mask = ~0U;
    };

    // Which of its target's controllers serves an address.
    [[nodiscard]] unsigned channel(isa::Target target, Word address, unsigned me) const {
        switch (target) {
        case isa::Target::Sram: return address >> sram_shift_;
        case isa::Target::Dram: return static_cast<unsigned>(block_.floor(address) % channels_.value());
        case isa::Target::Crypto:
            return me / machine_.crypto_scope_size() * machine_.crypto.units +
                   isa::CryptoAddress{address}.unit();
        default: return 0;
        }
    }

    const Machine& machine_;
    std::array<Extent, isa::kMemories> extents_{};
    Divisor block_;
    Divisor channels_;
    unsigned sram_shift_;
    std::array<bool, isa::kTargets> present_{};
    std::array<unsigned, isa::kTargets> first_controller_{};
};

}  // namespace npemu
