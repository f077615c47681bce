#include "crypto/crypto_unit.hpp"

#include <bitset>

namespace npemu {
namespace {

constexpr std::size_t kMostSlots = 128;

// Calls `take` on each item in order, and removes those for which it returns true.
template <typename Item, typename Take>
bool take_each(std::vector<Item>& items, Take take) {
    std::size_t kept = 0;
    for (const Item& item : items) {
        if (!take(item)) {
            items[kept++] = item;
        }
    }
    const bool took = kept != items.size();
    items.resize(kept);
    return took;
}

}  // namespace

Edge CryptoUnit::Cores::take(Edge from, Edge clocks) {
    Edge& core = *std::min_element(free_from.begin(), free_from.end());
    worked += clocks;
    return core = std::max(core, from) + clocks;
}

Edge CryptoUnit::Cores::busy(Edge until) const {
    Edge ahead = 0;
    for (const Edge end : free_from) {
        ahead += std::max<Edge>(0, end - until);
    }
    return std::max<Edge>(0, worked - ahead);
}

CryptoUnit::CryptoUnit(const sc_core::sc_module_name& name, const Services& services)
    : Controller(name, services, services.machine.crypto.queue_depth, services.machine.crypto.pull_delay),
      crypto_(services.machine.crypto),
      clock_(crypto_.clock_mhz, services.machine.me.clock_mhz),
      cores_{{{std::vector<Edge>(crypto_.aes_cores)},
              {std::vector<Edge>(crypto_.des_cores)},
              {std::vector<Edge>(crypto_.sha_cores)}}},
      slots_(crypto_.slots) {}

void CryptoUnit::accept(Reference& ref) {
    take_place(ref);
    request_pull(ref, ref.arrives);
    commands_.push_back(&ref);
    services().calendar.wake(*this, ref.arrives);
}

void CryptoUnit::step(Cycle now) {
    while (start_hashing(now) || start_commands(now)) {
    }
    hand_over_results(now);
}

bool CryptoUnit::start_commands(Cycle now) {
    std::bitset<kMostSlots> held;
    return take_each(commands_, [&](Reference* ref) {
        const unsigned number = isa::CryptoAddress{ref->address}.slot();
        if (held[number] || !can_start(*ref, slots_[number], now)) {
            held.set(number);
            return false;
        }
        start(*ref, slots_[number], now);
        return true;
    });
}

bool CryptoUnit::can_start(const Reference& ref, const TimedSlot& slot, Cycle now) {
    return has_arrived(ref, now) && !slot.waits_to_hash && has_come(slot.free_from, now) &&
           (ref.action != isa::Action::Cipher || has_come(cores(slot.contents.core()).first_free(), now)) &&
           can_push(ref, now);
}

void CryptoUnit::start(Reference& ref, TimedSlot& slot, Cycle now) {
    free_place(ref, now);
    const Edge begin = std::max(clock_.first_edge(now), slot.free_from);
    Edge end = begin;
    unsigned hash_blocks = 0;
    if (const std::optional<Detail> refusal = slot.contents.refusal(ref)) {
        services().incidents.fault("bad-crypto", ref.site, now, *refusal);
        ref.data = {};
    } else {
        hash_blocks = slot.contents.perform(ref);
        if (ref.action == isa::Action::Cipher) {
            end = cores(slot.contents.core()).take(begin, cipher_clocks(ref, slot.contents));
        } else if (ref.action == isa::Action::WriteKey) {
            end += crypto_.key_cycles;
        }
    }
    const bool reads_hash = ref.action == isa::Action::ReadHash || ref.action == isa::Action::Hmac;
    slot.free_from = wake_at(reads_hash ? std::max(end, slot.hashed_by) : end);
    ref.started = now;
    if (hash_blocks != 0) {
        const Edge from = isa::CryptoAddress{ref.address}.hashes_output() ? end : begin;
        hashings_.push_back(
            {&slot, hash_blocks, wake_at(std::max(from, slot.hashed_by)), reads_hash ? &ref : nullptr});
        slot.waits_to_hash = true;
    }
    if (hash_blocks == 0 || !reads_hash) {
        results_.push_back({&ref, clock_.cycle_of(slot.free_from)});
    }
}

// AES has two more rounds, of a clock each, for each 64 bits of key beyond 128.
Edge CryptoUnit::cipher_clocks(const Reference& ref, const crypto::Slot& slot) const {
    const Edge each =
        slot.core() == crypto::Core::Aes ? crypto_.aes_cycles + slot.key_words() - 4 : crypto_.des_cycles;
    return ref.words / slot.block_words() * each;
}

bool CryptoUnit::start_hashing(Cycle now) {
    Cores& sha = cores(crypto::Core::Sha);
    return take_each(hashings_, [&](const Hashing& hashing) {
        if (!has_come(hashing.from, now) || !has_come(sha.first_free(), now)) {
            return false;
        }
        TimedSlot& slot = *hashing.slot;
        const Edge begin = std::max(clock_.first_edge(now), hashing.from);
        slot.hashed_by = wake_at(sha.take(begin, Edge{hashing.blocks} * crypto_.sha_cycles));
        slot.waits_to_hash = false;
        if (hashing.result != nullptr) {
            slot.free_from = slot.hashed_by;
            results_.push_back({hashing.result, clock_.cycle_of(slot.hashed_by)});
        }
        return true;
    });
}

// The push lane is a FIFO, so a result joins it only when it is done.
void CryptoUnit::hand_over_results(Cycle now) {
    take_each(results_, [&](const Result& result) {
        if (result.done <= now) {
            finish(*result.ref, result.ref->started, now,
                   now + std::max<Cycle>(1, services().machine.bus_cycles(crypto_.latency)));
        }
        return result.done <= now;
    });
}

Edge CryptoUnit::wake_at(Edge edge) {
    services().calendar.wake(*this, clock_.cycle_of(edge));
    services().calendar.note_work_until(clock_.cycle_of(edge));
    return edge;
}

// The unit is as busy as its busiest kind of core. That is given as time spent reading.
ChannelCounters CryptoUnit::counters(Cycle until) const {
    const Edge clocks = clock_.first_edge(until);
    ChannelCounters counters = common_counters(clocks, until);
    for (const Cores& kind : cores_) {
        counters.read_busy = std::max(counters.read_busy, static_cast<double>(kind.busy(clocks)) /
                                                              static_cast<double>(kind.free_from.size()));
    }
    counters.own = {{"aes_busy", "clocks", "of work, summed over its AES cores", cores_[0].busy(clocks)},
                    {"des_busy", "clocks", "of work, summed over its 3DES cores", cores_[1].busy(clocks)},
                    {"sha_busy", "clocks", "of work, summed over its SHA-1 cores", cores_[2].busy(clocks)}};
    return counters;
}

}  // namespace npemu
