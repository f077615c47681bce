// The ways round execute(). Lock-step takes none of them, so it is a check on them all.
#include "engine/microengine.hpp"

namespace npemu {

// Goes on until it comes to a word that needs execute(), or until the thread stops.
void Microengine::take_shortcuts(Cycle slice_end, Cycle limit) {
    while (cycle_ < slice_end && pc_ < shortcuts_.size()) {
        Shortcut& shortcut = shortcuts_[pc_];
        if (shortcut.kind == Shortcut::Kind::Stretch) {
            if (!run_stretch(shortcut.stretch, limit)) {
                return;
            }
            continue;
        }
        if (shortcut.kind == Shortcut::Kind::None || !start_plain(shortcut)) {
            return;
        }
        record(Span::State::Executing, pc_, 1);
        ++pc_;
        ++cycle_;
        if (redirect_.pending && !(fill_slots(shortcut.stretch, limit) && running_)) {
            return;
        }
    }
}

// What dispatch() does for a plain command, branch, jump or swap.
bool Microengine::start_plain(const Shortcut& shortcut) {
    if (shortcut.kind == Shortcut::Kind::Command) {
        return issue_plain(*shortcut.command);
    }
    const isa::Instruction& inst = store_.code[pc_];
    switch (inst.kind) {
    case isa::Kind::Branch: return branch(inst);
    case isa::Kind::Jump: return jump(inst);
    default: swap(inst); return true;
    }
}

// Runs the defer slots of the branch or swap that has just begun, and takes it. Failing that, it counts the
// branch's own word as retire() would have.
bool Microengine::fill_slots(Stretch& slots, Cycle limit) {
    if (redirect_.slots != 0 && (slots.length == 0 || !run_stretch(slots, limit))) {
        --redirect_.slots;
        return false;
    }
    end_redirect();
    return true;
}

bool Microengine::run_stretch(Stretch& stretch, Cycle limit) {
    if (cycle_ + stretch.length > limit || !is_clear(stretch)) {
        return false;
    }
    if (stretch.ops.empty()) [[unlikely]] {
        store_.compile(stretch, pc_);
    }
    datapath_.set_clock(cycle_, pc_);
    stretch.ops.front().run(stretch.ops.data(), datapath_.frame_cells(), datapath_, 0);
    if (stretch.nn_written != 0) {
        send_results(stretch);
    }
    record(Span::State::Executing, pc_, stretch.length);
    pc_ += stretch.length;
    cycle_ += stretch.length;
    return true;
}

// Each still leaves in its own cycle.
void Microengine::send_results(const Stretch& stretch) {
    for (const unsigned pc : stretch.nn_writers) {
        const isa::Operand& dest = store_.code[pc].dest;
        write_neighbor(dest, datapath_.frame_cells()[isa::outgoing_cell(dest.cell)], datapath_.cycle_at(pc));
    }
}

// True if nothing that is under way, or may be, concerns the stretch.
bool Microengine::is_clear(const Stretch& stretch) {
    const unsigned context = datapath_.context();
    if ((stretch.transfers & transfers_.in_frame(context)) != 0) {
        return false;
    }
    if (stretch.pointers != 0 && !datapath_.lm_pointers_have_landed(stretch.pointers, cycle_)) {
        return false;
    }
    if (stretch.wide && (!enables_.four_contexts() || context % 2 != 0 ||
                         (stretch.wide_transfers & transfers_.in_frame(context + 1)) != 0)) {
        return false;
    }
    if (stretch.uses_nn && (enables_.nn_self() != store_.surroundings.nn_self || own_nn_writes_ != 0)) {
        return false;
    }
    const Cycle last_look = cycle_ + stretch.looks_for - 1;
    return stretch.looks_for == 0 || (last_look < unseen_from_ && !inbox_.has_due(last_look));
}

}  // namespace npemu
