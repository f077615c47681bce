// What the values in one ME's program allow: how long its longest chain of dependent instructions is, and
// how often an instruction gives the same result as the time before. It only watches.
#pragma once

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <vector>

#include "probe/counters.hpp"
#include "probe/incidents.hpp"

namespace npemu {

struct ValueCounters {
    Count longest_chain = 0;
    std::vector<Count> results, repeats;  // by control-store word
};

// The chain is that of an ideal machine: every instruction and reference takes one step, any number run at
// once, registers are renamed and branches are known. A "place" is any storage, numbered by the caller.
class ValueProbe {
public:
    using Place = std::uint64_t;

    explicit ValueProbe(std::size_t words) : last_(words * kContexts) {
        counters_.results.resize(words);
        counters_.repeats.resize(words);
    }

    // An instruction names all that it needs, and then what it makes.
    void begin() { step_ = 1; }
    void needs(Place place) { step_ = std::max(step_, known_after(place) + 1); }
    void makes(Place place) { make(place, step_); }
    // One word of a transfer, which waits for no other word.
    void moves(Place from, Place to) { make(to, std::max(step_, known_after(from) + 1)); }

    void result(Site site, Word value) {
        std::optional<Word>& last = last_[site.pc * kContexts + site.context];
        ++counters_.results[site.pc];
        counters_.repeats[site.pc] += last == value ? 1 : 0;
        last = value;
    }

    [[nodiscard]] const ValueCounters& counters() const { return counters_; }

private:
    [[nodiscard]] Count known_after(Place place) const {
        const auto found = steps_.find(place);
        return found == steps_.end() ? 0 : found->second;
    }

    void make(Place place, Count step) {
        steps_[place] = step;
        counters_.longest_chain = std::max(counters_.longest_chain, step);
    }

    Count step_ = 1;
    std::unordered_map<Place, Count> steps_;
    std::vector<std::optional<Word>> last_;
    ValueCounters counters_;
};

}  // namespace npemu
