// The command FIFO. A command that finds it full stalls the whole ME.
#include "engine/microengine.hpp"

namespace npemu {

bool Microengine::issue(const isa::Instruction& inst) {
    const isa::Command& command = inst.command;
    if (command.action == isa::Action::Unmodelled) [[unlikely]] {
        return fail("not-modelled", "this command needs {unit}, which the emulator does not model",
                    {{"unit", command.missing}});
    }
    if (stalls_on_fifo()) {
        return false;
    }
    Reference& ref = services_.pool.take();
    const Word address = command.named ? inst.constant : read(inst.a) + read(inst.b);
    const Issuer issuer{site(), enables_.four_contexts(), address, datapath_.alu.result};
    if (!compose_plain(ref, command, issuer, services_.addresses) && !compose_special(ref, command, issuer)) {
        return false;
    }
    if (datapath_.is_first_unaligned(address ^ ref.address, pc_)) [[unlikely]] {
        warn_unaligned(ref, address);
    }
    enqueue(ref);
    if (command.swaps) {
        sleep(inst, signal_mask(command.signal));
    }
    return true;
}

// An ME that is ahead may find the FIFO fuller than it will be by its cycle. granted() then charges no stall.
bool Microengine::stalls_on_fifo() {
    if (fifo_.size() >= machine_.me.command_fifo_depth) {
        state_ = State::Stalled;
    }
    return state_ == State::Stalled;
}

bool Microengine::compose_special(Reference& ref, const isa::Command& command, const Issuer& issuer) {
    if (command.indirect && isa::Overrides{issuer.previous_result}.has_engine() && !load_.may_redirect) {
        return fail("illegal-instruction",
                    "an indirect_ref word that names an ME must be made by the instruction just before");
    }
    if (auto problem = compose(ref, command, issuer, services_.addresses)) {
        return fail("bad-address", *problem);
    }
    count_links(ref);
    return true;
}

void Microengine::warn_unaligned(const Reference& ref, Word address) {
    const TargetRow& row = row_of(ref.target);
    services_.incidents.unaligned(site(), cycle_, ref.is_on_ring() ? "ring" : row.name,
                                  ref.is_on_ring() ? "ring" : row.title, address, row.alignment);
}

void Microengine::enqueue(Reference& ref) {
    ref.issued = cycle_;
    ref.cluster = cluster_;
    ref.controller = services_.addresses.controller(ref.target, ref.address);
    services_.traffic.classify(ref);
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
    if (state_ == State::Stalled) {
        stall(stall_cause(held), pc_, std::max<Cycle>(0, now - cycle_));
        state_ = State::Active;
        services_.calendar.wake(*this, cycle_);
    }
    last_grant_ = now;
    fifo_.pop();
    if (!fifo_.empty()) {
        offer_head();
    }
}

unsigned Microengine::stall_cause(bool held) const {
    return held ? static_cast<unsigned>(row_of(fifo_.front()->target).stall_cause)
                : EngineCounters::kCommandBus;
}

}  // namespace npemu
