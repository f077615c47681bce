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

Datapath::Datapath(const Machine& machine, Incidents& incidents, unsigned me,
                   std::vector<std::uint8_t> watched_bits)
    : csrs(machine.me.csr_delay),
      local(machine.me.local_memory_words),
      me_(static_cast<std::uint8_t>(me)),
      lm_address_mask_(address_mask(machine.me.local_memory_words)),
      local_bytes_(machine.me.local_memory_words * kWordBytes),
      csr_delay_(machine.me.csr_delay),
      watched_bits_(std::move(watched_bits)),
      incidents_(incidents) {
    for (unsigned context = 0; context < kContexts; ++context) {
        for (Word value = 0; value < isa::kConstants; ++value) {
            cells[context * isa::kFrameCells + isa::constant_cell(value)] = value;
        }
    }
}

void Datapath::report_unaligned(Word address, unsigned pc) {
    incidents_.unaligned(site(pc), cycle_at(pc), "local", "local-memory",
                         lm_address(address) | address % kWordBytes, kWordBytes);
}

void Datapath::report_early_use(DelayedCsrs::Slot slot, unsigned pc) {
    incidents_.hazard("early-pointer", site(pc), cycle_at(pc), [&] {
        return Detail(
            "{pointer} is used too early, and still has its old value: a write needs {delay} instructions "
            "before the first use",
            {{"pointer", pointer_name(slot)}, {"delay", csr_delay_}});
    });
}

void Datapath::report_lost_offset(unsigned pointer, Word address, Word offset, unsigned pc) {
    incidents_.warn("lm-offset", site(pc), cycle_at(pc), [&] {
        return Detail(
            "*l$index{pointer}[{offset}] reaches {used:#x}, not {meant:#x}: the offset is ORed into the "
            "pointer, which is {address:#x}",
            {{"pointer", pointer},
             {"offset", offset / kWordBytes},
             {"space", "local"},
             {"address", address},
             {"used", address | offset},
             {"meant", address + offset}});
    });
}

Word& Datapath::report_missing_word(Word index, unsigned pc) {
    incidents_.fault(
        "bad-address", site(pc), cycle_at(pc),
        Detail("word {word} (byte address {address:#x}) lies outside local memory, which has {words} words",
               {{"word", index}, {"address", std::uint64_t{index} * kWordBytes}, {"words", local.size()}}));
    return cells[isa::kDiscardCell];
}

}  // namespace npemu
