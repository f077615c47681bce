"""The optional instructions: their values, their cycles, and their absence."""

from dataclasses import replace

import pytest
from rig import job_for, message_of, preset, run

from npemu.asm import assemble_text, disassemble
from npemu.emulator import Session
from npemu.errors import AssemblyError
from npemu.machine import load_machine

ALL = {
    f"extensions.{name}": True for name in ("rotate", "rotate_xor", "mulmod", "sbox", "sbox_cache", "xbox")
}
TABLE = [1000 + index for index in range(256)]


def positions(*bits):
    return sum(bit << 5 * place for place, bit in enumerate(bits))


def result_and_cycles(code, x, y, settings=None, **options):
    source = f".reg x y r\nconstant(x, {x})\nconstant(y, {y})\n{code}\nout(r)"
    ran = run(source, settings=ALL | (settings or {}), strict=True, **options)
    return ran.log[0], ran.stop["cycle"] - 8


@pytest.mark.parametrize(
    ("code", "x", "y", "value", "cycles"),
    [
        ("rol[r, x, y]", 0x12345678, 36, 0x23456781, 1),
        ("ror[r, x, y]", 0x12345678, 8, 0x78123456, 1),
        ("rol[r, x, y]", 0x12345678, 0, 0x12345678, 1),
        ("alu[r, --, B, y]\nrolx[r, x, 4]", 0x12345678, 0xFF, 0x2345677E, 2),
        ("alu[r, --, B, y]\nrorx[r, x, 4]", 0x12345678, 0xFF, 0x81234598, 2),
        ("mulmod[r, x, y]", 0xAB0003, 0xCD8000, 3 * 0x8000 - 65537, 4),
        ("mulmod[r, x, y]", 0, 0, 1, 4),
        ("mulmod[r, x, y]", 0, 2, 65535, 4),
        ("mulmod[r, x, y]", 256, 256, 0, 4),
        ("xbox[r, x, y]", 0x80000005, positions(31, 1, 2, 2, 30, 0), 0b101101, 1),
        (
            "xbox[r, x, y]\nxbox_append[r, x, 1]",
            0x80000005,
            positions(31, 1, 2, 2, 30, 0),
            0b101101_111110,
            2,
        ),
        ("sbox[r, local, 1, x, 2]", 0x11223344, 0, 1000 + 0x22, 2),
        ("sbox[r, local, y, x, 0], aliased", 0x11223344, 1, 1000 + 0x44, 2),
    ],
)
def test_value_and_cycles(code, x, y, value, cycles):
    assert result_and_cycles(code, x, y, loads=[preset("local", 1024, *TABLE)]) == (value, cycles)


def test_rolx_keeps_its_result_in_the_register_that_it_read():
    code = ".reg t\nalu[t, x, +, 1]\nalu[r, --, B, y]\nimmed[x, 3]\nrolx[r, t, 4]\nrolx[r, x, 8]"
    assert result_and_cycles(code, 1, 0xF000)[0] == 0xF320


def test_latencies_are_fields():
    assert result_and_cycles("rol[r, x, y]", 1, 1, {"extensions.rotate_latency": 3}) == (2, 3)


def test_the_cache_fills_a_sector_at_a_time():
    def lookups(*indices):
        code = "".join(f"sbox[r, scratch, y, {index}, 0]\n" for index in indices)
        return result_and_cycles(code.rstrip(), 0, 2, loads=[preset("scratch", 2048, *TABLE)])

    # A read of eight words takes 100 cycles, and 2 more for each further word in scratch and on the bus.
    assert lookups(9) == (1009, 129)
    assert lookups(9, 15) == (1015, 130)
    assert lookups(9, 15, 16, 8) == (1008, 260)


def test_the_cache_hides_stores_until_a_sync_unless_the_load_is_aliased():
    look = "sbox[r, sram, zero, 0, 0]{}\nout(r)\n"
    store = "immed[$x, {}]\nsram[write, $x, zero, 0, 1], ctx_swap[s]\n"
    source = ".reg r zero $x\n.sig s\nimmed[zero, 0]\n" + look.format("") + store.format(5) + look.format("")
    source += "sbox_sync\n" + look.format("") + store.format(6) + look.format(", aliased")
    ran = run(source, settings=ALL)
    assert ran.log == [0, 0, 5, 6]
    assert ran.me["stalled"] == ran.me["stalled_by"]["sbox-miss"] > 3 * 130


@pytest.mark.parametrize("lockstep", [False, True])
def test_a_miss_reads_its_operands_once(lockstep):
    source = """
        .reg a r $x
        immed[a, 0]
        nops(20)
        scratch[read, $x, a, 0, 1]
        sbox[r, scratch, 2, $x, 0]      // too early: the index is still 0, and becomes 200 during the miss
        out(r)
    """
    loads = [preset("scratch", 0, 200), preset("scratch", 2048, *TABLE)]
    ran = run(source, settings=ALL | {"me.command_fifo_depth": 1}, loads=loads, lockstep=lockstep)
    assert (ran.log, [hazard["count"] for hazard in ran.counters["hazards"]]) == ([1000], [1])


def test_a_fifth_table_replaces_the_one_used_longest_ago():
    def misses(*tables):
        code = "".join(f"sbox[r, scratch, {table}, r, 0]\n" for table in tables)
        return run(f".reg r\nimmed[r, 0]\n{code}", settings=ALL).counters["memories"]["scratch"]["reads"]

    assert misses(0, 1, 2, 3, 0, 4, 0) == 5
    assert misses(0, 1, 2, 3, 0, 4, 1) == 6


NEEDS = {
    "rol[r, x, 1]": "rotate",
    "ror[r, x, 1]": "rotate",
    "rolx[r, x, 1]": "rotate_xor",
    "mulmod[r, x, 1]": "mulmod",
    "xbox_append[r, x, 1]": "xbox",
    "sbox[r, local, 0, x, 3]": "sbox",
    "sbox_sync": "sbox",
    "sbox[r, dram, 200, x, 1], aliased": "sbox_cache",
    "alu_shf[r, --, B, x, <<rot3]": "stock_rotates",
    "ld_field[r, 0001, x, >>rot8]": "stock_rotates",
    "dbl_shf[r, r, x, >>3]": "stock_rotates",
}


@pytest.mark.parametrize("code", NEEDS)
def test_a_machine_without_the_switch_refuses_the_source_and_the_word(code):
    switch = f"extensions.{NEEDS[code]}"
    source = f".reg r x\nimmed[r, 0]\nimmed[x, 0]\n{code}"
    with pytest.raises(AssemblyError, match=f"needs a machine with {switch}\\b"):
        job_for(source, settings=ALL | {switch: False})
    job = replace(job_for(source, settings=ALL), machine=load_machine("ixp2800", ALL | {switch: False}))
    with Session(job) as session:
        assert f"{switch} = true" in message_of(session.run()["fault"])


def test_they_disassemble_to_the_same_words():
    machine = load_machine("ixp2800-crypto")
    source = ".reg r x\nimmed[r, 0]\nimmed[x, 0]\n" + "\n".join(NEEDS)
    image = assemble_text(source, name="a.uc", machine=machine, cache=False)
    text = disassemble(image)
    assert all(f"like {name}[" in text for name in ("rol", "rorx", "mulmod", "sbox", "xbox_append"))
    assert assemble_text(text, name="b.uc", cache=False).words == image.words
