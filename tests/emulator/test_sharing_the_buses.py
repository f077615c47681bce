"""Arbitration policies, each ME's share under them, and more SRAM channels than the real chip has."""

import io

import pytest
from rig import message_of, preset, run

import npemu
from npemu.errors import UsageError
from npemu.machine import load_machine
from npemu.render.terminal.page import Page
from npemu.render.terminal.summary import show_result

FLOOD = """
.reg a left
    immed[a, 0]
    immed[left, 100]
again#:
    scratch[incr, --, a, 0]
    scratch[incr, --, a, 0]
    alu[left, left, -, 1]
    bne[again#]
"""
SLOW_BUS = {"bus.command_cycles": 4}


@pytest.mark.parametrize("policy", ["round-robin", "oldest-first"])
def test_a_fair_policy_lets_each_other_me_go_first_once(policy):
    mes = run(dict.fromkeys(range(4), FLOOD), settings=SLOW_BUS | {"bus.policy": policy}).counters["mes"]
    assert {(me["commands"], me["most_overtaken"]) for me in mes} == {(200, 3)}


def test_fixed_priority_starves_the_higher_mes_and_the_report_says_so(tmp_path):
    (tmp_path / "flood.uc").write_text(f"{FLOOD}ctx_arb[kill]\n")
    result = npemu.run(tmp_path / "flood.uc", mes=4, set=SLOW_BUS | {"bus.policy": "fixed-priority"})
    assert [me.counters["most_overtaken"] for me in result.mes] == [0, 200, 400, 600]
    assert [(me.command_share, me.starved) for me in result.mes] == [(0.25, n != 0) for n in range(4)]
    show_result(Page(text := io.StringIO()), result)
    assert "Starvation  MEs 1-3: under fixed-priority, 600 commands" in text.getvalue()


@pytest.mark.parametrize(("policy", "first"), [("fixed-priority", "scratch"), ("oldest-first", "sram")])
def test_a_data_bus_follows_the_policy(policy, first):
    """ME 0's burst has the bus while ME 1's word from SRAM, and then ME 2's from scratch, get ready."""
    read = ".reg a $x[8]\n.sig s\nimmed[a, 0]\nnops({})\n{}[read, $x[0], a, 0, {}], ctx_swap[s]".format
    sources = {0: read(0, "scratch", 8), 1: read(2, "sram", 1), 2: read(6, "scratch", 1)}
    settings = {
        "bus.policy": policy,
        "scratch.words_per_cycle": 16,
        "sram.clock_mhz": 700,
        "sram.latency": 35,
    }
    _, sram, scratch = (me["finished"][0] for me in run(sources, settings=settings).counters["mes"])
    assert scratch - sram == (2 if first == "sram" else -2)


def test_eight_sram_channels_are_picked_by_three_bits():
    reads = "".join(
        f"constant(a, {n << 29})\nsram[read, $x, a, 0, 1], ctx_swap[s]\nout($x)\n" for n in range(8)
    )
    source, loads = f".reg a $x\n.sig s\n{reads}", [preset("sram", n << 29, n + 1) for n in range(8)]
    ran = run(source, loads=loads, settings={"sram.channels": 8})
    assert ran.log == [1, 2, 3, 4, 5, 6, 7, 8]
    assert [channel["accesses"] for channel in ran.counters["memories"]["sram"]["channels"]] == [1] * 8
    fault = run(source, settings={"sram.channels": 5}, expect="fault").stop["fault"]
    assert "0xa0000000 lie outside SRAM: bits 31:29 pick one of 5 channels" in message_of(fault)


def test_a_kernel_runs_on_eight_channels():
    result = npemu.run("aes", mes=8, bytes=64, tables="sram", set={"sram.channels": 8})
    assert result.verified and all(channel.accesses for channel in result.memories["sram"].channels)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"sram.channels": 5, "sram.channel_mb": 1024}, "sram.channel_mb must be at most 512"),
        ({"crypto.scope": "me", "crypto.units": 2}, "makes 32, .* at most 16; add --set crypto.units=1"),
        ({"bus.policy": "lottery"}, "round-robin or fixed-priority or oldest-first"),
    ],
)
def test_a_chip_that_cannot_be_built_is_refused(settings, words):
    with pytest.raises(UsageError, match=words):
        load_machine("ixp2800", settings)
