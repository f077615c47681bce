#include <boost/test/unit_test.hpp>

#include "engine/inbox.hpp"
#include "fabric/clock.hpp"
#include "fabric/policy.hpp"
#include "probe/traffic.hpp"

BOOST_AUTO_TEST_SUITE(fabric_units)

BOOST_AUTO_TEST_CASE(a_clock_does_not_drift) {
    const npemu::Clock sram(233, 1400);
    BOOST_TEST(sram.cycle_of(1) == 7);  // 6.009 rounds up
    BOOST_TEST(sram.cycle_of(233'000'000'000) == 1'400'000'000'000);
    BOOST_TEST(sram.align(7) == 7);
    BOOST_TEST(sram.align(8) == 13);
}

BOOST_AUTO_TEST_CASE(a_divisor_is_exact_up_to_the_largest_cycle) {
    for (const std::int64_t by : {1, 2, 3, 7, 64, 233, 1400, 99'991, 100'000}) {
        const npemu::Divisor divisor(by);
        const std::int64_t top = npemu::kNever / by * by;
        for (const std::int64_t number : {std::int64_t{0}, by - 1, by, top - 1, top, npemu::kNever}) {
            BOOST_TEST(divisor.floor(number) == number / by);
        }
    }
}

BOOST_AUTO_TEST_CASE(a_queue_keeps_its_order_as_it_grows) {
    npemu::Queue<unsigned> queue;
    unsigned taken = 0;
    for (unsigned item = 0; item < 100; ++item) {
        queue.push(item);
        if (item % 3 == 0) {
            BOOST_TEST(queue.front() == taken++);
            queue.pop();
        }
    }
    BOOST_TEST(queue.size() == 100 - taken);
    BOOST_TEST(queue[queue.size() - 1] == 99U);
}

BOOST_AUTO_TEST_CASE(a_wide_port_packs_transfers_into_one_edge) {
    npemu::Port port(npemu::BusClock(2), 4);
    BOOST_TEST(port.transfer(port.next_edge(10), 3) == 6);
    BOOST_TEST(port.next_start(10) == 10);
    BOOST_TEST(port.transfer(port.next_edge(10), 6) == 8);
    BOOST_TEST(port.next_start(10) == 14);
    BOOST_TEST(port.busy(100) == 2.25);
    BOOST_TEST(port.busy(12) == 1.0);
}

BOOST_AUTO_TEST_CASE(round_robin_wraps_and_skips) {
    npemu::RoundRobin turn;
    turn.served(5);
    BOOST_TEST(turn.first(0b1010'0010, [](unsigned) { return true; }).value_or(0) == 7U);
    BOOST_TEST(turn.first(0b1010'0010, [](unsigned each) { return each != 7; }).value_or(0) == 1U);
    BOOST_TEST(!turn.first(0b1010'0010, [](unsigned) { return false; }));
}

BOOST_AUTO_TEST_CASE(a_policy_moves_on_only_when_its_choice_is_served) {
    const auto policy = npemu::make_policy({});
    const npemu::Policy::Since since{};
    BOOST_TEST(policy->choose(0b1010'0010, since) == 1U);
    BOOST_TEST(policy->choose(0b1010'0010, since) == 1U);
    policy->served(1);
    BOOST_TEST(policy->choose(0b1010'0010, since) == 5U);
}

BOOST_AUTO_TEST_CASE(fixed_priority_never_moves_on) {
    npemu::FixedPriorityPolicy policy;
    policy.served(1);
    BOOST_TEST(policy.choose(0b1010'0010, {}) == 1U);
    BOOST_TEST(policy.choose(0b1010'0000, {}) == 5U);
}

BOOST_AUTO_TEST_CASE(oldest_first_takes_turns_only_in_a_tie) {
    npemu::OldestFirstPolicy policy;
    const npemu::Policy::Since since{0, 9, 7, 8, 7};
    BOOST_TEST(policy.choose(0b1'1110, since) == 2U);
    policy.served(2);
    BOOST_TEST(policy.choose(0b1'1110, since) == 4U);
    BOOST_TEST(policy.choose(0b0'1110, since) == 2U);
}

BOOST_AUTO_TEST_CASE(a_platforms_policy_may_choose_only_a_candidate) {
    struct AlwaysThree : npemu::Policy {
        [[nodiscard]] unsigned choose(std::uint32_t /*candidates*/, const Since& /*since*/) const override {
            return 3;
        }
        void served(unsigned /*winner*/) override {}
    };
    const npemu::CheckedPolicy policy(std::make_unique<AlwaysThree>(), "d-push");
    BOOST_TEST(policy.choose(0b1010, {}) == 3U);
    BOOST_CHECK_THROW(std::ignore = policy.choose(0b0110, {}), std::logic_error);
}

BOOST_AUTO_TEST_CASE(a_message_follows_from_its_operands) {
    using npemu::Detail;
    const Detail detail = Detail("{count} words at {at:#x} ", {{"count", std::uint8_t{65}}, {"at", 255}}) +
                          Detail("of {space}, or {at}", {{"space", "sram"}});
    BOOST_TEST(detail.message() == "65 words at 0xff of sram, or 255");
}

BOOST_AUTO_TEST_CASE(an_inbox_orders_by_cycle_then_sender_then_arrival) {
    npemu::Inbox inbox;
    inbox.insert({.at = 9, .rank = 2, .value = 3});
    inbox.insert({.at = 9, .rank = 1, .value = 1});
    inbox.insert({.at = 9, .rank = 1, .value = 2});
    inbox.insert({.at = 4, .rank = 3, .value = 0});
    BOOST_TEST(!inbox.has_due(3));
    for (unsigned expected = 0; expected < 4; ++expected) {
        BOOST_TEST(inbox.take().value == expected);
    }
}

BOOST_AUTO_TEST_CASE(latency_bins_hold_their_values) {
    using npemu::Latency;
    BOOST_TEST(Latency::bin_start(Latency::bin_of(100)) == 96);
    BOOST_TEST(Latency::bin_start(Latency::bin_of(130)) == 128);
    BOOST_TEST(Latency::bin_start(Latency::bin_of(295)) == 288);
    BOOST_TEST(Latency::bin_start(Latency::bin_of(1'000'000)) == 983'040);
}

BOOST_AUTO_TEST_SUITE_END()
