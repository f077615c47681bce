// The messages on their way to one ME, in the order in which they take effect.
#pragma once

#include <algorithm>

#include "fabric/queue.hpp"
#include "fabric/reference.hpp"

namespace npemu {

class Inbox {
public:
    void insert(const Message& message) {
        const bool in_order = messages_.empty() || !comes_before(message, messages_.back());
        messages_.push(message);
        if (!in_order) {
            const auto last = std::prev(messages_.end());
            std::rotate(std::upper_bound(messages_.begin(), last, message, comes_before), last,
                        messages_.end());
        }
        next_ = std::min(next_, message.at);
    }

    [[nodiscard]] Cycle next() const { return next_; }
    [[nodiscard]] bool has_due(Cycle now) const { return next_ <= now; }
    [[nodiscard]] std::size_t size() const { return messages_.size(); }

    Message take() {
        const Message message = messages_.front();
        messages_.pop_front();
        find_next();
        return message;
    }

    // When the first message that could make a thread ready takes effect.
    [[nodiscard]] Cycle next_waking() const {
        const auto first = std::find_if(messages_.begin(), messages_.end(),
                                        [](const Message& each) { return each.can_wake(); });
        return first == messages_.end() ? kNever : first->at;
    }

    void cancel_timer(unsigned context) {
        const auto is_its_timer = [context](const Message& each) {
            return each.kind == Message::Kind::Timer && each.context == context;
        };
        messages_.erase(std::remove_if(messages_.begin(), messages_.end(), is_its_timer), messages_.end());
        find_next();
    }

private:
    static bool comes_before(const Message& a, const Message& b) {
        return a.at != b.at ? a.at < b.at : a.rank < b.rank;
    }
    void find_next() { next_ = messages_.empty() ? kNever : messages_.front().at; }

    Queue<Message> messages_;
    Cycle next_ = kNever;
};

}  // namespace npemu
