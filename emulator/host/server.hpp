// Answers one client's requests about one chip. docs/architecture.md lists them.
#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include "chip.hpp"
#include "host/channel.hpp"
#include "host/requests.hpp"

namespace npemu::host {

class Server : public sc_core::sc_module {
public:
    Server(const sc_core::sc_module_name& name, const Channel& channel, Setup setup);

    void answer(const nlohmann::json& request);

private:
    void load(const nlohmann::json& request);
    void read(const nlohmann::json& request);
    void send_registers(unsigned me);
    void feed(const nlohmann::json& request);
    Msf& media();
    void run(const nlohmann::json& request);
    void move(tlm::tlm_command command, const Extent& extent, std::uint64_t offset,
              std::span<unsigned char> bytes);
    void check(const Extent& extent);

    const Channel& channel_;
    Chip chip_;
    tlm_utils::simple_initiator_socket<Server> socket_{"socket"};
    Outcome outcome_ = Outcome::Paused;
    std::vector<unsigned char> buffer_;
};

// Serves until the client closes the descriptor. Returns the process's exit status.
int serve(int descriptor);

}  // namespace npemu::host
