"""A run's range over plausible chips, in the words that the terminal and the page share."""

from typing import NamedTuple

from npemu.analysis.uncertainty import EnergyRange, FieldEffect, Gain, Uncertainty
from npemu.result import Result
from npemu.words import duration, figure, listed, percent

SLIGHT = 0.01  # of the run's time: a field that moves it less is not named


class Bar(NamedTuple):
    """One field's effect. `left` and `width` are shares of the whole range."""

    label: str
    text: str
    left: float
    width: float


def span(result: Result, found: Uncertainty | FieldEffect) -> str:
    if result.bytes:
        return f"{figure(found.low_mbps)} to {figure(found.high_mbps)} Mbit/s"
    return f"{duration(found.low_ns)} to {duration(found.high_ns)}"


def band(result: Result, found: Uncertainty) -> str:
    """What follows the `span` of the whole range."""
    middle = figure(found.median_mbps) if result.bytes else duration(found.median_ns)
    limits = ", ".join(f"{kind} {percent(share)}" for kind, share in found.bottlenecks.items())
    text = f" on {found.samples} plausible chips, median {middle}. Their limits: {limits or 'none'}."
    if packets := found.packets:
        dropped = " to ".join(dict.fromkeys(f"{n:,}" for n in (packets.low_dropped, packets.high_dropped)))
        waits = f"{duration(packets.low_p99_ns)} to {duration(packets.high_p99_ns)}"
        text += f" The chips drop {dropped} packets, and send 99% within {waits}; {packets.kept_up} keep up."
    if found.failed:
        text += f" On {found.failed} more the run went wrong, as it counts on its own chip's timing."
    return text + (f" Held as given: {', '.join(found.held)}." if found.held else "")


def bars(result: Result, found: Uncertainty) -> list[Bar]:
    """The fields that matter, the weightiest first."""
    low, high = _ends(result, found)
    rows = []
    for effect in (each for each in found.fields if each.high_ns - each.low_ns > SLIGHT * result.work_ns):
        left, right = ((end - low) / (high - low) for end in _ends(result, effect))
        values = (
            (effect.slowest_at, effect.fastest_at) if result.bytes else (effect.fastest_at, effect.slowest_at)
        )
        rows.append(
            Bar(f"{effect.field} {values[0]} to {values[1]}", span(result, effect), left, right - left)
        )
    return rows


def own_place(result: Result, found: Uncertainty) -> float:
    """Where the run itself lies in the range."""
    low, high = _ends(result, found)
    return ((result.throughput_mbps if result.bytes else result.time_ns) - low) / ((high - low) or 1)


def _ends(result: Result, found: Uncertainty | FieldEffect) -> tuple[float, float]:
    return (found.low_mbps, found.high_mbps) if result.bytes else (found.low_ns, found.high_ns)


def robustness(gain: Gain) -> str:
    """Such as "faster on all 32 plausible chips, 1.10x to 1.31x"."""
    return f"{tally(gain, 'faster', 'slower')}, {gain.low:.2f}x to {gain.high:.2f}x"


def tally(gain: Gain, better: str, worse: str) -> str:
    counts = {better: gain.faster, worse: gain.slower, "the same": gain.samples - gain.faster - gain.slower}
    met = [(word, count) for word, count in counts.items() if count]
    if len(met) == 1:
        return f"{met[0][0]} on all {gain.samples} plausible chips"
    return f"{listed([f'{word} on {count}' for word, count in met])} of {gain.samples} plausible chips"


def energy_span(result: Result, found: EnergyRange) -> str:
    if result.bytes:
        return f"{figure(found.low_nj_per_byte)} to {figure(found.high_nj_per_byte)} nJ a byte"
    return f"{figure(found.low_nj)} to {figure(found.high_nj)} nJ"


def assumption(result: Result) -> str:
    """Empty unless the limit rests on one, and no range has been measured."""
    field = result.bottleneck.assumption
    return f"{field} sets this limit; try --uncertainty" if field and not result.uncertainty else ""
