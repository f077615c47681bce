"""The quick form of the study, its preset, and the manual's copy of its ledger."""

import re
from pathlib import Path

import pytest

import npemu
from npemu.machine import load_machine
from npemu.machine.fields import fields, note
from npemu.machine.toml import flatten
from npemu.studies import Bench, Claim
from npemu.studies.catalog.ixp2800 import calibration, causes, compiled, findings, proposals
from npemu.studies.catalog.ixp2800.points import PRESET, PRESETS, Chip, with_options

# Every other row holds.
DIFFERING = {
    "A2": [
        "simple ALU", "complex ALU", "load immediate", "memory", "conditional branch", "unconditional branch",
        "other",
    ],
    "A3": ["AES", "MD5"],
    "A4": ["DES", "slowest"],
    "A5": ["RC6", "RC4"],
    "A8": ["two MEs"],
    "A9": ["IDEA", "RC6", "MD5"],
    "A12": ["RC6", "MD5"],
    "A13": ["SHA-1", "MD5's registers"],
    "A14": ["AES per flow"],
    "A15": ["ciphers"],
}  # fmt: skip


def test_the_findings_that_hold_still_do_and_the_manual_says_so():
    result = npemu.study("ixp2800", quick=True, jobs=1)
    assert [each.finding for each in result.findings] == [f"A{n}" for n in range(1, 16)]
    assert {each.finding: each.differing for each in result.findings if not each.holds} == DIFFERING
    assert [each.finding for each in result.findings if each.fitted] == ["A5", "A7", "A8", "A9", "A10", "A11"]
    assert {row["experiment"] for row in result.runs} == {"Ledger"}, "ledger_points lacks a run"
    page = (Path(__file__).parents[2] / "docs/validation.md").read_text()
    printed = re.findall(r"\| \**(holds|differs)\**[a-z, ]* \|$", page, re.MULTILINE)
    assert printed == [entry.verdict for entry in result.ledger], "run tools/validation ixp2800"


def test_a_cause_is_shown_only_if_the_counters_bear_it_out():
    chip, cause = Chip(Bench(jobs=1)), causes.CAUSES["A4", "MD5"]
    assert cause(chip).shown and "against their 588" in cause(chip).experiment
    assert not cause(Chip(chip.bench, with_options(opt="none"))).shown  # it waits for RDRAM


def changed(machine, base):
    before = dict(flatten(load_machine(base).model_dump()))
    return {key for key, value in flatten(load_machine(machine).model_dump()) if value != before[key]} - {
        "name"
    }


def test_the_preset_differs_only_in_the_fields_that_are_listed_as_fitted():
    assert changed(PRESET, "ixp2800") == {fit.field for fit in calibration.FITS}
    assert not any(note(fields()[fit.field], "unit") == "MHz" for fit in calibration.FITS)
    assert changed(PRESETS["compiled"], "ixp2800") == changed(PRESET, "ixp2800")


def test_the_compiled_ledger_runs_c_and_compares_a_pair_only_with_microcode():
    points = list(findings.ledger_points(Chip(Bench(), kernel="compiled")))
    kinds = {(p.options["kernel"], p.options["machine"], "parallel" in p.options) for p in points}
    assert kinds == {
        ("compiled", PRESETS["compiled"], False),
        ("classic", PRESET, False),
        ("classic", PRESET, True),
    }
    assert {p.target for p in points if p.options["kernel"] == "classic"} == {"aes", "des", "md5", "sha1"}


@pytest.mark.parametrize(
    ("differing", "outcome"),
    [(range(14), "survives"), (range(15), "does not survive"), (range(0, 42, 6), "does not survive")],
)
def test_the_explanation_survives_only_with_9_findings_and_80_rows(differing, outcome):
    def ledger(differing):
        return [Claim(f"A{min(n // 6, 14)}", str(n), "", "", "", n not in differing) for n in range(94)]

    assert f"were compiled {outcome}:" in compiled.verdict(ledger(range(23)), ledger(differing))


@pytest.mark.parametrize(
    ("tier", "operation", "printed", "memory_clock"),
    [
        ("scratch", "read", 100, 2),
        ("scratch", "write", 40, 2),
        ("sram", "read", 130, 7),
        ("sram", "write", 53, 2),
        ("dram", "read", 295, 3.5),
        ("dram", "write", 53, 2),
    ],
)
def test_the_preset_keeps_the_printed_latencies(tmp_path, tier, operation, printed, memory_clock):
    register = "$$x" if tier == "dram" else "$x"
    reference = f"{tier}[{operation}, {register}[0], address, 0, 1], sig_done[done]\nctx_arb[done]\n"
    head = f".reg address {register}[2]\n.set {register}\n.sig done\nimmed[address, 0]\n"
    path = tmp_path / "references.uc"
    path.write_text(head + "".join(reference + "nop\n" * (60 + n) for n in range(14)) + "ctx_arb[kill]\n")
    latency = getattr(npemu.run(path, machine=PRESET).memories[tier], f"{operation}_latency")
    assert printed - memory_clock <= latency.min <= latency.max <= printed + memory_clock


def test_the_six_proposals_each_change_the_preset_in_fields_of_their_own():
    changes = [changed(path, PRESET) for path, _ in proposals.proposals().values()]
    assert len(changes) == 6 and all(changes)
    assert sum(map(len, changes)) == len(set().union(*changes))
    crypto = load_machine(proposals.MACHINES / "crypto-units.toml")
    assert crypto.extensions == load_machine("ixp2800-crypto").extensions
