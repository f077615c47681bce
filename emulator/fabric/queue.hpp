// A FIFO that stops allocating once it has reached its working size. Its users enforce the hardware's depths.
// A reference passes through five of these, and boost::circular_buffer's wrap tests showed in the profile.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

namespace npemu {

// Its first few places are part of the object, next to whatever uses them.
template <typename T>
class Queue {
public:
    Queue() { items_ = first_.data(); }
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;

    [[nodiscard]] bool empty() const { return head_ == tail_; }
    [[nodiscard]] unsigned size() const { return tail_ - head_; }

    T& operator[](unsigned index) { return items_[(head_ + index) & mask_]; }
    const T& operator[](unsigned index) const { return items_[(head_ + index) & mask_]; }
    T& front() { return (*this)[0]; }
    [[nodiscard]] const T& front() const { return (*this)[0]; }

    // Adds a place at the back, for the caller to fill.
    T& extend() {
        if (size() > mask_) [[unlikely]] {
            grow();
        }
        return items_[tail_++ & mask_];
    }

    void push(const T& item) { extend() = item; }
    void pop() { ++head_; }
    void truncate(unsigned kept) { tail_ = head_ + kept; }

    // The first item that `matches`, or none.
    template <typename Predicate>
    [[nodiscard]] const T* find(Predicate matches) const {
        for (unsigned index = 0; index < size(); ++index) {
            if (matches((*this)[index])) {
                return &(*this)[index];
            }
        }
        return nullptr;
    }

private:
    // Two copies of the items, end to end, leave each one where the wider mask looks for it.
    [[gnu::noinline]] void grow() {
        std::vector<T> doubled(items_, items_ + size());
        doubled.insert(doubled.end(), items_, items_ + size());
        grown_ = std::move(doubled);
        items_ = grown_.data();
        mask_ = 2 * mask_ + 1;
    }

    static constexpr unsigned kFirstPlaces = 4;

    T* items_;
    unsigned mask_ = kFirstPlaces - 1;
    unsigned head_ = 0;
    unsigned tail_ = 0;
    std::array<T, kFirstPlaces> first_{};
    std::vector<T> grown_;
};

}  // namespace npemu
