// Which controller, channel and bank an address belongs to.
#pragma once

#include "fabric/clock.hpp"
#include "isa/command.hpp"
#include "machine.hpp"
#include "probe/incidents.hpp"

namespace npemu {

class AddressMap {
public:
    static constexpr unsigned kSramChannelShift = 30;

    explicit AddressMap(const Machine& machine)
        : machine_(machine), block_(machine.dram.interleave_bytes), channels_(machine.dram.channels) {
        extents_[index_of(isa::Target::Scratch)] = {std::uint64_t{machine.scratch.size_kb} << 10};
        extents_[index_of(isa::Target::Dram)] = {std::uint64_t{machine.dram.size_mb} << 20};
        extents_[index_of(isa::Target::Sram)] = {std::uint64_t{machine.sram.channel_mb} << 20,
                                                 std::uint64_t{machine.sram.channels} << kSramChannelShift,
                                                 (1U << kSramChannelShift) - 1};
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
            return miss + Detail("SRAM: bits 31:30 pick one of {channels} channels, of {mb} MB each",
                                 {{"channels", machine_.sram.channels}, {"mb", machine_.sram.channel_mb}});
        }
    }

    // The controllers on a command bus are numbered from 0, target after target.
    void set_first_controller(isa::Target target, unsigned number) {
        first_controller_[index_of(target)] = number;
    }
    [[nodiscard]] unsigned first_controller(isa::Target target) const {
        return first_controller_[index_of(target)];
    }
    [[nodiscard]] std::uint8_t controller(isa::Target target, Word address) const {
        return static_cast<std::uint8_t>(first_controller(target) + channel(target, address));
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
    [[nodiscard]] unsigned channel(isa::Target target, Word address) const {
        switch (target) {
        case isa::Target::Sram: return address >> kSramChannelShift;
        case isa::Target::Dram: return static_cast<unsigned>(block_.floor(address) % channels_.value());
        default: return 0;
        }
    }

    const Machine& machine_;
    std::array<Extent, isa::kMemories> extents_{};
    Divisor block_;
    Divisor channels_;
    std::array<unsigned, isa::kTargets> first_controller_{};
};

}  // namespace npemu
