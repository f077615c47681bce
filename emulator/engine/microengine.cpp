#include "engine/microengine.hpp"

#include <utility>

namespace npemu {
namespace {

// An ME in an endless loop still gives the others their turn.
constexpr Cycle kLongestSlice = 1024;

}  // namespace

Microengine::Microengine(const sc_core::sc_module_name& name, const Services& services, unsigned id,
                         EngineLoad load, bool lockstep)
    : sc_module(name),
      services_(services),
      machine_(services.machine),
      id_(static_cast<std::uint8_t>(id)),
      cluster_(static_cast<std::uint8_t>(id / machine_.cluster_size())),
      lockstep_(lockstep),
      stepwise_(lockstep),
      load_(std::move(load)),
      store_(*load_.store),
      lookahead_(machine_.shortest_link()),
      trace_(services.trace != nullptr && services.trace->follows(id) ? services.trace : nullptr),
      enables_{load_.ctx_enables},
      sbox_cache_(machine_.extensions.sbox_cache_tables),
      by_word_(store_.code.size()),
      datapath_(machine_, services.incidents, id, load_.watched_bits) {
    counters_.id = id;
    counters_.profile.aborted.resize(store_.code.size());
    counters_.profile.idle.resize(store_.code.size());
    csr(DelayedCsrs::CcEnable) = isa::kCcEnabled;
    select_context(0);
}

void Microengine::start_value_probe() {
    values_ = std::make_unique<ValueProbe>(store_.code.size());
    stepwise_ = true;
}

[[gnu::flatten]] void Microengine::step(Cycle now) {
    if (!resume(now)) {
        return;
    }
    unseen_from_ = now + lookahead_;
    const Cycle limit = farthest(now);
    const Cycle slice_end = std::min(limit, now + kLongestSlice);
    while (cycle_ < slice_end && advance(limit)) {
    }
    if (state_ == State::Active) {
        services_.calendar.wake(*this, cycle_);
    }
}

// The first cycle that this slice may not execute.
Cycle Microengine::farthest(Cycle now) const {
    if (lockstep_ || (load_.csrs_exposed && status->remote_csr_pending())) {
        return now + 1;
    }
    // A fault that is found late can put the horizon in the past, but this cycle must still end.
    const Cycle horizon = std::max(services_.calendar.horizon(), now + 1);
    return load_.csrs_exposed ? std::min(horizon, now + machine_.bus_cycles(machine_.bus.command_latency))
                              : horizon;
}

bool Microengine::advance(Cycle limit) {
    if (!running_ && !swap_in()) {
        return false;
    }
    if (pc_ >= store_.code.size()) [[unlikely]] {
        pc_ = static_cast<unsigned>(std::max<std::size_t>(store_.code.size(), 1) - 1);
        return fail("end-of-code", "the thread ran off the end of the program; end it with ctx_arb[kill]");
    }
    if (const Stretch& stretch = store_.stretches.from(pc_); stretch.length != 0) {
        return run_stretch(stretch, limit) || execute();
    }
    const isa::Instruction& inst = store_.code[pc_];
    return inst.is_plain_command() && !redirect_.pending && !stepwise_ ? execute_command(inst) : execute();
}

// Lock-step never takes this path, so it is a check on it as well.
bool Microengine::run_stretch(const Stretch& stretch, Cycle limit) {
    if (stepwise_ || redirect_.pending || csr_read_ || cycle_ < stretches_from_ ||
        cycle_ + stretch.length > limit) {
        return false;
    }
    const unsigned context = datapath_.context();
    if ((stretch.transfers & transfers_.in_frame(context)) != 0) {
        return false;
    }
    if (stretch.wide && (!enables_.four_contexts() || context % 2 != 0 ||
                         (stretch.wide_transfers & transfers_.in_frame(context + 1)) != 0)) {
        return false;
    }
    datapath_.set_clock(cycle_, pc_);
    store_.stretches.run(stretch, datapath_);
    ++by_word_[pc_].starts;
    record(Span::State::Executing, pc_, stretch.length);
    pc_ += stretch.length;
    cycle_ += stretch.length;
    return true;
}

void Microengine::stall(unsigned cause, unsigned pc, Cycle cycles) {
    counters_.stalled_by[cause] += cycles;
    by_word_[pc].stalled += cycles;
    record(Span::State::Stalled, pc, cycles);
    cycle_ += cycles;
}

[[gnu::flatten]] void Microengine::catch_up() { settle(cycle_); }

bool Microengine::see() {
    if (cycle_ >= unseen_from_) {
        return false;
    }
    if (inbox_.has_due(cycle_)) {
        catch_up();
    }
    return true;
}

std::optional<unsigned> Microengine::next_ready() const {
    return turn_.first(enables_.contexts(),
                       [this](unsigned context) { return contexts_[context].is_ready(); });
}

bool Microengine::swap_in() {
    if (!see()) {
        return false;
    }
    const std::optional<unsigned> context = next_ready();
    if (!context) {
        go_idle();
        return false;
    }
    turn_.served(*context);
    previous_context_ = datapath_.context();
    select_context(*context);
    active().swap_in();
    pc_ = active().pc;
    running_ = true;
    return true;
}

void Microengine::swap_out() {
    Context& context = active();
    context.pc = pc_;
    context.swap_pc = redirect_.from;
    running_ = false;
    ++counters_.swaps;
    if (context.is_killed() || !bit(enables_.contexts(), datapath_.context())) {
        counters_.finished[datapath_.context()] = cycle_;
    }
    services_.calendar.note_work_until(cycle_);
}

void Microengine::select_context(unsigned context) {
    datapath_.select(context, lm_slot(context, 0), lm_slot(context, 1));
}

void Microengine::go_idle() {
    state_ = State::Idle;
    if (const Cycle next = inbox_.next_waking(); next != kNever && !has_ended()) {
        services_.calendar.wake(*this, next);
    }
}

// Ends an idle spell if a thread is ready, and puts the spell down to that thread's wait.
bool Microengine::resume(Cycle now) {
    if (state_ == State::Filling) [[unlikely]] {
        settle(now);
    }
    if (state_ != State::Idle || now < cycle_) {
        return state_ == State::Active;
    }
    settle(now);
    const std::optional<unsigned> ready = next_ready();
    if (!ready) {
        go_idle();
        return false;
    }
    const Context& context = contexts_[*ready];
    const Cycle idle = now - std::exchange(cycle_, now);
    counters_.idle_by[static_cast<std::size_t>(context.woken_by)] += idle;
    if (!store_.code.empty()) {
        counters_.profile.idle[context.swap_pc] += idle;
    }
    if (context.waited_on != nullptr) {
        context.waited_on->exposed += idle;
    }
    state_ = State::Active;
    return true;
}

bool Microengine::fail(std::string_view kind, const char* pattern,
                       std::initializer_list<Detail::Operand> operands) {
    return fail(kind, Detail(pattern, operands));
}

bool Microengine::fail(std::string_view kind, const Detail& detail) {
    services_.incidents.fault(kind, site(), cycle_, detail);
    state_ = State::Faulted;
    return false;
}

}  // namespace npemu
