#include "host/server.hpp"

#include <unistd.h>

#include <fstream>

#include "host/replies.hpp"
#include "host/search.hpp"

namespace npemu::host {
namespace {

using nlohmann::json;

constexpr std::size_t kChunkBytes = 1 << 18;

// Calls `visit(offset, bytes)` on the buffer, for one piece of `size` bytes after another.
template <typename Visit>
void in_chunks(std::vector<unsigned char>& buffer, std::uint64_t size, Visit visit) {
    for (std::uint64_t offset = 0; offset < size; offset += buffer.size()) {
        visit(offset, std::span{buffer}.first(std::min<std::uint64_t>(buffer.size(), size - offset)));
    }
}

// Zero on a system that does not say.
std::int64_t resident_bytes() {
    std::int64_t all_pages = 0;
    std::int64_t resident_pages = 0;
    std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
    return resident_pages * sysconf(_SC_PAGESIZE);
}

}  // namespace

Server::Server(const sc_core::sc_module_name& name, const Channel& channel, Setup setup)
    : sc_module(name), channel_(channel), chip_("chip", std::move(setup)), buffer_(kChunkBytes) {
    socket_.bind(chip_.host);
    chip_.run_until(0);
}

void Server::answer(const json& request) {
    const std::string kind = request.at("request");
    if (kind == "load") {
        load(request);
    } else if (kind == "read") {
        read(request);
    } else if (kind == "registers") {
        send_registers(static_cast<unsigned>(parse_number(request, "me", 0, kEngines - 1)));
    } else if (kind == "feed") {
        feed(request);
    } else if (kind == "held") {
        channel_.send(frames_reply(media().held()));
    } else if (kind == "run") {
        run(request);
    } else if (kind == "fork") {
        // The chip has no SystemC threads, so the copy lacks nothing. Only the original answers.
        if (!channel_.fork()) {
            channel_.send({{"resident_bytes", resident_bytes()}});
        }
    } else if (kind == "in_flight") {
        channel_.send(in_flight_reply(chip_));
    } else if (kind == "trace") {
        channel_.send(trace_reply(chip_));
    } else if (kind == "counters") {
        channel_.send(counters_reply(chip_));
    } else if (kind == "state") {
        channel_.send(
            state_reply(chip_, static_cast<unsigned>(parse_number(request, "me", 0, kEngines - 1))));
    } else {
        throw std::invalid_argument("unknown request: " + kind);
    }
}

// The client sends the bytes only once every extent has been accepted.
void Server::load(const json& request) {
    std::vector<Extent> extents;
    for (const json& fields : request.at("extents")) {
        check(extents.emplace_back(parse_extent(fields)));
    }
    channel_.send(json::object());
    for (const Extent& extent : extents) {
        in_chunks(buffer_, extent.size, [&](std::uint64_t offset, std::span<unsigned char> bytes) {
            channel_.read(bytes);
            move(tlm::TLM_WRITE_COMMAND, extent, offset, bytes);
        });
    }
}

void Server::read(const json& request) {
    const Extent extent = parse_extent(request);
    check(extent);
    channel_.send(json::object());
    in_chunks(buffer_, extent.size, [&](std::uint64_t offset, std::span<unsigned char> bytes) {
        move(tlm::TLM_READ_COMMAND, extent, offset, bytes);
        channel_.write(bytes);
    });
}

// The ME's state, and then its register files in the order of their spaces.
void Server::send_registers(unsigned me) {
    constexpr std::size_t kFileBytes = isa::kFileCells * kWordBytes;
    channel_.send(state_reply(chip_, me));
    std::size_t size = 0;
    for (const Space space :
         {Space::GprA, Space::GprB, Space::SIn, Space::DIn, Space::SOut, Space::DOut, Space::Nn}) {
        move(tlm::TLM_READ_COMMAND, {space, me, 0, kFileBytes, {}}, 0,
             std::span{buffer_}.subspan(size, kFileBytes));
        size += kFileBytes;
    }
    channel_.write(std::span{buffer_}.first(size));
}

Msf& Server::media() {
    if (chip_.media() == nullptr) {
        throw std::invalid_argument("the job has no media");
    }
    return *chip_.media();
}

// As for a load, the bytes follow once the request has been accepted.
void Server::feed(const json& request) {
    Msf& msf = media();
    const bool last = request.at("last");
    std::vector<Frame> frames;
    std::size_t size = 0;
    for (const json& row : request.at("frames")) {
        size += frames.emplace_back(parse_frame(row)).data.size();
    }
    channel_.send(json::object());
    Bytes bytes(size);
    channel_.read(bytes);
    for (const std::uint8_t* next = bytes.data(); Frame & frame : frames) {
        std::copy_n(std::exchange(next, next + frame.data.size()), frame.data.size(), frame.data.begin());
        msf.offer(std::move(frame));
    }
    if (last) {
        msf.end_frames();
    }
}

void Server::run(const json& request) {
    const auto until = static_cast<Cycle>(parse_number(request, "until", 0, kLastCycle));
    const bool wants_last = request.value("last", false);
    Search search(request, chip_, [this](const Extent& extent) {
        std::vector<unsigned char> bytes(extent.size);
        move(tlm::TLM_READ_COMMAND, extent, 0, bytes);
        return bytes;
    });
    json hit;
    while (outcome_ == Outcome::Paused && chip_.cycles() < until && (wants_last || hit.is_null())) {
        chip_.run_until(search.empty() ? until : std::clamp(chip_.next_change(), chip_.cycles() + 1, until));
        sc_core::sc_start();
        outcome_ = chip_.settle();
        if (json found = outcome_ == Outcome::Fault ? json() : search.test(); !found.is_null()) {
            hit = std::move(found);
        }
    }
    json reply = stop_reply(chip_, outcome_);
    reply["hit"] = hit;
    if (chip_.media() != nullptr) {
        reply["frames"] = frames_reply(media().take_events());
    }
    channel_.send(reply);
}

void Server::check(const Extent& extent) {
    in_chunks(buffer_, extent.size, [&](std::uint64_t offset, std::span<unsigned char> bytes) {
        move(tlm::TLM_IGNORE_COMMAND, extent, offset, bytes);
    });
}

void Server::move(tlm::tlm_command command, const Extent& extent, std::uint64_t offset,
                  std::span<unsigned char> bytes) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(host_address(extent.space, extent.me, static_cast<Word>(extent.address + offset)));
    payload.set_data_ptr(bytes.data());
    payload.set_data_length(static_cast<unsigned>(bytes.size()));
    if (socket_->transport_dbg(payload) != bytes.size()) {
        throw std::out_of_range(extent.description);
    }
}

int serve(int descriptor) {
    const Channel channel(descriptor);
    std::unique_ptr<Server> server;
    try {
        for (;;) {
            try {
                const json request = channel.receive();
                if (server) {
                    server->answer(request);
                    continue;
                }
                // SystemC elaborates once in a process, so the first request is the only one that builds a
                // chip.
                server = std::make_unique<Server>("host", channel, parse_setup(request));
                sc_core::sc_start(sc_core::SC_ZERO_TIME);
                channel.send(json::object());
            } catch (const std::logic_error& error) {
                channel.send({{"error", error.what()}});
            } catch (const json::exception& error) {
                channel.send({{"error", error.what()}});
            }
        }
    } catch (const Closed&) {
        return 0;
    }
}

}  // namespace npemu::host
