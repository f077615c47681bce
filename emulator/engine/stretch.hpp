// The fast path. A stretch is a straight run of instructions that nothing outside the ME can affect, so it
// runs to its end with no checks, as a chain of small handlers that each jump to the next.
#pragma once

#include <span>
#include <vector>

#include "engine/datapath.hpp"
#include "isa/instruction.hpp"

namespace npemu {

// One step of a stretch. Most instructions need one; an operand in local memory or an absolute register
// goes through a temporary, with a step of its own.
struct MicroOp {
    using Handler = void (*)(const MicroOp*, Word* frame, Datapath&, Word last_result);

    Handler run = nullptr;
    std::uint16_t a = 0, b = 0, dest = 0;
    std::uint16_t pc = 0;
    Word constant = 0;
    std::uint8_t amount = 0;
    bool indirect = false;
    bool sets_flags = false;
};

// The rest of a stretch, from one of its words on.
struct Stretch {
    isa::TransferMask transfers = 0;       // the transfer registers that it uses
    isa::TransferMask wide_transfers = 0;  // and those of the next frame, in 4-context mode
    std::uint32_t first_op = 0;
    std::uint16_t length = 0;       // 0: the word is not in a stretch
    std::uint16_t last_result = 0;  // the cell that the instruction before this one wrote
    bool wide = false;
};

class Stretches {
public:
    // Other MEs can reach the `exposed` registers, so no stretch uses them.
    Stretches(std::span<const isa::Instruction> code, isa::TransferMask exposed);

    [[nodiscard]] const Stretch& from(unsigned pc) const { return by_pc_[pc]; }

    void run(const Stretch& stretch, Datapath& datapath) const {
        const MicroOp& op = ops_[stretch.first_op];
        Word* const frame = &datapath.cells[datapath.frame()];
        op.run(&op, frame, datapath, frame[stretch.last_result]);
    }

private:
    void compile(std::span<const isa::Instruction> code, unsigned first, unsigned end);
    void emit(const isa::Instruction& inst, unsigned pc, bool observed);
    std::uint16_t emit_fetch(const isa::Operand& source, std::uint16_t temporary, std::uint16_t pc);
    void emit_store(const isa::Operand& dest, std::uint16_t temporary, std::uint16_t pc);

    std::vector<MicroOp> ops_;
    std::vector<Stretch> by_pc_;
    std::uint16_t last_result_ = 0;  // while compiling
};

}  // namespace npemu
