"""Hazards, faults and deadlocks: that each is found, and blamed on the right word and cycle."""

from dataclasses import replace

import pytest
from rig import job_for, message_of, preset, run

from npemu.emulator import Program, Session

START = ".reg a r $x $y\n.sig s\nimmed[a, 0]\nimmed[$x, 1]\n"

HAZARDS = {
    "early-read": (START + "scratch[read, $x, a, 0, 1], sig_done[s]\nout($x)\nctx_arb[s]", 3, 3),
    "early-overwrite": (START + "scratch[write, $x, a, 0, 1], sig_done[s]\nimmed[$x, 2]\nctx_arb[s]", 3, 3),
    "early-pointer": (START + "local_csr_wr[T_INDEX, 4]\nnop\nnop\nout(*$index)", 5, 5),
    "early-crc": (START + "crc_be[crc_32, r, a]\nout_csr(CRC_REMAINDER)", 3, 3),
    "lost-signal": (
        START
        + "scratch[read, $x, a, 0, 1], sig_done[s]\nnop\n"
        + "scratch[read, $y, a, 0, 1], sig_done[s]\nnops(200)\nctx_arb[s]",
        4,
        104,
    ),
}


@pytest.mark.parametrize("kind", HAZARDS)
def test_a_hazard_warns_and_stops_a_strict_run(kind):
    source, pc, cycle = HAZARDS[kind]
    (hazard,) = run({5: source}).counters["hazards"]
    assert (hazard["kind"], hazard["me"], hazard["pc"], hazard["cycle"]) == (kind, 5, pc, cycle)
    assert run({5: source}, strict=True, expect="fault").stop["fault"] == hazard


@pytest.mark.parametrize(
    ("write", "use", "between", "kind"),
    [
        ("local_csr_wr[CRC_REMAINDER, a]", "crc_be[crc_32, r, a]", 3, "early-crc"),
        ("local_csr_wr[CSR_CTX_POINTER, 3]", "local_csr_wr[INDIRECT_LM_ADDR_0, 8]", 3, "early-pointer"),
        ("local_csr_wr[BYTE_INDEX, 1]", "byte_align_be[r, a]", 3, "early-pointer"),
        (".init_nn_mode self\n.reg n$n\nimmed[n$n, 5]", "out(n$n)", 5, "early-read"),
    ],
)
def test_each_delay_is_a_hazard_up_to_its_last_cycle(write, use, between, kind):
    assert run(f"{START}{write}\nnops({between - 1})\n{use}").hazards == [kind]
    assert run(f"{START}{write}\nnops({between})\n{use}").hazards == []


def test_hazards_behave_as_silicon_would():
    assert run(HAZARDS["early-read"][0], loads=[preset("scratch", 0, 7)]).log == [0]
    assert run(HAZARDS["early-overwrite"][0], dumps=[("scratch", 0, 1)]).dumps == [[2]]


def test_repeats_of_a_hazard_are_counted():
    (hazard,) = run(HAZARDS["early-read"][0], threads=5).counters["hazards"]
    assert (hazard["count"], hazard["context"]) == (5, 0)


@pytest.mark.parametrize(
    ("address", "code", "kind", "words"),
    [
        (
            0x3FFC,
            "scratch[read, $x[0], a, 0, 2], ctx_swap[s]",
            "bad-address",
            "8 bytes at 0x3ffc lie outside scratch",
        ),
        (0x4400_0000, "sram[read, $x[0], a, 0, 1], ctx_swap[s]", "bad-address", "outside SRAM"),
        (0x8000_0000, "dram[read, $x[0], a, 0, 1], sig_done[s]", "bad-address", "outside RDRAM"),
        (64, "scratch[get, $x[0], a, 0, 1], ctx_swap[s]", "bad-address", "no scratch ring"),
        (0x1234, "cap[read, $x[0], a, 0, 1], ctx_swap[s]", "bad-address", "no CSR"),
        (0x8000 | 9 << 10, "cap[read, $x[0], a, 0, 1], ctx_swap[s]", "bad-address", "names no ME"),
        (2560, "local_csr_wr[ACTIVE_LM_ADDR_0, a]\nnops(3)\nout(*l$index0)", "bad-address", "word 640"),
        (0, "pci[read, $x[0], a, 0, 1], ctx_swap[s]", "not-modelled", "the PCI unit"),
        (0, "pci[read, $x[0], a, 0, 1], ctx_swap[s]", "not-modelled", "PCI"),
        (0, "sram[dequeue, $x[0], a, 0], ctx_swap[s]", "not-modelled", "queue arrays"),
        (900, "rtn[a]", "end-of-code", "word 900"),
    ],
)
def test_faults(address, code, kind, words):
    fault = run(f".reg a $x[2]\n.sig s\nconstant(a, {address})\n{code}", expect="fault").stop["fault"]
    assert fault["kind"] == kind
    assert words in message_of(fault)


@pytest.mark.parametrize(
    ("words", "kind"),
    [((0xF0000C0300,), "end-of-code"), ((), "end-of-code"), ((0xFFFFFFFFFF,), "illegal-instruction")],
)
def test_words_that_are_no_program(words, kind):
    with Session(replace(job_for("nop"), programs=(Program(0, words),))) as session:
        assert session.run()["fault"]["kind"] == kind


def test_the_earliest_fault_wins_and_every_me_is_shown_at_its_cycle():
    def failing_after(cycles):
        return f".reg a\nimmed[a, 999]\nnops({cycles - 1})\nrtn[a]"

    ran = run({0: failing_after(300), 1: "out(1)\n" * 200, 2: failing_after(50)}, expect="fault")
    assert (ran.stop["fault"]["me"], ran.stop["cycle"], len(ran.logs[1])) == (2, 50, 50)


def test_a_strict_run_stops_at_a_lost_signal_that_is_noticed_long_afterwards():
    source, _, cycle = HAZARDS["lost-signal"]
    fault = run({0: source, 8: source}, strict=True, expect="fault").stop["fault"]
    assert (fault["kind"], fault["me"]) == ("lost-signal", 0)
    assert cycle <= fault["cycle"] <= cycle + 4  # the two MEs share scratch


def test_a_deadlock_shows_what_each_thread_waits_for():
    ran = run(
        ".sig s\n.addr s 9\n.set_sig s\nbr=ctx[0, end#]\nctx_arb[s]\nend#:", threads=2, expect="deadlock"
    )
    first, second = ran.states[0]["contexts"][:2]
    assert first["state"] == "killed"
    assert (second["state"], second["waits_for"], second["swap_pc"]) == ("sleeping", [9], 1)
    assert ran.stop["cycle"] == 10


def test_an_endless_loop_meets_the_limit_exactly():
    ran = run("again#: nop\nbr[again#]", max_cycles=1003, expect="cycle-limit")
    assert (ran.me["executing"], ran.me["aborted"]) == (502, 501)


def test_a_program_that_ends_on_the_limit_has_finished():
    assert run("nop", max_cycles=4).stop["cycle"] == 4
    run("nop", max_cycles=3, expect="cycle-limit")


def test_a_run_lasts_until_its_writes_have_landed():
    ran = run(".reg a $x\nimmed[a, 0]\nimmed[$x, 5]\nsram[write, $x, a, 0, 1]", dumps=[("sram", 0, 1)])
    # Issued in cycle 2 and pulled by 54, it takes the SRAM clock from 56 to 63.
    assert (ran.dumps, ran.stop["cycle"]) == ([[5]], 63)


@pytest.mark.parametrize("lockstep", [False, True])
def test_a_cancelled_timer_does_not_hide_a_deadlock(lockstep):
    source = """
        .reg a $x
        .sig s never
        immed[a, 50000]
        local_csr_wr[ACTIVE_CTX_FUTURE_COUNT, a]
        local_csr_wr[ACTIVE_FUTURE_COUNT_SIGNAL, 9]
        immed[a, 0]
        sram[read, $x, a, 0, 1], ctx_swap[s]
        local_csr_wr[ACTIVE_FUTURE_COUNT_SIGNAL, 0]
        .set_sig never
        ctx_arb[never]"""
    assert run(source, expect="deadlock", max_cycles=5000, lockstep=lockstep).stop["cycle"] < 200
