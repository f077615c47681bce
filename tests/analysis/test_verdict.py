"""Small programs, each built to be bound by one thing, must get that verdict."""

import pytest

import npemu

LOOP = """
.reg left zero $data[8] $$wide[16]
.sig done
    immed[left, {count}]
    immed[zero, 0]
loop#:
    {body}
    alu[left, left, -, 1]
    bne[loop#]
    ctx_arb[kill]
"""

WAIT = "sig_done[done]\nctx_arb[done]"
SRAM_READ = f"sram[read, $data[0], zero, 0, 1], {WAIT}"
FAST_SCRATCH = {"scratch.words_per_cycle": 8}

PING_PONG = """
.reg left peer
.sig volatile turn
.addr turn 5
    immed[left, 100]
    immed[peer, (5 << 3)]
loop#:
    {first}
    {second}
    alu[left, left, -, 1]
    bne[loop#]
    ctx_arb[kill]
"""


def loop(body, count=100):
    return LOOP.format(body=body, count=count)


def verdict(tmp_path, *sources, **options):
    programs = {}
    for me, source in enumerate(sources):
        programs[me] = tmp_path / f"{me}.uc"
        programs[me].write_text(source)
    return npemu.run(programs.pop(0), programs=programs, **options).bottleneck


CASES = {
    "arithmetic": ("compute", loop("alu[zero, zero, +, 3]"), {}),
    "latency hidden by threads": ("compute", loop("nop\n" * 30 + SRAM_READ), {"threads": 8}),
    "the same code on one thread": ("latency", loop("nop\n" * 30 + SRAM_READ), {}),
    "too few threads to hide it": ("latency", loop("nop\n" * 3 + SRAM_READ), {"threads": 8}),
    "one reader of RDRAM": ("latency", loop(f"dram[read, $$wide[0], zero, 0, 2], {WAIT}"), {}),
    "polling for its own read": (
        "latency",
        loop("sram[read, $data[0], zero, 0, 1], sig_done[done]\nspin#:\nbr_!signal[done, spin#]"),
        {},
    ),
    "one SRAM channel": ("sram", loop(SRAM_READ), {"mes": 8, "threads": 8}),
    "one RDRAM bank": ("dram", loop(f"dram[read, $$wide[0], zero, 0, 2], {WAIT}"), {"mes": 4, "threads": 8}),
    "scratch from both clusters": (
        "scratch",
        loop(f"scratch[read, $data[0], zero, 0, 8], {WAIT}"),
        {"mes": 16, "threads": 8},
    ),
    "long bursts from a wide scratch": (
        "data-bus",
        loop(f"scratch[read, $data[0], zero, 0, 8], {WAIT}"),
        {"mes": 8, "threads": 8, "set": FAST_SCRATCH},
    ),
    "two commands' worth of memory behind one arbiter": (
        "command-bus",
        loop("scratch[incr, --, zero, 0]\n" * 8),
        {"mes": 8, "set": FAST_SCRATCH},
    ),
    "a queue too short to keep SRAM busy": (
        "sram",
        loop(SRAM_READ),
        {"mes": 8, "threads": 8, "set": {"sram.queue_depth": 1, "sram.clock_mhz": 700}},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_limit_is_named(tmp_path, case):
    kind, source, options = CASES[case]
    found = verdict(tmp_path, source, **options)
    assert (found.kind, found.tied) == (kind, []), found.evidence


RELIEF = {
    "latency": {"sram.latency": 0, "dram.latency": 0},
    "command-bus": {"bus.commands_per_cycle": 2},
    "data-bus": {"bus.s_words_per_cycle": 2},
    "scratch": {"scratch.words_per_cycle": 16},
    "sram": {"sram.words_per_clock": 2, "sram.queue_depth": 24},
    "dram": {"dram.bank_recovery": 0},
}


@pytest.mark.parametrize("case", CASES)
def test_relieving_the_named_limit_helps_most(tmp_path, case):
    kind, source, options = CASES[case]
    (path := tmp_path / "loop.uc").write_text(source)

    def cycles(relief):
        return npemu.run(path, **options | {"set": options.get("set", {}) | relief}).cycles

    before = cycles({})
    gains = {name: before / cycles(relief) for name, relief in RELIEF.items()}
    assert [name for name, gain in gains.items() if gain > 1.25] == [kind] * (kind != "compute"), gains


def test_single_words_from_one_cluster_tie_three_limits(tmp_path):
    reads = "".join(f"scratch[read, $data[{n}], zero, 0, 1]\n" for n in range(3))
    found = verdict(tmp_path, loop(f"{reads}scratch[read, $data[3], zero, 0, 1], {WAIT}"), mes=8, threads=8)
    assert {found.kind, *found.tied} == {"scratch", "command-bus", "data-bus"}
    assert found.evidence.count("% busy") == 3


def test_bank_waits_are_given_as_evidence(tmp_path):
    _, source, options = CASES["one RDRAM bank"]
    # 16 bytes take 4 Rambus clocks, and the bank then rests for 24: 14% and 86%.
    assert "channel 0" in (evidence := verdict(tmp_path, source, **options).evidence)
    assert "14% moving data" in evidence


@pytest.mark.parametrize("wait", ["ctx_arb[turn]", "spin#:\nbr_!signal[turn, spin#]"])
def test_taking_turns_is_sync(tmp_path, wait):
    left = PING_PONG.format(first="local_csr_wr[next_neighbor_signal, peer]", second=wait)
    right = PING_PONG.format(first=wait, second="local_csr_wr[prev_neighbor_signal, peer]")
    assert verdict(tmp_path, left, right, strict=True).kind == "sync"


@pytest.mark.parametrize(
    ("work", "kind"),
    [("nop\n" * 100, "compute"), (".reg $x\n.sig s\nsram[read, $x, peer, 0, 1], ctx_swap[s]", "latency")],
)
def test_a_waiting_consumer_does_not_hide_the_producers_limit(tmp_path, work, kind):
    producer = PING_PONG.format(first=work, second="local_csr_wr[next_neighbor_signal, peer]")
    consumer = PING_PONG.format(first="ctx_arb[turn]", second="")
    found = verdict(tmp_path, producer, consumer, strict=True)
    assert found.kind == kind
    assert "ME 0" in found.evidence


def test_polling_an_empty_ring_is_sync_and_not_scratch_latency(tmp_path):
    # Two MEs pass one token back and forth through rings 0 and 1, and poll for it.
    source = """
    .reg left ring $token $base
    .sig done
        immed[left, 50]
        immed[ring, 0]
        immed[$base, {base}]
        cap[write, $base, scratch_ring_base_{own}], ctx_swap[done]
    loop#:
        immed[$token, 1]
        {first}
    poll#:
        scratch[get, $token, ring, (4 * {own}), 1], ctx_swap[done]
        alu[--, --, b, $token]
        beq[poll#]
        #repeat (400)
            nop
        #endloop
        {last}
        alu[left, left, -, 1]
        bne[loop#]
        ctx_arb[kill]
    """
    put = "scratch[put, $token, ring, {}, 1], ctx_swap[done]".format
    left = source.format(own=0, base=0, first=put(4), last="")
    right = source.format(own=1, base=512, first="", last=put(0))
    assert verdict(tmp_path, left, right, strict=True).kind == "sync"


UNAWAITED = ".reg at $x[8]\nimmed[at, 0]\nimmed[$x[0], 1]\n{}\nctx_arb[kill]"


@pytest.mark.parametrize(
    ("kind", "code", "settings"),
    [
        ("latency", "scratch[read, $x[0], at, 0, 1]", {}),
        ("latency", "sram[write, $x[0], at, 0, 1]", {}),
        ("sram", "sram[read, $x[0], at, 0, 8]\n" * 8, {}),
        ("sync", "local_csr_wr[next_neighbor_signal, 8]", {"links.neighbor_signal_latency": 100}),
    ],
)
def test_a_run_that_is_mostly_drain_is_not_compute(tmp_path, kind, code, settings):
    found = verdict(tmp_path, UNAWAITED.format(code), set=settings)
    assert (found.kind, found.tied) == (kind, []), found.evidence
    assert "thread has ended for the last" in found.evidence
