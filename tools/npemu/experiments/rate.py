"""`--rate max`: the highest rate at which no packet is lost and no queue grows."""

import math
from collections.abc import Callable
from dataclasses import replace

from npemu.analysis.packets import FEWEST_TO_JUDGE, Packets, Trial
from npemu.analysis.stages import STOPPED
from npemu.analysis.statistics import ratio
from npemu.result import Result
from npemu.runner import Prepared
from npemu.runner.packets.ledger import LOSSES, UNSENT
from npemu.runner.packets.preparing import at_rate
from npemu.runner.packets.traffic import Search
from npemu.words import counted

PRECISION = 0.01  # the search ends when a rate this much higher has failed
FIRST_STEP = 1.04  # the first guess is seldom further out than this
_LOWEST = 1 / 32  # of the first guess. A program that fails even there does so for another reason than load.


def at_highest_rate(prepared: Prepared, run: Callable[[Prepared], Result]) -> Prepared:
    """`prepared` offers the line's rate. What it carries of that is the first guess at the answer."""
    assert prepared.traffic is not None
    line, count = prepared.traffic.offered.mbps, prepared.traffic.offered.source.count
    quiet = replace(
        prepared, traffic=replace(prepared.traffic, tx=None), job=replace(prepared.job, trace=None)
    )
    full = run(quiet)
    if full.verified is False or not count:
        return prepared
    if full.bottleneck.kind == STOPPED:
        note = "The traffic stopped at the line's rate, so no highest rate was sought."
        return replace(prepared, notes=[*prepared.notes, note])
    trials = _Trials(full, lambda mbps: run(at_rate(quiet, mbps)))
    found = line if trials.passes(line) else highest_passing(trials.passes, trials.guess, line)
    settled = at_rate(prepared, trials.wrong or found or line)
    notes = [] if found else ["No rate was found at which nothing is lost, so this run is at the line's."]
    if FEWEST_TO_JUDGE <= count < 10 * FEWEST_TO_JUDGE:  # the run itself has a note for fewer
        notes.append(f"{counted(count, 'packet')} are too few to tell the highest rate well; give thousands.")
    traffic = settled.traffic and replace(
        settled.traffic, search=Search(trials.made(), full) if found else None
    )
    return replace(settled, traffic=traffic, notes=[*settled.notes, *notes])


def highest_passing(passes: Callable[[float], bool], guess: float, failing: float) -> float | None:
    """Steps away from the guess, each step twice the last, until the answer changes. Then it bisects."""
    low, high, step = 0.0, failing, FIRST_STEP
    rate = _rounded(min(guess, failing / step))
    while high > low * (1 + PRECISION):
        if not low and rate <= guess * _LOWEST:
            return None
        low, high = (rate, high) if passes(rate) else (low, rate)
        rate = _rounded(min(low * step, math.sqrt(low * high)) if low else high / step)
        step *= step
    return low


def _rounded(mbps: float) -> float:
    rounded = float(f"{mbps:.4g}")
    return int(rounded) if rounded.is_integer() else rounded


def _count(packets: Packets, reasons: tuple[str, ...]) -> int:
    return sum(packets.dropped.get(why, 0) for why in reasons)


class _Trials:
    """The runs of one search, by rate."""

    def __init__(self, full: Result, run_at: Callable[[float], Result]) -> None:
        assert full.packets is not None
        self._run_at, self._line = run_at, full.packets.offered_mbps
        self._runs: dict[float, Packets] = {self._line: full.packets}
        self.wrong: float | None = None  # a rate at which the check failed, which the user must then see
        self.guess = full.packets.carried_mbps * (ratio(full.steady_mbps, full.throughput_mbps) or 1)
        # A bare program gives no reasons. What it drops even with time to spare, it means to drop.
        self._meant, sent, unsent = 0, full.packets.sent, _count(full.packets, UNSENT)
        if unsent:
            sending = sent / (sent + unsent)
            slow = self._at(_rounded(self.guess * (sending or 1) / 2))
            self._meant = _count(slow, UNSENT)
            self.guess *= min(1, ratio(sending, slow.sent / slow.offered) or 1)

    def passes(self, mbps: float) -> bool:
        return self._at(mbps).kept_up and not self._lost(self._at(mbps))

    def made(self) -> list[Trial]:
        return [Trial(mbps, self.passes(mbps), self._lost(packets)) for mbps, packets in self._runs.items()]

    def _lost(self, packets: Packets) -> int:
        return max(0, _count(packets, UNSENT) - self._meant) + _count(packets, LOSSES)

    def _at(self, mbps: float) -> Packets:
        if mbps not in self._runs:
            result = self._run_at(mbps)
            assert result.packets is not None
            self._runs[mbps] = result.packets
            self.wrong = self.wrong or (mbps if result.verified is False else None)
        return self._runs[mbps]
