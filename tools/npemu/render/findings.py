"""What `explain` found, in the words that the terminal and the page share."""

from npemu.analysis.packets import FEWEST_TO_JUDGE
from npemu.analysis.stages import LINE
from npemu.experiments.explanation import Explanation
from npemu.experiments.finding import syncs_over_buses
from npemu.experiments.interference import Interference
from npemu.experiments.lifting import GroupEffect, LimitEffect
from npemu.experiments.limits import LIMITS
from npemu.render.bands import robustness
from npemu.words import figure, listed, percent


def titles(limits: list[str]) -> str:
    return listed([LIMITS[name].title for name in limits])


def times(speedup: float | None) -> str:
    return "failed" if speedup is None else f"{speedup:.2f}x" if speedup < 10 else f"{speedup:.1f}x"


def proof(explanation: Explanation) -> str:
    """What the reruns show, and how that compares with the verdict from the counters."""
    finding = explanation.finding
    if not explanation.limits:
        what = "line's rate" if finding.kinds == [LINE] else "rate offered"
        ideal = times(explanation.groups[0].speedup)
        packets = explanation.run.packets
        if packets and packets.offered < FEWEST_TO_JUDGE:
            return (
                f"The chip keeps up with the {what}. With every limit made ideal the run is {ideal} as fast,"
                " but so short a run gains that only in filling and draining the chip."
            )
        return (
            f"The {what} sets the pace: with every limit of the chip made ideal, the run is {ideal} as fast."
        )
    if not finding.limits:
        return "No limit, or group of limits, could be shown to hold this run back."
    together = " together" if len(finding.limits) > 1 else ""
    text = f"With {titles(finding.limits)} ideal{together}, the run is {times(finding.speedup)} as fast."
    if len(finding.kinds) > 1:
        text += " They tie: lifting one only exposes the next."
    text += f" {_against_the_verdict(explanation)}"
    return f"{text} That run is {robustness(finding.uncertainty)}." if finding.uncertainty else text


def _against_the_verdict(explanation: Explanation) -> str:
    finding, verdict = explanation.finding, explanation.run.bottleneck
    named = [verdict.kind, *verdict.tied]
    if not finding.agrees:
        return f"This overrules the verdict of {listed(named)}, which is estimated from counters."
    if set(finding.kinds) <= set(named):
        return "This bears out the verdict from the counters."
    if set(finding.kinds) & set(named):
        return f"The verdict from the counters named only {listed(named)}."
    if "latency" in finding.kinds and syncs_over_buses(explanation.run):
        return "This bears out the verdict: threads wait for partners that wait for memory."
    return f"The verdict from the counters, {listed(named)}, is nearly as much of a limit."


def telling_limits(explanation: Explanation) -> list[LimitEffect]:
    """Those that are worth a row: they change the time, or are part of the finding."""
    return [
        row
        for row in explanation.limits
        if row.used and (_changes_time(row) or row.failure or row.limit in explanation.finding.limits)
    ]


def telling_groups(explanation: Explanation) -> list[GroupEffect]:
    return [row for row in explanation.groups if _changes_time(row) or row.group == "everything"]


def without_gain(explanation: Explanation) -> str:
    """The other limits that the run met, in one sentence; or nothing."""
    shown = telling_limits(explanation)
    rest = [row for row in explanation.limits if row.used and row not in shown]
    if not rest:
        return ""
    most = percent(max(row.alone_share or 0 for row in rest))
    return f"{titles([row.limit for row in rest])} (left alone, {'at most ' * (len(rest) > 1)}{most})"


def _changes_time(row: LimitEffect | GroupEffect) -> bool:
    return times(row.speedup) != times(1)


def slowdowns(explanation: Explanation) -> list[str]:
    """A sentence for each pair of a mix's parts."""
    rates = {part.name: figure(part.throughput_mbps) for part in explanation.run.parts}
    return [_slowdown(row, rates[row.part]) for row in explanation.interference]


def _slowdown(row: Interference, rate: str) -> str:
    if round(row.slowdown, 2) <= 1:
        return f"{row.without} does not slow {row.part}"
    figures = f", from {figure(row.throughput_mbps)} to {rate} Mbit/s" if row.throughput_mbps else ""
    return f"{row.without} slows {row.part} by {times(row.slowdown)}{figures}"
