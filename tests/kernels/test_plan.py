"""Options, placement, and the layout of flows and buffers."""

from collections import Counter

import pytest
from chip import STOCK, algorithm, planned, run, tiers

from npemu.errors import UsageError
from npemu.machine import load_machine
from npemu.plan import Workload, inapplicable, plan, resolve
from npemu.plan.work import deal
from npemu.plan.workload import parse_switches

QUICK = {"size": 16, "opt": "all-unroll"}


def test_switches_are_added_and_removed():
    assert parse_switches("generic") == {"place", "reduce", "preload", "unroll"}
    assert parse_switches("unroll+async") == {"unroll", "async"}
    assert parse_switches("All - generic + place") == {"place", "align", "burst", "async"}
    assert parse_switches("none") == set()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("aes", {"mes": 17}, "--mes must be 1 to 16"),
        ("aes", {"threads": 0}, "--threads must be 1 to 8"),
        ("aes", {"key": bytes(5)}, "--key has 5 bytes, but aes takes 16, 24 or 32"),
        ("aes", {"key": b""}, "--key has 0 bytes"),
        ("aes", {"iv": bytes(8)}, "--iv has 8 bytes, but aes takes 16"),
        ("aes", {"mode": "xts"}, "--mode must be one of cbc, ecb, ctr"),
        ("aes", {"opt": "all-unrol"}, "'unrol' is not a switch"),
        ("aes", {"opt": "all+"}, "a name is missing"),
        ("aes", {"tables": "flash"}, "'flash' is not a tier"),
        ("aes", {"tables": "T9=sram"}, "no table 'T9'; its tables are T0, T1, T2, T3, T4, K"),
        ("aes", {"burst": 24}, "--burst must be one of 8, 16, 32, 48, 64"),
        ("aes", {"rounds": 12}, "it has 10"),
        ("aes", {"flows": 0}, "--flows must be 1 to"),
        ("aes", {"size": 1 << 30}, "B of RDRAM, and 2,147,483,648 B are free"),
        ("aes", {"inputs": (b"",), "size": 4}, "each file is one flow"),
        ("aes", {"inputs": (bytes(17),), "pad": False}, "17 bytes, but --no-pad needs a whole number"),
        ("aes", {"inputs": (bytes(16), b""), "decrypt": True}, "input 2 of 2 has 0 bytes"),
        ("md5", {"key": bytes(16)}, "--key does not apply to md5"),
        ("md5", {"decrypt": True}, "--decrypt does not apply"),
        ("rc4", {"mode": "cbc"}, "--mode does not apply to rc4"),
        ("rc4", {"iv": bytes(4)}, "--iv does not apply"),
        ("xtea", {"rounds": 0}, "--rounds must be 1 to 64"),
    ],
)
def test_bad_options_are_refused(name, options, message):
    with pytest.raises(UsageError, match=message):
        planned(name, **options)


@pytest.mark.parametrize(
    ("name", "options", "unused"),
    [
        ("aes", {"mode": "cbc", "chains": 4, "iblock": 32}, {"chains", "iblock"}),
        ("aes", {"mode": "icbc", "chains": 4, "wait": "poll", "barrier": "hardware"}, {"wait", "barrier"}),
        ("aes", {"parallel": "pipeline", "wait": "poll", "key_setup": "me", "barrier": "hardware"}, set()),
        ("rc4", {"mode": "icbc", "chains": 4}, set()),
        ("des", {"mode": "gcm", "aad": "01", "rounds": 8}, {"aad", "rounds"}),  # the mode is refused instead
        ("seal", {"mode": "icbc", "chains": 4, "decrypt": True}, {"mode", "chains"}),
        ("md5", {"mode": "ctr", "key_setup": "me", "barrier": "software"}, {"mode", "key_setup", "barrier"}),
        ("md5", {"key_setup": "host", "decrypt": False}, set()),
    ],
)
def test_options_that_a_run_has_no_use_for(name, options, unused):
    assert set(inapplicable(algorithm(name), options)) == unused


def test_aes_keeps_two_tables_on_the_me_and_three_in_scratch():
    made = planned("aes", **QUICK)
    assert list(tiers(made).values()) == ["local", "local", "scratch", "scratch", "scratch", "sram"]
    assert [(fill.used, fill.capacity) for fill in made.fill[:2]] == [(2048, 2560), (3072, 16384)]
    assert {region.name for region in made.job.regions} == {"input", "output", "flows", "T2", "T3", "T4", "K"}


def test_a_tier_counts_what_it_holds_and_not_the_gaps():
    made = planned("aes", mes=1, tables="K=sram", **QUICK)
    used = {fill.tier: fill.used for fill in made.fill}
    # Eight flows, each with 44 words of round keys and a descriptor, and two blocks both in and out.
    assert (used["sram"], used["dram"]) == (8 * (176 + 64), 8 * 2 * 32)


def test_only_a_switch_that_was_named_is_reported_idle():
    assert planned("aes", **QUICK).notes == ()
    assert planned("aes", size=16, opt="memory+reduce").notes == (
        "Nothing to act on in this run of aes: reduce.",
    )


def test_without_place_the_tables_stay_together():
    assert list(tiers(planned("aes", size=16, opt="none")).values()) == ["scratch"] * 5 + ["local"]


def test_round_keys_go_to_spare_registers():
    result = run("aes", mes=2, threads=1, size=16)
    assert tiers(result.plan)["K"] == "registers"
    assert len({flow.key for flow in result.plan.request.flows}) == 2


def test_what_does_not_fit_is_refused_with_a_placement_that_does():
    with pytest.raises(UsageError, match="need 5,120 B of local memory, and 2,560 B are free") as refusal:
        planned("aes", tables="local", **QUICK)
    advice = refusal.value.fix["tables"]
    assert str(refusal.value).endswith(f"This fits: --tables {advice}")
    assert tiers(planned("aes", tables=advice, **QUICK))["T1"] == "local"


def test_each_table_is_read_from_the_tier_it_was_given():
    result = run("aes", mes=1, threads=1, tables="sram+T0=dram+T1=scratch+K=local", **QUICK)
    regions, memories = result.counters["regions"], result.counters["memories"]
    # Two blocks with the padding: four look-ups in each of nine rounds, and 16 in the last.
    assert [regions[f"T{n}"]["reads"] for n in range(5)] == [72, 72, 72, 72, 32]
    assert memories["scratch"]["reads"] == 72
    assert memories["dram"]["reads"] == 72 + 2


@pytest.mark.parametrize(("threads", "size"), [(2, 1024), (3, 256)])
def test_rc4_is_aligned_where_that_fits(threads, size):
    (state,) = planned("rc4", threads=threads, **QUICK).placement
    assert (state.tier, state.bytes, state.copies) == ("local", size, threads)


@pytest.mark.parametrize("opt", ["none", "all"])
@pytest.mark.parametrize("tier", ["local", "scratch", "sram", "dram"])
def test_a_rewritten_table_in_each_tier_with_more_flows_than_threads(tier, opt):
    run("rc4", mes=1, threads=2, flows=5, size=300, tables=tier, opt=opt)


def test_unrolling_stops_at_the_control_store():
    machine = load_machine(STOCK, {"me.control_store_words": 300})
    made = run("xtea", machine, mes=1, size=16).plan
    assert 200 < len(made.images[0].words) <= 300
    assert any("Unrolling stopped at 16 copies" in note for note in made.notes)


def test_bursts_cut_the_commands():
    def reads(**options):
        return run("aes", mes=1, threads=1, size=127, **options).counters["regions"]["input"]["reads"]

    assert [reads(opt="none"), reads(opt="burst"), reads(opt="burst", burst=64)] == [16, 8, 2]


def test_async_hides_latency():
    slow, fast = (run("aes", mes=1, threads=1, size=256, opt=opt).cycles for opt in ("burst", "burst+async"))
    assert fast < slow / 2


def test_unused_threads_are_reported():
    made = planned("aes", flows=3, **QUICK)
    assert [(program.me, program.threads) for program in made.job.programs] == [(0, 1), (1, 1), (2, 1)]
    assert made.notes[0].startswith("125 of 128 threads went unused")


def test_spread_uses_both_clusters():
    assert sorted(run("aes", mes=4, threads=1, spread=True, **QUICK).plan.images) == [0, 1, 8, 9]


def test_unequal_flows_are_balanced():
    assert deal([10, 90, 40, 50], [0, 1], 1) == [(0, 0), (0, 0), (1, 0), (1, 0)]


@pytest.mark.parametrize("size", [100, 1024, 1536 - 16])
def test_buffers_start_evenly_on_channels_and_banks(size):
    made = planned("aes", mes=12, size=size, opt="all-unroll")
    inputs = [load.address for load in made.job.loads if load.space == "dram" and len(load.data) == size]
    for addresses in (inputs, [place.output.address for place in made.buffers]):
        starts = Counter((address // 128 % 3, address // 128 // 3 % 4) for address in addresses)
        assert list(starts.values()) == [8] * 12


def test_throughput_does_not_hinge_on_the_buffer_size():
    """One round leaves RDRAM as the limit, and 1,536 bytes is the period of its channels and banks."""
    awkward, ordinary = (
        run("xtea", rounds=1, mode="ecb", pad=False, size=n).cycles / n for n in (1536, 1400)
    )
    assert awkward == pytest.approx(ordinary, rel=0.05)


def test_a_mix_of_sizes_is_spread_evenly_and_gives_each_thread_a_cycle():
    def sizes(**options):
        return [len(flow.data) for flow in resolve(algorithm("md5"), Workload(**options), STOCK).flows]

    assert sizes(size="imix", flows=12) == [40, 576, 40, 40, 576, 40, 1500, 576, 40, 40, 576, 40]
    assert Counter(sizes(size="imix", mes=2)) == {40: 7 * 16, 576: 4 * 16, 1500: 16}
    assert Counter(sizes(size="1x99+2x1")) == {1: 198, 2: 2}  # a cycle for each thread would be too many
    channels = Counter(number % 4 for number, size in enumerate(sizes(size="imix")) if size == 1500)
    assert min(channels[channel] for channel in range(4)) > 20  # of 128


def test_each_flow_has_regions_of_its_own():
    made = planned("aes", mes=1, **QUICK)
    in_dram = {region for region in made.job.regions if region.tier == "dram"}
    assert in_dram == {region for place in made.buffers for region in (place.input, place.output)}
    assert len(in_dram) == 16


def test_inputs_are_not_copied():
    data = bytes(1000)
    assert any(load.data is data for load in planned("md5", inputs=(data,)).job.loads)


def test_the_resolved_workload_repeats_the_plan():
    made = planned("aes", mes=2, **QUICK)
    assert made.workload != Workload(mes=2, **QUICK)
    assert plan(made.request.algorithm, made.workload, STOCK).job == made.job
