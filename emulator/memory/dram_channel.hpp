// One RDRAM channel: an inlet FIFO feeds a FIFO for each bank, and the banks share the data pins.
#pragma once

#include "fabric/round_robin.hpp"
#include "memory/controller.hpp"

namespace npemu {

class DramChannel final : public Controller {
public:
    DramChannel(const sc_core::sc_module_name& name, const Services& services, Storage& storage);

    void accept(Reference& ref) override;
    void step(Cycle now) override;
    [[nodiscard]] ChannelCounters counters(Cycle until) const override;

private:
    struct Bank {
        Queue<Reference*> fifo;
        Edge rested = 0;     // it can start no access before this
        unsigned skips = 0;  // times passed over to avoid a turnaround
    };

    void fill_banks(Cycle now);
    std::uint32_t ready_banks(Cycle now);
    unsigned choose(std::uint32_t ready);
    void serve(unsigned index, Cycle now);
    void count_bank_wait(const Bank& bank, Edge start);
    [[nodiscard]] unsigned bytes_on_pins(const Reference& ref) const;

    const Machine::Dram& dram_;
    Storage& storage_;
    Port<Clock> pins_;
    Queue<Reference*> inlet_;
    std::vector<Bank> banks_;
    std::uint32_t in_use_ = 0;
    RoundRobin turn_;
    isa::Action direction_ = isa::Action::Read;
    Count written_bytes_ = 0;
    Edge turnaround_ = 0;
    Edge bank_wait_ = 0;
};

}  // namespace npemu
