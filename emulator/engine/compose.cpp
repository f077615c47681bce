#include "engine/compose.hpp"

#include "isa/operand.hpp"
#include "isa/polynomial.hpp"

namespace npemu {
namespace {

using isa::Action;
using isa::Target;

constexpr unsigned kOutFiles = isa::cell(isa::File::SOut, 0) - isa::cell(isa::File::SIn, 0);
constexpr unsigned kRings = 16;

unsigned word_count(const isa::Command& command, isa::Overrides overrides) {
    if (command.action == Action::Hash) {
        return command.count * isa::hash_words(command.token);
    }
    if (isa::is_atomic(command.action)) {
        return 1;
    }
    const unsigned count = overrides.has_count() ? overrides.count() : command.count;
    return command.in_pairs ? 2 * count : count;
}

void describe(Reference& ref, const isa::Command& command, const Issuer& issuer, isa::Overrides overrides) {
    ref.site = issuer.site;
    ref.target = command.target;
    ref.action = command.action;
    ref.token = command.token;
    ref.address = issuer.address & ~(row_of(command.target).alignment - 1U);
    ref.words = static_cast<std::uint8_t>(word_count(command, overrides));
}

// In-registers, as a push sees them.
Endpoint endpoint(unsigned me, unsigned context, bool d_file, unsigned number, unsigned words) {
    return {.me = static_cast<std::uint8_t>(me),
            .context = static_cast<std::uint8_t>(context),
            .words = static_cast<std::uint8_t>(words),
            .cell = isa::cell(d_file ? isa::File::DIn : isa::File::SIn, number % isa::kFileCells)};
}

Endpoint out_registers(Endpoint end) {
    end.cell = static_cast<std::uint16_t>(end.cell + kOutFiles);
    return end;
}

Endpoint own_end(const isa::Command& command, const Issuer& issuer, isa::Overrides overrides,
                 unsigned words) {
    const unsigned me = overrides.has_engine() ? engine_of(overrides.engine_id()) : issuer.site.me;
    const unsigned context = overrides.has_context() ? overrides.context() : issuer.site.context;
    const bool other_file = !issuer.four_contexts && bit(command.xfer, 4);
    const unsigned relative = issuer.four_contexts ? command.xfer : command.xfer % isa::kFrameCells;
    const unsigned number = overrides.has_xfer() ? overrides.xfer() : context * isa::kFrameCells + relative;
    const bool on_d_bus = row_of(command.target).data_bus == DataSide::D;
    Endpoint end = endpoint(me, context, on_d_bus != other_file, number, words);
    end.reserved = me == issuer.site.me ? end.words : 0;
    return end;
}

// A pair is signal s and s + 1: one for the pull and one for the push, or one for each RDRAM channel.
void assign_signals(Reference& ref, const isa::Command& command) {
    const std::uint16_t first = signal_mask(command.signal);
    const bool paired = command.target == Target::Dram || (command.pulls && command.pushes);
    const std::uint16_t second = paired && command.signal != 0 ? signal_mask(command.signal + 1U) : 0;
    if (ref.pull.words != 0 && ref.push.words != 0) {
        ref.pull.signals = first;
        ref.push.signals = second;
    } else {
        (ref.pull.words != 0 ? ref.pull : ref.push).signals = first | second;
    }
}

std::optional<Detail> compose_cap(Reference& ref, const isa::Command& command) {
    const isa::CapAddress address{ref.address};
    if (address.is_own_csr() || command.action == Action::FastWrite) {
        return std::nullopt;
    }
    const std::optional<unsigned> me = address.engine(ref.site.me);
    if (!me || !(address.is_transfer() || address.is_local_csr())) {
        return Detail("the reflector address {address:#x} names no ME", {{"address", ref.address}});
    }
    if (address.is_transfer()) {
        const unsigned number =
            address.xfer() + (address.same_context() ? ref.site.context * isa::kFrameCells : 0);
        Endpoint remote =
            endpoint(*me, number / isa::kFrameCells % kContexts, address.d_file(), number, ref.words);
        remote.signals = isa::signals_remote(command.token) ? signal_mask(command.signal) : 0;
        Endpoint& own = command.pulls ? ref.pull : ref.push;
        own.signals = isa::signals_issuer(command.token) ? own.signals : 0;
        (command.pulls ? ref.push : ref.pull) = command.pulls ? remote : out_registers(remote);
    }
    return std::nullopt;
}

// The thread has only the signals, so no register is marked as in flight.
std::optional<Detail> compose_buffer(Reference& ref, isa::Overrides overrides) {
    const Word address = overrides.buffer_address();
    const unsigned bytes = ref.words * kWordBytes;
    if (!overrides.has_xfer()) {
        return Detail(
            "this command needs an indirect_ref word with bit 4 set, and the MSF address in bits 18:5");
    }
    if (!isa::is_in_buffer(address & ~7U, bytes)) {
        return Detail("{bytes} bytes at {address:#x} lie outside {buffer}, which is at 0x2000 to 0x3fff",
                      {{"bytes", bytes},
                       {"address", address},
                       {"buffer", ref.action == Action::Read ? "TBUF" : "RBUF"}});
    }
    ref.buffer = static_cast<std::uint16_t>(address);
    ref.pull.reserved = ref.push.reserved = 0;
    return std::nullopt;
}

std::optional<Detail> check_memory_address(const Reference& ref, const AddressMap& addresses) {
    if (ref.is_on_ring()) {
        if (ref.address < kRings * kWordBytes) {
            return std::nullopt;
        }
        return Detail(
            "there is no scratch ring at {address:#x}: the address is the ring's number, 0 to 15, times 4",
            {{"address", ref.address}});
    }
    const unsigned bytes = ref.words * kWordBytes;
    if (addresses.holds(ref.target, ref.address, bytes)) {
        return std::nullopt;
    }
    return addresses.describe_miss(ref.target, ref.address, bytes);
}

}  // namespace

bool is_plain_command(const isa::Instruction& inst) {
    const isa::Command& command = inst.command;
    return inst.kind == isa::Kind::Command && is_memory(command.target) && !command.indirect &&
           !command.to_buffer && (command.action == Action::Read || command.action == Action::Write);
}

PlainCommand::PlainCommand(const isa::Instruction& inst, const AddressMap& addresses)
    : a(inst.a.cell),
      b(inst.b.cell),
      ignored_bits(row_of(inst.command.target).alignment - 1U),
      pulls(inst.command.pulls),
      swaps(inst.command.swaps) {
    for (const bool four_contexts : {false, true}) {
        Reference ref;
        compose(ref, inst.command, {Site{}, four_contexts, 0, 0}, addresses);
        first_cell[four_contexts ? 1 : 0] = (pulls ? ref.pull : ref.push).cell;
        prototype = static_cast<const Route&>(ref);
    }
}

std::optional<Detail> compose(Reference& ref, const isa::Command& command, const Issuer& issuer,
                              const AddressMap& addresses) {
    const isa::Overrides overrides{command.indirect ? issuer.previous_result : 0};
    if (overrides.has_engine() && !is_hardware_id(overrides.engine_id())) {
        return Detail("the indirect_ref word names ME {id:#x}, which does not exist",
                      {{"id", overrides.engine_id()}});
    }
    describe(ref, command, issuer, overrides);

    const bool no_pull =
        command.target == Target::Sram && isa::is_atomic(command.action) && overrides.has_operand();
    const Endpoint own = own_end(command, issuer, no_pull ? isa::Overrides{} : overrides, ref.words);
    ref.pull = command.pulls && !no_pull ? out_registers(own) : Endpoint{};
    ref.push = command.pushes ? own : Endpoint{};
    assign_signals(ref, command);

    if (no_pull) {
        const bool negative = command.action == Action::Add && bit(overrides.operand(), 11);
        ref.data[0] = overrides.operand() | (negative ? ~0xfffU : 0);
    } else if (command.action == Action::FastWrite) {
        ref.data[0] = command.from_alu ? issuer.previous_result : command.data;
    } else if (command.to_buffer) {
        if (auto problem = compose_buffer(ref, overrides)) {
            return problem;
        }
    } else if (command.target == Target::Dram) {
        ref.byte_mask = static_cast<std::uint8_t>(overrides.byte_mask());
    } else if (command.target == Target::Sram) {
        ref.byte_mask = static_cast<std::uint8_t>(overrides.byte_mask() % 16 * 0x11);
    }

    if (command.target == Target::Cap) {
        return compose_cap(ref, command);
    }
    if (command.target == Target::Crypto) {
        return addresses.check_crypto({ref.address});
    }
    return is_memory(command.target) ? check_memory_address(ref, addresses) : std::nullopt;
}

void split_at_block(Reference& ref, ReferencePool& pool, const AddressMap& addresses) {
    const auto low_words =
        static_cast<std::uint8_t>(std::min<unsigned>(ref.words, addresses.words_left_in_block(ref.address)));
    if (low_words == ref.words) {
        return;
    }
    Reference& high = pool.take();
    high = ref;
    high.address += low_words * kWordBytes;
    high.buffer = static_cast<std::uint16_t>(ref.buffer != 0 ? ref.buffer + low_words * kWordBytes : 0);
    high.controller = addresses.controller(ref.target, high.address);
    high.words = static_cast<std::uint8_t>(ref.words - low_words);
    ref.words = low_words;
    ref.other_half = &high;
    high.other_half = &ref;

    Endpoint& low_end = ref.action == Action::Read ? ref.push : ref.pull;
    Endpoint& high_end = ref.action == Action::Read ? high.push : high.pull;
    low_end.words = ref.words;
    low_end.reserved = std::min(low_end.reserved, ref.words);
    high_end.words = high.words;
    high_end.reserved = std::min(high_end.reserved, high.words);
    high_end.cell = static_cast<std::uint16_t>(isa::burst_cell(low_end.cell, low_words));
    high_end.signals &= static_cast<std::uint16_t>(high_end.signals - 1);
    low_end.signals ^= high_end.signals;
}

}  // namespace npemu
