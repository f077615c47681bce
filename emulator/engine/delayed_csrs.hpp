// The local CSRs whose writes take effect a few cycles later. Nothing stalls: until then, the old value is
// used.
#pragma once

#include <array>

#include "basics.hpp"

namespace npemu {

class DelayedCsrs {
public:
    // The first slots are the LM pointers: two for each context, then the two global ones.
    enum Slot : std::uint8_t {
        TIndex = 2 * (kContexts + 1),
        ByteIndex,
        CcEnable,
        CtxPointer,
        NnPut,
        CrcRemainder,
        UstoreAddress,
        Count,
    };
    static constexpr unsigned kGlobal = kContexts;
    static constexpr Slot lm_pointer(unsigned context, unsigned pointer) {
        return static_cast<Slot>(2 * context + pointer);
    }

    static constexpr Cycle kLongAgo = -1;

    struct Register {
        Word value = 0;
        unsigned in_flight = 0;
        Cycle first_use = kLongAgo;  // of the present value

        // Writes may be pipelined on purpose, each landing for one use. Using a value again while a newer
        // one is on its way is the mistake.
        bool use_is_early(Cycle now) {
            first_use = std::min(first_use, now);
            return in_flight != 0 && first_use < now;
        }
    };

    explicit DelayedCsrs(unsigned delay) : latency_(delay + 1) {}

    [[nodiscard]] Cycle lands_at(Cycle written) const { return written + latency_; }

    void write(Slot slot, Word value, Cycle now) {
        if (tail_ - head_ == kPipeline) {
            land_oldest();
        }
        pipeline_[tail_++ % kPipeline] = {lands_at(now), value, slot};
        ++registers_[slot].in_flight;
    }

    Register& at(Slot slot, Cycle now) {
        while (pipeline_[head_ % kPipeline].lands <= now) {
            land_oldest();
        }
        return registers_[slot];
    }

    // As the last call of at() left it.
    Register& operator[](Slot slot) { return registers_[slot]; }

private:
    static constexpr unsigned kPipeline = 16;  // more than can be written within the longest delay

    struct Write {
        Cycle lands = kNever;  // also in every place that holds no write
        Word value = 0;
        Slot slot{};
    };

    void land_oldest() {
        Write& write = pipeline_[head_++ % kPipeline];
        write.lands = kNever;
        Register& target = registers_[write.slot];
        target = {write.value, target.in_flight - 1, kNever};
    }

    Cycle latency_;
    unsigned head_ = 0;
    unsigned tail_ = 0;
    std::array<Write, kPipeline> pipeline_{};
    std::array<Register, Count> registers_{};
};

}  // namespace npemu
