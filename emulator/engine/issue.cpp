// The command FIFO. A command that finds it full stalls the whole ME.
#include "engine/microengine.hpp"

namespace npemu {

[[gnu::flatten]] bool Microengine::issue(const isa::Instruction& inst) {
    const isa::Command& command = inst.command;
    if (command.action == isa::Action::Unmodelled) [[unlikely]] {
        return fail("not-modelled", "this command needs {unit}, which the emulator does not model",
                    {{"unit", command.missing}});
    }
    if (!services_.addresses.has(command.target)) [[unlikely]] {
        return command.target == isa::Target::Crypto
                   ? fail("illegal-instruction", "this command needs a crypto unit, and crypto.units is 0")
                   : fail("not-modelled", "this command needs {unit}, which the emulator does not model",
                          {{"unit", text("the ", row_of(command.target).title)}});
    }
    if (stalls_on_fifo()) {
        return false;
    }
    Reference& ref = services_.pool.take();
    const Word address = command.named ? inst.constant : read(inst.a) + read(inst.b);
    const Issuer issuer{site(), enables_.four_contexts(), address, datapath_.alu.result};
    if (command.indirect && isa::Overrides{issuer.previous_result}.has_engine() && !command.to_buffer &&
        !load_.may_redirect) {
        return fail("illegal-instruction",
                    "an indirect_ref word that names an ME must be made by the instruction just before");
    }
    if (auto problem = compose(ref, command, issuer, services_.addresses)) {
        return fail("bad-address", *problem);
    }
    count_links(ref);
    if (datapath_.is_first_unaligned(address ^ ref.address, pc_)) [[unlikely]] {
        warn_unaligned(ref, address);
    }
    services_.traffic.classify(ref);
    enqueue(ref);
    if (command.swaps) {
        sleep(inst, signal_mask(command.signal));
    }
    return true;
}

// The same, unless there is something to report.
bool Microengine::issue_plain(PlainCommand& command) {
    if (stalls_on_fifo()) {
        return false;
    }
    const Word* frame = datapath_.frame_cells();
    const Word sum = frame[command.a] + frame[command.b];
    const Word address = sum & ~command.ignored_bits;
    if (datapath_.watches(sum ^ address, pc_) ||
        (address - command.first >= command.span && !aim(command, address))) [[unlikely]] {
        return false;
    }
    Reference& ref = services_.pool.take(command.prototype);
    command.complete(ref, site(), enables_.four_contexts(), address);
    enqueue(ref);
    if (command.swaps) {
        const isa::Instruction& inst = store_.code[pc_];
        sleep(inst, signal_mask(inst.command.signal));
    }
    return true;
}

// A command nearly always stays within one table or buffer, so its address is looked up only when it leaves.
bool Microengine::aim(PlainCommand& command, Word address) const {
    Route& route = command.prototype;
    if (!services_.addresses.holds(route.target, address, route.words * kWordBytes)) {
        return false;
    }
    route.address = address;
    const auto [first, last] = services_.addresses.window(route.target, address, route.words * kWordBytes);
    const auto [start, end] = services_.traffic.classify(route);
    command.first = static_cast<Word>(std::max<std::uint64_t>(first, start));
    command.span = std::min(std::uint64_t{last} + 1, end) - command.first;
    return true;
}

// An ME that is ahead may find the FIFO fuller than it will be by its cycle. granted() then charges no stall.
bool Microengine::stalls_on_fifo() {
    if (fifo_.size() >= machine_.me.command_fifo_depth) {
        state_ = State::Stalled;
        return true;
    }
    return false;
}

void Microengine::warn_unaligned(const Reference& ref, Word address) {
    const TargetRow& row = row_of(ref.target);
    services_.incidents.unaligned(site(), cycle_, ref.is_on_ring() ? "ring" : row.name,
                                  ref.is_on_ring() ? "ring" : row.title, address, row.alignment);
}

void Microengine::enqueue(Reference& ref) {
    ref.issued = cycle_;
    ref.cluster = cluster_;
    ref.controller = services_.addresses.controller(ref.target, ref.address, id_);
    transfers_.reserve(ref.pull);
    transfers_.reserve(ref.push);
    if (ref.target == isa::Target::Dram) {
        split_at_block(ref, services_.pool, services_.addresses);
    }
    fifo_.push(&ref);
    if (fifo_.size() == 1) {
        offer_head();
    }
}

void Microengine::count_links(const Reference& ref) {
    if (ref.action == isa::Action::Put) {
        counters_.links.ring_words += ref.words;
    } else if (ref.target == isa::Target::Cap) {
        counters_.links.signals += ref.address == isa::kInterthreadSig ? 1 : 0;
        counters_.links.reflector_words += isa::CapAddress{ref.address}.is_own_csr() ? 0 : ref.words;
    }
}

// Only the head can be granted, whichever bus the commands behind it need.
void Microengine::offer_head() {
    Reference& ref = *fifo_.front();
    ref.headed = std::max(ref.issued, last_grant_);
    command_buses[bus_of_head()]->request(ref,
                                          std::max(ref.issued + machine_.me.command_delay, last_grant_ + 1));
}

[[gnu::flatten]] void Microengine::granted(Cycle now, bool held) {
    const bool stalled = state_ == State::Stalled;
    if (stalled) {
        stall(stall_cause(held), pc_, std::max<Cycle>(0, now - cycle_));
        state_ = State::Active;
    }
    last_grant_ = now;
    fifo_.pop();
    if (!fifo_.empty()) {
        offer_head();
    }
    // Only arbiters and MEs have yet to act in this cycle, so an ME that runs ahead need not wait its turn.
    if (stalled && lockstep_) {
        services_.calendar.wake(*this, cycle_);
    } else if (stalled) {
        step(now);
    }
}

unsigned Microengine::stall_cause(bool held) const {
    return held ? static_cast<unsigned>(row_of(fifo_.front()->target).stall_cause)
                : EngineCounters::kCommandBus;
}

}  // namespace npemu
