"""The test of one explanation: that rows differ because the paper's kernels were compiled."""

from collections.abc import Sequence
from dataclasses import replace

from npemu.rows import Row
from npemu.studies import Claim, Section, Table
from npemu.studies.catalog.ixp2800.findings import judge, listed_rows, whole_findings
from npemu.studies.catalog.ixp2800.points import PRESET, PRESETS, TEN, TITLES, Chip, with_options

# What the explanation would have to deliver. It was set before the C was written.
GOAL_FINDINGS, GOAL_ROWS = 9, 80
IN_MICROCODE = ("A13", "A14")


def _moved(before: Sequence[Claim], after: Sequence[Claim], holds: bool) -> list[Claim]:
    return [new for old, new in zip(before, after, strict=True) if new.holds == holds != old.holds]


def verdict(classic: Sequence[Claim], compiled: Sequence[Claim]) -> str:
    before, after = (sum(claim.holds for claim in claims) for claims in (classic, compiled))
    survives = len(whole_findings(compiled)) >= GOAL_FINDINGS and after >= GOAL_ROWS
    outcome = "survives" if survives else "does not survive"
    mended, broken = (len(_moved(classic, compiled, holds)) for holds in (True, False))
    return (
        f"The idea that the other rows differ only because the paper's kernels were compiled {outcome}: "
        f"we set it a bar of {GOAL_FINDINGS} findings and {GOAL_ROWS} rows. The classic kernels meet "
        f"{len(whole_findings(classic))} findings and {before} rows. The compiled ones mend {mended} of the "
        f"{len(classic) - before} rows that differ, and break {broken} that held."
    )


def _sizes(chip: Chip, name: str) -> Row:
    chips = {"classic": chip.classic, "compiled": chip}
    row: Row = {"Algorithm": TITLES[name]}
    row |= {
        f"Words, {kernel}": each(name, 1, 1, opt="none").result.code_words for kernel, each in chips.items()
    }
    row |= {f"One thread, {kernel}": each(name, 1, 1).mbps for kernel, each in chips.items()}
    return row | {f"8 MEs, {kernel}": each(name, 8, 8).mbps for kernel, each in chips.items()}


def _without_the_refit(chip: Chip, refitted: Sequence[Claim]) -> str:
    claims = judge(replace(chip, change=with_options(machine=PRESET)), "Without the refit")
    findings, rows = len(whole_findings(claims)), sum(claim.holds for claim in claims)
    mended, broken = (listed_rows(_moved(claims, refitted, holds)) for holds in (True, False))
    return (
        f"On the classic kernels' preset, {PRESET}, they meet {findings} findings and {rows} rows. "
        f"The refit mends {mended}, and breaks {broken}."
    )


def comparison(chip: Chip, classic: Sequence[Claim], compiled: Sequence[Claim]) -> Section:
    shared = [claim for claim in compiled if claim.finding in IN_MICROCODE]
    sizes = [_sizes(chip, name) for name in TEN]
    return Section(
        "Classic against compiled",
        [
            "The compiled kernels are the C in microcode/c/kernels, under the same criteria, on the preset "
            f"{PRESETS[chip.kernel]}. The compiler is ours and not the authors', so this tests whether "
            "compiling is enough. It cannot rule out that their compiler, or their C, is the reason.",
            *([] if chip.bench.quick else [_without_the_refit(chip, compiled)]),
            f"Rows that come to hold: {listed_rows(_moved(classic, compiled, True))}.",
            f"Rows that come to differ: {listed_rows(_moved(classic, compiled, False))}.",
            f"There is no C for a pair of MEs. So the {len(shared)} rows of {' and '.join(IN_MICROCODE)} are "
            f"the classic runs in both ledgers, and the {sum(claim.holds for claim in shared)} that "
            "hold are no evidence about compiling. A15 leaves pairs out of a compiled kernel's best rate.",
        ],
        tables=[
            Table(
                "kernels",
                "Code size without optimisations, and Mbit/s with all of them, each on its own preset",
                sizes,
                main=True,
            )
        ],
    )
