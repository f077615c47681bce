// The scratchpad, with the hash unit and CAP that share its command queue. Commands are served in order.
#pragma once

#include "memory/cap.hpp"
#include "memory/controller.hpp"
#include "memory/scratch_rings.hpp"

namespace npemu {

class ScratchUnit final : public Controller, public StatusIf {
public:
    MultiPort<EngineIf> engines{"engines"};

    ScratchUnit(const sc_core::sc_module_name& name, const Services& services, Storage& storage);

    void accept(Reference& ref) override;
    void step(Cycle now) override;
    [[nodiscard]] ChannelCounters counters(Cycle until) const override;

    [[nodiscard]] bool ring_status(unsigned ring, Cycle at) const override { return rings_.status(ring, at); }
    [[nodiscard]] bool remote_csr_pending() const override { return remote_csr_commands_ != 0; }

private:
    [[gnu::noinline]] bool serve_fast_write(Cycle now);
    bool serve_next(Cycle now);
    // Each of these returns the edge at which the result is ready for the push bus.
    Edge serve_scratch(Reference& ref, Edge start, Cycle now);
    [[gnu::noinline]] Edge serve_cap(Reference& ref, Edge start, Cycle now);
    [[gnu::noinline]] Edge serve_hash(Reference& ref, Edge start);

    const Machine::Scratch& scratch_;
    Storage& storage_;
    ScratchRings rings_;
    Cap cap_;
    Port<BusClock> port_;
    Port<BusClock> hash_array_;
    Queue<Reference*> queue_;
    Queue<Reference*> fast_writes_;
    unsigned remote_csr_commands_ = 0;
    Count written_words_ = 0;
};

}  // namespace npemu
