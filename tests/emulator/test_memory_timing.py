"""Latency and bandwidth, against the printed figures and against hand calculations from widths and clocks."""

import pytest
from rig import run

# In ME cycles: the printed latency, and one clock of the memory.
PRINTED = {
    ("scratch", "read"): (100, 2),
    ("scratch", "write"): (40, 2),
    ("sram", "read"): (130, 7),
    ("sram", "write"): (53, 2),
    ("dram", "read"): (295, 3.5),
    ("dram", "write"): (53, 2),
}


def measured_latencies(tier, operation, settings=None):
    """One reference at a time, timed by the microcode, at every phase of the memory's clock."""
    register = "$$x" if tier == "dram" else "$x"
    body = f".reg address before after {register}[2]\n.sig s\nimmed[address, 0]\n"
    for phase in range(14):
        body += f"""
            immed[{register}[0], 0]
            immed[{register}[1], 0]
            nops({150 + phase})
            clock(before)
            {tier}[{operation}, {register}[0], address, 0, 1], sig_done[s]
            ctx_arb[s]
            clock(after)
            alu[after, after, -, before]
            alu[*l$index1++, after, -, 2]
        """
    ran = run(body, settings=settings, strict=True)
    counted = ran.counters["memories"][tier][f"{operation}_latency"]
    assert (counted["min"], counted["max"], counted["total"]) == (min(ran.log), max(ran.log), sum(ran.log))
    return ran.log


@pytest.mark.parametrize(("tier", "operation"), PRINTED)
def test_unloaded_latency_is_the_printed_one(tier, operation):
    printed, clock = PRINTED[tier, operation]
    assert all(abs(latency - printed) <= clock for latency in measured_latencies(tier, operation))


def test_only_the_memorys_own_share_of_the_latency_follows_its_clock():
    # 28 ME cycles are spent on the buses. The rest is 14 SRAM clocks, and up to one more to meet an edge.
    for mhz in (100, 233, 400):
        clock = 1400 / mhz
        for latency in measured_latencies("sram", "read", {"sram.clock_mhz": mhz}):
            assert 27 + 14 * clock <= latency <= 31 + 15 * clock


def flood(tier, operation, count, address, mes, settings=None):
    """Every ME issues commands as fast as it can. `address` gives each ME its address."""
    register = "$$x" if tier == "dram" else "$x"
    words = 2 * count if tier == "dram" else count

    def source(me):
        command = f"{tier}[{operation}, {register}[0], address, 0, {count}]\n"
        return f"""
            .reg address
            .reg volatile {register}[{words}]
            constant(address, {address(me)})
            again#: {command * 8} br[again#]
        """

    cycles = 40_000
    ran = run({me: source(me) for me in mes}, settings=settings, max_cycles=cycles, expect="cycle-limit")
    ran.bytes_per_cycle = ran.counters["memories"][tier][f"{operation}_bytes"] / cycles
    for me in ran.counters["mes"]:
        assert me["executing"] + me["aborted"] + me["stalled"] + me["idle"] == cycles
    return ran


def channel(me):
    return me % 4 << 30


def bank_of_channel_0(me):
    return me % 4 * 3 * 128


BOTH_CLUSTERS = [0, 1, 2, 3, 8, 9, 10, 11]
FAST_SCRATCH = {"scratch.words_per_cycle": 8, "scratch.queue_depth": 64}
FAST_SRAM = {"sram.clock_mhz": 700, "sram.queue_depth": 32}

# Bytes per ME cycle at 1,400 MHz. A bus moves 4 bytes at 700 MHz, an SRAM port at 200, RDRAM at 400.
SATURATION = {
    "scratch reads": (("scratch", "read", 8, lambda me: 0, BOTH_CLUSTERS), 2),
    "scratch writes": (("scratch", "write", 8, lambda me: 0, BOTH_CLUSTERS), 2),
    "command bus": (
        ("scratch", "read", 1, lambda me: 0, range(8), FAST_SCRATCH | {"bus.s_words_per_cycle": 8}),
        2,
    ),
    "a slower command bus": (
        ("scratch", "read", 1, lambda me: 0, range(8), {"bus.command_cycles": 3}),
        4 / 6,
    ),
    "one S push bus": (("scratch", "read", 8, lambda me: 0, range(8), FAST_SCRATCH), 2),
    # With short push queues, a full one would now and then hold up the other cluster's commands too.
    "two S push buses": (
        ("scratch", "read", 8, lambda me: 0, BOTH_CLUSTERS, FAST_SCRATCH | {"bus.s_push_queue_words": 4096}),
        4,
    ),
    "one S pull bus": (("sram", "write", 8, channel, range(8), FAST_SRAM), 2),
    "one SRAM read port": (("sram", "read", 8, lambda me: 0, BOTH_CLUSTERS), 4 / 7),
    "one SRAM write port": (("sram", "write", 8, lambda me: 0, BOTH_CLUSTERS), 4 / 7),
    "four SRAM channels": (("sram", "read", 8, channel, BOTH_CLUSTERS), 16 / 7),
    "SRAM at 233 MHz": (
        ("sram", "read", 8, lambda me: 0, BOTH_CLUSTERS, {"sram.clock_mhz": 233}),
        4 * 233 / 1400,
    ),
    "one RDRAM channel reading": (("dram", "read", 8, bank_of_channel_0, BOTH_CLUSTERS), 8 / 7),
    "one RDRAM channel writing": (("dram", "write", 8, bank_of_channel_0, BOTH_CLUSTERS), 8 / 7),
    "RDRAM at 533 MHz": (
        ("dram", "read", 8, bank_of_channel_0, BOTH_CLUSTERS, {"dram.clock_mhz": 533}),
        4 * 533 / 1400,
    ),
    "half-used RDRAM accesses": (
        ("dram", "read", 1, bank_of_channel_0, BOTH_CLUSTERS, {"dram.bank_recovery": 0}),
        4 / 7,
    ),
    # 64 bytes take 16 clocks, and the bank then rests for 24.
    "one RDRAM bank": (("dram", "read", 8, lambda me: 0, BOTH_CLUSTERS), 64 / (40 * 3.5)),
    "D push bus": (("dram", "read", 8, lambda me: 128 * me, range(12)), 2),
    "D pull bus": (("dram", "write", 8, lambda me: 128 * me, range(12)), 2),
    "three RDRAM channels": (
        ("dram", "read", 8, lambda me: 128 * me, range(12), {"bus.d_words_per_cycle": 2, "bus.clusters": 1}),
        24 / 7,
    ),
}


@pytest.mark.parametrize("limit", SATURATION)
def test_saturation(limit):
    arguments, expected = SATURATION[limit]
    # The allowance is for filling the queues at the start, and for what is in them at the end.
    assert flood(*arguments).bytes_per_cycle == pytest.approx(
        expected, rel=0.04 if "writ" in limit else 0.015
    )


def test_a_full_queue_pushes_back_to_the_mes():
    ran = flood("sram", "read", 8, lambda me: 0, range(4))
    arbiter = ran.counters["arbiters"][0]
    assert arbiter["idle_queue_full"] > 0.95 * arbiter["cycles"]
    assert all(me["stalled_by"]["sram"] > 0.98 * ran.stop["cycle"] for me in ran.counters["mes"])
    # A new command has 4 in each FIFO and 12 in the queue ahead of it, itself included, of 56 cycles each.
    # Then come its own 8 words, 13 clocks of latency, and 16 + 14 cycles on the push bus.
    assert ran.counters["memories"]["sram"]["read_latency"]["max"] == pytest.approx(
        28 * 56 + 56 + 91 + 30, abs=7
    )


def test_a_busy_command_bus_stalls_its_mes_in_equal_shares():
    ran = flood("scratch", "read", 1, lambda me: 0, range(8))
    executed = [me["executing"] for me in ran.counters["mes"]]
    assert max(executed) - min(executed) <= 2
    assert all(me["stalled_by"]["command-bus"] == me["stalled"] > 0 for me in ran.counters["mes"])


def test_the_clusters_share_a_saturated_memory_evenly():
    ran = flood("scratch", "read", 4, lambda me: 0, [0, 1, 8, 9])
    first, second = (
        arbiter["granted"] for arbiter in ran.counters["arbiters"] if "scratch" in arbiter["name"]
    )
    assert abs(first - second) <= 24


def test_latency_stages_add_up():
    for tier in ("scratch", "sram", "dram"):
        for operation in ("read", "write"):
            memory = flood(tier, operation, 4, lambda me: 120 * me, range(3)).counters["memories"][tier]
            assert sum(memory["stages"].values()) == memory[f"{operation}_latency"]["total"]
            assert min(memory["stages"].values()) >= 0
