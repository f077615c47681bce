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
      trace_(services.trace != nullptr && services.trace->follows(id) ? services.trace : nullptr),
      enables_{load.ctx_enables},
      id_(static_cast<std::uint8_t>(id)),
      cluster_(static_cast<std::uint8_t>(id / services.machine.cluster_size())),
      lockstep_(lockstep),
      stepwise_(lockstep),
      csrs_exposed_(load.csrs_exposed),
      services_(services),
      machine_(services.machine),
      shortcuts_(load.store->shortcuts),
      lookahead_(machine_.shortest_link()),
      load_(std::move(load)),
      store_(*load_.store),
      sbox_cache_(machine_.extensions.sbox_cache_tables),
      run_edges_(store_.code.size() + 1),
      datapath_(machine_, services.incidents, id, load_.watched_bits) {
    counters_.id = id;
    counters_.profile.aborted.resize(store_.code.size());
    counters_.profile.stalled.resize(store_.code.size());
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
    while (cycle_ < slice_end && advance(slice_end, limit)) {
    }
    if (state_ == State::Active) {
        services_.calendar.wake(*this, cycle_);
    }
}

// The first cycle that this slice may not execute.
Cycle Microengine::farthest(Cycle now) const {
    if (lockstep_ || (csrs_exposed_ && status->remote_csr_pending())) {
        return now + 1;
    }
    // A fault that is found late can put the horizon in the past, but this cycle must still end.
    const Cycle horizon = std::max(services_.calendar.horizon(), now + 1);
    return csrs_exposed_ ? std::min(horizon, now + machine_.bus_cycles(machine_.bus.command_latency))
                         : horizon;
}

bool Microengine::advance(Cycle slice_end, Cycle limit) {
    if (!running_ && !swap_in()) {
        return false;
    }
    // Stretches assume that the flags are enabled, and that no CSR has just been read.
    if (!stepwise_ && !redirect_.pending && !csr_read_ && cycle_ >= stretches_from_) {
        take_shortcuts(slice_end, limit);
        if (state_ != State::Active || !running_ || cycle_ >= slice_end) {
            return state_ == State::Active;
        }
    }
    if (pc_ >= shortcuts_.size()) [[unlikely]] {
        go_to(static_cast<unsigned>(std::max<std::size_t>(store_.code.size(), 1) - 1));
        return fail("end-of-code", "the thread ran off the end of the program; end it with ctx_arb[kill]");
    }
    return execute();
}

// Words are not counted one by one: only where each straight run of them begins and ends.
void Microengine::go_to(unsigned pc) {
    if (pc_ != run_start_) {
        ++run_edges_[run_start_];
        --run_edges_[pc_];
    }
    pc_ = pc;
    run_start_ = pc;
}

void Microengine::stall(unsigned cause, unsigned pc, Cycle cycles) {
    counters_.stalled_by[cause] += cycles;
    counters_.profile.stalled[pc] += cycles;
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
    const Word ready = ready_ & enables_.contexts();
    return ready != 0 ? std::optional{turn_.first(ready)} : std::nullopt;
}

void Microengine::update_ready(unsigned context) {
    ready_ = (ready_ & ~(1U << context)) | (contexts_[context].is_ready() ? 1U : 0U) << context;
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
    go_to(active().pc);
    running_ = true;
    return true;
}

void Microengine::swap_out() {
    Context& context = active();
    context.pc = pc_;
    context.swap_pc = redirect_.from;
    running_ = false;
    update_ready(datapath_.context());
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
