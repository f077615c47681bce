"""Some counters are remainders, so their sums prove nothing. Here a trace of every event recounts them."""

from collections import Counter
from itertools import pairwise

import pytest
from rig import job_for

from npemu.emulator import Session, TraceWindow

# A burst that overfills a queue, a wait for it to drain, and a pause in which nobody asks.
BURSTS = """
.reg left address $$wide[4]
.reg volatile $data[8]
.sig done
    immed[left, 3]
    constant(address, {address})
again#:
    #repeat (6)
        {tier}[read, $data[0], address, 0, 8]
    #endloop
    {tier}[read, $data[0], address, 0, 1], ctx_swap[done]
    dram[read, $$wide[0], address, 0, 2], sig_done[done]
    ctx_arb[done]
    nops({pause})
    alu[left, left, -, 1]
    bne[again#]
"""
MACHINES = {
    "stock": {},
    "slow grants": {"bus.command_cycles": 3, "bus.clock_divider": 3},
    "wide, with short queues": {"bus.commands_per_cycle": 2, "sram.queue_depth": 2, "scratch.queue_depth": 2},
}


@pytest.fixture(scope="module", params=MACHINES)
def traced(request):
    sources = {
        me: BURSTS.format(tier=("sram", "scratch")[me % 2], address=128 * (me % 3), pause=30 * me)
        for me in range(10)
    }
    job = job_for(sources, threads=2, settings=MACHINES[request.param], trace=TraceWindow(0, 200_000))
    with Session(job) as session:
        assert session.run()["reason"] == "finished"
        return job.machine, session.counters(), session.trace()


def bus_cycles(machine, cycles):
    return -(-cycles // machine.bus.clock_divider)


def asking_spells(machine, references):
    """Each command, with the bus cycles from when the arbiter first saw it until its grant."""
    for me in {each["me"] for each in references}:
        own = [{"granted": -1}, *(each for each in references if each["me"] == me)]
        for before, each in pairwise(own):
            first = max(each["issued"] + machine.me.command_delay, before["granted"] + 1)
            yield each, range(bus_cycles(machine, first), bus_cycles(machine, each["granted"]))


def test_an_arbiters_cycles(traced):
    machine, counters, trace = traced
    spells = list(asking_spells(machine, trace["references"]))
    run = set(range(bus_cycles(machine, counters["cycles"])))
    totals = Counter()
    for arbiter in counters["arbiters"]:
        own = [
            (each, spell)
            for each, spell in spells
            if each["me"] // 8 == arbiter["cluster"] and each["target"] in arbiter["serves"]
        ]
        held = {spell.stop + n for _, spell in own for n in range(machine.bus.command_cycles)}
        refused = {cycle for _, spell in own for cycle in spell} - held
        expected = {
            "commands": len(own),
            "granted": len(held),
            "idle_queue_full": len(refused),
            "idle_empty": len(run - held - refused),
        }
        assert {name: arbiter[name] for name in expected} == expected, arbiter["name"]
        totals += expected
    assert min(totals[name] for name in expected) > 300


def test_an_mes_cycles(traced):
    _, counters, trace = traced
    for me in counters["mes"]:
        states = dict.fromkeys(range(counters["cycles"]), "idle")
        spans = [span for span in trace["spans"] if span[0] == me["id"]]
        for _, _, state, start, cycles, _ in spans:
            states |= dict.fromkeys(range(start, start + cycles), state)
        expected = Counter(states.values())
        assert {state: me[state] for state in ("executing", "aborted", "stalled", "idle")} == expected
        assert me["idle_by"]["done"] == counters["cycles"] - max(span[3] + span[4] for span in spans)


def test_the_words_on_each_bus_and_channel(traced):
    machine, counters, trace = traced
    for bus in counters["buses"]:
        carried = [
            each["bytes"] // 4
            for each in trace["references"]
            if each["target"] in bus["serves"] and bus["cluster"] in (None, each["me"] // 8)
        ]
        assert bus["words"] == (sum(carried) if bus["direction"] == "push" else 0), bus["name"]
    widths = {"scratch": 4, "sram": 4, "dram": machine.dram.bytes_per_clock}
    for name, memory in counters["memories"].items():
        for channel in memory["channels"]:
            moved = [each["bytes"] for each in trace["references"] if each["unit"] == channel["name"]]
            assert (channel["accesses"], channel["read_busy"]) == (len(moved), sum(moved) / widths[name])
