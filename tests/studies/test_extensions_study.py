"""The quick form of `study extensions`, and the figures that it derives."""

import pytest

import npemu
from npemu.studies import Bench
from npemu.studies.catalog.extensions.measures import Measures
from npemu.studies.catalog.extensions.points import ALL, ALONE, MACHINES, only
from npemu.studies.catalog.extensions.profile import KINDS


@pytest.fixture(scope="module")
def report():
    return npemu.study("extensions", quick=True, jobs=1)


def verdicts(report, finding):
    return {entry.subject: entry.verdict for entry in report.ledger if entry.finding == finding}


def table(report, name):
    found = next(table for section in report.sections for table in section.tables if table.name == name)
    return {row["Cipher"]: row for row in found.rows}


def test_it_judges_every_finding_and_fits_nothing(report):
    assert sorted({entry.finding for entry in report.ledger}) == [f"C{number}" for number in range(1, 8)]
    assert {entry.basis for entry in report.ledger} == {"predicted"}


def test_the_verdicts_follow_the_kernels(report):
    assert verdicts(report, "C1")["Slowest"] == "holds"
    assert [name for name, verdict in verdicts(report, "C2").items() if verdict == "differs"] == ["3DES"]
    assert verdicts(report, "C4")["Average"] == verdicts(report, "C3")["Largest"] == "holds"
    assert verdicts(report, "C6")["Dataflow limit"] == "differs"


def test_the_mix_agrees_with_a_count_of_the_source(report):
    mix = table(report, "mix")
    assert all(sum(row[kind] for kind in KINDS) == pytest.approx(1) for row in mix.values())
    # For each multiply of 6 steps, RC6 has a constant rotate of 1 instruction and a variable one of 3.
    assert mix["RC6"]["rotate"] / mix["RC6"]["multiply"] == pytest.approx(4 / 6)
    assert mix["AES"]["multiply"] == mix["IDEA"]["substitution"] == 0


def test_no_cipher_loses_by_the_instructions_or_gains_by_losing_rotates(report):
    assert all(row["all but the cache"] >= 0 for row in table(report, "gains-one-me").values())
    slowed = {name for name, row in table(report, "no-rotates").items() if row["one ME"] > 0}
    assert slowed == {"3DES", "MARS", "RC4", "RC6", "Twofish"}


def test_all_is_the_crypto_preset():
    assert (
        npemu.load_machine(settings=MACHINES[ALL]).extensions
        == npemu.load_machine("ixp2800-crypto").extensions
    )


def test_a_limit_that_is_put_back_keeps_its_fields():
    lifted = only(["sram-latency"])
    assert "sram.latency" not in lifted
    assert lifted["dram.latency"] < npemu.load_machine().dram.latency


def test_a_machine_gets_runs_of_its_own_only_if_it_changes_the_kernel():
    measures = Measures(Bench(quick=True, jobs=1))
    assert measures.sixteen("rc4", ALL).key() == measures.sixteen("rc4").key()
    assert measures.sixteen("idea", ALL).key() != measures.sixteen("idea").key()
    assert [
        name for name in ALONE if measures.one_me("idea", name).key() != measures.one_me("idea").key()
    ] == ["mulmod"]
