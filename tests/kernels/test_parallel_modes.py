"""Every form of parallelism gives the reference's bytes, with no hazard, with run-ahead or without."""

import os
from dataclasses import replace
from random import Random

import pytest
from chip import NAMES, STOCK, algorithm, planned, run

from npemu.ciphers import cryptopp
from npemu.emulator import Session
from npemu.errors import AssemblyError, UsageError
from npemu.machine import load_machine
from npemu.plan.workload import SWITCHES

SAMPLES = int(os.environ.get("NPEMU_SAMPLES", "1"))
KEY, IV = bytes(range(16)), b"\xff" * 15 + b"\xfe"  # IV + 2 wraps round
MESSAGE = Random(1).randbytes(300)
LOOPS = "all-unroll"  # quick to assemble
PAIRS = [(name, algorithm(name).pair_mode) for name in NAMES if algorithm(name).pair_mode]


def separate_cbc_runs(message, ivs, iblock):
    padded = message + bytes([16 - len(message) % 16]) * (16 - len(message) % 16)
    pieces = [padded[start : start + iblock] for start in range(0, len(padded), iblock)]
    for chain, iv in enumerate(ivs):
        own = cryptopp.block_cipher("aes", "cbc", KEY, b"".join(pieces[chain :: len(ivs)]), iv=iv)
        pieces[chain :: len(ivs)] = [own[start : start + iblock] for start in range(0, len(own), iblock)]
    return b"".join(pieces)


def icbc(data, **options):
    options = {"mode": "icbc", "chains": 3, "key": KEY, "iv": IV, "opt": LOOPS} | options
    return run("aes", inputs=(data,), **options).outcome.outputs[0]


@pytest.mark.parametrize(
    ("options", "iblock"),
    [
        ({}, 32),
        ({"mes": 1, "threads": 2}, 32),
        ({"parallel": "flow", "iblock": 16}, 16),
        ({"parallel": "pipeline"}, 32),
        ({"parallel": "fork-join", "iblock": 96, "burst": 48}, 96),
        ({"iblock": "chunk", "burst": 64}, 112),  # 19 blocks over 3 chains, rounded up
        ({"prefetch": 0}, 32),
        ({"prefetch": 2}, 32),
    ],
)
def test_icbc_is_separate_cbc_runs_over_the_dealt_pieces(options, iblock):
    derived = [cryptopp.block_cipher("aes", "ecb", KEY, counter) for counter in (b"\xff" * 16, bytes(16))]
    expected = separate_cbc_runs(MESSAGE, [IV, *derived], iblock)
    assert icbc(MESSAGE, **options) == expected
    assert icbc(expected, decrypt=True, **options) == MESSAGE


def test_icbc_takes_its_ivs_end_to_end():
    ivs = [bytes([n]) * 16 for n in (7, 8, 9)]
    assert icbc(MESSAGE, iv=b"".join(ivs)) == separate_cbc_runs(MESSAGE, ivs, 32)
    assert icbc(MESSAGE, chains=1) == separate_cbc_runs(MESSAGE, [IV], 32)


@pytest.mark.parametrize(("mode", "decrypt"), [("ecb", False), ("ctr", False), ("cbc", True)])
def test_block_mode_gives_every_thread_a_piece_of_one_flow(mode, decrypt):
    options = {"mode": mode, "decrypt": decrypt, "iv": IV, "size": 2500, "opt": LOOPS}
    assert run("aes", parallel="block", **options).plan.threads_used == 128


@pytest.mark.parametrize("name", [name for name in NAMES if algorithm(name).kind == "block"])
def test_every_block_cipher_has_registers_for_icbc_decryption_on_eight_threads(name):
    made = run(name, mode="icbc", decrypt=True, mes=1, chains=9, size=700, opt=LOOPS).plan
    assert (len(made.request.flows), made.threads_used) == (1, 8)


@pytest.mark.parametrize(("name", "parallel"), PAIRS)
def test_pairs_work_with_one_to_eight_threads(name, parallel):
    for threads in range(1, 9):
        options = {"threads": threads, "size": 70, "opt": LOOPS, "tables": "auto"}
        if parallel == "fork-join":
            options |= {"size": 17, "keys": "shared"}
        made = run(name, parallel=parallel, mes=16 if threads == 8 else 2, **options).plan
        assert made.threads_used == 2 * len(made.request.flows) == made.workload.mes * threads


def test_fork_join_splits_the_tables_of_aes_over_two_local_memories():
    made = planned("aes", parallel="fork-join", mes=4, spread=True, opt=LOOPS)
    assert made.roles == {0: "main", 1: "partner", 8: "main", 9: "partner"}
    local = {placed.table: placed.side for placed in made.placement if placed.tier == "local"}
    assert local == {"T0": "main", "T1": "main", "T2": "partner", "T3": "partner"}


@pytest.mark.parametrize(("name", "parallel"), [("aes", "fork-join"), ("md5", "helper")])
def test_a_signal_does_not_overtake_slow_next_neighbour_words(name, parallel):
    slow = load_machine(settings={"links.nn_latency": 60})
    run(name, slow, parallel=parallel, mes=2, threads=1, size=100, opt=LOOPS)


def sample(subject, parallel, random):
    options = {
        "parallel": parallel,
        "mes": random.choice([4, 6]),
        "threads": random.randint(1, 8),
        "spread": random.random() < 0.3,
        "opt": "+".join(["none", *(s for s in SWITCHES if s != "unroll" and random.random() < 0.6)]),
        "tables": random.choice(["auto", "auto", "sram", "dram"]),
        "burst": random.choice([None, 16]),
        "wait": random.choice(["sleep", "poll"]) if parallel == "pipeline" else None,
    }
    if subject.modes:
        mode = random.choice([mode for mode in subject.modes if mode != "gcm"])
        decrypt = random.random() < 0.5 or (mode, parallel) == ("cbc", "block")
        options |= {"mode": mode, "decrypt": decrypt, "keys": random.choice(["per-flow", "shared"])}
        if mode == "icbc":
            options |= {"chains": random.choice([1, 5, 128]), "iblock": random.choice([16, 48])}
    if parallel != "pipeline" and subject.kind != "hash" and random.random() < 0.4:
        options["prefetch"] = random.randrange(3)
    lengths = [0, 1, 16, 63, 200]
    if options.get("decrypt"):
        options["pad"], lengths = False, [0, 16, 48, 208]
    flows = random.choice([1, 3, 40])
    return options | {"inputs": tuple(random.randbytes(random.choice(lengths)) for _ in range(flows))}


@pytest.mark.parametrize("number", range(SAMPLES))
@pytest.mark.parametrize(
    ("name", "parallel"),
    [*PAIRS, *((name, mode) for name in ("aes", "rc6", "xtea") for mode in ("block", "pipeline"))]
    + [("rc4", "pipeline"), ("seal", "pipeline")],
)
def test_a_seeded_sample_matches_the_reference(name, parallel, number):
    run(name, **sample(algorithm(name), parallel, Random(f"{name} {parallel} {number}")))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("aes", {"mode": "icbc", "size": 600}),
        ("aes", {"parallel": "fork-join"}),
        ("des", {"parallel": "fork-join"}),
        ("sha1", {"parallel": "helper"}),
        ("aes", {"parallel": "pipeline", "wait": "sleep"}),
        ("aes", {"parallel": "pipeline", "wait": "poll"}),
    ],
)
def test_lockstep_changes_nothing(name, options):
    ahead = run(name, **{"mes": 4, "threads": 3, "size": 70, "opt": LOOPS} | options)
    with Session(replace(ahead.plan.job, lockstep=True, strict=True)) as session:
        assert session.run()["reason"] == "finished"
        assert (session.counters(), ahead.plan.check(session)) == (ahead.counters, ahead.outcome)


@pytest.mark.parametrize("options", [{"mode": "ctr"}, {"mode": "icbc", "pad": False}])
@pytest.mark.parametrize("parallel", ["block", "pipeline"])
def test_an_empty_flow_ends(parallel, options):
    assert run("aes", parallel=parallel, size=0, opt=LOOPS, **options).outcome.outputs == (b"",)


def test_fetching_further_ahead_hides_more_latency():
    options = {"mode": "icbc", "mes": 1, "threads": 1, "chains": 2, "size": 2048}
    off, one, two = (run("rc5", prefetch=depth, **options).cycles for depth in range(3))
    assert off > one > two


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("aes", {"parallel": "block"}, "CBC encryption.*--mode icbc.*can be flow, fork-join or pipeline"),
        ("aes", {"parallel": "fork-join", "mes": 3}, "2, 4, .* or 16, not 3.*can be flow or pipeline"),
        ("aes", {"parallel": "helper"}, "aes has no helper mode.*can be flow, fork-join or pipeline"),
        ("md5", {"parallel": "pipeline"}, "md5 has no pipeline mode.*can be flow or helper"),
        ("aes", {"parallel": "pipeline", "mes": 2}, "--mes must be 3 to 16, not 2"),
        ("aes", {"wait": "poll"}, "--wait is for the workers of --parallel pipeline"),
        ("aes", {"chains": 4}, "add --mode icbc"),
        ("aes", {"mode": "icbc", "chains": 0}, "--chains must be 1 to"),
        ("aes", {"mode": "icbc", "iblock": 24}, "whole 16-byte blocks"),
        ("aes", {"mode": "icbc", "iblock": 0}, "whole 16-byte blocks"),
        ("aes", {"mode": "icbc", "burst": 64}, "one of 8, 16, 32 bytes for aes with --iblock 32"),
        ("aes", {"mode": "icbc", "chains": 3, "iv": bytes(32)}, "takes 16, or 48 for all 3 chains"),
        ("aes", {"parallel": "pipeline", "burst": 32}, "--burst must be 16 bytes"),
    ],
)
def test_an_impossible_request_lists_what_is_possible(name, options, message):
    with pytest.raises(UsageError, match=message):
        planned(name, **options)


def test_without_a_reference_icbc_needs_every_iv():
    bare = replace(algorithm("xtea"), reference=None)
    with pytest.raises(UsageError, match="give --iv all 2 of them"):
        planned(bare, mode="icbc", chains=2)
    assert len(planned(bare, mode="icbc", chains=2, iv=bytes(16), opt=LOOPS).items) == 2


def test_a_partner_that_is_short_of_registers_says_how_many_threads_fit(tmp_path):
    names = [f"spare[{n}]" for n in range(40)]
    hoard = "".join(f"immed[{name}, 1]\n" for name in names) + "".join(f".use {name}\n" for name in names)
    text = algorithm("aes").source.read_text().replace(".reg state[4]\n", f".reg state[4] spare[40]\n{hoard}")
    (tmp_path / "greedy.uc").write_text(text)
    greedy = replace(algorithm("aes"), source=tmp_path / "greedy.uc")
    options = {"parallel": "fork-join", "mes": 2, "size": 16, "opt": "none"}
    with pytest.raises(AssemblyError, match=r"runs out of registers on the partner ME.*--threads 4"):
        planned(greedy, threads=5, **options)
    assert run(greedy, STOCK, threads=4, **options).plan.images[0].contexts == 4
