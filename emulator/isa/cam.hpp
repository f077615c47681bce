// An ME's content-addressable memory: 16 tags with state bits, in one LRU order.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>

#include "basics.hpp"

namespace npemu::isa {

class Cam {
public:
    Cam() { clear(); }

    void clear() {
        entries_ = {};
        std::iota(by_age_.begin(), by_age_.end(), 0);
    }

    // State in 11:8, hit in 7, entry in 6:3. Of several matches, the lowest entry wins.
    Word lookup(Word tag) {
        for (Word entry = 0; entry < kEntries; ++entry) {
            if (entries_[entry].tag == tag) {
                touch(entry);
                return state(entry) | 1U << 7 | entry << 3;
            }
        }
        return by_age_.front() << 3;
    }

    void write(Word entry, Word tag, Word state) {
        entries_[entry % kEntries] = {tag, state};
        touch(entry % kEntries);
    }

    void write_state(Word entry, Word state) { entries_[entry % kEntries].state = state; }
    [[nodiscard]] Word tag(Word entry) const { return entries_[entry % kEntries].tag; }
    [[nodiscard]] Word state(Word entry) const { return entries_[entry % kEntries].state << 8; }

private:
    static constexpr Word kEntries = 16;

    struct Entry {
        Word tag, state;
    };

    void touch(Word entry) {
        auto* const place = std::find(by_age_.begin(), by_age_.end(), entry);
        std::rotate(place, place + 1, by_age_.end());
    }

    std::array<Entry, kEntries> entries_{};
    std::array<Word, kEntries> by_age_{};  // least recently used first
};

}  // namespace npemu::isa
