"""C gives the right values. The programs check themselves against constants worked out by hand."""

import hashlib
from pathlib import Path

import pytest

import fuzz_c
import npemu

PROGRAMS = Path(__file__).with_name("programs")


def failing_line(name, **options):
    result = npemu.run(PROGRAMS / f"{name}.c", strict=True, **options)
    assert not result.warnings
    return result.returns[0].value


@pytest.mark.parametrize("level", [0, 2])
@pytest.mark.parametrize("name", ["arithmetic", "data", "control", "crowded", "intrinsics"])
def test_the_language(name, level):
    assert failing_line(name, optimize=level) == 0


@pytest.mark.parametrize("tier", ["__scratch", "__sram", "__dram"])
def test_parts_of_words_in_each_tier(tier):
    assert failing_line("data", defines={"TIER": tier}, optimize=1) == 0


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("intrinsics", {"machine": "ixp2800-crypto"}),
        ("arithmetic", {"set": {"extensions.stock_rotates": False}}),
        ("crowded", {"set": {"me.csr_delay": 6, "links.nn_latency": 9}, "threads": 8}),
    ],
)
def test_other_machines(name, options):
    assert failing_line(name, **options) == 0


def test_a_portable_hash_in_two_files():
    result = npemu.run(
        PROGRAMS / "digest.c",
        sources=[PROGRAMS / "sha256.c"],
        include_dirs=[PROGRAMS],
        defines={"MESSAGE": '"abc"'},
        dump=["digest"],
        strict=True,
    )
    assert (result.dumps[0].name, result.dumps[0].hex) == ("digest", hashlib.sha256(b"abc").hexdigest())
    assert not result.warnings


@pytest.mark.parametrize("seed", [5, 9])
def test_random_programs_agree_with_the_host(seed, tmp_path):
    assert fuzz_c.check(fuzz_c.generate(seed, tmp_path), seed) == "agrees"
