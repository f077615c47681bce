"""The quick form of `study chunks`."""

import pytest

import npemu


@pytest.fixture(scope="module")
def study():
    return npemu.study("chunks", quick=True, jobs=1)


def table(study, name):
    return next(each.rows for section in study.sections for each in section.tables if each.name == name)


def test_which_shapes_carry_over(study):
    assert [tally.finding for tally in study.findings] == ["E1", "E2", "E3"]
    assert {(entry.finding, entry.subject) for entry in study.ledger if entry.verdict == "holds"} == {
        ("E2", "32 workers"),
        ("E2", "128 workers"),
        ("E3", "32 workers, 4 KB"),
        ("E3", "Source of the gap"),
    }
    assert {entry.basis for entry in study.ledger} == {"predicted"}


def test_the_rate_stops_at_what_scratch_can_serve(study):
    # T2 and T3 in nine rounds and T4 in the last: 88 look-ups a block, at one each 700 MHz cycle.
    ceiling = 128 * 700 / 88
    for row in table(study, "throughput"):
        if row["Workers"] >= 16:
            assert 0.99 * ceiling < row["16 KB"] < ceiling
            assert row["Per ME"] == pytest.approx(row["16 KB"] / 16)


def test_making_the_copies_takes_at_least_their_time_on_the_sram_channels(study):
    # 32 workers read 1,280 words each, from four channels that give a word every 7 ME cycles.
    least = 32 * 1280 / 4 * 7
    made, free = (row for row in table(study, "copies") if row["Workers"] == 32)
    for size in ("4 KB", "16 KB"):
        assert 0.97 * least < made[size] - free[size] < 1.1 * least
