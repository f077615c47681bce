// What the receive and transmit halves of the media interface have in common.
#pragma once

#include <utility>

#include "fabric/clock.hpp"
#include "fabric/ports.hpp"
#include "media/frames.hpp"

namespace npemu {

// RBUF or TBUF: big-endian words, cut into equal elements.
struct ElementBuffer {
    static constexpr unsigned kSmallestElement = 64;
    static constexpr unsigned kMostElements = isa::kBufferBytes / kSmallestElement;

    std::array<Word, isa::kBufferBytes / kWordBytes> words{};
    unsigned element_bytes = kSmallestElement;

    [[nodiscard]] unsigned elements() const { return isa::kBufferBytes / element_bytes; }
    [[nodiscard]] std::uint8_t byte(unsigned at) const {
        return static_cast<std::uint8_t>(words[at / kWordBytes] >> shift(at));
    }
    void set_byte(unsigned at, std::uint8_t value) {
        Word& word = words[at / kWordBytes];
        word = (word & ~(0xffU << shift(at))) | Word{value} << shift(at);
    }

private:
    static unsigned shift(unsigned at) { return 24 - 8 * (at % kWordBytes); }
};

// Wires that carry so many Mbit/s, as a port with an edge for each byte.
class Link {
public:
    Link(unsigned mbps, const Machine& machine)
        : port_(Clock(mbps, std::int64_t{8} * machine.me.clock_mhz), 1),
          cycles_per_byte_(8.0 * machine.me.clock_mhz / mbps) {}

    // Sends bytes as soon as the link is free, and returns the edge at which they start.
    Edge send(Cycle now, unsigned bytes) { return port_.transfer(port_.next_edge(now), bytes) - bytes; }
    // One element as an SPI-4 burst: a control word, and then whole 16-bit words. Returns when it ends.
    Cycle send_burst(Cycle now, unsigned bytes) {
        send(now, 2 + bytes + bytes % 2);
        return port_.free_at();
    }
    [[nodiscard]] Cycle cycle_of(Edge edge) const { return port_.clock().cycle_of(edge); }
    [[nodiscard]] double busy_cycles(Cycle until) const { return port_.busy(until) * cycles_per_byte_; }

private:
    Port<Clock> port_;
    double cycles_per_byte_;
};

// The media interface, as its two halves see it.
struct MediaContext {
    const Services& services;
    Unit& unit;
    MediaCounters counters{};
    MediaEvents events{};  // since they were last taken
    Cycle last_move = 0;

    void wake(Cycle at) const { services.calendar.wake(unit, at); }
    void note_move(Cycle now) {
        last_move = now;
        services.calendar.note_work_until(now);
    }
    [[nodiscard]] bool is_spi4() const { return services.machine.msf.mode == Machine::Msf::Mode::Spi4; }
};

}  // namespace npemu
