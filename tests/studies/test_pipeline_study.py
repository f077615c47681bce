"""The quick form of `study pipeline`."""

import pytest

import npemu


@pytest.fixture(scope="module")
def study():
    return npemu.study("pipeline", quick=True, jobs=1)


def table(study, name):
    return next(each.rows for section in study.sections for each in section.tables if each.name == name)


def test_which_shapes_carry_over(study):
    assert {(entry.finding, entry.subject): entry.verdict for entry in study.ledger} == {
        ("D1", "ICBC against CBC"): "holds",
        ("D1", "Source of the gain"): "differs",
        ("D1", "Order of the shares"): "holds",
        ("D1", "Share of I/O"): "differs",
        ("D2", "Sleeping workers"): "holds",
        ("D2", "Polling wastes time"): "differs",
        ("D2", "Polling wastes instructions"): "differs",
    }
    assert {entry.basis for entry in study.ledger} == {"predicted"}


def test_reading_ahead_saves_one_rdram_read_a_block(study):
    serial = npemu.run("aes", mes=1, threads=1, prefetch=0, bytes="16K")
    gain = next(row for row in table(study, "gain") if row["Form"] == "CBC, read ahead")["16 KB"]
    assert serial.cycles * (1 - 1 / gain) / 1024 == pytest.approx(295, rel=0.05)


def test_one_worker_hides_the_reader_and_the_writer(study):
    row = table(study, "stages")[1]
    assert row["Read"] > 295 / 16
    assert row["Elapsed"] == pytest.approx(row["Encrypt"], rel=0.01)
