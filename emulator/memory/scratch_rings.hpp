// The 16 rings in scratch, and the status inputs through which MEs watch them.
#pragma once

#include "fabric/ports.hpp"
#include "fabric/queue.hpp"
#include "memory/storage.hpp"

namespace npemu {

class ScratchRings {
public:
    static constexpr unsigned kRings = 16;
    static constexpr unsigned kCsrsPerRing = 3;  // BASE, HEAD and TAIL

    ScratchRings(const Services& services, Storage& storage) : services_(services), storage_(storage) {}

    [[nodiscard]] Word read_csr(unsigned ring, unsigned csr) const { return rings_[ring].csrs[csr]; }
    void write_csr(unsigned ring, unsigned csr, Word value, Site from, Cycle now);

    // The reference's address is the ring's number times 4.
    [[gnu::noinline]] void get(Reference& ref, Cycle now);
    [[gnu::noinline]] void put(Reference& ref, Cycle now);

    [[nodiscard]] bool status(unsigned ring, Cycle at) const;

private:
    struct Ring {
        std::array<Word, kCsrsPerRing> csrs{};

        Word& head() { return csrs[1]; }
        Word& tail() { return csrs[2]; }
        [[nodiscard]] Word bytes() const { return 512U << bits(csrs[0], 31, 30); }
        [[nodiscard]] Word base() const { return bits(csrs[0], 23, 0) & ~(bytes() - 1); }
        [[nodiscard]] bool reports_empty() const { return bit(csrs[0], 26); }
        [[nodiscard]] Word used_bytes() const { return (csrs[2] - csrs[1]) % bytes(); }
    };

    struct Change {
        Cycle seen_from;
        Word statuses;
    };

    bool lies_in_scratch(const Ring& ring, const Reference& ref, Cycle now) const;
    void update_status(unsigned number, Cycle now);

    Services services_;
    Storage& storage_;
    std::array<Ring, kRings> rings_{};
    Word statuses_ = 0;
    Queue<Change> changes_;  // the one that MEs see now, then those on their way
};

}  // namespace npemu
