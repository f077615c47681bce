// Which controller, channel and bank an address belongs to.
#pragma once

#include "fabric/clock.hpp"
#include "isa/command.hpp"
#include "machine.hpp"

namespace npemu {

class AddressMap {
public:
    static constexpr unsigned kSramChannelShift = 30;

    explicit AddressMap(const Machine& machine)
        : machine_(machine), block_(machine.dram.interleave_bytes), channels_(machine.dram.channels) {}

    [[nodiscard]] bool holds(isa::Target memory, std::uint64_t address, std::uint64_t bytes) const {
        if (memory != isa::Target::Sram) {
            return address + bytes <= capacity(memory);
        }
        return address >> kSramChannelShift < machine_.sram.channels &&
               bits(address, kSramChannelShift - 1, 0) + bytes <= capacity(memory);
    }

    // Why holds() is false.
    [[nodiscard]] std::string describe_miss(isa::Target memory, std::uint64_t address,
                                            std::uint64_t bytes) const {
        const std::string access = text(bytes, " bytes at ", hex(address), " lie outside ");
        switch (memory) {
        case isa::Target::Scratch:
            return text(access, "scratch, which has ", machine_.scratch.size_kb, " KB");
        case isa::Target::Dram: return text(access, "RDRAM, which has ", machine_.dram.size_mb, " MB");
        default:
            return text(access, "SRAM: bits 31:30 pick one of ", machine_.sram.channels, " channels, of ",
                        machine_.sram.channel_mb, " MB each");
        }
    }

    // The SRAM command bus reaches the SRAM channels. The other reaches the scratch unit, then the RDRAM
    // channels.
    [[nodiscard]] std::uint8_t controller(isa::Target target, Word address) const {
        switch (target) {
        case isa::Target::Sram: return static_cast<std::uint8_t>(address >> kSramChannelShift);
        case isa::Target::Dram:
            return static_cast<std::uint8_t>(1 + block_.floor(address) % channels_.value());
        default: return 0;
        }
    }

    [[nodiscard]] unsigned dram_bank(Word address) const {
        return static_cast<unsigned>(channels_.floor(block_.floor(address))) % machine_.dram.banks;
    }

    [[nodiscard]] unsigned words_left_in_block(Word address) const {
        return static_cast<unsigned>((block_.floor(address) + 1) * block_.value() - address) / kWordBytes;
    }

private:
    [[nodiscard]] std::uint64_t capacity(isa::Target memory) const {
        switch (memory) {
        case isa::Target::Scratch: return std::uint64_t{machine_.scratch.size_kb} << 10;
        case isa::Target::Sram: return std::uint64_t{machine_.sram.channel_mb} << 20;
        default: return std::uint64_t{machine_.dram.size_mb} << 20;
        }
    }

    const Machine& machine_;
    Divisor block_;
    Divisor channels_;
};

}  // namespace npemu
