#include "memory/scratch_rings.hpp"

namespace npemu {

void ScratchRings::write_csr(unsigned ring, unsigned csr, Word value, Site from, Cycle now) {
    rings_[ring].csrs[csr] = csr == 0 ? value : value & 0xffc;
    const Word address = csr == 0 ? bits(value, 23, 0) : value;
    if (const Word alignment = csr == 0 ? rings_[ring].bytes() : kWordBytes; address % alignment != 0) {
        constexpr std::array kTitles{"ring's base", "ring's head", "ring's tail"};
        services_.incidents.unaligned(from, now, csr == 0 ? "scratch" : "ring", kTitles.at(csr), address,
                                      alignment);
    }
    update_status(ring, now);
}

void ScratchRings::get(Reference& ref, Cycle now) {
    const unsigned number = ref.address / kWordBytes;
    Ring& ring = rings_[number];
    if (!lies_in_scratch(ring, ref, now) || ring.used_bytes() < ref.words * kWordBytes) {
        ref.found_empty = true;
        ref.words = ref.push.words = 1;
        ref.data[0] = 0;
        return;
    }
    for (Word& word : ref.payload()) {
        word = storage_.read(ring.base() + ring.head() % ring.bytes());
        ring.head() = (ring.head() + kWordBytes) % ring.bytes();
    }
    update_status(number, now);
}

void ScratchRings::put(Reference& ref, Cycle now) {
    const unsigned number = ref.address / kWordBytes;
    Ring& ring = rings_[number];
    if (!lies_in_scratch(ring, ref, now)) {
        return;
    }
    // A ring whose tail catches up with its head looks empty, so even filling the last word loses data.
    if (ring.used_bytes() + ref.words * kWordBytes >= ring.bytes()) {
        services_.incidents.hazard("ring-overflow", ref.site, now, [&] {
            return Detail(
                "scratch ring {ring} overflows: it holds {held} of at most {most} words, and this put adds "
                "{words}",
                {{"ring", number},
                 {"held", ring.used_bytes() / kWordBytes},
                 {"most", ring.bytes() / kWordBytes - 1},
                 {"words", ref.words}});
        });
    }
    for (const Word word : ref.payload()) {
        storage_.at(ring.base() + ring.tail() % ring.bytes()) = word;
        ring.tail() = (ring.tail() + kWordBytes) % ring.bytes();
    }
    update_status(number, now);
}

bool ScratchRings::lies_in_scratch(const Ring& ring, const Reference& ref, Cycle now) const {
    if (services_.addresses.holds(isa::Target::Scratch, ring.base(), ring.bytes())) {
        return true;
    }
    services_.incidents.fault(
        "bad-address", ref.site, now,
        Detail("ring {ring}'s ", {{"ring", ref.address / kWordBytes}}) +
            services_.addresses.describe_miss(isa::Target::Scratch, ring.base(), ring.bytes()));
    return false;
}

void ScratchRings::update_status(unsigned number, Cycle now) {
    const Machine& machine = services_.machine;
    const Ring& ring = rings_[number];
    const bool nearly_full = 100 * ring.used_bytes() >= machine.scratch.ring_full_percent * ring.bytes();
    if ((ring.reports_empty() ? ring.used_bytes() == 0 : nearly_full) == bit(statuses_, number)) {
        return;
    }
    statuses_ ^= 1U << number;
    while (changes_.size() > 1 && changes_[1].seen_from <= now) {
        changes_.pop();
    }
    changes_.push({now + machine.bus_cycles(machine.scratch.ring_status_latency), statuses_});
}

bool ScratchRings::status(unsigned ring, Cycle at) const {
    Word seen = 0;
    for (std::size_t index = 0; index < changes_.size() && changes_[index].seen_from <= at; ++index) {
        seen = changes_[index].statuses;
    }
    return bit(seen, ring);
}

}  // namespace npemu
