"""Threads talking to each other: signals, next-neighbour registers and the reflector."""

import pytest
from rig import run

WAIT = ".reg now\n.sig s\n.addr s 5\n.set_sig s\n{}\nctx_arb[s]\nclock(now)\nout(now)\nend#:"


@pytest.mark.parametrize(
    ("sender", "receiver", "send", "arrives"),
    [
        (7, 8, "local_csr_wr[NEXT_NEIGHBOR_SIGNAL, (5 << 3)]", 12),
        (8, 7, "local_csr_wr[PREV_NEIGHBOR_SIGNAL, (0x80 | 5 << 3 | 3)]", 12),
        # Two cycles to the arbiter, five bus cycles to CAP and seven back.
        (2, 11, "cap[fast_wr, (0x13 << 7 | 5), INTERTHREAD_SIG]", 26),
        (2, 11, "immed[--, (0x13 << 7 | 5)]\ncap[fast_wr, ALU, INTERTHREAD_SIG]", 28),
    ],
)
def test_signals_between_mes(sender, receiver, send, arrives):
    ran = run({sender: send, receiver: WAIT.format("")})
    assert ran.logs[receiver] == [arrives]
    assert sum(me["idle_by"]["sync"] for me in ran.counters["mes"]) == arrives - 3


def test_a_signal_to_the_next_context():
    first = "br!=ctx[0, wait#]\nctx_arb[voluntary]\n"
    first += "local_csr_wr[SAME_ME_SIGNAL, (0x80 | 5 << 3)]\nctx_arb[kill]\nwait#:"
    # Thread 0 swaps in cycles 1 to 3, thread 1 branches and sleeps in 4 to 9, and thread 0 signals in 10.
    assert run(WAIT.format(first), threads=2).log == [18]


def test_the_hardware_barrier_releases_everyone_together():
    def arriving(cycle):
        return WAIT.format(f"nops({cycle})\nimmed[--, (3 << 4 | 5)]\ncap[fast_wr, ALU, 0x4b10]")

    # The last one issues in cycle 200, and reaches CAP 12 cycles later.
    assert run({0: arriving(1), 5: arriving(199), 12: arriving(40)}).logs == {0: [312], 5: [312], 12: [312]}


def test_a_wait_for_any_leaves_the_signal_for_br_signal():
    ran = run("""
        .reg a $fast $slow
        .sig fast slow
        immed[a, 0]
        sram[read, $slow, a, 0, 1], sig_done[slow]
        scratch[read, $fast, a, 0, 1], sig_done[fast]
        ctx_arb[fast, slow], any
        br_signal[slow, end#]
        br_!signal[fast, end#]
        out(1)
        br_signal[fast, end#]
        out(2)
        poll#: br_!signal[slow, poll#]
        out(3)
        end#:
    """)
    assert ran.log == [1, 2, 3]


def test_the_wakeup_mask_may_be_written_in_the_defer_slot():
    ran = run("""
        .reg a now $x
        .sig s
        .addr s 3
        immed[a, 0]
        nop
        scratch[read, $x, a, 0, 1], sig_done[s]
        ctx_arb[--], defer[1]
        local_csr_wr[ACTIVE_CTX_WAKEUP_EVENTS, (1 << 3)]
        clock(now)
        out(now)
    """)
    assert ran.log == [102]


NN = ".reg volatile n$x\n.addr n$x 2\n.set n$x\n"


def test_a_next_neighbour_write_can_be_read_six_cycles_later():
    reader = NN + "out(n$x)\n" * 8
    assert run({3: NN + "immed[n$x, 9]", 4: reader}).logs[4] == [0] * 6 + [9] * 2
    own = ".init_nn_mode self\n" + NN + "immed[n$x, 9]\n" + "out(n$x)\n" * 7
    assert run(own).log == [0] * 5 + [9] * 2


def test_the_ring_carries_a_long_stream_past_a_slow_reader():
    producer = """
        .reg n
        immed[n, 0]
        full#: br_inp_state[NN_FULL, full#]
        alu[n, n, +, 1]
        alu[*n$index++, --, B, n]
        br_bclr[n, 9, full#]
    """
    consumer = """
        .reg n
        empty#: br_inp_state[NN_EMPTY, empty#]
        alu[n, --, B, *n$index++]
        out(n)
        nops(30)
        br_bclr[n, 9, empty#]
    """
    ran = run({7: producer, 8: consumer}, strict=True)
    assert ran.logs[8] == [*range(1, 513)]
    assert ran.me["links"]["nn_words"] == 512
    assert ran.me["polling"] > 0


def test_the_ring_warns_of_overflow_and_underflow():
    assert run({0: "immed[*n$index++, 1]\n" * 127, 1: "nop"}).hazards == []
    assert run({0: "immed[*n$index++, 1]\n" * 128, 1: "nop"}).hazards == ["ring-overflow"]
    assert run("out(*n$index++)").hazards == ["ring-underflow"]


SHARED = ".reg volatile $x[2]\n.addr $x[0] 6\n.sig s\n.addr s 4\n.set_sig s\n.set $x[0] $x[1]\n"


@pytest.mark.parametrize(
    "command",
    [
        "cap[write, $x[0], prev, $x[0], same, 2], ctx_swap[s], sig_remote[s]",
        "cap[write, $x[0], 0x07, $x[0], 1, 2], sig_remote[s]",
        f".reg a\nimmed[a, {0x8000 | 7 << 10 | 22 << 2}]\ncap[write, $x[0], a, 0, 2], sig_remote[s]",
    ],
)
def test_the_reflector_writes_another_mes_registers(command):
    sender = SHARED + f"br!=ctx[1, end#]\nimmed[$x[0], 11]\nimmed[$x[1], 12]\n{command}\nend#:"
    receiver = SHARED + "br!=ctx[1, end#]\nctx_arb[s]\nout($x[0])\nout($x[1])\nend#:"
    ran = run({7: receiver, 8: sender}, threads=2, strict=True)
    assert ran.logs[7] == [11, 12]
    assert ran.counters["mes"][1]["links"]["reflector_words"] == 2


def test_the_reflector_reads_another_mes_registers():
    owner = SHARED + "immed[$x[0], 21]\nimmed[$x[1], 22]\nctx_arb[s]\nimmed[$x[0], 0]"
    reader = (
        SHARED + "cap[read, $x[0], next, $x[0], 0, 2], ctx_swap[s], sig_remote[s]\nout($x[0])\nout($x[1])"
    )
    assert run({0: reader, 1: owner}).log == [21, 22]


def test_the_reflector_reaches_local_csrs():
    spinner = "local_csr_wr[T_INDEX, 0x44]\nagain#: ctx_arb[voluntary]\nbr[again#]"
    stopper = f"""
        .reg a $x
        .sig s
        constant(a, {0x18000 | 0x12 << 10})
        cap[read, $x, a, 0x74, 1], ctx_swap[s]
        out($x)
        immed[$x, 0]
        cap[write, $x, a, 0x18, 1], ctx_swap[s]     // CTX_ENABLES
    """
    assert run({0: stopper, 10: spinner}).log == [0x44]
