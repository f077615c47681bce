// Where an instruction's operands live, and how their fields decode.
#pragma once

#include "basics.hpp"

namespace npemu::isa {

// All of an ME's registers form one array of cells, file after file. A context's frame starts 16 cells
// per context into that array, so a relative register is a fixed offset from the frame. The constants
// 0 to 255 are laid out the same way, which lets an immediate be read like a register. While a stretch runs,
// NnOut holds what it writes to the next ME, and Pointers the local-memory pointers.
enum class File : std::uint8_t { A, B, SIn, DIn, SOut, DOut, Nn, NnOut, Pointers, Temporary, Constants };

constexpr unsigned kFileCells = 128;
constexpr unsigned kFrameCells = kFileCells / kContexts;
constexpr unsigned kConstants = 256;

constexpr std::uint16_t cell(File file, unsigned number) {
    return static_cast<std::uint16_t>(static_cast<unsigned>(file) * kFileCells + number);
}
constexpr std::uint16_t constant_cell(unsigned value) {
    return cell(File::Constants, value / kFrameCells * kFileCells + value % kFrameCells);
}
constexpr unsigned kCells = cell(File::Constants, kConstants / kFrameCells * kFileCells);
constexpr std::uint16_t outgoing_cell(unsigned nn_cell) { return cell(File::NnOut, nn_cell % kFileCells); }
constexpr std::uint16_t kDiscardCell = cell(File::Temporary, 0);

enum class Mode : std::uint8_t {
    Plain,          // a relative GPR, a constant, or no destination: `cell` is its frame offset
    Transfer,       // $n or $$n: `cell` is its frame offset
    Absolute,       // @n
    Local,          // *l$index: `cell` is the offset [k]
    TransferIndex,  // *$index or *$$index: `cell` is the start of the file
    Neighbor,       // n$n: `cell` is its frame offset
    NeighborRing,   // *n$index
    Invalid,
};

struct Operand {
    Mode mode = Mode::Plain;
    std::uint8_t pointer = 0;  // which local-memory pointer
    std::int8_t step = 0;      // ++ or --
    std::uint16_t cell = constant_cell(0);

    [[nodiscard]] constexpr bool is_constant() const {
        return mode == Mode::Plain && cell >= isa::cell(File::Constants, 0);
    }
    [[nodiscard]] constexpr Word constant() const {
        return (cell / kFileCells - static_cast<unsigned>(File::Constants)) * kFrameCells + cell % kFileCells;
    }
    // Relative registers 16 to 31 exist only in 4-context mode.
    [[nodiscard]] constexpr bool is_wide() const {
        const bool relative = mode == Mode::Plain || mode == Mode::Transfer || mode == Mode::Neighbor;
        return relative && cell % kFileCells >= kFrameCells;
    }
};

constexpr Operand kNoDestination{.cell = kDiscardCell};

// A GPR's bank is that of the field it sits in.
Operand unrestricted_source(Word code, File bank);
Operand restricted_source(Word code, File bank, bool high_bit);

// The register that the same code names when it is written: an out-register for $n, nothing for a constant.
Operand as_destination(Operand source);

// One bit for each of a frame's 16 registers in each of the four transfer files.
using TransferMask = std::uint64_t;
constexpr TransferMask transfer_bit(unsigned transfer_cell) {
    const unsigned file = (transfer_cell - cell(File::SIn, 0)) / kFileCells;
    return TransferMask{1} << (file * kFrameCells + transfer_cell % kFrameCells);
}

// The cell `offset` registers into a burst, which wraps within its file.
constexpr unsigned burst_cell(unsigned first, unsigned offset) {
    return first - first % kFileCells + (first + offset) % kFileCells;
}

}  // namespace npemu::isa
