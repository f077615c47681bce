// Operands other than relative GPRs and constants, with the hazards of each.
#include "engine/microengine.hpp"

namespace npemu {
namespace {

using isa::Mode;
using isa::Operand;

Detail transfer_register_at(unsigned cell) {
    constexpr std::array kSpaces{"s_in", "d_in", "s_out", "d_out"};
    const unsigned file = cell / isa::kFileCells - static_cast<unsigned>(isa::File::SIn);
    const unsigned number = cell % isa::kFileCells;
    return {"{register}",
            {{"register", text(file % 2 != 0 ? "D" : "S", " transfer register ", number)},
             {"space", kSpaces.at(file)},
             {"number", number}}};
}

}  // namespace

// True if nothing that is still to come from outside can change what using the operand does.
bool Microengine::is_settled(const Operand& operand, bool written) {
    if (operand.mode == Mode::Neighbor || operand.mode == Mode::NeighborRing) {
        return written || see();
    }
    if (operand.mode != Mode::Transfer && operand.mode != Mode::TransferIndex) {
        return true;
    }
    const unsigned cell = transfer_cell(operand);
    if (!transfers_.includes(cell) && (isa::transfer_bit(cell) & store_.surroundings.exposed) == 0) {
        return true;
    }
    // A pull gives no notice: it reads the registers when the calendar gets there.
    return written ? cycle_ <= services_.calendar.now() : see();
}

unsigned Microengine::transfer_cell(const Operand& operand) {
    return operand.cell +
           (operand.mode == Mode::Transfer ? datapath_.frame() : csr(DelayedCsrs::TIndex) / kWordBytes);
}

Word& Microengine::transfer_register(const Operand& operand, bool written) {
    if (operand.mode == Mode::TransferIndex) {
        datapath_.use_pointer(DelayedCsrs::TIndex, pc_);
    }
    const unsigned cell = transfer_cell(operand);
    if (transfers_.includes(cell)) [[unlikely]] {
        services_.incidents.hazard(written ? "early-overwrite" : "early-read", site(), cycle_, [&] {
            return transfer_register_at(cell) +
                   (written ? " is overwritten before a command has pulled it; wait for that command's signal"
                            : " is read before its data has arrived; wait for the command's signal");
        });
    }
    return datapath_.cells[cell];
}

// Only an ME's own writes are checked. Whether a neighbour's is on its way depends on how far that has run
// ahead.
Word Microengine::neighbor_register(const Operand& operand) {
    const unsigned index = (datapath_.frame() + operand.cell) % isa::kFileCells;
    if (enables_.nn_self() && own_nn_writes_ != 0 && inbox_.has_nn_write(id_, index)) [[unlikely]] {
        services_.incidents.hazard("early-read", site(), cycle_, [&] {
            return Detail(
                "next-neighbour register {number} is read before this ME's write to it has landed, which "
                "takes {cycles} cycles",
                {{"number", index}, {"cycles", machine_.links.nn_latency}});
        });
    }
    return in_frame(operand);
}

Word Microengine::read_special(const Operand& operand) {
    switch (operand.mode) {
    case Mode::Absolute: return datapath_.cells[operand.cell];
    case Mode::Local: return datapath_.local_word(operand, pc_);
    case Mode::Neighbor: return neighbor_register(operand);
    case Mode::NeighborRing: return datapath_.cells[isa::cell(isa::File::Nn, nn_get_)];
    default: return transfer_register(operand, false);
    }
}

void Microengine::write_neighbor(const Operand& operand, Word value, Cycle at) {
    ++counters_.links.nn_words;
    send_nn(Message::Kind::NnWrite, (datapath_.frame() + operand.cell) % isa::kFileCells, value, at);
}

void Microengine::write_special(const Operand& operand, Word value) {
    switch (operand.mode) {
    case Mode::Absolute: datapath_.cells[operand.cell] = value; break;
    case Mode::Local: datapath_.local_word(operand, pc_) = value; break;
    case Mode::Neighbor: write_neighbor(operand, value, cycle_); break;
    case Mode::NeighborRing:
        ++counters_.links.nn_words;
        send_nn(Message::Kind::NnPut, csr(DelayedCsrs::NnPut), value, cycle_);
        break;
    default: transfer_register(operand, true) = value;
    }
}

void Microengine::step_pointers(const isa::Instruction& inst) {
    step_pointer(inst.a, false);
    step_pointer(inst.b, false);
    step_pointer(inst.dest, true);
}

void Microengine::step_pointer(const Operand& operand, bool written) {
    if (operand.step == 0) {
        return;
    }
    if (operand.mode == Mode::Local) {
        datapath_.step_lm_pointer(operand.pointer, operand.step, pc_);
    } else if (operand.mode == Mode::TransferIndex) {
        Word& index = csr(DelayedCsrs::TIndex);
        index = (index + static_cast<Word>(operand.step) * kWordBytes) & isa::kTIndexMask;
    } else if (written) {
        Word& put = csr(DelayedCsrs::NnPut);
        put = (put + 1) % isa::kFileCells;
    } else {
        if (nn_get_ == nn_put_seen_) [[unlikely]] {
            services_.incidents.hazard("ring-underflow", site(), cycle_, [] {
                return "the next-neighbour ring is read while it is empty; test NN_EMPTY first";
            });
        }
        nn_get_ = (nn_get_ + 1) % isa::kFileCells;
        report_nn_get(nn_get_, cycle_);
    }
}

}  // namespace npemu
