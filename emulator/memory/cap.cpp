#include "memory/cap.hpp"

#include "isa/csr.hpp"
#include "isa/polynomial.hpp"

namespace npemu {
namespace {

constexpr Word kRingCsrs = 0x4800;
constexpr Word kRingStride = 16;
constexpr Word kHashMultipliers = 0x4900;  // two words for 48 bits, two for 64, four for 128
constexpr Word kProductId = 0x4a00;
constexpr Word kMiscControl = 0x4a04;
constexpr Word kBarrier = 0x4b10;
constexpr Word kXscaleIntA = 0x4b20;
constexpr Word kXscaleIntB = 0x4b24;
constexpr Word kIxp2850 = 1 << 8;  // in PRODUCT_ID
constexpr unsigned kTimestampEnable = 7;

constexpr Word multiplier_address(Word token) { return kHashMultipliers + 8 * token; }

}  // namespace

Cap::Cap(const Services& services, MultiPort<EngineIf>& engines, ScratchRings& rings)
    : services_(services),
      engines_(engines),
      rings_(rings),
      csrs_{{kProductId, services.machine.crypto.units != 0 ? kIxp2850 : 0},
            {kMiscControl, 1U << kTimestampEnable},
            {isa::kInterthreadSig, 0},
            {kBarrier, 0},
            {kXscaleIntA, 0},
            {kXscaleIntB, 0}} {
    for (Word token = 0; token < 3; ++token) {
        for (Word word = 0; word < isa::hash_words(token); ++word) {
            csrs_[multiplier_address(token) + word * kWordBytes] = word == 0 ? 1 : 0;
        }
    }
}

std::array<Word, 4> Cap::hash_multiplier(Word token) const {
    std::array<Word, 4> words{};
    for (Word word = 0; word < isa::hash_words(token); ++word) {
        words[word] = csrs_.at(multiplier_address(token) + word * kWordBytes);
    }
    return words;
}

void Cap::access(Reference& ref, Cycle now) {
    const isa::CapAddress first{ref.address};
    if (first.is_transfer() && ref.action != isa::Action::FastWrite) {
        return;
    }
    Word address = ref.address & ~3U;
    if (address != ref.address) {
        services_.incidents.unaligned(ref.site, now, row_of(ref.target).name, "CSR", ref.address, kWordBytes);
    }
    for (Word& data : ref.payload()) {
        if (!(first.is_local_csr() ? access_local(ref, address, data, now)
                                   : access_own(ref, address, data, now))) {
            services_.incidents.fault(
                "bad-address", ref.site, now,
                Detail("CAP has no CSR to reach at {address:#x}", {{"address", address}}));
            return;
        }
        address += kWordBytes;
    }
}

bool Cap::access_local(const Reference& ref, Word address, Word& data, Cycle now) {
    const isa::CapAddress place{address};
    const std::optional<unsigned> me = place.engine(ref.site.me);
    if (!me) {
        return false;
    }
    EngineIf& engine = *engines_[*me];
    if (ref.action != isa::Action::Read) {
        return engine.write_remote_csr(place.local_csr(), data, now);
    }
    const std::optional<Word> value = engine.read_remote_csr(place.local_csr(), now);
    data = value.value_or(0);
    return value.has_value();
}

bool Cap::access_own(Reference& ref, Word address, Word& data, Cycle now) {
    const bool reads = ref.action == isa::Action::Read;
    const Word ring = (address - kRingCsrs) / kRingStride;
    if (const Word csr = address % kRingStride / kWordBytes;
        ring < ScratchRings::kRings && csr < ScratchRings::kCsrsPerRing) {
        if (!reads) {
            rings_.write_csr(ring, csr, data, ref.site, now);
        }
        data = rings_.read_csr(ring, csr);
        return true;
    }
    const auto csr = csrs_.find(address);
    if (csr == csrs_.end()) {
        return false;
    }
    if (reads) {
        data = csr->second;
    } else if (address == isa::kInterthreadSig) {
        signal_thread(ref, data, now);
    } else if (address == kBarrier) {
        join_barrier(ref, data, now);
    } else if (address != kProductId) {
        if (address == kMiscControl && bit(data ^ csr->second, kTimestampEnable)) {
            run_timestamps(bit(data, kTimestampEnable), now);
        }
        csr->second = data;
    }
    return true;
}

void Cap::signal_thread(const Reference& ref, Word value, Cycle now) {
    const Word id = bits(value, 11, 7);
    if (!is_hardware_id(id)) {
        services_.incidents.fault(
            "bad-address", ref.site, now,
            Detail("INTERTHREAD_SIG names ME {id:#x}, which does not exist", {{"id", id}}));
        return;
    }
    engines_[engine_of(id)]->post({.at = delivery(now),
                                   .context = static_cast<std::uint8_t>(bits(value, 6, 4)),
                                   .signals = signal_mask(bits(value, 3, 0)),
                                   .from = ref.site});
}

// The value has the number of threads to wait for in bits 11:4, and the writer's signal in 3:0.
void Cap::join_barrier(const Reference& ref, Word value, Cycle now) {
    at_barrier_.push_back(
        {.context = ref.site.context, .signals = signal_mask(bits(value, 3, 0)), .from = ref.site});
    if (at_barrier_.size() < bits(value, 11, 4)) {
        return;
    }
    for (Message& message : at_barrier_) {
        message.at = std::max(delivery(now), now + services_.machine.links.barrier_latency);
        engines_[message.from.me]->post(message);
    }
    at_barrier_.clear();
}

void Cap::run_timestamps(bool run, Cycle now) {
    for (unsigned me = 0; me < kEngines; ++me) {
        engines_[me]->post({.at = delivery(now), .kind = Message::Kind::Timestamp, .value = run ? 1U : 0U});
    }
}

// CAP's own wires to the MEs are as long as the push bus.
Cycle Cap::delivery(Cycle now) const {
    return now + services_.machine.bus_cycles(services_.machine.bus.push_latency);
}

}  // namespace npemu
