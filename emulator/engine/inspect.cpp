// What a microengine tells the host about itself. None of it changes the run.
#include <numeric>

#include "engine/microengine.hpp"

namespace npemu {
namespace {

template <typename Counts>
Count total(const Counts& counts) {
    return std::accumulate(counts.begin(), counts.end(), Count{0});
}

const char* state_name(const Context& context, bool executing, bool enabled) {
    if (executing) {
        return "executing";
    }
    if (context.is_killed()) {
        return "killed";
    }
    if (!enabled) {
        return "inactive";
    }
    return context.is_ready() ? "ready" : "sleeping";
}

}  // namespace

bool Microengine::has_ended() const {
    return !running_ && !turn_.first(enables_.contexts(),
                                     [this](unsigned context) { return !contexts_[context].is_killed(); });
}

bool Microengine::may_resume() const {
    return state_ != State::Idle || (!has_ended() && (next_ready() || inbox_.next_waking() != kNever));
}

std::optional<Site> Microengine::upcoming(Cycle at) const {
    if ((state_ != State::Active && state_ != State::Idle) || sbox_filled_ || cycle_ > at) {
        return std::nullopt;
    }
    if (running_) {
        return site();
    }
    const std::optional<unsigned> context = next_ready();
    if (!context) {
        return std::nullopt;
    }
    return Site{id_, static_cast<std::uint8_t>(*context), static_cast<std::uint16_t>(contexts_[*context].pc)};
}

EngineCounters Microengine::counters(Cycle until) const {
    EngineCounters counters = counters_;
    Profile& profile = counters.profile;

    Count runs = 0;
    for (unsigned pc = 0; pc < store_.code.size(); ++pc) {
        runs += run_edges_[pc];
        profile.executing.push_back(runs + (pc >= run_start_ && pc < pc_ ? 1 : 0));
    }

    if (cycle_ > until) {
        // An instruction's extra cycles, and then a penalty, are still being paid.
        const Cycle extra = std::max<Cycle>(0, extra_until_ - until);
        profile.stalled[extra_pc_] -= extra;
        counters.stalled_by[EngineCounters::kExtension] -= extra;
        profile.aborted[redirect_.from] -= cycle_ - until - extra;
    } else if (state_ == State::Filling) {
        profile.stalled[pc_] += until - cycle_;
        counters.stalled_by[EngineCounters::kSboxMiss] += until - cycle_;
    } else if (state_ == State::Stalled) {
        profile.stalled[pc_] += until - cycle_;
        const bool held = command_buses[bus_of_head()]->is_holding(id_);
        counters.stalled_by[stall_cause(held)] += until - cycle_;
    } else {
        counters.idle_by[EngineCounters::kDone] += until - cycle_;
    }
    for (std::size_t bus = 0; bus < kCommandBuses.size(); ++bus) {
        const EngineShare share = command_buses[bus]->share(id_, until);
        counters.commands += share.commands;
        counters.grant_wait += share.waited;
        counters.longest_grant_wait = std::max(counters.longest_grant_wait, share.longest_wait);
        counters.most_overtaken = std::max(counters.most_overtaken, share.most_overtaken);
    }
    counters.executing = total(profile.executing);
    counters.aborted = total(profile.aborted);
    counters.stalled = total(counters.stalled_by);
    counters.idle = total(counters.idle_by);
    if (values_) {
        counters.values = values_->counters();
    }
    return counters;
}

EngineSnapshot Microengine::snapshot(Cycle at) {
    EngineSnapshot snapshot{id_,
                            enables_.halted(),
                            datapath_.alu.flags,
                            fifo_.size(),
                            state_ == State::Stalled || state_ == State::Filling,
                            {}};
    for (unsigned id = 0; id < kContexts; id += enables_.context_step()) {
        const Context& context = contexts_[id];
        const bool executing = running_ && id == datapath_.context();
        snapshot.contexts.push_back(
            {id,
             state_name(context, executing, bit(enables_.contexts(), id)),
             executing ? pc_ : context.pc,
             context.swap_pc,
             signal_numbers(context.signals),
             signal_numbers(context.wakeup),
             context.waits_for_any(),
             {datapath_.csrs.at(lm_slot(id, 0), at).value, datapath_.csrs.at(lm_slot(id, 1), at).value}});
    }
    return snapshot;
}

}  // namespace npemu
