// What reaches a microengine from outside, and what it sends to other threads without a command.
#include "engine/microengine.hpp"

namespace npemu {
namespace {

// An ME that never looks at its inbox must not let it grow without end.
constexpr std::size_t kMostUnread = 256;

}  // namespace

[[gnu::flatten]] void Microengine::post(const Message& message) {
    inbox_.insert(message);
    services_.calendar.note_work_until(message.at);
    if ((state_ == State::Idle || state_ == State::Filling) && message.can_wake()) {
        services_.calendar.wake(*this, message.at);
    }
    if (inbox_.size() > kMostUnread) {
        clear_backlog();
    }
}

void Microengine::clear_backlog() { settle(services_.calendar.now()); }

[[gnu::flatten]] void Microengine::push(Reference& ref, Cycle done) {
    Message message = completion(ref, ref.push, done);
    message.kind = Message::Kind::Push;
    message.reference = &ref;
    post(message);
}

[[gnu::flatten]] void Microengine::pull(Reference& ref, Cycle done) {
    for (unsigned word = 0; word < ref.pull.words; ++word) {
        ref.data[word] = datapath_.cells[isa::burst_cell(ref.pull.cell, word)];
    }
    transfers_.release(ref.pull);
    if (ref.pull.signals != 0) {
        post(completion(ref, ref.pull, done));
    }
}

void Microengine::apply(const Message& message) {
    if (message.signals != 0) {
        deliver_signals(message);
    }
    if (message.kind == Message::Kind::Push) [[likely]] {
        land_push(*message.reference, message.at);
    } else if (message.kind != Message::Kind::Signal) {
        apply_other(message);
    }
}

void Microengine::apply_other(const Message& message) {
    switch (message.kind) {
    case Message::Kind::Timer: contexts_[message.context].future_signal = 0; break;
    case Message::Kind::NnGetMove: nn_get_seen_ = message.index; break;
    case Message::Kind::NnOwnGetMove: nn_get_ = message.index; break;
    case Message::Kind::Timestamp:
        timestamp_.set_running(message.value != 0, message.at);
        arm_timers(message.at);
        break;
    default: land_nn(message);
    }
}

void Microengine::land_push(Reference& ref, Cycle at) {
    if (ref.fills_sbox) [[unlikely]] {
        land_sector(ref, at);
    } else {
        for (unsigned word = 0; word < ref.push.words; ++word) {
            datapath_.cells[isa::burst_cell(ref.push.cell, word)] = ref.data[word];
        }
    }
    transfers_.release(ref.push);
    if (ref.action == isa::Action::Get) {
        (ref.found_empty ? counters_.polling : counters_.links.ring_words) += ref.words;
    }
    services_.pool.give_back(ref);
}

// NN_MODE picks whose writes the NN registers take: the ME's own, or the previous ME's.
void Microengine::land_nn(const Message& message) {
    own_nn_writes_ -= message.from.me == id_ ? 1 : 0;
    if (enables_.nn_self() != (message.from.me == id_)) {
        return;
    }
    if (message.kind == Message::Kind::NnPutMove) {
        nn_put_seen_ = message.index;
        return;
    }
    datapath_.cells[isa::cell(isa::File::Nn, message.index)] = message.value;
    if (message.kind == Message::Kind::NnPut) {
        nn_put_seen_ = (message.index + 1U) % isa::kFileCells;
        if (nn_put_seen_ == nn_get_) {
            services_.incidents.hazard("ring-overflow", message.from, message.at, [&] {
                return Detail("the next-neighbour ring of ME {me} overflows: it already holds 127 words",
                              {{"me", id_}});
            });
        }
    }
}

void Microengine::deliver_signals(const Message& message) {
    const unsigned id = enables_.four_contexts() ? message.context & ~1U : message.context;
    Context& context = contexts_[id];
    if (const Word repeated = context.signals & message.signals; repeated != 0) [[unlikely]] {
        services_.incidents.hazard("lost-signal", message.from, message.at, [&] {
            return Detail(
                "signal {signal} of ME {me} thread {thread} is lost: it arrives again before the last one "
                "was waited for",
                {{"signal", std::countr_zero(repeated)}, {"me", id_}, {"thread", id}});
        });
    }
    context.signals |= message.signals;
    context.woken_by = message.cause;
    context.waited_on = message.traffic;
    update_ready(id);
}

void Microengine::send(EngineIf& receiver, Message message, Cycle at) {
    message.at = at;
    message.rank = id_ + 1;
    message.from = site();
    receiver.post(message);
}

// The last ME has no next neighbour, and what it writes goes nowhere.
void Microengine::send_nn(Message::Kind kind, Word index, Word value, Cycle from) {
    own_nn_writes_ += enables_.nn_self() ? 1 : 0;
    if (enables_.nn_self() || next_neighbor.size() != 0) {
        send(enables_.nn_self() ? *this : *next_neighbor[0],
             {.kind = kind, .index = static_cast<std::uint8_t>(index), .value = value},
             from + machine_.links.nn_latency);
    }
}

void Microengine::report_nn_get(Word index, Cycle from) {
    if (load_.reports_nn_get && !enables_.nn_self()) {
        send(*previous_neighbor[0],
             {.kind = Message::Kind::NnGetMove, .index = static_cast<std::uint8_t>(index)},
             from + machine_.links.nn_latency);
    }
}

// Bit 7 of the value means the next context of this ME, or the same context of a neighbour.
void Microengine::send_signal(isa::Csr csr, Word value, Cycle now) {
    const bool same_me = csr == isa::Csr::SameMeSignal;
    const unsigned implied = (datapath_.context() + (same_me ? enables_.context_step() : 0)) % kContexts;
    const Message message{.context = static_cast<std::uint8_t>(bit(value, 7) ? implied : bits(value, 2, 0)),
                          .signals = signal_mask(bits(value, 6, 3))};
    NeighborPort& neighbor = csr == isa::Csr::NextNeighborSignal ? next_neighbor : previous_neighbor;
    ++counters_.links.signals;
    if (same_me) {
        send(*this, message, now + machine_.links.same_me_signal_latency);
    } else if (neighbor.size() != 0) {
        send(*neighbor[0], message, now + machine_.links.neighbor_signal_latency);
    }
}

void Microengine::arm_timers(Cycle now) {
    for (unsigned context = 0; context < kContexts; ++context) {
        arm_timer(context, now);
    }
}

void Microengine::arm_timer(unsigned context, Cycle now) {
    inbox_.cancel_timer(context);
    const Context& owner = contexts_[context];
    if (owner.future_signal != 0 && timestamp_.running()) {
        inbox_.insert({.at = timestamp_.next_match(owner.future_count, now),
                       .kind = Message::Kind::Timer,
                       .rank = static_cast<std::uint8_t>(id_ + 1),
                       .cause = Cause::Timer,
                       .context = static_cast<std::uint8_t>(context),
                       .signals = signal_mask(owner.future_signal),
                       .from = owner.timer_site});
    }
}

}  // namespace npemu
