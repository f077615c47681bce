// The way out: TBUF, whose elements leave in circular order, and a MAC that sends each frame once it has all
// of it.
#pragma once

#include <deque>
#include <map>

#include "media/buffer.hpp"

namespace npemu {

// The first control word of a TBUF element.
struct TransmitControl {
    Word word = 0;

    [[nodiscard]] constexpr Word payload_bytes() const { return (bits(word, 31, 24) + 255) % 256 + 1; }
    [[nodiscard]] constexpr Word prepend_offset() const { return bits(word, 23, 21); }
    [[nodiscard]] constexpr Word prepend_bytes() const { return bits(word, 20, 16); }
    [[nodiscard]] constexpr Word payload_offset() const {
        return ((prepend_offset() + prepend_bytes() + 7) & ~7U) + bits(word, 15, 13);
    }
    [[nodiscard]] constexpr bool skips() const { return bit(word, 11); }
    [[nodiscard]] constexpr bool aborts() const { return bit(word, 10); }
    [[nodiscard]] constexpr bool starts() const { return bit(word, 9); }
    [[nodiscard]] constexpr bool ends() const { return bit(word, 8) || aborts(); }
    [[nodiscard]] constexpr std::uint8_t port() const { return static_cast<std::uint8_t>(word); }
    [[nodiscard]] constexpr Word bytes() const { return skips() ? 0 : prepend_bytes() + payload_bytes(); }
};

class Transmitter {
public:
    explicit Transmitter(MediaContext& context);

    void advance(Cycle now);

    // What programs do.
    void write(unsigned offset, std::span<const Word> words, Site from, Cycle now);
    void validate(unsigned index, TransmitControl control, Site from, Cycle now);
    bool resize(unsigned element_bytes);  // false if TBUF is in use
    [[nodiscard]] Word sequence() const { return (valid_ == 0 ? kNothingPending : 0) | gone_ % 256; }
    static constexpr Word kNothingPending = 1U << 31;

    [[nodiscard]] unsigned elements() const { return buffer_.elements(); }
    [[nodiscard]] bool is_moving() const { return emptied_at_ != kNever || !on_wire_.empty(); }
    [[nodiscard]] std::vector<Sent> held() const;
    [[nodiscard]] double busy_cycles(Cycle until) const { return interface_.busy_cycles(until); }
    [[nodiscard]] double line_cycles(Cycle until) const { return line_.busy_cycles(until); }
    [[nodiscard]] std::span<Word> words() { return buffer_.words; }

private:
    struct Element {
        bool valid = false;
        TransmitControl control{};
        Site site{};
        Cycle validated = 0;
    };

    using Unfinished = std::map<std::uint8_t, Sent>;  // by port

    void finish_emptying(Cycle now);
    // Adds an element to its port's frame. Returns what is wrong with its place in that frame, if anything.
    const char* assemble(unsigned index, Unfinished& unfinished, std::vector<Sent>& finished) const;
    void put_on_wire(Sent frame, Cycle now);
    bool is_unsent(unsigned index, Site from, Cycle now);
    [[nodiscard]] unsigned next() const { return gone_ % elements(); }

    MediaContext& context_;
    Link interface_, line_;
    ElementBuffer buffer_;
    std::array<Element, ElementBuffer::kMostElements> elements_{};
    Count valid_ = 0;
    Word gone_ = 0;  // elements sent or skipped
    Cycle emptied_at_ = kNever;

    Unfinished unfinished_;
    std::deque<Sent> on_wire_;  // the first is being sent
    Count waiting_bytes_ = 0;   // of the others
};

}  // namespace npemu
