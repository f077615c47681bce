"""Published claims, our measurements, and the verdicts that follow."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

Verdict = Literal["holds", "differs"]
Reach = Literal["across", "part", "nowhere"]


@dataclass(frozen=True)
class Cause:
    """Why a claim differs, by the paper's text or by a measurement other than the claim's own.

    A change that makes the row hold is no evidence: with enough tries, one always does.
    `shown` is computed: did the `experiment` come out as the reason predicts?
    """

    reason: str
    experiment: str
    shown: bool


UNEXPLAINED = Cause("Unexplained.", "", False)


@dataclass(frozen=True)
class Claim:
    """One testable part of a finding. `cause` is called, and its runs made, only if the claim differs."""

    finding: str
    subject: str
    published: str
    criterion: str
    measured: str
    holds: bool
    cause: Callable[[], Cause] | None = None
    fitted: bool = False
    value: float | None = None  # the figure in `measured`, if --uncertainty is to give its range


@dataclass(frozen=True)
class Band:
    """A row on the study's own machine and on `samples` other plausible ones. `holding` counts those."""

    verdict: Reach
    samples: int
    holding: int

    def __str__(self) -> str:
        return f"{self.verdict}, {self.holding} of {self.samples}" if self.verdict == "part" else self.verdict


@dataclass(frozen=True)
class Entry:
    """A row of the ledger. `basis` says whether anything was fitted to it."""

    finding: str
    subject: str
    published: str
    criterion: str
    measured: str
    verdict: Verdict
    basis: Literal["fitted", "predicted"]
    cause: Cause | None
    band: Band | None = None

    @property
    def remarks(self) -> list[str]:
        """What a page says beside the verdict."""
        return ["fitted"] * (self.basis == "fitted") + ["unexplained"] * (self.cause == UNEXPLAINED)


@dataclass(frozen=True)
class Tally:
    """A finding holds in full when all its rows do."""

    finding: str
    topic: str
    rows: int
    holding: int
    fitted: bool
    differing: list[str]

    @property
    def holds(self) -> bool:
        return self.holding == self.rows


def enter(claim: Claim, explain: bool) -> Entry:
    return Entry(
        claim.finding,
        claim.subject,
        claim.published,
        claim.criterion,
        claim.measured,
        "holds" if claim.holds else "differs",
        "fitted" if claim.fitted else "predicted",
        _cause(claim) if explain and not claim.holds else None,
    )


def _cause(claim: Claim) -> Cause:
    cause = claim.cause() if claim.cause else UNEXPLAINED
    return cause if cause.shown else UNEXPLAINED


def by_finding(ledger: Iterable[Entry]) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for entry in ledger:
        groups.setdefault(entry.finding, []).append(entry)
    return groups


def tally(ledger: Iterable[Entry], topics: Mapping[str, str]) -> list[Tally]:
    return [
        Tally(
            finding,
            topics.get(finding, ""),
            len(rows),
            sum(row.verdict == "holds" for row in rows),
            any(row.basis == "fitted" for row in rows),
            [row.subject for row in rows if row.verdict == "differs"],
        )
        for finding, rows in by_finding(ledger).items()
    ]


def headline(tallies: Sequence[Tally]) -> str:
    whole = [each for each in tallies if each.holds]
    fitted = sum(each.fitted for each in whole)
    basis = f" ({len(whole) - fitted} predicted, {fitted} fitted)" if fitted else ""
    holding, rows = sum(each.holding for each in tallies), sum(each.rows for each in tallies)
    return f"{len(whole)} of {len(tallies)} findings hold in full{basis}, and {holding} of their {rows} rows."
