"""Cycles within one ME, against the rules of docs/timing.md."""

import pytest
from rig import preset, run


def cycles_of(code, **options):
    return run(
        f".reg before after x\nimmed[x, 1]\nalu[--, --, B, 0]\n"
        f"clock(before)\n{code}\nclock(after)\nout(before)\nout(after)",
        **options,
    ).log


@pytest.mark.parametrize(
    ("code", "cycles"),
    [
        ("nop\nalu[x, x, +, 1]\nalu[x, x, +, 1]", 3),
        ("br[on#]\nnop\non#:", 3),
        ("br[on#], defer[1]\nnop\nnop\non#:", 3),
        ("br[on#], defer[2]\nnop\nnop\nnop\non#:", 3),
        ("br=ctx[0, on#]\nnop\non#:", 3),
        ("beq[on#]\nnop\non#:", 4),
        ("beq[on#], defer[3]\nnops(3)\nnop\non#:", 4),
        ("bne[on#]\nnop\non#:", 2),
        ("br_bset[x, 0, on#]\nnop\non#:", 5),
        ("br=byte[x, 0, 1, on#], defer[3]\nnops(3)\nnop\non#:", 5),
        ("br_inp_state[NN_EMPTY, on#]\nnop\non#:", 5),
        ("jump[x, base#], targets[base#, on#]\nbase#: nop\non#:", 5),
        ("ctx_arb[voluntary]", 3),
        ("ctx_arb[voluntary], defer[2]\nnop\nnop", 3),
    ],
)
def test_cost(code, cycles):
    before, after = cycles_of(code)
    assert after - before - 2 == cycles


def test_penalties_are_fields_of_the_machine():
    before, after = cycles_of("beq[on#], defer[1]\nnop\nnop\non#:", settings={"me.flag_branch_penalty": 9})
    assert after - before - 2 == 10


def test_the_worked_example_of_the_manual():
    ran = run(
        """
        .reg address total $word
        .sig done
        immed[address, 0]
        immed[total, 0]
        again#:
        scratch[read, $word, address, 0, 1], ctx_swap[done]
        alu[address, address, +, 4]
        alu[--, address, -, 12]
        bne[again#], defer[1]
        alu[total, total, +, $word]
        """
    )
    assert ran.stop["cycle"] == 321
    assert [ran.me[cause] for cause in ("executing", "aborted", "stalled", "idle")] == [18, 12, 0, 291]


def test_contexts_take_turns_and_nothing_preempts():
    ran = run(
        """
        .reg id enables
        local_csr_rd[CTX_ENABLES]
        immed[enables, 0]
        alu_shf[enables, enables, OR, 1, <<17]      // one log for all threads
        local_csr_wr[CTX_ENABLES, enables]
        local_csr_rd[ACTIVE_CTX_STS]
        immed[id, 0]
        alu[id, id, AND, 7]
        out(id)
        out(id)
        ctx_arb[voluntary]
        out(id)
        """,
        threads=3,
    )
    assert ran.log == [0, 0, 1, 1, 2, 2, 0, 1, 2]
    # Ten instructions and a swap each take 36 cycles. Then each needs two more, and its swap.
    assert ran.me["finished"][:4] == [40, 44, 48, None]


def test_a_pointer_write_lands_after_three_instructions():
    ran = run(
        ".reg r[5]\nlocal_csr_wr[ACTIVE_LM_ADDR_0, 0x80]\n"
        + "".join(f"alu[r[{n}], --, B, *l$index0]\n" for n in range(5))
        + "".join(f"out(r[{n}])\n" for n in range(5)),
        loads=[preset("local", 0, 1), preset("local", 0x80, 2)],
    )
    assert ran.log == [1, 1, 1, 2, 2]
    assert ran.hazards == ["early-pointer"] * 3


def test_pointer_writes_pipeline():
    ran = run(
        "".join(f"local_csr_wr[ACTIVE_LM_ADDR_0, {address}]\n" for address in (0x8C, 0x80, 0x88, 0x84))
        + "out(*l$index0)\n" * 4,
        loads=[preset("local", 0x80, 10, 11, 12, 13)],
        strict=True,
    )
    assert ran.log == [13, 10, 12, 11]


def test_cycles_lost_to_a_branch_count_towards_the_delay():
    ran = run(
        "local_csr_wr[ACTIVE_LM_ADDR_0, 0x80]\nbr[on#]\non#: out(*l$index0)",
        loads=[preset("local", 0x80, 2)],
        strict=True,
    )
    assert ran.log == [2]


def test_a_future_count_wakes_the_thread():
    ran = run("""
        .reg now
        .sig alarm
        .set_sig alarm
        local_csr_wr[ACTIVE_CTX_FUTURE_COUNT, 200]
        local_csr_wr[ACTIVE_FUTURE_COUNT_SIGNAL, &alarm]
        ctx_arb[alarm]
        clock(now)
        out(now)
        out_csr(TIMESTAMP_LOW)
    """)
    assert ran.log == [200 * 16, 200]
    assert ran.me["idle_by"]["timer"] == 3200 - 5


def test_the_timestamp_stops_when_cap_says_so():
    ran = run("""
        cap[fast_wr, 0, MISC_CONTROL]
        nops(40)
        local_csr_wr[TIMESTAMP_LOW, 9]
        local_csr_wr[TIMESTAMP_HIGH, 4]
        nops(100)
        out_csr(TIMESTAMP_LOW)
        out_csr(TIMESTAMP_HIGH)
    """)
    assert ran.log == [9, 4]


def test_the_random_number_steps_on_each_read():
    ran = run(
        ".reg seed\nimmed[seed, 0x4000, <<16]\nlocal_csr_wr[PSEUDO_RANDOM_NUMBER, seed]\nnops(3)\n"
        + "out_csr(PSEUDO_RANDOM_NUMBER)\n" * 2
    )
    assert ran.log == [0x80000000, 1 << 22 | 1 << 2 | 1 << 1 | 1]


def test_a_thread_can_start_another():
    ran = run("""
        .reg address enables
        local_csr_wr[CSR_CTX_POINTER, 5]
        load_addr[address, other#]
        immed[enables, 0x2100]
        nop
        local_csr_wr[INDIRECT_CTX_STS, address]
        local_csr_wr[INDIRECT_LM_ADDR_1, 8]
        local_csr_wr[CTX_ENABLES, enables]
        ctx_arb[kill]
        other#: out_csr(ACTIVE_CTX_STS)
    """)
    assert ran.log[2] == 1 << 31 | 8 << 8 | 5


def test_halt_stops_every_thread():
    ran = run("out(1)\nhalt\nout(2)", threads=8)
    assert (ran.log, ran.stop["cycle"], ran.states[0]["halted"]) == ([1], 4, True)
