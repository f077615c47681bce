// The chip inside someone else's platform: under SystemC's time, and reached only through its TLM socket.
#include <tlm_utils/simple_initiator_socket.h>

#include <boost/test/unit_test.hpp>

#include "chip.hpp"

BOOST_AUTO_TEST_SUITE(platform_units)

using npemu::host_address;
using npemu::Space;
using Bytes = std::array<unsigned char, 4>;

// At 1,000 MHz an ME cycle is a nanosecond.
constexpr npemu::Machine kMachine{
    .me = {1000, 4096, 640, 4, 2, 2, 3, 4, 4, 4, 2, 3},
    .links = {6, 96, 8, 12, 100},
    .bus = {2, 2, 1, 1, 5, 1, 1, 7, 8, 32, 80},
    .scratch = {16, 1, 35, 5, 24, 8, 75, 10, 35},
    .sram = {4, 64, 200, 1, 13, 11, 12},
    .dram = {3, 2048, 400, 4, 16, 128, 4, 71, 24, 4, 2, 10, 8, 4},
    .extensions = {false, false, false, false, false, false, true, 1, 1, 4, 2, 1, 1, 4},
};

struct Platform : sc_core::sc_module {
    tlm_utils::simple_initiator_socket<Platform> socket{"socket"};
    std::vector<unsigned> seen;
    tlm::tlm_response_status past_the_end = tlm::TLM_INCOMPLETE_RESPONSE;

    SC_CTOR(Platform) { SC_THREAD(watch); }

    tlm::tlm_response_status access(tlm::tlm_command command, npemu::Word address, Bytes& bytes) {
        tlm::tlm_generic_payload payload;
        payload.set_command(command);
        payload.set_address(host_address(Space::Scratch, 0, address));
        payload.set_data_ptr(bytes.data());
        payload.set_data_length(bytes.size());
        sc_core::sc_time delay;
        socket->b_transport(payload, delay);
        return payload.get_response_status();
    }

    void watch() {
        Bytes bytes{0, 0, 0, 41};
        wait(5, sc_core::SC_NS);
        access(tlm::TLM_WRITE_COMMAND, 0, bytes);
        for (const double pause : {106.5, 1.0}) {
            wait(pause, sc_core::SC_NS);
            access(tlm::TLM_READ_COMMAND, 4, bytes);
            seen.push_back(bytes[3]);
        }
        wait(100, sc_core::SC_NS);
        access(tlm::TLM_READ_COMMAND, 4, bytes);
        seen.push_back(bytes[3]);
        past_the_end = access(tlm::TLM_READ_COMMAND, 16382, bytes);
    }
};

BOOST_AUTO_TEST_CASE(another_process_sees_each_change_at_its_time) {
    npemu::Setup setup;
    setup.machine = kMachine;
    setup.programs.push_back(
        {.words = {
             0x1010008000,  // scratch[read, $0, a0, 0, 1], ctx_swap[1]: cycles 0 to 100
             0x1700009300,  // scratch[incr, --, a0, 4]: issued in 100, carried out in 112
             0xa0980c0580,  // alu[$0, $0, +, 1]
             0x1100009300,  // scratch[write, $0, a0, 4, 1]
             0xe000010000,  // ctx_arb[kill]
         }});
    npemu::Chip chip("chip", setup);
    Platform platform("platform");
    platform.socket.bind(chip.host);
    sc_core::sc_start();

    BOOST_TEST(platform.seen == (std::vector<unsigned>{0, 1, 42}), boost::test_tools::per_element());
    BOOST_TEST(platform.past_the_end == tlm::TLM_ADDRESS_ERROR_RESPONSE);
}

BOOST_AUTO_TEST_SUITE_END()
