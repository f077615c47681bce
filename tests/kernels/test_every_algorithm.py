"""What must hold for every registered algorithm. A new one is picked up by its files."""

import os
from dataclasses import replace
from random import Random

import pytest
from chip import NAMES, STOCK, algorithm, planned, run

from npemu.plan import Refusal, Workload, resolve
from npemu.plan.workload import SWITCHES
from npemu.runner.known_answers import wrong_answers

# NPEMU_SAMPLES=50 makes this a long soak test.
SAMPLES = int(os.environ.get("NPEMU_SAMPLES", "3"))


@pytest.mark.parametrize("name", NAMES)
def test_known_answers_on_the_chip_and_by_the_reference(name):
    subject = algorithm(name)
    assert subject.vectors
    for decrypt in (False, True) if subject.kind == "block" else (False,):
        like = Workload(mode="ecb" if subject.modes else None, decrypt=decrypt, opt="all-unroll", flows=1)
        like = replace(like, pad=not decrypt)
        for each in (subject, replace(subject, reference=None)):
            assert list(wrong_answers(resolve(each, like, STOCK))) == []


@pytest.mark.parametrize("name", NAMES)
def test_default_options_fill_the_chip(name):
    result = run(name, size=24)
    assert result.plan.threads_used == 128
    assert [engine["id"] for engine in result.counters["mes"]] == list(range(16))


def sample(subject, random):
    """One point of mode x direction x switches x tiers x threads x awkward lengths."""
    options = {
        "mes": random.choice([1, 2, 3]),
        "threads": random.choice([1, 2, 3, 4, 5, 8]),
        "spread": random.random() < 0.3,
        "seed": random.randrange(1000),
        "opt": "+".join(["none", *(switch for switch in SWITCHES if random.random() < 0.55)]),
        "burst": random.choice([None, None, 8, 16, 48, 64]),
    }
    names = list(subject.table_bytes())
    places = ["auto", "local", "scratch", "sram", "dram"]
    options["tables"] = "+".join(["auto", *(f"{table}={random.choice(places)}" for table in names)])
    if subject.kind != "hash":
        options["decrypt"] = random.random() < 0.5
        options["keys"] = random.choice(["per-flow", "shared"])
        if random.random() < 0.3:
            options["key"] = random.randbytes(random.choice(subject.key_bytes))
    if subject.round_choices and random.random() < 0.5:
        options["rounds"] = random.choice(subject.round_choices[:24])
    if subject.modes:
        options["mode"] = random.choice(subject.modes)
    if options.get("mode") == "icbc":
        options |= {"chains": 3, "iblock": random.choice([192, "chunk"])}
    block = subject.block_bytes
    lengths = [0, 1, block - 1, block, block + 1, 55, 56, 63, 64, 65, 130]
    flows = random.choice([1, 2, 2 * options["mes"] * options["threads"] + 1])
    if options.get("decrypt") and (options.get("mode") == "gcm" or subject.kind == "aead"):
        return options | {"flows": flows, "size": random.choice(lengths)}  # random bytes have no valid tag
    if options.get("decrypt") and options.get("mode") in ("ecb", "cbc", "icbc"):
        if random.random() < 0.5:
            return options | {"flows": flows, "size": random.choice(lengths)}
        options["pad"] = False
        lengths = [0, block, 3 * block, 9 * block]
    return options | {"inputs": tuple(random.randbytes(random.choice(lengths)) for _ in range(flows))}


@pytest.mark.parametrize("number", range(SAMPLES))
@pytest.mark.parametrize("name", NAMES)
def test_a_seeded_sample_matches_the_reference(name, number):
    options = sample(algorithm(name), Random(f"{name} {number}"))
    try:
        run(name, **options)
    except Refusal as refusal:  # then the placement that it suggests must work
        run(name, **options | {"tables": refusal.fix["tables"]})


@pytest.mark.parametrize("name", NAMES)
def test_a_switch_is_reported_idle_exactly_when_it_changes_no_code(name):
    options = {"mes": 1, "threads": 5, "size": 0}
    plain = planned(name, opt="none", **options).images[0].words
    for switch in SWITCHES:
        made = planned(name, opt=switch, **options)
        assert (made.images[0].words == plain) == any(note.startswith("Nothing") for note in made.notes), (
            switch
        )
