"""What was fitted, to which findings, and how the ledger moves with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from npemu.experiments.limits import field_value
from npemu.machine import load_machine
from npemu.rows import Row
from npemu.studies import Claim, Point, Section, Table
from npemu.studies.catalog.ixp2800.findings import (
    FINDINGS,
    in_their_group,
    judge,
    listed_rows,
    whole_findings,
)
from npemu.studies.catalog.ixp2800.points import PRESET, PRESETS, TEN, Change, Chip, with_options


@dataclass(frozen=True)
class Fit:
    """A field in which the preset differs from `ixp2800`, and other values to try."""

    field: str
    meaning: str
    findings: tuple[str, ...]
    others: tuple[int, ...]


FITS = (
    Fit("bus.command_cycles", "bus cycles for which a command holds its bus", ("A9", "A10"), (2, 4)),
    Fit("dram.channels", "RDRAM channels", ("A9", "A11"), (2,)),
    Fit("dram.banks", "banks that the buffers use; with one, every access waits for it", ("A9", "A11"), (4,)),
    Fit(
        "dram.bank_recovery",
        "Rambus clocks for which a bank rests after an access",
        ("A9", "A11"),
        (4, 10, 20),
    ),
)
# In view when SEAL's placement, the command bus and the depth of prefetch were settled.
_ALSO_FITTED = {("A5", "SEAL"), ("A8", "two MEs"), ("A7", "RC4"), ("A7", "RC5"), ("A8", "RC5")}
_REFIT_COMMAND_CYCLES, _REFIT_RECOVERIES = (2, 3, 4), (4, 7, 10, 20)

_TEXT = (
    "The paper prints clocks and latencies, which the preset keeps. It does not give its channel count, its "
    "buffer layout or the rate of its command bus. Those are fitted, once for all ten algorithms, by trying "
    "a few values of each. The fit is loose: the nearby values below do about as well, and none is evidence "
    "of what the authors had. The paper groups the algorithms by their bottleneck. We took the values that "
    "put most of them in the right group, while every row of A10 and A11 holds.",
    "A11 says that RDRAM limits MD5 on eight MEs. They need only a quarter of what three channels can move, "
    "so we assume one channel. It must also lose time on each access, in one of two ways. If it loses 60 to "
    "90 ME cycles (a bank recovery of 20, below), MD5 fits, but the ciphers with small blocks become too "
    "slow. If it loses 25 to 35 (a recovery of 7), a hash must also write its state back after each block. "
    "The study uses 7, but adds no such write to the hashes.",
    "Two choices about the kernels were also made with the findings in view, and their rows are marked "
    "fitted. SEAL runs without the place switch, so that its tables stay together in scratch: the paper "
    "names only AES and Blowfish as split by hand. And a lone thread reads two 8-byte blocks ahead, without "
    "which RC4 and RC5 wait on RDRAM, against A7.",
)


def marked(claim: Claim) -> Claim:
    fitted = any(claim.finding in fit.findings for fit in FITS)
    return replace(claim, fitted=fitted or (claim.finding, claim.subject) in _ALSO_FITTED)


def _seal_split(point: Point) -> Point:
    return point.but(opt=point.options["opt"].removesuffix("-place"))


def _moves() -> dict[str, Change]:
    moves = {f"{fit.field} = {n}": with_options(set={fit.field: n}) for fit in FITS for n in fit.others}
    return moves | {
        "SEAL's tables split": _seal_split,
        "no field fitted: ixp2800": with_options(machine="ixp2800"),
    }


def _movement(title: str, before: Sequence[Claim], after: Sequence[Claim]) -> Row:
    moved = [new for old, new in zip(before, after, strict=True) if old.holds != new.holds]
    return {
        "Change": title,
        "Findings": len(whole_findings(after)),
        "Rows": sum(claim.holds for claim in after),
        "Groups": len(in_their_group(after)),
        "Rows that come to hold": listed_rows([claim for claim in moved if claim.holds]),
        "Rows that come to differ": listed_rows([claim for claim in moved if not claim.holds]),
    }


def describe_fit(chip: Chip, claims: Sequence[Claim]) -> Section:
    stock, preset = load_machine(), load_machine(PRESET)
    fits: list[Row] = [
        {
            "Field": fit.field,
            "Meaning": fit.meaning,
            "ixp2800": field_value(stock, fit.field),
            PRESET: field_value(preset, fit.field),
            "Fitted to": ", ".join(fit.findings),
        }
        for fit in FITS
    ]
    tables = [Table("fitted", "Fitted fields", fits, main=True)]
    if not chip.bench.quick:
        rows = [_movement("none", claims, claims)]
        for title, change in _moves().items():
            rows.append(
                _movement(title, claims, judge(replace(chip, change=change), f"Sensitivity: {title}"))
            )
        heading = "Findings, rows and bottleneck groups that hold after one change"
        tables.append(Table("sensitivity", heading, rows, main=True))
    return Section("Calibration", _TEXT, tables=tables)


def _refit(chip: Chip, fields: dict[str, int]) -> Row:
    moved = replace(chip, change=with_options(set=fields))
    chip.bench.run("Another fit", (moved.point(name, mes, 8) for name in TEN for mes in (4, 8)))
    claims = [claim for finding in ("A9", "A10", "A11") for claim in FINDINGS[finding][1](moved)]
    return {
        **fields,
        "Findings": len(whole_findings(claims)),
        "Rows": sum(claim.holds for claim in claims),
        "Groups": len(in_their_group(claims)),
        "Rows that differ": listed_rows(claim for claim in claims if not claim.holds),
    }


def describe_refit(chip: Chip) -> Section:
    rows = [
        _refit(chip, {"bus.command_cycles": cycles, "dram.bank_recovery": recovery})
        for cycles in _REFIT_COMMAND_CYCLES
        for recovery in _REFIT_RECOVERIES
    ]
    text = (
        f"{PRESET} was fitted with the classic kernels, to A9, A10 and A11. Here those three findings are "
        "judged again with these kernels, on other values of the two fitted delays. Groups counts the "
        f"algorithms that have the paper's bottleneck. {PRESETS[chip.kernel]} follows the same rule as "
        "before: the most algorithms in the right group, with every row of A10 and A11 holding. No further "
        "field is fitted."
    )
    return Section("Another fit", [text], tables=[Table("refit", "A9 to A11 by fit", rows, main=True)])
