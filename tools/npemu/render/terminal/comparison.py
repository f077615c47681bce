"""The report of `npemu compare`."""

import re
from collections.abc import Sequence

from npemu.analysis.uncertainty import Gain
from npemu.experiments.comparison import Comparison, Difference, Value
from npemu.render.bands import robustness, tally
from npemu.render.terminal.columns import show_columns
from npemu.render.terminal.page import Page, Span
from npemu.words import counted, figure, percent

LONGEST_VALUE = 34
SLIGHT = 0.005  # a part's figure that moved by less than this is not worth a row
_HEADLINE = re.compile(
    r"verified|throughput_mbps|steady_mbps|flow_mbps|cycles|time_ns|instructions|code_words|warnings"
    r"|energy\.nj_per_byte|parts\..*\.throughput_mbps|bottleneck\.(kind|tied)|placement\..*\.tier|key_setup\.(setup|barrier)_cycles"
    r"|packets\.(offered|sent|dropped\..*|reordered|mpps|wire_mbps|offered_mbps|kept_up|latency_ns\..*|limit\.stage)"
)
_PARTS = re.compile(
    r"me_time\.\w+|memories\.\w+\.(reads|writes|utilization|\w+_latency\.mean)"
    r"|(roles|packets\.stages|arbiters|buses)\..*\.utilization"
)


def show_comparison(page: Page, comparison: Comparison, names: Sequence[str], everything: bool) -> None:
    for label, name, title in zip("AB", names, (comparison.a, comparison.b), strict=True):
        page.row(label, name, (f"  {title}", "dim"))
    page.paragraph("Speed", *_speed(comparison.speedup))
    if comparison.uncertainty:
        page.paragraph("Range", f"B is {robustness(comparison.uncertainty)}")
    if comparison.energy_ratio:
        page.paragraph("Energy", _energy(comparison.energy_ratio, comparison.energy_uncertainty))
    if comparison.same_output is not None:
        scope = ", in the flows that both have" if any(c.key == "flows" for c in comparison.changes) else ""
        page.row("Output", "the same bytes" if comparison.same_output else "different bytes", scope)
    page.line()
    if comparison.setup:
        rows = [[row.key, *_values(row, everything)] for row in comparison.setup]
        show_columns(page, "<>>", ("Set-up", "A", "B"), rows)
    else:
        page.paragraph("Set-up", "The same options and machine. The contents of files are not recorded.")
    page.line()
    shown = [row for row in comparison.changes if everything or _matters(row)]
    if shown:
        rows = [[row.key, *_values(row, everything), _change(row)] for row in shown]
        show_columns(page, "<>>>", ("Result", "A", "B", "change"), rows)
    if rest := len(comparison.changes) - len(shown):
        page.line((f"{counted(rest, 'other value')} changed; --all lists them.", "dim"))
    elif not shown:
        page.paragraph("Result", "Nothing changed.")


def _speed(speedup: float | None) -> tuple[str, tuple[str, str]]:
    if not speedup:
        return "cannot be compared, as only one run has a throughput", ("", "")
    if speedup == 1:
        return "", ("the same", "bold")
    return " as fast as A", (f"B is {speedup:,.3f}x", "bold green" if speedup > 1 else "bold red")


def _energy(ratio: float, saving: Gain | None) -> str:
    text = "the same, by estimate" if ratio == 1 else f"B takes {ratio:,.2f}x as much as A, by estimate"
    if saving is None:
        return text
    ratios = f"{1 / saving.high:.2f}x to {1 / saving.low:.2f}x"
    return f"{text}. It takes {tally(saving, 'less', 'more')}, {ratios}"


def _is_share(row: Difference) -> bool:
    return row.key.startswith("me_time.") or row.key.endswith(".utilization")


def _points(row: Difference) -> float | None:
    if _is_share(row) and isinstance(row.a, int | float) and isinstance(row.b, int | float):
        return row.b - row.a
    return None


def _matters(row: Difference) -> bool:
    moved = _points(row)
    if moved is None:
        moved = 1 if row.ratio is None else row.ratio - 1
    return bool(_HEADLINE.fullmatch(row.key) or (_PARTS.fullmatch(row.key) and abs(moved) >= SLIGHT))


def _values(row: Difference, whole: bool) -> list[Span]:
    texts = [_text(value, _is_share(row)) for value in (row.a, row.b)]
    return [
        text if whole or len(text) <= LONGEST_VALUE else f"...{text[3 - LONGEST_VALUE :]}" for text in texts
    ]


def _text(value: Value, share: bool) -> str:
    if value is None or isinstance(value, bool):
        return {None: "-", True: "yes", False: "no"}[value]
    if isinstance(value, str):
        return value
    return percent(value) if share else f"{value:,}" if isinstance(value, int) else figure(value)


def _change(row: Difference) -> str:
    if (points := _points(row)) is not None:
        return f"{100 * points:+.1f} pt"
    if row.ratio is None:
        return ""
    return f"{row.ratio:,.1f}x" if row.ratio >= 3 else f"{row.ratio - 1:+.1%}"
