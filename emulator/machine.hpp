// The chip's parameters. tools/npemu/machine/schema.py gives each its unit, range and default.
#pragma once

#include <algorithm>

#include "basics.hpp"

namespace npemu {

struct Machine {
    struct Microengine {
        unsigned clock_mhz, control_store_words, local_memory_words, command_fifo_depth, command_delay;
        unsigned branch_penalty, flag_branch_penalty, signal_branch_penalty, register_branch_penalty;
        unsigned jump_penalty, swap_penalty, csr_delay;
    } me;

    struct Links {
        unsigned nn_latency, nn_full_level, same_me_signal_latency, neighbor_signal_latency, barrier_latency;
    } links;

    struct Bus {
        unsigned clusters, clock_divider, commands_per_cycle, command_cycles, command_latency;
        unsigned s_words_per_cycle, d_words_per_cycle, push_latency, pull_latency;
        unsigned s_push_queue_words, d_push_queue_words;
    } bus;

    struct Scratch {
        unsigned size_kb, words_per_cycle, latency, pull_delay, queue_depth;
        unsigned ring_status_latency, ring_full_percent, cap_latency, hash_latency;
    } scratch;

    struct Sram {
        unsigned channels, channel_mb, clock_mhz, words_per_clock, latency, pull_delay, queue_depth;
    } sram;

    struct Dram {
        unsigned channels, size_mb, clock_mhz, bytes_per_clock, min_access_bytes, interleave_bytes, banks;
        unsigned latency, bank_recovery, turnaround, turnaround_skips, pull_delay, queue_depth,
            bank_queue_depth;
    } dram;

    struct Extensions {
        bool rotate, rotate_xor, mulmod, sbox, sbox_cache, xbox, stock_rotates;
        unsigned rotate_latency, rotate_xor_latency, mulmod_latency, sbox_latency, sbox_cache_latency,
            xbox_latency;
        unsigned sbox_cache_tables;
    } extensions;

    [[nodiscard]] Cycle bus_cycles(unsigned count) const { return Cycle{count} * bus.clock_divider; }
    [[nodiscard]] unsigned cluster_size() const { return kEngines / bus.clusters; }

    // Nothing that starts outside an ME reaches it sooner than this.
    [[nodiscard]] Cycle shortest_link() const {
        return std::min({Cycle{links.nn_latency}, Cycle{links.neighbor_signal_latency},
                         bus_cycles(bus.push_latency), bus_cycles(bus.pull_latency),
                         bus_cycles(scratch.ring_status_latency)});
    }
};

}  // namespace npemu
