"""Traces, breaks and watches show what happened, and change none of it."""

from collections import Counter
from dataclasses import replace

import pytest
from random_programs import random_job
from rig import job_for, run

from npemu.emulator import Break, Region, Session, TraceWindow, Watch

COPY = """
    .reg a $x
    .sig s
    immed[a, 0]
    again#:
    scratch[read, $x, a, 0, 1], ctx_swap[s]
    alu[$x, $x, +, 1]
    scratch[write, $x, a, 0, 1], ctx_swap[s]
    br!=byte[$x, 0, 2, again#]
"""


def traced(job, window):
    with Session(replace(job, trace=window)) as session:
        session.run()
        return session.trace(), session.counters()


def test_a_trace_by_hand():
    trace, _ = traced(job_for(COPY), TraceWindow(1, 106))
    assert trace["spans"] == [
        [0, 0, "executing", 1, 1, 1],
        [0, 0, "aborted", 2, 2, 1],
        [0, 0, "executing", 102, 2, 2],
        [0, 0, "aborted", 104, 2, 3],
    ]
    times = [
        [ref[key] for key in ("issued", "granted", "started", "ready", "done")] for ref in trace["references"]
    ]
    assert times == [[1, 4, 14, 86, 102], [103, 106, 126, 126, 144]]


@pytest.mark.parametrize("seed", range(6))
def test_a_trace_agrees_with_the_counters_and_with_lock_step(seed):
    job = random_job(seed)
    trace, counters = traced(job, TraceWindow(0, 10**6))
    with Session(job) as session:
        session.run()
        assert session.counters() == counters
    assert traced(replace(job, lockstep=True), TraceWindow(0, 10**6))[0] == trace
    cycles = Counter()
    for me, _, state, _, length, _ in trace["spans"]:
        cycles[me, state] += length
    for me in counters["mes"]:
        assert (cycles[me["id"], "executing"], cycles[me["id"], "aborted"]) == (
            me["executing"],
            me["aborted"],
        )


def test_a_full_trace_ends_early_and_is_whole_up_to_there():
    job = job_for(COPY)
    short, _ = traced(job, TraceWindow(0, 10**6, mes=(0,), most_events=4))
    assert short["end"] == 144
    assert short == traced(job, TraceWindow(0, 144, mes=(0,)))[0]


def test_the_value_probe_by_hand():
    source = """
        .reg n x y
        immed[n, 3]
        immed[x, 1]
        again#:
        alu[x, x, +, 5]                     // a chain of three a pass, through local memory
        alu[*l$index0, x, XOR, 1]
        alu[x, *l$index0, +, 2]
        alu[y, n, AND, 4]                   // always 0
        alu[n, n, -, 1]
        bne[again#]
    """
    _, plain = traced(job_for(source), TraceWindow(0, 0))
    _, probed = traced(job_for(source, probe_values=True), TraceWindow(0, 0))
    values = probed["mes"][0]["values"]
    assert values["longest_chain"] == 1 + 3 * 3
    assert (values["results"][:7], values["repeats"][:7]) == ([1, 1, 3, 3, 3, 3, 3], [0, 0, 0, 0, 0, 2, 0])
    probed["mes"][0]["values"] = None
    assert probed == plain


def test_breaks_stop_just_before_the_word():
    with Session(job_for({3: COPY})) as session:
        assert session.search([Break(0), Break(3, 0, 2)], []) == {"cycle": 102, "breaks": [1], "watches": []}
        assert session.state(3)["upcoming"] == [0, 2]
        assert session.search([Break(3)], [])["cycle"] == 103
        session.run(until=120)
        (write,) = session.in_flight()
        assert (write["action"], write["place"], write["issued"]) == ("write", "queue", 103)
        assert session.search([Break(3, pc=2)], [], last=True)["cycle"] == 398
        assert session.stop["reason"] == "finished"


ALARM = """
    .sig alarm
    .set_sig alarm
    local_csr_wr[ACTIVE_CTX_FUTURE_COUNT, 20]
    local_csr_wr[ACTIVE_FUTURE_COUNT_SIGNAL, &alarm]
"""


def test_a_break_catches_a_thread_that_a_timer_wakes():
    with Session(job_for(ALARM + "ctx_arb[alarm]\nnop")) as session:
        assert session.search([Break(0, pc=3)], [])["cycle"] == 20 * 16


def test_a_timer_does_not_fire_after_the_run_has_ended():
    with Session(job_for(ALARM)) as session:
        assert session.run()["cycle"] == 5
        assert session.state(0)["contexts"][0]["signals"] == []


def test_a_watch_stops_once_the_value_is_new():
    with Session(job_for(COPY)) as session:
        assert session.search([], [Watch("scratch", 0)]) == {"cycle": 145, "breaks": [], "watches": [0]}
        assert session.read("scratch", 0, 4) == bytes([0, 0, 0, 1])


@pytest.mark.parametrize("seed", range(6))
def test_a_search_changes_no_counter(seed):
    job = random_job(seed)
    with Session(job) as plain, Session(job) as searched:
        searched.search([Break(0)], [Watch("scratch", 0, 64)], last=True)
        assert searched.stop == plain.run()
        assert searched.counters() == plain.counters()


def test_each_region_has_its_first_and_last_use():
    source = """
        .reg at $x
        .sig s
        immed[at, 0]
        scratch[read, $x, at, 8, 1], ctx_swap[s]
        scratch[read, $x, at, 0, 1], ctx_swap[s]
        scratch[read, $x, at, 12, 1], ctx_swap[s]
    """
    regions = (
        Region("a", "scratch", 8, 8),
        Region("a", "sram", 0, 8),
        Region("b", "scratch", 0, 4, metered=True),
    )
    ran = run(source, regions=regions)
    # Each read takes 100 cycles, from an even cycle on.
    assert ran.counters["region_spans"] == [[1, 302], None, [102, 202]]
    assert ran.stop["metered_bytes"] == 4
