"""Schedules built by microcode. A run checks them against the host's, and its output against Crypto++."""

import json
from dataclasses import replace
from random import Random

import pytest

import npemu
from npemu.ciphers import Setup, find_algorithm
from npemu.cli.app import execute
from npemu.errors import UsageError
from npemu.runner import prepare, simulate

# Rounds that stay in a loop assemble much sooner, and the set-up is the same.
SMALL = {"key_setup": "me", "mes": 2, "threads": 2, "bytes": 16, "opt": "all-unroll", "strict": True}


def run(name, key_bytes=None, **options):
    key = key_bytes and Random(f"{name} {key_bytes}").randbytes(key_bytes)
    result = npemu.run(name, **{**SMALL, "key": key, **options})
    setup = result.key_setup
    assert (result.verified, setup.verified, result.warnings) == (True, True, [])
    assert min(setup.setup_cycles, setup.barrier_cycles, setup.bulk_cycles) > 0
    assert setup.setup_cycles + setup.barrier_cycles + setup.bulk_cycles == result.cycles
    return result


SIZES = {"aes": (16, 24, 32), "twofish": (16, 24, 32), "mars": (16, 24, 32), "rc6": (16, 24, 32)}
SIZES |= {"3des": (16, 24), "idea": (16, 16), "blowfish": (7, 56), "rc4": (1, 256)}


@pytest.mark.parametrize(
    ("name", "key_bytes", "decrypt"),
    [(name, size, bool(turn % 2)) for name, sizes in SIZES.items() for turn, size in enumerate(sizes)],
)
def test_each_key_size(name, key_bytes, decrypt):
    setup = run(name, key_bytes, decrypt=decrypt, mes=1, threads=1).key_setup
    assert (setup.schedules, setup.threads) == (1, 1)


@pytest.mark.parametrize("key", ["00" * 16, "ff" * 16, "0001" * 8])
def test_idea_inverts_the_subkeys_that_stand_for_one_and_minus_one(key):
    run("idea", key=key, decrypt=True, mes=1, threads=1)


@pytest.mark.parametrize(
    ("name", "options", "schedules"),
    [
        ("rc6", {"keys": "shared", "opt": "all", "rounds": 4}, 1),  # K in registers
        ("rc6", {"threads": 1, "opt": "all", "rounds": 4}, 2),  # each ME's own
        ("idea", {"tables": "K=dram", "flows": 5}, 5),
        ("rc6", {"tables": "K=scratch", "flows": 9, "key": "5a" * 16, "keys": "per-flow"}, 9),
        ("rc4", {"threads": 8, "mes": 1, "flows": 10}, 10),  # packed, and two wait in SRAM
        (
            "rc4",
            {"tables": "dram", "mes": 1, "threads": 8, "keys": "shared"},
            1,
        ),  # writes outlast the barrier
        ("rc4", {"tables": "dram", "opt": "none"}, 4),
        ("des", {"threads": 3, "mes": 3, "spread": True, "barrier": "hardware"}, 9),
    ],
)
def test_the_schedule_reaches_every_tier(name, options, schedules):
    assert run(name, **options).key_setup.schedules == schedules


def test_the_counter_moves_to_sram_when_tables_fill_scratch():
    result = run("rc4", tables="scratch", threads=8)
    assert "The tables fill scratch, so the barrier's counter is in SRAM." in result.notes


def test_the_chip_is_given_no_word_of_a_schedule():
    key = bytes(range(7, 23))
    schedule = find_algorithm("twofish").expand(Setup(key, False, 16))
    words = {word.to_bytes(4) for word in schedule["K"]}
    table = b"".join(word.to_bytes(4) for word in schedule["S0"][:4])

    def given(where):
        loads = prepare("twofish", {**SMALL, "key": key, "key_setup": where}).job.loads
        return b"".join(load.data for load in loads)

    host, chip = given("host"), given("me")
    assert table in host and all(word in host for word in words)
    assert key in chip and table not in chip and not any(word in chip for word in words)


@pytest.mark.parametrize(("name", "threads", "gain"), [("aes", 8, 1.2), ("idea", 8, 2), ("twofish", 8, 3)])
def test_sharing_the_work_is_quicker(name, threads, gain):
    options = {"decrypt": True, "mes": 8, "threads": 1, "keys": "shared"}
    alone, shared = run(name, **options).key_setup, run(name, **options, key_setup="me-parallel").key_setup
    assert (alone.threads, shared.threads) == (1, threads)
    assert alone.setup_cycles > gain * shared.setup_cycles


def test_the_hardware_barrier_takes_the_machines_latency():
    quick, slow = (
        run("idea", keys="shared", barrier="hardware", set={"links.barrier_latency": cycles}).key_setup
        for cycles in (100, 1100)
    )
    assert slow.barrier_cycles - quick.barrier_cycles == 2 * 1000  # before the copying, and after it
    assert slow.setup_cycles == quick.setup_cycles


@pytest.mark.parametrize("barrier", ["software", "hardware"])
def test_lockstep_gives_the_same_run(barrier):
    options = {"key_setup": "me-parallel", "barrier": barrier, "mes": 3}
    ahead, stepped = run("idea", **options), run("idea", **options, lockstep=True)
    assert (ahead.key_setup, ahead.mes) == (stepped.key_setup, stepped.mes)


def test_a_wrong_schedule_fails_the_run_and_names_the_word():
    prepared = prepare("rc6", {**SMALL, "key": "11" * 16, "tables": "K=sram"})
    loads = [replace(x, data=b"\x12" * 16) if x.data == b"\x11" * 16 else x for x in prepared.job.loads]
    result = simulate(replace(prepared, job=replace(prepared.job, loads=tuple(loads))))
    assert (result.verified, result.key_setup.verified) == (False, False)
    assert result.mismatch.startswith("after key set-up, word 0 of K, in SRAM, is ")


def test_the_report_and_the_json_divide_the_time(capsys):
    line = ["run", "idea", "--mes", "2", "--threads", "2", "--bytes", "16", "--opt", "all-unroll"]
    assert execute([*line, "--json"]) == 0
    host = json.loads(capsys.readouterr().out)
    assert host["key_setup"] == {
        "where": "host",
        "barrier": None,
        "schedules": 0,
        "threads": 0,
        "verified": None,
        "setup_cycles": 0,
        "barrier_cycles": 0,
        "bulk_cycles": host["cycles"],
    }
    assert execute([*line, "--key-setup", "me"]) == 0
    text, result = " ".join(capsys.readouterr().out.split()), run("idea")
    assert "4 schedules built by 4 threads, equal to the host's." in text
    assert f"Cycles: set-up {result.key_setup.setup_cycles:,} (" in text
    assert npemu.run(**result.workload, machine=result.machine) == result


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("md5", {"key_setup": "me"}, "does not apply to md5, which is a hash"),
        ("seal", {"key_setup": "me"}, "seal has no key set-up in microcode. There is one for 3des, aes, b"),
        ("blowfish", {"key_setup": "me-parallel"}, "Use --key-setup me. .* that of aes, idea, twofish"),
        ("aes", {"barrier": "hardware"}, "add --key-setup me"),
        ("aes", {"key_setup": "me", "parallel": "pipeline"}, "--parallel must be flow or block"),
        ("aes", {"key_setup": "chip"}, "--key-setup"),
    ],
)
def test_refusals_say_what_is_possible(name, options, message):
    with pytest.raises(UsageError, match=message):
        npemu.run(name, **options)


def test_a_profile_tells_the_set_up_from_the_rounds(capsys):
    assert (
        execute(["profile", "rc6", "--key-setup", "me", "--mes", "1", "--threads", "1", "--bytes", "256"])
        == 0
    )
    lines = {line.partition(":")[0] for line in capsys.readouterr().out.splitlines()}
    assert {"setup/rc6.uc", "microcode/rc6.uc"} <= lines and "entries.uc" not in lines
