"""The tuned kernels give the reference's bytes, in the cycles that docs/kernels.md promises."""

import os
from dataclasses import replace
from random import Random

import pytest

import npemu
from npemu.ciphers import builtin_names, find_algorithm
from npemu.ciphers.tuned import tuning_of
from npemu.errors import UsageError
from npemu.native import microcode_path

TUNED = [name for name in builtin_names() if tuning_of(find_algorithm(name)).kernel]
SAMPLES = int(os.environ.get("NPEMU_SAMPLES", "0"))  # more than none makes this a soak test


def run(name, **options):
    result = npemu.run(name, kernel="tuned", strict=True, **options)
    assert result.verified, result.mismatch
    assert result.warnings == []
    return result


def tuned(name, **options):
    result = run(name, **options)
    assert result.title.endswith(", tuned"), result.notes
    return result


def tiers(result):
    return {row.table: row.tier for row in result.placement}


# The first six have targets: 530, 1,020, 695, 720, 2,100 and 1,100. For the rest, the classic code's best
# is in the comment.
MOST_CYCLES = {
    "md5": 525,
    "sha1": 985,
    "des": 485,
    "aes": 555,
    "sha256": 2088,
    "chacha20": 1012,
    "3des": 1320,
    "idea": 385,  # 479
    "mars": 660,  # 814
    "blowfish": 270,  # 372
    "twofish": 590,  # 703
    "rc4": 120,  # 228
    "seal": 92,  # 140
    "chacha20-poly1305": 1880,  # 1,918
}


@pytest.mark.parametrize("name", TUNED)
def test_cycles_a_block_on_one_me(name):
    """Over the whole run, so start-up, key loads and a second flow on a thread all count."""
    algorithm = find_algorithm(name)
    result = tuned(name, mes=1, bytes="8K")
    blocks = result.flows * (
        8192 // algorithm.block_bytes + (algorithm.kind != "stream")
    )  # one more is padding
    assert result.cycles / blocks <= MOST_CYCLES[name]


def test_aes_passes_its_target_of_3500_mbps_with_a_key_for_each_flow():
    result = tuned("aes")
    assert (result.flows, result.workload["keys"], result.workload["mode"]) == (128, "per-flow", "cbc")
    assert result.throughput_mbps > 4900
    assert tiers(result) == {"T": "local", "K": "registers"}
    assert result.notes == ["This is the tuned code, with 4 threads an ME and bursts of 64 bytes."]


def test_a_table_in_sram_is_read_from_every_channel():
    result = tuned("blowfish", bytes=256)
    assert tiers(result)["S3"] == "sram"
    busy = [channel.utilization for channel in result.memories["sram"].channels]
    assert min(busy) > 0.9 * max(busy)


@pytest.mark.parametrize("name", [name for name in TUNED if find_algorithm(name).kind == "block"])
def test_decryption_gives_the_published_plaintext(name, tmp_path):
    vector = find_algorithm(name).vectors[-1]
    (tmp_path / "in").write_bytes(bytes.fromhex(vector.output))
    result = tuned(name, inputs=[tmp_path / "in"], key=vector.key, mode="ecb", no_pad=True, decrypt=True)
    assert result.outputs[0].hex == vector.input


@pytest.mark.parametrize(
    ("name", "options", "keys"),
    [
        ("aes", {"threads": 8, "decrypt": True}, "registers"),
        ("aes", {"key": "2b" * 24, "mode": "ctr"}, "registers"),
        ("aes", {"key": "2b" * 32, "threads": 8}, "local"),
        ("aes", {"tables": "K=dram", "burst": 8, "opt": "all-async"}, "dram"),
        ("aes", {"mode": "icbc", "chains": 5, "parallel": "block"}, "registers"),
        ("des", {"mode": "ctr", "parallel": "pipeline", "mes": 3}, "local"),
        ("idea", {"key": "00" * 16, "threads": 5}, "local"),  # every subkey stands for 65536
    ],
)
def test_round_keys_in_each_place(name, options, keys):
    assert tiers(tuned(name, **{"mes": 1, "flows": 9, "bytes": 100} | options))["K"] == keys


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("rc5", {}, "rc5 has no tuned kernel"),
        (microcode_path() / "examples" / "xtea.py", {}, "xtea has no tuned kernel"),
        ("rc4", {"threads": 3}, "S (3 copies) needs 3,072 B of local memory"),
        ("rc4", {"set": {"me.csr_delay": 2}}, "me.csr_delay of 3"),
        ("rc4", {}, "the flows are too short"),
        ("rc4", {"key_setup": "me"}, "needs --key-setup host"),
        ("blowfish", {"tables": "sram"}, "it needs S01 in local memory, not SRAM"),
        ("md5", {"parallel": "helper", "mes": 2, "threads": 2}, "no code for --parallel helper"),
    ],
)
def test_the_classic_code_stands_in_and_says_why(name, options, reason):
    result = run(name, **{"mes": 1, "bytes": 64} | options)
    assert result.title.endswith(", classic code")
    assert reason in result.notes[0]
    assert "This is the classic code" in result.notes[0]
    assert result.workload["burst"] == 64


def test_a_placement_that_neither_code_can_take_is_refused():
    with pytest.raises(UsageError, match=r"it needs T in local memory, not SRAM.*no table 'T'"):
        run("aes", tables="T=sram")
    with pytest.raises(UsageError, match=r"^--tables cache: 'cache' is not a tier"):
        run("aes", tables="cache")


def test_a_users_algorithm_never_gets_the_kernel_of_its_namesake(tmp_path):
    assert tuning_of(replace(find_algorithm("aes"), source=tmp_path / "aes.uc")).kernel is None


def test_it_does_a_classic_runs_work_and_repeats_from_its_record():
    result = tuned("rc4", mes=1, bytes=300)
    assert (result.workload["threads"], result.workload["burst"]) == (2, 64)
    assert result.outputs == npemu.run("rc4", mes=1, bytes=300).outputs
    assert npemu.run(**result.workload, machine=result.machine) == result


def test_the_list_says_which_algorithms_are_tuned():
    kernels = {row.name: row.kernels for row in npemu.algorithms()}
    assert {name for name in kernels if "tuned" not in kernels[name]} == {"rc5", "rc6", "sha512"}
    assert (kernels["aes"], kernels["mars"]) == (
        ["classic", "tuned", "compiled", "offload"],
        ["classic", "tuned"],
    )


def test_a_profile_counts_in_cycles_a_block():
    profile = npemu.profile("aes", kernel="tuned", mes=1)
    rounds = next(row for row in profile.macros if row.macro == "aes_round")
    assert rounds.cycles / profile.blocks == 9 * 52
    assert all(row.library for row in profile.macros if row.macro.startswith("_"))


def test_a_profile_by_tier_does_not_pass_off_the_classic_code_as_tuned():
    rows = npemu.profile("rc4", kernel="tuned", mes=1, flows=1, bytes=16, tiers=True).tiers
    assert [row.tables for row in rows if row.reason is None] == ["auto", "local"]


def sample(algorithm, random):
    options = {
        "mes": random.choice([1, 2, 5]),
        "threads": random.choice([None, None, 1, 2, 3, 5, 8]),
        "flows": random.choice([1, 3, 17]),
        "bytes": random.choice([0, 1, 15, 16, 55, 64, 130, 1100]),
        "burst": random.choice([None, None, 8, 16, 48, 64]),
        "opt": random.choice(["all", "all", "none", "generic", "memory"]),
        "seed": random.randrange(1000),
    }
    if algorithm.kind != "hash":
        options |= {"decrypt": random.random() < 0.5, "keys": random.choice([None, "per-flow", "shared"])}
        if random.random() < 0.3:
            options["key"] = random.randbytes(random.choice(algorithm.key_bytes))
    if algorithm.modes:
        options["mode"] = random.choice(algorithm.modes)
        options["tables"] = random.choice(["auto", "auto", "K=scratch", "K=sram", "K=dram"])
        if options["mode"] == "icbc":
            options |= {"chains": 3, "burst": None}
        if options["mode"] not in ("cbc", "gcm"):
            options["parallel"] = random.choice(["flow", "block"])
    return options


@pytest.mark.parametrize("name", TUNED if SAMPLES else ["mars", "seal"])
def test_seeded_samples_match_the_reference(name):
    for number in range(SAMPLES or 1):
        run(name, **sample(find_algorithm(name), Random(f"{name} {number}")))
