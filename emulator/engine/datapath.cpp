#include "engine/datapath.hpp"

#include <algorithm>

namespace npemu {
namespace {

// The chip's pointers reach 1,024 words. A machine with more gets wider ones.
Word address_mask(unsigned words) { return (std::bit_ceil(std::max(words, 1024U)) - 1) * kWordBytes; }

std::string pointer_name(DelayedCsrs::Slot slot) {
    switch (slot) {
    case DelayedCsrs::TIndex: return "T_INDEX";
    case DelayedCsrs::ByteIndex: return "BYTE_INDEX";
    case DelayedCsrs::CtxPointer: return "CSR_CTX_POINTER";
    default: return text("local-memory pointer ", slot % 2);
    }
}

}  // namespace

Datapath::Datapath(const Machine& machine, Incidents& incidents, unsigned me)
    : csrs(machine.me.csr_delay),
      local(machine.me.local_memory_words),
      me_(static_cast<std::uint8_t>(me)),
      lm_address_mask_(address_mask(machine.me.local_memory_words)),
      csr_delay_(machine.me.csr_delay),
      incidents_(incidents) {
    for (unsigned context = 0; context < kContexts; ++context) {
        for (Word value = 0; value < isa::kConstants; ++value) {
            cells[context * isa::kFrameCells + isa::constant_cell(value)] = value;
        }
    }
}

void Datapath::report_early_use(DelayedCsrs::Slot slot, unsigned pc) {
    incidents_.hazard("early-pointer", site(pc), cycle_at(pc), [&] {
        return text(pointer_name(slot), " is used too early, and still has its old value: a write needs ",
                    csr_delay_, " instructions before the first use");
    });
}

Word& Datapath::report_missing_word(Word index, unsigned pc) {
    incidents_.fault("bad-address", site(pc), cycle_at(pc),
                     text("word ", index, " (byte address ", hex(std::uint64_t{index} * kWordBytes),
                          ") lies outside local memory, which has ", local.size(), " words"));
    return cells[isa::kDiscardCell];
}

}  // namespace npemu
