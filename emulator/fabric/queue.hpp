// A FIFO that stops allocating once it has reached its working size. Its users enforce the hardware's depths.
#pragma once

#include <boost/circular_buffer.hpp>

namespace npemu {

template <typename T>
class Queue : public boost::circular_buffer<T> {
public:
    Queue() : boost::circular_buffer<T>(kInitialCapacity) {}

    void push(const T& item) {
        if (this->full()) [[unlikely]] {
            this->set_capacity(2 * this->capacity());
        }
        this->push_back(item);
    }

private:
    static constexpr std::size_t kInitialCapacity = 8;
};

}  // namespace npemu
