// The descriptor on which the emulator talks to its client. A message is a 4-byte big-endian length and
// that much JSON. Memory contents follow their message as plain bytes.
#pragma once

#include <nlohmann/json.hpp>
#include <span>
#include <stdexcept>

namespace npemu::host {

struct Closed : std::runtime_error {
    Closed() : std::runtime_error("the client has gone") {}
};

class Channel {
public:
    explicit Channel(int descriptor) : descriptor_(descriptor) {}

    [[nodiscard]] nlohmann::json receive() const;
    void send(const nlohmann::json& message) const;
    void read(std::span<unsigned char> bytes) const;
    void write(std::span<const unsigned char> bytes) const;
    // Splits this process in two. The client's next byte comes with a socket, which the copy talks on
    // from then on. Returns true in the copy.
    [[nodiscard]] bool fork() const;

private:
    int descriptor_;
};

}  // namespace npemu::host
