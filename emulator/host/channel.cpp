#include "host/channel.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <boost/endian/conversion.hpp>
#include <cerrno>
#include <cstring>
#include <vector>

namespace npemu::host {
namespace {

constexpr std::uint32_t kLongestMessage = 1U << 30;

template <typename Byte, typename Move>
void move_all(std::span<Byte> bytes, Move move) {
    while (!bytes.empty()) {
        const ssize_t moved = move(bytes.data(), bytes.size());
        if (moved > 0) {
            bytes = bytes.subspan(static_cast<std::size_t>(moved));
        } else if (moved == 0 || errno != EINTR) {
            throw Closed();
        }
    }
}

int receive_descriptor(int socket) {
    unsigned char byte = 0;
    iovec data{&byte, 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr message{};
    message.msg_iov = &data;
    message.msg_iovlen = 1;
    message.msg_control = control.data();
    message.msg_controllen = control.size();
    move_all(std::span<unsigned char>{&byte, 1},
             [&](unsigned char*, std::size_t) { return recvmsg(socket, &message, 0); });
    const cmsghdr* header = CMSG_FIRSTHDR(&message);
    if (header == nullptr || header->cmsg_type != SCM_RIGHTS) {
        throw std::invalid_argument("a fork needs a socket for the copy");
    }
    int descriptor = -1;
    std::memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
    return descriptor;
}

}  // namespace

void Channel::read(std::span<unsigned char> bytes) const {
    move_all(bytes,
             [this](unsigned char* data, std::size_t size) { return ::read(descriptor_, data, size); });
}

void Channel::write(std::span<const unsigned char> bytes) const {
    move_all(bytes, [this](const unsigned char* data, std::size_t size) {
        return ::write(descriptor_, data, size);
    });
}

bool Channel::fork() const {
    const int socket = receive_descriptor(descriptor_);
    const pid_t child = ::fork();
    const int error = errno;
    if (child == 0) {
        // This closes the original's socket here, so each process sees its own client go.
        dup2(socket, descriptor_);
    }
    close(socket);
    if (child < 0) {
        throw std::length_error(std::string("cannot copy the emulator: ") + std::strerror(error));
    }
    return child == 0;
}

nlohmann::json Channel::receive() const {
    std::array<unsigned char, 4> header{};
    read(header);
    const std::uint32_t length = boost::endian::load_big_u32(header.data());
    if (length > kLongestMessage) {
        throw std::length_error("the request is too long");
    }
    std::vector<unsigned char> body(length);
    read(body);
    return nlohmann::json::parse(body);
}

void Channel::send(const nlohmann::json& message) const {
    const std::string body = message.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    std::vector<unsigned char> frame(4 + body.size());
    boost::endian::store_big_u32(frame.data(), static_cast<std::uint32_t>(body.size()));
    std::copy(body.begin(), body.end(), frame.begin() + 4);
    write(frame);
}

}  // namespace npemu::host
