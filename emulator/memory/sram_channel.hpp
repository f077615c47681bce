// One QDR SRAM channel. Reads and writes have a FIFO and a port each, so they overlap fully.
#pragma once

#include "memory/controller.hpp"

namespace npemu {

class SramChannel final : public Controller {
public:
    SramChannel(const sc_core::sc_module_name& name, const Services& services, Storage& storage);

    void accept(Reference& ref) override;
    void step(Cycle now) override;
    [[nodiscard]] ChannelCounters counters(Cycle until) const override;

private:
    bool serve_read(Cycle now);
    bool serve_write(Cycle now);

    Storage& storage_;
    Edge latency_;
    Port<Clock> read_port_;
    Port<Clock> write_port_;
    Queue<Reference*> reads_;  // and atomics
    Queue<Reference*> writes_;
};

}  // namespace npemu
