// The contents of one memory. Only pages that have been written take host memory; the rest read as zero.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "basics.hpp"

namespace npemu {

class Storage {
public:
    [[nodiscard]] Word read(Word address) const {
        const auto& table = tables_[address >> kTableShift];
        const Page* page = table ? (*table)[page_of(address)].get() : nullptr;
        return page != nullptr ? (*page)[word_of(address)] : 0;
    }

    Word& at(Word address) {
        return ensure(ensure(tables_[address >> kTableShift])[page_of(address)])[word_of(address)];
    }

    void read(Word address, std::span<Word> words) const {
        for (Word& word : words) {
            word = read(address);
            address += kWordBytes;
        }
    }

    // The eight bits of `byte_mask` cover each pair of words in turn, first byte leftmost.
    void write(Word address, std::span<const Word> words, unsigned byte_mask = 0xff) {
        std::array<Word, 2> lanes{~0U, ~0U};
        if (byte_mask != 0xff) {
            lanes = {byte_lanes(byte_mask >> 4), byte_lanes(byte_mask)};
        }
        for (std::size_t index = 0; index < words.size(); ++index, address += kWordBytes) {
            Word& stored = at(address);
            stored = (stored & ~lanes[index % 2]) | (words[index] & lanes[index % 2]);
        }
    }

private:
    static constexpr unsigned kEntries = 1024;
    static constexpr unsigned kTableShift = 22;
    using Page = std::array<Word, kEntries>;
    using Table = std::array<std::unique_ptr<Page>, kEntries>;

    static unsigned page_of(Word address) { return bits(address, kTableShift - 1, 12); }
    static unsigned word_of(Word address) { return bits(address, 11, 2); }

    template <typename T>
    static T& ensure(std::unique_ptr<T>& slot) {
        return slot ? *slot : create(slot);
    }

    template <typename T>
    [[gnu::noinline]] static T& create(std::unique_ptr<T>& slot) {
        slot = std::make_unique<T>();
        return *slot;
    }

    std::array<std::unique_ptr<Table>, kEntries> tables_;
};

}  // namespace npemu
