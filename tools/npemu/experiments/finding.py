"""The limit that the reruns prove, and whether the run's own verdict named it."""

from collections.abc import Sequence
from dataclasses import dataclass

from npemu.analysis.resources import Kind
from npemu.analysis.uncertainty import Gain
from npemu.experiments.lifting import GroupEffect, LimitEffect
from npemu.experiments.limits import LIMITS
from npemu.result import Result

SYNERGY = 2  # limits are tied if together they save this many times what the best saves alone
SLIGHT = 0.2  # of the run's time: a kind that saves more than this is a limit by itself
CLOSE = 0.8  # a kind that saves this share of what the best saves is as good an answer


@dataclass(frozen=True)
class Finding:
    """What most holds the run back: one limit, or several that gain little unless lifted together."""

    kinds: list[Kind]
    limits: list[str]
    speedup: float
    agrees: bool
    uncertainty: Gain | None = None


@dataclass(frozen=True)
class _Answer:
    limits: list[str]
    speedup: float

    @property
    def kinds(self) -> list[Kind]:
        kinds = (LIMITS[name].kind for name in self.limits)
        return list(dict.fromkeys(kind for kind in kinds if kind is not None))

    @property
    def saving(self) -> float:
        return max(0.0, 1 - 1 / self.speedup)


def conclude(run: Result, limits: Sequence[LimitEffect], groups: Sequence[GroupEffect]) -> Finding:
    answers = [_Answer([row.limit], row.speedup) for row in limits if row.used and row.speedup]
    answers += [
        _Answer(row.limits, row.speedup) for row in groups if row.speedup and row.group != "everything"
    ]
    best = _best(answers)
    named = _kinds_named(run)
    # If the verdict's own limit could not be tried, a slight gain elsewhere does not overrule it.
    untried = any(row.kind in named and row.speedup is None for row in limits)
    if best is None or (untried and best.saving <= SLIGHT):
        return Finding([], [], 1.0, False)
    rivals = (a for a in answers if a.kinds and set(a.kinds) <= named and a.saving >= CLOSE * best.saving)
    return Finding(best.kinds, best.limits, best.speedup, bool(named & set(best.kinds)) or any(rivals))


def _best(answers: list[_Answer]) -> _Answer | None:
    ranked = sorted((answer for answer in answers if answer.saving), key=lambda answer: -answer.speedup)
    best = next((answer for answer in ranked if len(answer.kinds) == 1), None)
    saved = best.saving if best else 0
    if saved > SLIGHT:
        return best
    # A tie, or the queues, which have no kind: each must clearly beat the plain answer. Smallest first.
    others = (a for a in ranked if len(a.kinds) != 1 and a.saving >= SYNERGY * saved)
    return min(others, key=lambda answer: len(answer.limits), default=best)


def _kinds_named(run: Result) -> set[Kind]:
    """The verdict's kinds, and those that are the same thing to a rerun."""
    kinds = {run.bottleneck.kind, *run.bottleneck.tied}
    return kinds | {"latency"} if syncs_over_buses(run) else kinds


def syncs_over_buses(run: Result) -> bool:
    """Whether the verdict is sync, of hand-overs that have a latency as any reference does."""
    words = any(me.links["ring_words"] or me.links["reflector_words"] for me in run.mes)
    crosses = words or run.counters["units"]["cap"]["writes"] > 0
    return crosses and "sync" in (run.bottleneck.kind, *run.bottleneck.tied)
