"""What a study's module gives: its description, and from its runs the sections and claims of a report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from npemu.rows import Cell, Row
from npemu.studies.bench import CLASSIC, Bench
from npemu.studies.ledger import Claim
from npemu.words import figure

Series = Mapping[str, Sequence[float | None]]


@dataclass(frozen=True)
class Chart:
    """Series over `xs`, in panels by title. A share or heat chart has one panel, of values from 0 to 1.

    `name` is that of its files. The manual carries only the `main` charts. The page links the chart with
    the `findings` that it shows.
    """

    name: str
    kind: Literal["line", "bar", "share", "heat"]
    title: str
    xs: Sequence[Any]
    panels: Mapping[str, Series]
    x: str = ""
    y: str = ""
    main: bool = False
    findings: Sequence[str] = ()

    def draw(self, format: Literal["png", "svg"]) -> bytes:
        from npemu.render import charts

        labels = charts.Labels(self.title, self.x, self.y)
        if self.kind in ("line", "bar"):
            panelled = charts.line_chart if self.kind == "line" else charts.bar_chart
            return panelled(labels, self.xs, self.panels, format)
        (series,) = self.panels.values()
        listed = charts.share_chart if self.kind == "share" else charts.heat_chart
        return listed(labels, self.xs, series, format)

    def rows(self) -> list[Row]:
        return [
            {"panel": panel, "series": name, "x": x, "value": value}
            for panel, series in self.panels.items()
            for name, values in series.items()
            for x, value in zip(self.xs, values, strict=True)
        ]


@dataclass(frozen=True)
class Table:
    """Rows by column heading. `formats` gives some columns a format such as "+.0%"; the CSV has numbers."""

    name: str
    title: str
    rows: Sequence[Row]
    formats: Mapping[str, str] = field(default_factory=dict)
    main: bool = False

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row))

    @property
    def numeric_columns(self) -> set[str]:
        worded = {name for row in self.rows for name, cell in row.items() if isinstance(cell, str | bool)}
        return set(self.columns) - worded

    def shown(self) -> list[list[str]]:
        columns = self.columns
        return [[_shown(row.get(name), self.formats.get(name)) for name in columns] for row in self.rows]


def _shown(cell: Cell, spec: str | None) -> str:
    if cell is None or isinstance(cell, str):
        return "n/a" if cell is None else cell
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if spec:
        text = format(cell, spec)
        return text.lstrip("+-") if not text.strip("+-0.%") else text  # zero has no sign
    return f"{cell:,}" if isinstance(cell, int) else figure(cell)


@dataclass(frozen=True)
class Section:
    """One experiment, or one topic. `text` is its paragraphs, in plain text."""

    title: str
    text: Sequence[str]
    charts: Sequence[Chart] = ()
    tables: Sequence[Table] = ()


@dataclass(frozen=True)
class Findings:
    """`summary` is a few computed sentences to stand under the headline. `topics` titles the findings.

    If the claims are about another kernel, `classic` has the same ones for the classic kernel.
    """

    claims: Sequence[Claim]
    sections: Sequence[Section]
    summary: Sequence[str] = ()
    topics: Mapping[str, str] = field(default_factory=dict)
    classic: Sequence[Claim] = ()

    @classmethod
    def joined(cls, parts: Sequence["Findings"], topics: Mapping[str, str]) -> "Findings":
        """Those of several experiments, in order."""
        return cls(
            [claim for part in parts for claim in part.claims],
            [section for part in parts for section in part.sections],
            [sentence for part in parts for sentence in part.summary],
            topics,
        )


@dataclass(frozen=True)
class Study:
    """`about` says what is rerun and how, and `limits` what the study does not show.

    `quick_omits` completes "The quick form leaves out ...". `judge` gives `evaluate`'s claims alone, for
    --uncertainty, which takes the last of the `kernels` unless it is told otherwise.
    """

    title: str
    source: str
    about: Sequence[str]
    limits: Sequence[str]
    evaluate: Callable[[Bench], Findings]
    quick_omits: str = "some runs"
    kernels: Sequence[str] = (CLASSIC,)
    judge: Callable[[Bench], Sequence[Claim]] | None = None
