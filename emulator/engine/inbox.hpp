// The messages on their way to one ME, in the order in which they take effect.
#pragma once

#include <algorithm>

#include "fabric/queue.hpp"
#include "fabric/reference.hpp"

namespace npemu {

class Inbox {
public:
    void insert(const Message& message) {
        unsigned place = messages_.size();
        messages_.extend();
        for (; place != 0 && comes_before(message, messages_[place - 1]); --place) {
            messages_[place] = messages_[place - 1];
        }
        messages_[place] = message;
        next_ = std::min(next_, message.at);
    }

    [[nodiscard]] Cycle next() const { return next_; }
    [[nodiscard]] bool has_due(Cycle now) const { return next_ <= now; }
    [[nodiscard]] std::size_t size() const { return messages_.size(); }

    // The message stays where it is until the next insert().
    const Message& take() {
        const Message& message = messages_.front();
        messages_.pop();
        next_ = messages_.empty() ? kNever : messages_.front().at;
        return message;
    }

    // When the first message that could make a thread ready takes effect.
    [[nodiscard]] Cycle next_waking() const {
        const Message* first = messages_.find([](const Message& each) { return each.can_wake(); });
        return first == nullptr ? kNever : first->at;
    }

    [[nodiscard]] bool has_nn_write(unsigned from_me, unsigned index) const {
        return nullptr != messages_.find([&](const Message& each) {
            return each.kind == Message::Kind::NnWrite && each.from.me == from_me && each.index == index;
        });
    }

    void cancel_timer(unsigned context) {
        unsigned kept = 0;
        for (unsigned place = 0; place < messages_.size(); ++place) {
            if (messages_[place].kind != Message::Kind::Timer || messages_[place].context != context) {
                messages_[kept++] = messages_[place];
            }
        }
        messages_.truncate(kept);
        next_ = messages_.empty() ? kNever : messages_.front().at;
    }

private:
    static bool comes_before(const Message& a, const Message& b) {
        return a.at != b.at ? a.at < b.at : a.rank < b.rank;
    }

    Cycle next_ = kNever;
    Queue<Message> messages_;
};

}  // namespace npemu
