// The steps of which a stretch is made. Each has a small handler, which ends by jumping to the next one's.
#pragma once

#include <span>

#include "engine/datapath.hpp"

namespace npemu {

// Where an operand is, and so what its cell means.
enum class Where : std::uint8_t {
    Frame,     // at that offset from the frame
    Last,      // the same, but the step before has just made it. Like the ME's bypass, that saves a load.
    Absolute,  // at that offset from the first register
    Local,     // in local memory: the cell holds the pointer
    Pointer,   // a result that becomes a local-memory pointer, in that cell
};

// What a handler is specialised for.
struct Form {
    isa::Op op = isa::Op::B;
    isa::Shift shift = isa::Shift::None;
    Where a = Where::Frame, b = Where::Frame, dest = Where::Frame;
    bool observed = false;  // something can see what it leaves in the flags and latches

    bool operator==(const Form&) const = default;
};

// A stretch keeps each pointer's present value, and those on their way, in a ring of cells.
constexpr unsigned kPointerCells = isa::kFrameCells / 2;
constexpr std::uint16_t pointer_cell(unsigned pointer, unsigned write) {
    return isa::cell(isa::File::Pointers, pointer * kPointerCells + write % kPointerCells);
}

struct MicroOp {
    using Handler = void (*)(const MicroOp*, Word* frame, Datapath&, Word last);
    enum Side : std::uint8_t { A, B, Dest };

    Handler run = nullptr;  // none: choose_handlers() finds one for its form
    std::array<std::uint16_t, 3> cells{};
    std::uint16_t pc = 0;
    Word constant = 0;
    std::array<std::uint8_t, 3> offsets{};  // in bytes, of operands in local memory
    std::uint8_t amount = 0;
    bool indirect = false;
    bool sets_flags = false;
    Form form{};
};

bool has_handler(const Form& form);
void choose_handlers(std::span<MicroOp> ops);

// The steps that are not instructions. Most concern the pointer that cells[A] belongs to.
namespace steps {

// Copies the pointer into the cell.
void open_pointer(const MicroOp* op, Word* frame, Datapath& datapath, Word last);
// Copies it back, as a value that has been used, or as one that has not.
void close_used_pointer(const MicroOp* op, Word* frame, Datapath& datapath, Word last);
void close_fresh_pointer(const MicroOp* op, Word* frame, Datapath& datapath, Word last);
// A write that lands after the end of the stretch.
void delay_pointer(const MicroOp* op, Word* frame, Datapath& datapath, Word last);
// Reports an early use, if `constant` is set or the value had been used before the stretch began.
void check_early_use(const MicroOp* op, Word* frame, Datapath& datapath, Word last);
void stop(const MicroOp* op, Word* frame, Datapath& datapath, Word last);

}  // namespace steps
}  // namespace npemu
