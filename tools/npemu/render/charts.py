"""Charts in one style. Each function returns a PNG or an SVG, with the same bytes for the same data."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, PercentFormatter

from npemu.words import figure as three_digits
from npemu.words import printable

Format = Literal["png", "svg"]
Series = Mapping[str, Sequence[float | None]]
"""Values by the series' name, one for each x. None is a gap."""

# Okabe and Ito's colours, which colour-blind readers can tell apart, then three more.
COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7",
    "#56b4e9", "#332288", "#999933", "#882255", "#888888",
)  # fmt: skip
# An ME's states have the colours that they have on a run's page.
_STATE_COLOURS = {"executing": "#12907c", "aborted": "#f2b632", "stalled": "#d9482b", "idle": "#c5d2e3"}
# An algorithm has one colour and marker in every chart. Those that share a number never share a chart.
_ALGORITHM_STYLES = {
    "DES": 0, "3DES": 0, "AES": 1, "IDEA": 2, "RC5": 3, "MARS": 3, "RC6": 4, "Blowfish": 5, "RC4": 6,
    "SEAL": 7, "Twofish": 7, "MD5": 8, "SHA-1": 9,
}  # fmt: skip
_MARKERS = "osD^vPX"
_MOST_TICKS = 12
_STYLE: Any = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#888888",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "figure.titleweight": "bold",
    "font.size": 10,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "savefig.dpi": 130,
    "svg.hashsalt": "npemu",
    "text.parse_math": False,  # users' text stays text
    "text.usetex": False,
}


@dataclass(frozen=True)
class Labels:
    title: str
    x: str = ""
    y: str = ""


class Banded(float):
    """A value that is drawn with its range."""

    low: float
    high: float

    def __new__(cls, value: float, low: float, high: float) -> "Banded":
        banded = super().__new__(cls, value)
        banded.low, banded.high = low, high
        return banded


class Ceiling(str):
    """The name of a series that is a bound, and was not measured. A line chart draws it dashed."""


def line_chart(
    labels: Labels, xs: Sequence[float], panels: Mapping[str, Series], format: Format = "png"
) -> bytes:
    """Lines over numbers, in titled panels. Widely spread xs get a logarithmic axis."""
    order = sorted(range(len(xs)), key=xs.__getitem__)
    ticks = [xs[index] for index in order]
    with _house_style():
        figure, plots = _panels(labels, panels)
        for axes, series in zip(plots, panels.values(), strict=True):
            for name, values in series.items():
                n = _ALGORITHM_STYLES.get(name, _names(panels).index(name))
                heights = _heights([values[index] for index in order])
                marks: Any = {"marker": _MARKERS[n % len(_MARKERS)]}
                if isinstance(name, Ceiling):
                    marks = {"linestyle": "--", "linewidth": 1}
                axes.plot(ticks, heights, color=_colour(n), label=name, **marks)
                if band := _band([values[index] for index in order]):
                    axes.fill_between(ticks, *band, color=_colour(n), alpha=0.15, linewidth=0)
            if ticks[0] > 0 and ticks[-1] >= 32 * ticks[0]:
                axes.set_xscale("log", base=2)
                axes.minorticks_off()
            axes.set_xticks(ticks[:: math.ceil(len(ticks) / _MOST_TICKS)])
            axes.xaxis.set_major_formatter(FuncFormatter(_tick))
        plots[0].set_ylim(0, 1.05 * plots[0].get_ylim()[1])
        return _finish(figure, plots, format)


def bar_chart(
    labels: Labels, groups: Sequence[str], panels: Mapping[str, Series], format: Format = "png"
) -> bytes:
    """A group of bars for each name, in titled panels."""
    names = _names(panels)
    width, bars = 0.8 / len(names), len(names) * len(groups)
    with _house_style():
        figure, plots = _panels(labels, panels)
        for axes, series in zip(plots, panels.values(), strict=True):
            for name, values in series.items():
                n = names.index(name)
                places = [group - 0.4 + width * (n + 0.5) for group in range(len(groups))]
                drawn = axes.bar(places, [v or 0 for v in values], width, color=_colour(n), label=name)
                if band := _band(values):
                    axes.vlines(places, *band, color="#333333")
                elif bars <= 24:
                    texts = ["n/a" if value is None else three_digits(value) for value in values]
                    axes.bar_label(drawn, texts, fontsize=8, padding=2, rotation=90 * (bars > 10))
            slanted = len(groups) * max(map(len, groups)) > 45
            slant: Any = {"rotation": 30, "ha": "right"} if slanted else {}
            axes.set_xticks(range(len(groups)), [_short(group) for group in groups], **slant)
        plots[0].set_ylim(0, 1.1 * plots[0].get_ylim()[1])
        return _finish(figure, plots, format)


def share_chart(labels: Labels, rows: Sequence[str], shares: Series, format: Format = "png") -> bytes:
    """A stacked bar for each row, of shares from 0 to 1."""
    with _house_style():
        figure, axes = _listing(labels, rows)
        ends = [0.0] * len(rows)
        for n, (name, values) in enumerate(shares.items()):
            widths = [value or 0 for value in values]
            colour = _STATE_COLOURS.get(name, _colour(n))
            axes.barh(range(len(rows)), widths, 0.75, left=ends, color=colour, label=name)
            ends = [end + width for end, width in zip(ends, widths, strict=True)]
        axes.set_xlim(0, 1)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        return _finish(figure, [axes], format)


def heat_chart(labels: Labels, rows: Sequence[str], shares: Series, format: Format = "png") -> bytes:
    """A grid of shares from 0 to 1, with a column for each series."""
    with _house_style():
        figure, axes = _listing(labels, rows)
        grid = [*zip(*map(_heights, shares.values()), strict=True)]
        axes.imshow(grid, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        axes.set_xticks(range(len(shares)), [_short(name) for name in shares])
        for y, row in enumerate(grid):
            for x, share in enumerate(row):
                text = "n/a" if math.isnan(share) else f"{share:.0%}"
                axes.text(x, y, text, ha="center", va="center", color="white" if share > 0.6 else "black")
        return _finish(figure, [axes], format)


def is_ours(png: bytes) -> bool:
    """Whether one of these functions drew it."""
    return b"Software\0npemu" in png[:200]


@contextmanager
def _house_style() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _names(panels: Mapping[str, Series]) -> list[str]:
    return list(dict.fromkeys(name for series in panels.values() for name in series))


def _colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def _heights(values: Sequence[float | None]) -> list[float]:
    return [math.nan if value is None else value for value in values]


def _band(values: Sequence[float | None]) -> tuple[list[float], list[float]] | None:
    ends = [(each.low, each.high) if isinstance(each, Banded) else (math.nan, math.nan) for each in values]
    if all(math.isnan(low) for low, _ in ends):
        return None
    return [low for low, _ in ends], [high for _, high in ends]


def _tick(value: float, _: object) -> str:
    return f"{value:,.10g}"


def _short(text: str, most: int = 44) -> str:
    text = printable(text)
    return text if len(text) <= most else f"{text[: most // 2 - 2]}...{text[1 - most // 2 :]}"


def _figure(title: str, width: float, height: float) -> Figure:
    figure = Figure(figsize=(width, height), layout="constrained")
    figure.suptitle(textwrap.fill(printable(title), int(8 * width)))
    return figure


def _panels(labels: Labels, panels: Mapping[str, Series]) -> tuple[Figure, list[Axes]]:
    columns = 2 if len(panels) == 4 else min(3, len(panels))
    rows = math.ceil(len(panels) / columns)
    figure = _figure(labels.title, 4 + 4 * columns, 1.5 + 3.2 * rows)
    plots: list[Axes] = []
    for n, title in enumerate(panels):
        axes = figure.add_subplot(rows, columns, n + 1, sharey=plots[0] if plots else None)
        axes.set(title=_short(title), xlabel=_short(labels.x), ylabel="" if n % columns else labels.y)
        axes.grid(axis="y")
        axes.yaxis.set_major_formatter(FuncFormatter(_tick))
        plots.append(axes)
    return figure, plots


def _listing(labels: Labels, rows: Sequence[str]) -> tuple[Figure, Axes]:
    figure = _figure(labels.title, 10, max(3.0, 1.3 + 0.27 * len(rows)))
    axes = figure.add_subplot()
    axes.set(xlabel=labels.x, ylabel=labels.y, ylim=(len(rows) - 0.5, -0.5))
    axes.set_yticks(range(len(rows)), [_short(row) for row in rows])
    return figure, axes


def _finish(figure: Figure, plots: Sequence[Axes], format: Format) -> bytes:
    items: list[Any] = [item for axes in plots for item in (*axes.lines, *axes.containers)]
    drawn = {str(item.get_label()): item for item in items}
    if len(drawn) > 1:
        figure.legend(drawn.values(), [_short(name, 32) for name in drawn], loc="outside right center")
    data = io.BytesIO()
    figure.savefig(data, format=format, metadata={"Date": None} if format == "svg" else {"Software": "npemu"})
    return data.getvalue()
