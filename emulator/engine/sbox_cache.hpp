// The optional cache behind the sbox instruction: a few whole tables of 256 words, filled a sector at a time.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "isa/command.hpp"

namespace npemu {

class SboxCache {
public:
    static constexpr unsigned kTableWords = 256;
    static constexpr unsigned kSectorWords = 8;

    explicit SboxCache(unsigned tables) : lines_(tables) {}

    std::optional<Word> find(isa::Target tier, Word address) {
        Line* line = line_of(tier, address);
        if (line == nullptr || !bit(line->sectors, word_of(address) / kSectorWords)) {
            return std::nullopt;
        }
        line->last_use = ++uses_;
        return line->words[word_of(address)];
    }

    // A table that is not here replaces the one used longest ago.
    void fill(isa::Target tier, Word address, std::span<const Word> sector) {
        Line* line = line_of(tier, address);
        if (line == nullptr) {
            line = &*std::min_element(lines_.begin(), lines_.end(),
                                      [](const Line& a, const Line& b) { return a.last_use < b.last_use; });
            *line = {.tier = tier, .table = table_of(address)};
        }
        std::copy(sector.begin(), sector.end(), line->words.begin() + word_of(address));
        line->sectors |= 1U << word_of(address) / kSectorWords;
        line->last_use = ++uses_;
    }

    void clear() {
        for (Line& line : lines_) {
            line.sectors = 0;
        }
    }

private:
    struct Line {
        isa::Target tier = isa::Target::Cap;  // which holds no table
        Word table = 0;
        Word sectors = 0;  // the valid ones, a bit each
        std::uint64_t last_use = 0;
        std::array<Word, kTableWords> words{};
    };

    static Word table_of(Word address) { return address / kWordBytes / kTableWords; }
    static Word word_of(Word address) { return address / kWordBytes % kTableWords; }

    Line* line_of(isa::Target tier, Word address) {
        const auto line = std::find_if(lines_.begin(), lines_.end(), [&](const Line& each) {
            return each.tier == tier && each.table == table_of(address);
        });
        return line == lines_.end() ? nullptr : &*line;
    }

    std::vector<Line> lines_;
    std::uint64_t uses_ = 0;
};

}  // namespace npemu
