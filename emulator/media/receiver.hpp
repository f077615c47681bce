// The way in: the MAC's FIFO, RBUF, and the freelist of threads that wait to hear of its elements.
#pragma once

#include <deque>
#include <map>

#include "media/buffer.hpp"

namespace npemu {

class Receiver {
public:
    // `receivers` has a bit for each ME whose threads may join the freelist.
    Receiver(MediaContext& context, Word receivers);

    void offer(Frame frame);
    void advance(Cycle now);
    // The status for the first waiting thread, if there is one to give. It still lacks its way and times.
    Reference* next_status(Cycle now);
    void status_lands(const Reference& status, Cycle at);

    // What programs do.
    void enrol(Word value, Site from, Cycle now);
    void free_element(Word number, Site from, Cycle now);
    void set_timeout(Word bus_cycles, Cycle now);
    bool resize(unsigned element_bytes);  // false if RBUF is in use
    void read(unsigned offset, std::span<Word> words, Site from, Cycle now);

    [[nodiscard]] bool is_moving() const { return filled_at_ != kNever; }
    [[nodiscard]] bool has_work_to_come() const;
    [[nodiscard]] Count fed() const { return context_.counters.rx_frames + std::ssize(coming_); }
    [[nodiscard]] std::vector<Received> held() const;
    [[nodiscard]] double busy_cycles(Cycle until) const { return interface_.busy_cycles(until); }
    [[nodiscard]] std::span<Word> words() { return buffer_.words; }

private:
    static constexpr std::size_t kMostWaiting = 128;

    struct Inside {
        Received record;
        Frame frame;
        unsigned copied = 0;    // bytes, to RBUF
        unsigned elements = 0;  // that it holds there
    };

    struct Element {
        Inside* owner = nullptr;  // none while it is free
        unsigned bytes = 0;
        bool first = false, last = false;
        bool announced = false;
    };

    struct Waiting {
        Endpoint end;
        Site from;
    };

    void arrive(Frame frame, Cycle now);
    void start_filling(Cycle now);
    void finish_filling(Cycle now);
    void announce(unsigned index, Reference& status);
    void restart_timer(Cycle now);
    [[nodiscard]] Word checksum(unsigned index) const;
    [[nodiscard]] unsigned numbers_per_element() const;

    MediaContext& context_;
    Word receivers_;
    Link interface_;
    ElementBuffer buffer_;

    std::deque<Frame> coming_;
    std::map<Count, Inside> inside_;  // by number
    std::deque<Inside*> fifo_;
    Count fifo_bytes_ = 0;
    Count unannounced_ = 0;  // frames

    std::array<Element, ElementBuffer::kMostElements> elements_{};
    std::deque<unsigned> free_, full_;
    unsigned filling_ = 0;
    Cycle filled_at_ = kNever;

    std::deque<Waiting> waiting_;
    Cycle timeout_ = 0;
    Cycle expires_ = kNever;
};

}  // namespace npemu
