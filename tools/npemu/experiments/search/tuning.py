"""What a search found. Its fields are the keys of `tune --json`, defined in docs/tuning.md."""

from dataclasses import dataclass, field
from typing import Any

from npemu.analysis.bottleneck import Bottleneck
from npemu.analysis.statistics import ratio
from npemu.analysis.uncertainty import Gain
from npemu.experiments.commands import command_line, spelled_out
from npemu.experiments.search.bench import Bench
from npemu.experiments.search.points import DEFAULT, Decision, Point, Value
from npemu.experiments.search.strategy import without
from npemu.experiments.search.trials import Trial
from npemu.options import OPTIONS, Settings
from npemu.result import SCHEMA, Incident, plain

FEW = 5


@dataclass(frozen=True)
class Configuration:
    """One full, checked run. `npemu.run(target, **options)` repeats it."""

    changes: str  # the options that the search added, as on a command line
    options: Settings
    throughput_mbps: float
    cycles: int
    speedup: float  # over the default
    verified: bool | None
    bottleneck: Bottleneck = field(repr=False)


@dataclass(frozen=True)
class Contribution:
    """One of the winner's decisions, measured by running the winner without it."""

    part: str
    option: str
    value: Value
    without_mbps: float | None  # None if the rest cannot run without it, or the search ended too soon
    speedup: float | None


@dataclass(frozen=True)
class Bound:
    """What the winner's code and placement would give if its busiest resource never rested."""

    resource: str
    throughput_mbps: float
    share: float  # of that, which the winner reaches


@dataclass(frozen=True, kw_only=True)
class Tuning:
    schema: int = SCHEMA
    title: str
    best: Configuration
    command: str
    default: Configuration = field(repr=False)
    ranking: list[Configuration] = field(repr=False)
    decisions: list[Contribution] = field(repr=False)
    bound: Bound
    uncertainty: Gain | None = None
    searched: list[str]
    tried: int
    short_runs: int
    pruned: int
    ended: str  # converged, budget or interrupted
    wrong: list[str]
    warnings: list[Incident]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        document: dict[str, Any] = plain(self)
        return document


def tuning_of(target: str | None, bench: Bench, interrupted: bool = False) -> Tuning:
    (winner, trial), work = bench.best(), bench.work
    unlike = {each.speed: (point, each) for point, each in reversed(bench.ranking())}
    short_runs, pruned = bench.counts()
    return Tuning(
        title=bench.default.title,
        best=_configuration(bench, winner, trial),
        command=command_line("run", target, work.settings(winner)),
        default=_configuration(bench, DEFAULT, bench.default),
        ranking=[_configuration(bench, *unlike[speed]) for speed in sorted(unlike, reverse=True)[:FEW]],
        decisions=[_contribution(bench, winner, decision) for decision in winner],
        bound=Bound(
            trial.busiest.title,
            round(ratio(trial.throughput_mbps, trial.busiest.load), 3),
            round(trial.busiest.load, 4),
        ),
        searched=list(dict.fromkeys(option for part in work.parts for option in work.free(part))),
        tried=bench.budget.spent,
        short_runs=short_runs,
        pruned=pruned,
        ended="interrupted" if interrupted else "budget" if bench.budget.ran_out else "converged",
        wrong=[command_line("run", target, work.settings(point)) for point in bench.wrong()],
        warnings=list(trial.warnings),
    )


def changes(point: Point, default: Trial) -> str:
    by_part: dict[int, str] = {}
    for part, option, value in point:
        lead = f"{default.parts[part].result.name}:" * (len(default.parts) > 1)
        by_part[part] = f"{by_part.get(part, lead)} {OPTIONS[option].flag} {value}".strip()
    return "; ".join(by_part.values())


def _configuration(bench: Bench, point: Point, trial: Trial) -> Configuration:
    return Configuration(
        changes(point, bench.default),
        spelled_out(bench.work.settings(point)),
        trial.throughput_mbps,
        trial.cycles,
        round(ratio(trial.speed, bench.default.speed), 4),
        trial.verified,
        trial.bottleneck,
    )


def _contribution(bench: Bench, winner: Point, decision: Decision) -> Contribution:
    trials = bench.trials()
    other = trials.get(without(winner, decision))
    return Contribution(
        bench.default.parts[decision.part].result.name,
        decision.option,
        decision.value,
        other.throughput_mbps if other else None,
        round(ratio(trials[winner].speed, other.speed), 4) if other else None,
    )
