"""The Chrome trace and the waveform, read back and held against the run's own counters."""

import json
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import pytest
from vcd.reader import TokenKind, tokenize

import npemu
from npemu.runner import recording

STATES = ("executing", "aborted", "stalled")
CROWDED_AES = {"mes": 3, "bytes": 16, "tables": "sram"}


def slices(path, category=None):
    events = json.loads(Path(path).read_text())["traceEvents"]
    return [event for event in events if event["ph"] == "X" and category in (None, event["cat"])]


def extent(path):
    events = slices(path)
    return min(event["ts"] for event in events), max(event["ts"] + event["dur"] for event in events)


def read_waves(path):
    """Each signal's (time, value) changes by its dotted name, closed by the last time, through pyvcd."""
    scopes, names, waves, now = [], {}, defaultdict(list), -1
    with open(path, "rb") as file:
        for token in tokenize(file):
            if token.kind is TokenKind.SCOPE:
                scopes.append(token.data.ident)
            elif token.kind is TokenKind.UPSCOPE:
                scopes.pop()
            elif token.kind is TokenKind.VAR:
                assert token.data.id_code not in names
                names[token.data.id_code] = ".".join([*scopes[1:], token.data.reference])
            elif token.kind is TokenKind.CHANGE_TIME:
                assert token.data > now
                now = token.data
            elif token.kind in (TokenKind.CHANGE_SCALAR, TokenKind.CHANGE_VECTOR):
                value = token.data.value
                waves[names[token.data.id_code]].append((now, None if value == "x" else int(value)))
    assert not scopes and len(waves) == len(names)
    return {name: [*changes, (now, None)] for name, changes in waves.items()}


def area(wave):
    return sum(value * (end - start) for (start, value), (end, _) in pairwise(wave))


@pytest.fixture(scope="module")
def aes(tmp_path_factory):
    """A whole run with stalls, and with references that overlap."""
    folder = tmp_path_factory.mktemp("aes")
    paths = {"html": folder / "a.html", "trace": folder / "a.json", "vcd": folder / "a.vcd"}
    result = npemu.run("aes", **CROWDED_AES, **paths, trace_window=":1e6")
    assert all(me.stalled for me in result.mes)
    return result, paths


def test_observing_changes_no_counter(aes):
    observed, plain = aes[0], npemu.run("aes", **CROWDED_AES)
    assert observed == plain
    assert observed.counters == plain.counters


def test_slices_on_a_track_nest(aes):
    tracks = defaultdict(list)
    for event in slices(aes[1]["trace"]):
        assert isinstance(event["ts"], int) and event["dur"] > 0
        tracks[event["tid"]].append(event)
    assert len(tracks) > 3 * 8 * 4
    for events in tracks.values():
        assert len({event["pid"] for event in events}) == 1
        assert events == sorted(events, key=lambda event: (event["ts"], -event["dur"]))
        open_until = []
        for event in events:
            open_until = [end for end in open_until if end > event["ts"]]
            assert all(event["ts"] + event["dur"] <= end for end in open_until)
            assert len(open_until) == (event["cat"] in ("state", "stage"))
            open_until.append(event["ts"] + event["dur"])


def test_the_trace_of_a_whole_run_adds_up_to_its_counters(aes):
    result, paths = aes
    cycles = Counter()
    for event in slices(paths["trace"], "state"):
        cycles[event["pid"] - 1, event["name"]] += event["dur"]
    assert cycles == {(me.id, state): getattr(me, state) for me in result.mes for state in STATES}
    reads = [event for event in slices(paths["trace"], "reference") if event["name"].startswith("SRAM read")]
    counted = result.counters["memories"]["sram"]["read_latency"]
    assert (len(reads), sum(event["dur"] for event in reads)) == (counted["count"], counted["total"])


def test_the_waveform_of_a_whole_run_adds_up_to_its_counters(aes):
    result, paths = aes
    waves = read_waves(paths["vcd"])
    for me in result.mes:
        for state in (*STATES, "idle"):
            assert area(waves[f"me{me.id}.{state}"]) == getattr(me, state)
        assert sum(area(waves[f"me{me.id}.thread{n}.running"]) for n in range(8)) == result.cycles - me.idle
    stages = result.counters["memories"]["sram"]["stages"]
    queued = [wave for name, wave in waves.items() if name.startswith("sram") and name.endswith("queued")]
    assert sum(map(area, queued)) == stages["queue"]


def test_a_small_program_is_followed_word_by_word(pair):
    npemu.run(pair, trace="t.json", vcd="t.vcd")
    waves = read_waves("t.vcd")
    assert waves["me0.pc"][:5] == [(cycle, cycle) for cycle in range(5)]
    assert max(value for _, value in waves["me0.thread0.in_flight"][:-1]) == 2
    made = Counter((event["name"], event["args"]["source"]) for event in slices("t.json", "reference"))
    assert made == {
        ("SRAM read", "pair.uc:6"): 3,
        ("scratch read", "pair.uc:7"): 3,
        ("SRAM write", "pair.uc:10"): 3,
    }


def test_a_window_holds_just_its_part_of_the_whole(aes, tmp_path):
    npemu.run(
        "aes", **CROWDED_AES, vcd=tmp_path / "v", trace=tmp_path / "t", trace_window=(3001, 3900), trace_mes=1
    )
    assert extent(tmp_path / "t") == (3001, 3900)
    assert {event["pid"] for event in slices(tmp_path / "t")} == {2}
    part, whole = read_waves(tmp_path / "v"), read_waves(aes[1]["vcd"])
    assert {name.split(".")[0] for name in part if name.startswith("me")} == {"me1"}
    for name in (name for name in whole if name.startswith("me1.")):
        opening = [value for time, value in whole[name] if time <= 3001][-1]
        assert part[name][:-1] == [(3001, opening), *(pair for pair in whole[name] if 3001 < pair[0] < 3900)]


def test_the_default_window_is_the_middle_of_the_run(tmp_path):
    result = npemu.run("md5", mes=1, trace=tmp_path / "t.json")
    start, end = extent(tmp_path / "t.json")
    assert end - start == 10_000
    assert start > 0 and abs((start + end) / 2 - result.cycles / 2) <= 1000


@pytest.mark.parametrize("bound", ["MOST_EVENTS", "MOST_ME_CYCLES"])
def test_a_window_that_is_too_large_is_cut_and_says_so(pair, monkeypatch, bound):
    monkeypatch.setattr(recording, bound, 8)
    result = npemu.run(pair, trace="t.json", trace_window="0:1e9")
    assert extent("t.json")[1] < result.cycles
    assert "cut short" in json.loads(Path("t.json").read_text())["otherData"]["window"]


def test_a_run_that_never_ends_leaves_its_last_cycles(pair):
    Path("spin.uc").write_text("spin#:\n nop\n br[spin#]\n")
    with pytest.raises(npemu.NpemuError, match="p.html was not written(.|\n)*wrote t.json") as caught:
        npemu.run("spin.uc", max_cycles=25_000, trace="t.json", html="p.html")
    assert caught.value.kind == "cycle-limit"
    assert extent("t.json") == (15_000, 25_000)
    assert not Path("p.html").exists()


@pytest.mark.parametrize(
    "ending", ["ctx_arb[never]", "alu[at, --, ~B, 3]\n sram[read, $x, at, 0, 1], ctx_swap[never]"]
)
def test_a_deadlock_or_a_fault_leaves_a_waveform(pair, ending):
    Path("bad.uc").write_text(f".reg at, $x\n.sig never\n nop\n nop\n {ending}\n ctx_arb[kill]\n")
    with pytest.raises(npemu.NpemuError, match="wrote t.vcd") as caught:
        npemu.run("bad.uc", vcd="t.vcd")
    assert caught.value.kind == "fault"
    assert area(read_waves("t.vcd")["me0.executing"]) >= 3
