// The chip under another platform's time, resolution and byte order. SystemC elaborates once in a process, so
// each case is run by itself.
#include <tlm_utils/simple_initiator_socket.h>

#include <boost/test/unit_test.hpp>

#include "chip.hpp"

BOOST_AUTO_TEST_SUITE(embedding_units)

using sc_core::SC_NS;

// It counts its polls for a read, and stores that count plus the word that it read.
constexpr std::array<std::uint64_t, 8> kCountsPolls{
    0xf0000c0000,  // immed[a, 0]
    0xf0000c0001,  // immed[n, 0]
    0x1010008300,  // scratch[read, $x, a, 0, 1], sig_done[s]
    0xa0801c0401,  // top#: alu[n, n, +, 1]
    0xd800c04213,  // br_!signal[s, top#]
    0xa0d8060001,  // alu[$y, $x, +, n]
    0x1110009000,  // scratch[write, $y, a, 4, 1], ctx_swap[t]
    0xe000010000,  // ctx_arb[kill]
};
constexpr npemu::Word kPolls = 18;
constexpr npemu::Cycle kCycles = 151;

npemu::Setup counting_polls() {
    npemu::Setup setup;
    setup.programs.push_back({.words = {kCountsPolls.begin(), kCountsPolls.end()}});
    setup.byte_order = npemu::ByteOrder::Host;
    return setup;
}

struct Bench : sc_core::sc_module {
    npemu::Chip chip;
    tlm_utils::simple_initiator_socket<Bench> socket{"socket"};

    Bench(const sc_core::sc_module_name& name, npemu::Setup setup)
        : sc_module(name), chip("chip", std::move(setup)) {
        socket.bind(chip.host);
    }

    npemu::Word access(tlm::tlm_command command, npemu::Word address, npemu::Word word = 0) {
        tlm::tlm_generic_payload payload;
        payload.set_command(command);
        payload.set_address(npemu::host_address(npemu::Space::Scratch, 0, address));
        payload.set_data_ptr(reinterpret_cast<unsigned char*>(&word));
        payload.set_data_length(sizeof word);
        BOOST_TEST(socket->transport_dbg(payload) == sizeof word);
        return word;
    }

    void finish(npemu::Word expected) {
        sc_core::sc_start();
        BOOST_TEST((chip.settle() == npemu::Outcome::Finished));
        BOOST_TEST(chip.cycles() == kCycles);
        BOOST_TEST(access(tlm::TLM_READ_COMMAND, 4) == expected);
    }
};

BOOST_AUTO_TEST_CASE(settling_after_timed_starts_changes_nothing) {
    Bench bench("bench", counting_polls());
    for (npemu::Cycle steps = 1; steps <= 20; ++steps) {
        sc_core::sc_start(5, SC_NS);
        BOOST_TEST((bench.chip.settle() == npemu::Outcome::Paused));
        BOOST_TEST(bench.chip.cycles() == 7 * steps);
    }
    bench.finish(kPolls);
}

BOOST_AUTO_TEST_CASE(a_period_may_be_shorter_than_the_resolution) {
    sc_core::sc_set_time_resolution(1, SC_NS);
    npemu::Setup setup = counting_polls();
    setup.machine.me.clock_mhz = 2800;
    Bench bench("bench", setup);
    bench.finish(kPolls);
    BOOST_TEST(sc_core::sc_time_stamp() ==
               sc_core::sc_time(53, SC_NS));  // its last word starts in cycle 148, at 52.9 ns
}

BOOST_AUTO_TEST_CASE(words_may_be_in_the_hosts_order) {
    Bench bench("bench", counting_polls());
    sc_core::sc_start(1, SC_NS);
    bench.access(tlm::TLM_WRITE_COMMAND, 0, 0x1ff);
    bench.finish(0x1ff + kPolls);
}

BOOST_AUTO_TEST_CASE(a_frame_wakes_an_idle_chip) {
    npemu::Setup setup;
    setup.media.emplace();
    Bench bench("bench", setup);
    npemu::Msf& media = *bench.chip.media();
    sc_core::sc_start(1000, SC_NS);
    media.offer({.data = npemu::Bytes(60)});
    media.end_frames();
    sc_core::sc_start();
    BOOST_TEST((bench.chip.settle() == npemu::Outcome::Finished));
    BOOST_TEST(media.held().received.at(0).arrived == 1400);
    // 66 bytes take 57.75 cycles, from the byte time that begins at 1,399.1.
    BOOST_TEST(media.held().received.at(0).buffered.value_or(0) == 1457);
}

BOOST_AUTO_TEST_SUITE_END()
