#include "probe/trace.hpp"

#include <algorithm>
#include <bit>

namespace npemu {
namespace {

bool continues(const Span& last, const Span& span) {
    return last.state == Span::State::Executing && span.state == last.state &&
           last.site.context == span.site.context && last.start + last.cycles == span.start &&
           last.site.pc + last.cycles == span.site.pc;
}

}  // namespace

void Trace::add(Span span) {
    if (window_.only_dram) {
        return;
    }
    if (const Cycle early = window_.start - span.start; early > 0) {
        span.site.pc =
            static_cast<std::uint16_t>(span.site.pc + (span.state == Span::State::Executing ? early : 0));
        span.start += early;
        span.cycles -= early;
    }
    Cycle& end = ends_[span.site.me];
    std::vector<Span>& spans = spans_[span.site.me];
    if (span.cycles <= 0 || span.start >= end) {
        return;
    }
    if (!spans.empty() && continues(spans.back(), span)) {
        spans.back().cycles += span.cycles;
    } else if (spans.size() * static_cast<std::size_t>(std::popcount(window_.engines)) <
               window_.most_events) {
        spans.push_back(span);
    } else {
        end = span.start;
    }
}

void Trace::add(const Route& route, Cycle ready, Cycle done) {
    Cycle& end = ends_.back();
    if (!follows(route.site.me) || done <= window_.start || route.issued >= end) {
        return;
    }
    if (const auto& only = window_.only_dram;
        only &&
        (route.target != isa::Target::Dram || route.address < only->first || route.address >= only->second)) {
        return;
    }
    // References complete out of order, so those issued before the cut are still taken.
    if (references_.size() == window_.most_events) {
        end = std::max(route.issued + 1, window_.start);
    }
    references_.push_back({route, ready, done});
}

Cycle Trace::end(Cycle until) const {
    return std::max(window_.start, std::min(until, *std::min_element(ends_.begin(), ends_.end())));
}

std::vector<Span> Trace::spans(Cycle until) const {
    const Cycle last = end(until);
    std::vector<Span> all;
    for (const std::vector<Span>& spans : spans_) {
        for (Span span : spans) {
            span.cycles = std::min(span.cycles, last - span.start);
            if (span.cycles > 0) {
                all.push_back(span);
            }
        }
    }
    return all;
}

std::vector<CompletedReference> Trace::references(Cycle until) const {
    std::vector<CompletedReference> all = references_;
    std::erase_if(all,
                  [last = end(until)](const CompletedReference& each) { return each.route.issued >= last; });
    std::stable_sort(all.begin(), all.end(), [](const CompletedReference& a, const CompletedReference& b) {
        return a.route.issued < b.route.issued;
    });
    return all;
}

void LevelSeries::hold(std::int64_t level, Cycle until) {
    for (; until > step_ * kMostSteps; step_ *= 2) {
        for (std::size_t index = 0; index < areas_.size(); ++index) {
            areas_[index] = 2 * index < areas_.size() ? areas_[2 * index] + areas_[2 * index + 1] : 0;
        }
    }
    while (covered_ < until) {
        const Cycle next = std::min(until, (covered_ / step_ + 1) * step_);
        areas_[static_cast<std::size_t>(covered_ / step_)] += level * (next - covered_);
        covered_ = next;
    }
}

std::vector<double> LevelSeries::means() const {
    std::vector<double> means;
    for (Cycle start = 0; start < covered_; start += step_) {
        means.push_back(static_cast<double>(areas_[means.size()]) /
                        static_cast<double>(std::min(step_, covered_ - start)));
    }
    return means;
}

}  // namespace npemu
