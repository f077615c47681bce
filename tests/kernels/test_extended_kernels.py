"""The kernels on machines with other instructions: the same bytes, and the instructions really used."""

import os
import re
from pathlib import Path
from random import Random

import pytest
from chip import NAMES, STOCK, algorithm, planned, run
from test_every_algorithm import sample

from npemu.asm import disassemble
from npemu.ciphers import Algorithm, StreamFunction, Table
from npemu.errors import AssemblyError, UsageError
from npemu.machine import load_machine

SAMPLES = int(os.environ.get("NPEMU_SAMPLES", "1"))
SWITCHES = ("rotate", "rotate_xor", "mulmod", "sbox", "sbox_cache", "xbox")
CRYPTO = load_machine("ixp2800-crypto")
SMALL = {"mes": 1, "threads": 1, "size": 40, "opt": "all-unroll"}


def machine(*on, **fields):
    fields |= dict.fromkeys(on, True)
    return load_machine("ixp2800", {f"extensions.{name}": value for name, value in fields.items()})


def uses(made, instruction):
    return instruction in disassemble(made.images[0])


def busy(result):
    return result.cycles - result.counters["mes"][0]["idle"]


def cached(made):
    return [placed.table for placed in made.placement if placed.cached]


@pytest.mark.parametrize("name", NAMES)
def test_every_kernel_runs_without_rotates_and_with_every_extension(name):
    for subject in (machine(stock_rotates=False), CRYPTO):
        run(name, subject, **SMALL, decrypt=algorithm(name).kind == "block" and subject is CRYPTO)


@pytest.mark.parametrize(
    ("switch", "instruction", "name"),
    [
        ("rotate", "rol[", "rc5"),
        ("rotate_xor", "rorx[", "twofish"),
        ("mulmod", "mulmod[", "idea"),
        ("sbox", "sbox[", "mars"),
        ("sbox", "aliased", "rc4"),
        ("xbox", "xbox_append[", "des"),
    ],
)
def test_a_switch_alone_is_used_and_saves_cycles(switch, instruction, name):
    extended = run(name, machine(switch), **SMALL)
    assert uses(extended.plan, instruction)
    assert busy(extended) < busy(run(name, **SMALL))


@pytest.mark.parametrize("number", range(SAMPLES))
@pytest.mark.parametrize("name", [name for name in NAMES if algorithm(name).tables or SAMPLES > 1])
def test_a_seeded_machine_and_workload_match_the_reference(name, number):
    random = Random(f"extended {name} {number}")
    fields = {switch: random.random() < 0.7 for switch in (*SWITCHES, "stock_rotates")}
    subject = machine(**fields, sbox_cache_tables=random.choice([1, 4, 32]))
    options = sample(algorithm(name), random)
    try:
        run(name, subject, **options)
    except UsageError as refusal:
        run(name, subject, **options | {"tables": str(refusal).split("This fits: --tables ")[1]})


@pytest.mark.parametrize(
    ("name", "parallel"),
    [("des", "fork-join"), ("aes", "fork-join"), ("sha1", "helper"), ("idea", "block"), ("aes", "pipeline")],
)
def test_the_parallel_forms_run_with_every_extension_and_no_stock_rotates(name, parallel):
    subject = machine(*SWITCHES, stock_rotates=False)
    run(
        name,
        subject,
        **SMALL | {"mes": 4, "parallel": parallel, "mode": "ctr" if parallel == "block" else None},
    )


@pytest.mark.parametrize("tier", ["scratch", "sram", "dram"])
def test_the_cache_takes_four_of_five_tables_and_fills_each_sector_once(tier):
    result = run("aes", CRYPTO, **SMALL | {"size": 1024, "tables": tier})
    assert cached(result.plan) == ["T0", "T1", "T2", "T3"]
    assert any("does not hold T4" in note for note in result.plan.notes)
    reads = {name: region["reads"] for name, region in result.counters["regions"].items()}
    assert [reads[f"T{number}"] for number in range(5)] == [32, 32, 32, 32, 65 * 16]


def test_the_cache_is_left_alone_where_it_would_thrash():
    options = {"mes": 1, "size": 0, "opt": "all-unroll", "tables": "sram", "keys": "per-flow"}
    assert cached(planned("blowfish", CRYPTO, threads=2, **options)) == ["S0", "S1"]
    assert cached(planned("blowfish", CRYPTO, threads=8, **options)) == []
    assert cached(planned("blowfish", CRYPTO, threads=1, flows=2, **options)) == []
    assert cached(planned("blowfish", CRYPTO, threads=8, **options | {"keys": "shared"})) == [
        "S0",
        "S1",
        "S2",
        "S3",
    ]
    assert cached(planned("rc4", CRYPTO, threads=1, **options)) == []


def stream(tmp_path, body, expected, **fields):
    """A stream cipher whose keystream repeats what `body` leaves in the block, given x = 0x9abc1234."""
    source = tmp_path / "probe.uc"
    source.write_text(
        "#macro stream_start(iv)\n#endm\n#macro stream_block(block)\n.begin\n.reg x y\n"
        f"load_constant(x, 0x9abc1234)\n{body}\n.end\n#endm\n"
    )
    keystream = b"".join(word.to_bytes(4, "big") for word in expected)
    reference = StreamFunction(lambda key, iv, length: (keystream * length)[:length])
    fields = {"schedule": lambda setup: {}} | fields
    return Algorithm(
        name="probe",
        kind="stream",
        source=source,
        block_bytes=8,
        key_bytes=(16,),
        reference=reference,
        **fields,
    )


REVERSED = "".join(f"permute_bit({bit})\n" for bit in range(32))
MACROS = {
    "rotl(block[0], x, 4)\nrotr(block[1], x, 4)": (0xABC12349, 0x49ABC123),
    "immed[y, 36]\nrotl_by(block[0], x, y)\nrotr_by(block[1], x, y)": (0xABC12349, 0x49ABC123),
    "immed[y, 32]\nrotl_by(block[0], x, y)\nrotr_by(block[1], x, y)": (0x9ABC1234, 0x9ABC1234),
    "immed[y, 15]\nrotl_xor(y, x, 4)\nmove(block[0], y)\nswap_bytes(block[1], x)": (0xABC12346, 0x3412BC9A),
    "immed[y, 6]\nshift_pair(block[0], y, x, 8)\nrotl_alu(block[1], y, OR, x, 4)": (0x069ABC12, 0xABC1234F),
    f"{REVERSED}permute(block[0], x)\nimmed[block[1], 0]\nrotl_field(block[1], 0011, x, 4)": (
        0x2C483D59,
        0x2349,
    ),
}


@pytest.mark.parametrize("body", MACROS, ids=range(len(MACROS)))
def test_a_macro_has_one_meaning_on_every_machine(tmp_path, body):
    probe = stream(tmp_path, body, MACROS[body], switches=())
    for subject in (STOCK, CRYPTO, machine(stock_rotates=False), machine("rotate", stock_rotates=False)):
        run(probe, subject, **SMALL)


def test_a_short_permutation_is_refused(tmp_path):
    with pytest.raises(AssemblyError, match=re.escape("list exactly 32 bits")):
        planned(stream(tmp_path, "permute_bit(3)\npermute(block[0], x)", ()), **SMALL)


@pytest.mark.parametrize("tier", ["local", "sram"])
def test_sbox_reads_a_part_of_a_table_and_an_index_of_any_width(tmp_path, tier):
    body = "lookup(block[0], B, T, x, 2, 4, 272)\nlookup(block[1], B, T, x, 21)"
    contents = {"T": range(1000, 1512)}
    expected = (1000 + 272 + 0xD, 1000 + 0x0D5)
    probe = stream(tmp_path, body, expected, tables=[Table("T", 512)], schedule=lambda setup: contents)
    assert uses(run(probe, CRYPTO, **SMALL, tables=tier).plan, f"{tier},")


def test_a_table_that_changes_is_read_past_the_cache_and_then_synchronised(tmp_path):
    body = """
        .reg $new
        .sig written
        lookup(y, B, T, x, 0)
        tables_changing()
        alu[$new, --, B, x]
        immed[y, (4 * 0x34)]
        scratch[write, $new, y, _BASE_T, 1], ctx_swap[written]
        lookup(block[0], B, T, x, 0)
        lookups_done()
        tables_changed()
        lookup(block[1], B, T, x, 0)"""
    fields = {"tables": [Table("T", 256)], "schedule": lambda setup: {"T": range(256)}}
    probe = stream(tmp_path, body, (0x9ABC1234, 0x9ABC1234), **fields)
    assert cached(run(probe, CRYPTO, **SMALL, tables="scratch").plan) == ["T"]


def test_the_worked_example_quotes_the_source():
    root = Path(__file__).parents[2]
    steps = (root / "docs/extensions.md").read_text().split("## Adding an instruction")[1]
    files = ["asm/isa.py", "machine/schema.py", "microcode/lib/arithmetic.uc"]
    paths = [*(root / "tools/npemu" / name for name in files), *(root / "emulator/isa").iterdir()]
    source = " ".join(" ".join(path.read_text().split()) for path in paths)
    quoted = re.findall(r"```\w*\n(.*?)```", steps, re.DOTALL)
    assert len(quoted) >= 6
    assert [code for code in quoted if " ".join(code.split()) not in source] == []


@pytest.mark.parametrize("name", ["des", "idea", "mars", "rc6", "aes"])
def test_key_set_up_on_the_chip_needs_no_rotates(name):
    run(name, machine("sbox", "sbox_cache", stock_rotates=False), **SMALL, key_setup="me", tables="sram")
