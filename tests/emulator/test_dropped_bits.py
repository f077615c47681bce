"""Address bits that the chip ignores, or ORs where a sum was meant. Each warns, even in a strict run."""

from dataclasses import replace

import pytest
from rig import job_for, preset, run

from npemu.emulator import Session

START = ".reg a r $x $$y[2]\n.sig s\n"
WAIT = "sig_done[s]\nctx_arb[s]"


def warned(code, **options):
    """The same on both paths: the log, and each warning's kind, word, count and operands."""
    fast, stepped = (
        run(START + code, strict=True, lockstep=lockstep, **options) for lockstep in (False, True)
    )
    assert (fast.log, fast.counters) == (stepped.log, stepped.counters)
    return fast.log, [
        (raw["kind"], raw["pc"], raw["count"], raw["operands"]) for raw in fast.counters["hazards"]
    ]


COMMANDS = {
    "scratch[read, $x, a, 0, 1]": 4,
    "scratch[incr, --, a, 0]": 4,
    "scratch[put, $x, a, 0, 1]": 4,
    "scratch[get, $x, a, 0, 1]": 4,
    "sram[read, $x, a, 0, 1]": 4,
    "sram[write, $x, a, 0, 1]": 4,
    "sram[add, $x, a, 0]": 4,
    "dram[read, $$y[0], a, 0, 1]": 8,
    "dram[write, $$y[0], a, 0, 1]": 8,
    "local_csr_wr[ACTIVE_LM_ADDR_0, a]": 4,
    "local_csr_wr[INDIRECT_LM_ADDR_1, a]": 4,
}


@pytest.mark.parametrize(("command", "alignment"), COMMANDS.items())
def test_every_unaligned_address_is_found(command, alignment):
    def found(address):
        _, warnings = warned(
            f"immed[$x, 1]\nimmed[$$y[0], 1]\nimmed[$$y[1], 1]\nimmed[a, {address}]\n{command}"
        )
        return [(kind, pc, operands["address"], operands["used"]) for kind, pc, _, operands in warnings]

    assert found(16 + alignment // 2) == [("unaligned", 4, 16 + alignment // 2, 16)]
    assert found(16 + alignment) == []


@pytest.mark.parametrize(
    ("code", "address", "used"),
    [
        (f"immed[a, 0x4a01]\ncap[read, $x, a, 0, 1], {WAIT}", 0x4A01, 0x4A00),
        (f"immed[$x, 0x300]\ncap[write, $x, scratch_ring_base_2], {WAIT}", 0x300, 0x200),
        (f"immed[$x, 5]\ncap[write, $x, scratch_ring_tail_2], {WAIT}", 5, 4),
    ],
)
def test_csrs_drop_bits_too(code, address, used):
    _, [(kind, pc, _, operands)] = warned(code)
    assert (kind, pc, operands["address"], operands["used"]) == ("unaligned", 1, address, used)


def test_an_unaligned_read_gets_the_word_below():
    code = f"immed[a, 7]\nsram[read, $x, a, 0, 1], {WAIT}\nout($x)"
    assert warned(code, loads=[preset("sram", 0, 10, 11, 12)])[0] == [11]


def test_a_pointer_that_keeps_its_byte_index_drops_nothing():
    assert warned("immed[a, 6]\nlocal_csr_wr[ACTIVE_LM_ADDR_0_BYTE_INDEX, a]")[1] == []


def test_only_trusted_words_go_unreported():
    job = job_for(
        START + "immed[a, 2]\n" + "local_csr_wr[ACTIVE_LM_ADDR_0, a]\nscratch[incr, --, a, 0]\n" * 3
    )
    with Session(replace(job, programs=(replace(job.programs[0], trusted=((2, 4), (6, 99))),))) as session:
        session.run()
        assert [raw["pc"] for raw in session.counters()["hazards"]] == [1, 4, 5]


@pytest.mark.parametrize(("pointer", "offset", "value"), [(68, 1, 1), (72, 3, 3), (76, 6, 7)])
def test_an_offset_that_is_not_added(pointer, offset, value):
    code = f"local_csr_wr[ACTIVE_LM_ADDR_0, {pointer}]\nnops(3)\nalu[r, --, B, *l$index0[{offset}]]\nout(r)"
    log, [(kind, pc, count, operands)] = warned(code, threads=3, loads=[preset("local", 64, *range(16))])
    assert (log, kind, pc, count) == ([value], "lm-offset", 4, 3)
    assert (operands["used"], operands["meant"]) == (64 + 4 * value, pointer + 4 * offset)


def test_a_store_is_checked_and_an_offset_that_adds_is_not_reported():
    code = "local_csr_wr[ACTIVE_LM_ADDR_0, 72]\nnops(3)\nalu[*l$index0[{}], --, B, 9]"
    assert [kind for kind, *_ in warned(code.format(2))[1]] == ["lm-offset"]
    assert warned(code.format(5))[1] == []
