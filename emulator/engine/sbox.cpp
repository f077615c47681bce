// The sbox instruction: one word of an aligned table, from local memory or through the S-box cache.
#include <utility>

#include "engine/microengine.hpp"

namespace npemu {

bool Microengine::sbox(const isa::Instruction& inst) {
    const auto [table, index] = sbox_operands_ ? *sbox_operands_ : std::pair{read(inst.a), read(inst.b)};
    sbox_operands_.reset();
    const Word word = table * SboxCache::kTableWords + (index >> inst.amount & 0xff);
    if (inst.extension == isa::Extension::Sbox) {
        finish_compute(inst, table, index, {datapath_.local_at(word, pc_)});
        return true;
    }
    // An aliased load must see every store, so it always goes to memory.
    const bool may_hit = std::exchange(sbox_filled_, false) || !inst.aliased;
    const std::optional<Word> value = may_hit ? sbox_cache_.find(inst.tier, word * kWordBytes) : std::nullopt;
    if (!value) {
        sbox_operands_ = {table, index};
        fetch_sector(inst.tier, word / SboxCache::kSectorWords * SboxCache::kSectorWords * kWordBytes);
        return false;
    }
    finish_compute(inst, table, index, {*value});
    return true;
}

// A miss is an ordinary read, through the command FIFO. The whole ME waits for it, and then tries again.
void Microengine::fetch_sector(isa::Target tier, Word address) {
    constexpr unsigned kBytes = SboxCache::kSectorWords * kWordBytes;
    if (!services_.addresses.holds(tier, address, kBytes)) {
        fail("bad-address", services_.addresses.describe_miss(tier, address, kBytes));
        return;
    }
    if (stalls_on_fifo()) {
        return;
    }
    Reference& ref = services_.pool.take();
    ref.site = site();
    ref.target = tier;
    ref.address = address;
    ref.words = SboxCache::kSectorWords;
    ref.push = {.me = id_, .context = ref.site.context, .words = ref.words};
    ref.fills_sbox = true;
    services_.traffic.classify(ref);
    enqueue(ref);
    state_ = State::Filling;
}

void Microengine::land_sector(Reference& ref, Cycle at) {
    sbox_cache_.fill(ref.target, ref.address, ref.payload());
    sbox_filled_ = true;
    ref.traffic->exposed += at - cycle_;
    stall(EngineCounters::kSboxMiss, pc_, at - cycle_);
    state_ = State::Active;
}

}  // namespace npemu
