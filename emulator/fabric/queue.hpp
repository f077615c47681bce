// A FIFO that stops allocating once it has reached its working size. Its users enforce the hardware's depths.
// A reference passes through five of these, and boost::circular_buffer's wrap tests showed in the profile.
#pragma once

#include <utility>
#include <vector>

namespace npemu {

template <typename T>
class Queue {
public:
    [[nodiscard]] bool empty() const { return head_ == tail_; }
    [[nodiscard]] std::size_t size() const { return tail_ - head_; }

    T& operator[](std::size_t index) { return items_[(head_ + index) & mask_]; }
    const T& operator[](std::size_t index) const { return items_[(head_ + index) & mask_]; }
    T& front() { return (*this)[0]; }
    [[nodiscard]] const T& front() const { return (*this)[0]; }

    void push(const T& item) {
        if (size() > mask_) [[unlikely]] {
            grow();
        }
        items_[tail_++ & mask_] = item;
    }

    void pop() { ++head_; }

    // The first item that `matches`, or none.
    template <typename Predicate>
    [[nodiscard]] const T* find(Predicate matches) const {
        for (std::size_t index = 0; index < size(); ++index) {
            if (matches((*this)[index])) {
                return &(*this)[index];
            }
        }
        return nullptr;
    }

private:
    static constexpr std::size_t kInitialCapacity = 8;

    // Doubling the items in place leaves each one where the wider mask looks for it.
    [[gnu::noinline]] void grow() {
        const std::vector<T> copy = items_;
        items_.insert(items_.end(), copy.begin(), copy.end());
        mask_ = items_.size() - 1;
    }

    std::vector<T> items_ = std::vector<T>(kInitialCapacity);
    std::size_t mask_ = kInitialCapacity - 1;
    std::size_t head_ = 0;
    std::size_t tail_ = 0;
};

}  // namespace npemu
