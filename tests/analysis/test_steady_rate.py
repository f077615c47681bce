"""The steady rate of a short run should foretell the throughput of a long one."""

import pytest

import npemu
from npemu.analysis.throughput import steady_mbps


def test_start_up_and_drain_are_left_out():
    # 16 bytes every 100 cycles at 1,400 MHz is 1,792 Mbit/s, whatever comes before and after.
    progress = [(5000 + 100 * n, 16 * n) for n in range(1, 97)]
    progress += [(14_600 + 900 * n, 16 * (96 + n)) for n in range(1, 5)]
    assert steady_mbps(progress, 1600, 30_000, 1400) == pytest.approx(1792)


def test_one_long_flow_does_not_set_the_rate():
    progress = [(100 * n, 16 * n) for n in range(1, 41)] + [
        (4000 + 800 * n, 16 * (40 + n)) for n in range(1, 61)
    ]
    assert steady_mbps(progress, 1600, 4000, 1400) == pytest.approx(1792)


def test_input_that_is_read_twice_counts_once():
    assert steady_mbps([(100 * n, 32 * n) for n in range(1, 101)], 1600, 30_000, 1400) == pytest.approx(1792)


@pytest.mark.parametrize("progress", [[], [(300, 64)], [(300, 64), (900, 128)]])
def test_a_short_run_has_no_steady_part(progress):
    assert steady_mbps(progress, 128, 30_000, 1400) is None


@pytest.mark.parametrize(
    ("name", "options"), [("md5", {}), ("aes", {"mes": 2}), ("md5", {"mes": 1, "threads": 1})]
)
def test_it_matches_a_long_run(name, options):
    short, long = (npemu.run(name, bytes=size, **options) for size in ("1K", "32K"))
    assert short.steady_mbps == pytest.approx(long.throughput_mbps, rel=0.03)
    assert short.throughput_mbps < short.steady_mbps


@pytest.mark.parametrize("size", [0, 16, 32, 64])
def test_flows_of_a_few_blocks_claim_no_more_than_their_throughput(size):
    result = npemu.run("aes", mes=1, bytes=size, tables="sram")
    assert result.steady_mbps == result.throughput_mbps
