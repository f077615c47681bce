// The media and switch fabric interface: the bus target through which programs reach RBUF, TBUF and their
// CSRs. Reads and writes have a FIFO and a port each, and fast writes bypass both.
#pragma once

#include "media/receiver.hpp"
#include "media/transmitter.hpp"
#include "memory/controller.hpp"

namespace npemu {

struct MediaSetup {
    // A bit for each ME whose threads may join the freelist. Those MEs run ahead less, so name no more.
    Word receivers = ~0U;
};

class Msf final : public Controller, public BufferIf {
public:
    // With a setup, it expects frames until end_frames().
    Msf(const sc_core::sc_module_name& name, const Services& services,
        const std::optional<MediaSetup>& setup);

    // Frames come in order of time. One whose time has passed arrives now.
    void offer(Frame frame) { receiver_.offer(std::move(frame)); }
    void end_frames() { expects_frames_ = false; }
    // The frames that it has been through with since the last call, and those that are still inside.
    MediaEvents take_events() { return std::exchange(context_.events, {}); }
    [[nodiscard]] MediaEvents held() const { return {receiver_.held(), transmitter_.held()}; }
    [[nodiscard]] const MediaCounters& totals() const { return context_.counters; }
    [[nodiscard]] Count fed() const { return receiver_.fed(); }
    [[nodiscard]] Cycle last_move() const { return context_.last_move; }
    [[nodiscard]] bool is_moving() const { return receiver_.is_moving() || transmitter_.is_moving(); }
    [[nodiscard]] std::span<Word> rbuf() { return receiver_.words(); }
    [[nodiscard]] std::span<Word> tbuf() { return transmitter_.words(); }

    void accept(Reference& ref) override;
    void step(Cycle now) override;
    [[nodiscard]] bool has_work_to_come() const override;
    [[nodiscard]] ChannelCounters counters(Cycle until) const override;

    void pulled(Reference& ref, Cycle now) override;
    void pushed(Reference& ref, Cycle now, Cycle done) override;

private:
    bool serve_fast_write(Cycle now);
    bool serve(Queue<Reference*>& fifo, Port<BusClock>& port, Cycle now);
    void access(Reference& ref, Cycle now);
    bool read_csr(Word address, Word& value) const;
    bool write_csr(Word address, Word value, Site from, Cycle now);
    void write_control(Word address, std::span<const Word> words, Site from, Cycle now);
    void set_element_size(Word address, Word value, Site from, Cycle now);
    unsigned buffer_offset(const Reference& ref, Cycle now);
    void miss(Word address, std::size_t bytes, Site from, Cycle now);

    MediaContext context_;
    Receiver receiver_;
    Transmitter transmitter_;
    bool expects_frames_;
    Port<BusClock> read_port_, write_port_;
    Queue<Reference*> reads_, writes_, fast_writes_;
    std::map<Word, Word> csrs_;  // as last written
};

}  // namespace npemu
