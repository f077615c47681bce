"""The quick form of `study icbc`."""

import pytest

import npemu


@pytest.fixture(scope="module")
def study():
    return npemu.study("icbc", quick=True, jobs=1)


def table(study, name):
    return next(each.rows for section in study.sections for each in section.tables if each.name == name)


def test_every_finding_is_judged_and_none_is_fitted(study):
    assert [tally.finding for tally in study.findings] == ["B1", "B2", "B3", "B4", "B5", "B6"]
    assert {entry.basis for entry in study.ledger} == {"predicted"}


def test_the_shapes_that_carry_over(study):
    holding = {(entry.finding, entry.subject) for entry in study.ledger if entry.verdict == "holds"}
    assert holding >= {
        ("B1", "4 MEs, 16 KB"),
        ("B1", "16 MEs, 16 KB"),
        ("B1", "16 MEs, 64 KB"),
        ("B2", "The bound"),
        ("B4", "Clock"),
        ("B5", "Time in barriers"),
        ("B6", "The formula"),
    }
    assert ("B5", "Gain of the run") not in holding


def test_the_bound_is_amdahls_law_with_the_barrier(study):
    options = {"mode": "icbc", "chains": 1, "burst": 32, "no_pad": True, "bytes": "16K"}
    alone = npemu.run("rc6", mes=1, threads=1, key_setup="me", barrier="hardware", **options)
    row = next(row for row in table(study, "speed-up-16") if row["Cipher"] == "RC6")
    serial = alone.key_setup.setup_cycles
    least = (alone.cycles - serial) / 16 + serial + row["Barrier cycles"]
    assert row["Bound"] == pytest.approx(alone.cycles / least)
    assert 0.95 * row["Bound"] < row["Speed-up"] < row["Bound"]


def test_an_iblock_holds_the_buses_for_a_command_and_eight_words_each_way(study):
    for row in table(study, "buses"):
        assert row["Formula"] == row["MEs"] * 2 * (1 + 8) * 2
        assert row["All buses"] == pytest.approx(row["Formula"], rel=0.02)


def test_the_bar_charts_can_be_drawn(study):
    charts = [chart for section in study.sections for chart in section.charts]
    assert len(charts) == 5
    assert all(chart.draw("svg").startswith(b"<?xml") for chart in charts if chart.kind == "bar")
