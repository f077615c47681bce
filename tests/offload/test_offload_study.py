"""The quick form of `study offload`."""

import pytest

import npemu


@pytest.fixture(scope="module")
def study():
    return npemu.study("offload", quick=True, jobs=1)


def table(study, name):
    return next(each.rows for section in study.sections for each in section.tables if each.name == name)


def test_the_text_does_cross_four_times_and_the_units_win_all_the_same(study):
    verdicts = {(entry.finding, entry.subject): entry.verdict for entry in study.ledger}
    assert verdicts["O2", "Crossings"] == "holds"
    assert [verdict for (finding, _), verdict in verdicts.items() if finding == "O1"] == ["differs"] * 7


def test_four_sha1_cores_bound_the_shortest_packets(study):
    """HMAC takes three blocks for 64 bytes, each of 88 clocks at 700 MHz."""
    row = next(row for row in table(study, "rates") if (row["Bytes"], row["MEs"]) == (64, 16))
    most = 4 * 64 * 8 * 700 / (3 * 88)
    assert 0.9 * most < row["Two units, chip"] < most < row["A unit an ME"]


def test_traffic_lasts_the_whole_run_and_hurts_whoever_needs_rdram(study):
    rows = {row["Engine"]: row for row in table(study, "traffic")}
    assert {row["Overlap"] for row in rows.values()} == {1}
    assert rows["Two units, chip"]["RDRAM streams"] < -0.5 < -0.05 < rows["Software"]["RDRAM streams"]
