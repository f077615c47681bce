#include "isa/operand.hpp"

namespace npemu::isa {
namespace {

constexpr Operand kInvalid{.mode = Mode::Invalid};

Operand immediate(Word value) { return {.cell = constant_cell(value)}; }

Operand local(Word pointer, Word offset, std::int8_t step) {
    return {Mode::Local, static_cast<std::uint8_t>(pointer), step, static_cast<std::uint16_t>(offset)};
}

Operand transfer(bool d_file, Word number) {
    return {.mode = Mode::Transfer, .cell = cell(d_file ? File::DIn : File::SIn, number)};
}

// The low three bits are the same in both encodings.
Operand indexed(File file, Word form) {
    switch (form) {
    case 0: return {Mode::TransferIndex, 0, 0, cell(file, 0)};
    case 2: return {Mode::TransferIndex, 0, 1, cell(file, 0)};
    case 4: return {Mode::TransferIndex, 0, -1, cell(file, 0)};
    default: return kInvalid;
    }
}

Operand neighbor_ring(bool steps) {
    return {.mode = Mode::NeighborRing, .step = static_cast<std::int8_t>(steps)};
}

}  // namespace

Operand unrestricted_source(Word code, File bank) {
    const Word low = bits(code, 4, 0);
    if (code >= 0x300) {
        return immediate(code - 0x300);
    }
    if (code >= 0x080 && code < 0x100) {
        return {.mode = Mode::Absolute, .cell = cell(bank, code - 0x080)};
    }
    switch (code - low) {
    case 0x000: return {.cell = cell(bank, low)};
    case 0x100: return indexed(File::DIn, low);
    case 0x140: return indexed(File::SIn, low);
    case 0x180:
    case 0x1c0: return transfer(bit(code, 6), low);
    case 0x200:
    case 0x220:
        if (low < 0x10) {
            return local(bits(code, 5, 5), low, 0);
        }
        return low <= 0x11 ? local(bits(code, 5, 5), 0, low == 0x10 ? 1 : -1) : kInvalid;
    case 0x240: return low == 1 || low == 3 ? neighbor_ring(low == 3) : kInvalid;
    case 0x280: return {.mode = Mode::Neighbor, .cell = cell(File::Nn, low)};
    default: return kInvalid;
    }
}

Operand restricted_source(Word code, File bank, bool high_bit) {
    const Word low = bits(code, 4, 0);
    if (bit(code, 5)) {
        return immediate((high_bit ? 0x80 : 0) | bits(code, 7, 6) << 5 | low);
    }
    if (bit(code, 7)) {
        return transfer(bit(code, 6), low);
    }
    if (!bit(code, 6)) {
        return {.cell = cell(bank, low)};
    }
    if (bit(code, 4)) {
        return local(bits(code, 3, 3), bits(code, 2, 0), 0);
    }
    if (low == 1 || low == 3) {
        return neighbor_ring(low == 3);
    }
    return indexed(bit(code, 3) ? File::DIn : File::SIn, bits(code, 2, 0));
}

Operand as_destination(Operand source) {
    if (source.is_constant()) {
        return kNoDestination;
    }
    if (source.mode == Mode::Transfer || source.mode == Mode::TransferIndex) {
        source.cell = static_cast<std::uint16_t>(source.cell + cell(File::SOut, 0) - cell(File::SIn, 0));
    }
    return source.mode == Mode::NeighborRing && source.step == 0 ? kInvalid : source;
}

}  // namespace npemu::isa
