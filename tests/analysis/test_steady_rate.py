"""The steady rate counts payload only, and no rate passes what the chip allows."""

import random

import pytest

import npemu
from npemu.analysis.throughput import slope_mbps


def test_start_up_and_drain_are_left_out():
    # 16 bytes every 100 cycles at 1,400 MHz is 1,792 Mbit/s, whatever comes before and after.
    progress = [(5000 + 100 * n, 16 * n) for n in range(1, 97)]
    progress += [(14_600 + 900 * n, 16 * (96 + n)) for n in range(1, 5)]
    assert slope_mbps(progress, 1400) == pytest.approx(1792)


@pytest.mark.parametrize("progress", [[(300, 64)], [(300, 64), (900, 128)]])
def test_a_few_reads_have_no_slope(progress):
    assert slope_mbps(progress, 1400) is None


@pytest.mark.parametrize(
    ("name", "options"), [("md5", {}), ("aes", {"mes": 2}), ("md5", {"mes": 1, "threads": 1})]
)
def test_with_its_padding_it_matches_a_long_run(name, options):
    short, long = (npemu.run(name, bytes=size, **options) for size in ("1K", "32K"))
    assert short.long_flow_mbps == pytest.approx(long.throughput_mbps, rel=0.03)
    padded = 1024 + (64 if name == "md5" else 16)
    assert short.steady_mbps == pytest.approx(short.long_flow_mbps * 1024 / padded, rel=0.01)
    assert short.throughput_mbps < short.steady_mbps


@pytest.mark.parametrize("size", [0, 16, 32, 64])
def test_flows_of_a_few_blocks_claim_no_more_than_their_throughput(size):
    result = npemu.run("aes", mes=1, bytes=size, tables="sram")
    assert result.steady_mbps == result.throughput_mbps


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("aes", {"kernel": "tuned", "bytes": 16, "flows": 512, "no_pad": True}),  # bursts of 64 bytes
        ("md5", {"bytes": 64, "flows": 2048}),  # half of what is read is padding
    ],
)
def test_only_payload_counts(name, options):
    result = npemu.run(name, **options)
    assert result.throughput_mbps <= result.steady_mbps < 1.05 * result.throughput_mbps


def write_inputs(folder, sizes):
    for number, size in enumerate(sizes):
        (folder / str(number)).write_bytes(bytes(size))
    return [folder / str(number) for number in range(len(sizes))]


def test_the_first_reads_of_uneven_flows_are_no_rhythm(tmp_path):
    result = npemu.run("aes", inputs=write_inputs(tmp_path, [16, 16, 16, 1500]))
    assert result.steady_mbps == result.throughput_mbps


def test_an_idle_tail_is_left_out():
    """Five flows on four threads take two turns, and in the second only one thread works."""
    alone = npemu.run("sha1", mes=1, threads=1)
    assert npemu.run("sha1", mes=4, threads=1, flows=5).steady_mbps == pytest.approx(
        4 * alone.throughput_mbps, rel=0.05
    )


@pytest.mark.parametrize("seed", range(40))
def test_no_rate_passes_instruction_issue_or_a_memory(seed, tmp_path):
    pick = random.Random(seed).choice
    mes, threads = pick([1, 2, 4]), pick([1, 4, 8])
    options = {"kernel": pick(["classic", "tuned"]), "tables": pick(["auto", "auto", "sram"])}
    if seed % 4:
        options |= {
            "bytes": pick([1, 16, 64, 100, 256, "17x9+600x1"]),
            "flows": mes * threads * pick([1, 2, 9]) + seed % 2,
        }
    else:
        options["inputs"] = write_inputs(tmp_path, [pick([0, 16, 100, 1500]) for _ in range(9)])
    result = npemu.run(pick(["aes", "md5", "rc5"]), mes=mes, threads=threads, **options)

    def moved(name):
        return result.memories[name].read_bytes + result.memories[name].write_bytes

    # The stock chip's data sheet: an instruction a cycle; and bytes a microsecond of each memory.
    least_microseconds = max(
        sum(me.executing + me.aborted for me in result.mes) / (1400 * len(result.mes)),
        moved("scratch") / (700 * 4),
        moved("sram") / (4 * 200 * 8),
        moved("dram") / (3 * 400 * 4),
    )
    peak = 8 * result.bytes / least_microseconds
    assert max(result.throughput_mbps, result.steady_mbps, result.flow_mbps) <= peak + 0.01
