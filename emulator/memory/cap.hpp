// CAP, the CSR access proxy: the chip-wide CSRs, and the reflector's way into MEs' local CSRs.
#pragma once

#include <map>

#include "memory/scratch_rings.hpp"

namespace npemu {

class Cap {
public:
    Cap(const Services& services, MultiPort<EngineIf>& engines, ScratchRings& rings);

    // Reflected transfer registers need nothing here: their data comes off a pull bus and goes on a push bus.
    void access(Reference& ref, Cycle now);

    [[nodiscard]] std::array<Word, 4> hash_multiplier(Word token) const;

private:
    bool access_own(Reference& ref, Word address, Word& data, Cycle now);
    bool access_local(const Reference& ref, Word address, Word& data, Cycle now);
    void signal_thread(const Reference& ref, Word value, Cycle now);
    void join_barrier(const Reference& ref, Word value, Cycle now);
    void run_timestamps(bool run, Cycle now);
    [[nodiscard]] Cycle delivery(Cycle now) const;

    Services services_;
    MultiPort<EngineIf>& engines_;
    ScratchRings& rings_;
    std::map<Word, Word> csrs_;
    std::vector<Message> at_barrier_;  // the signal for each thread that waits
};

}  // namespace npemu
