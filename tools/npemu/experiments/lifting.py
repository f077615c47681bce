"""Timing one job on idealised machines, and what the times say."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from npemu.analysis.resources import Kind
from npemu.analysis.statistics import ratio
from npemu.errors import NpemuError
from npemu.experiments.executor import Executor
from npemu.experiments.limits import LIMITS, idealise, idealise_all_but, limits_met, limits_of
from npemu.experiments.reruns import time_on_machines, time_with_packets
from npemu.machine import Machine, load_machine
from npemu.result import Result
from npemu.runner import Prepared

PATIENCE = 4  # a rerun that takes this many times as long as the real run is not going to end
TIGHT = 0.7  # a limit that alone takes this share of the run can hide the gain from lifting another
NEAR = 0.1  # of the run's time: limits as close as this to the tightest are tried as a group


@dataclass(frozen=True)
class LimitEffect:
    """One limit: the run without it, and the run with nothing else. A failed rerun leaves None."""

    limit: str
    kind: Kind | None
    used: bool
    time_ns: float | None
    speedup: float | None
    alone_ns: float | None
    alone_share: float | None
    failure: str | None


@dataclass(frozen=True)
class GroupEffect:
    """Several limits lifted together."""

    group: str
    limits: list[str]
    time_ns: float | None
    speedup: float | None
    failure: str | None


class Experiments:
    """Reruns of a finished run. Each machine is simulated once, however often it is asked for."""

    def __init__(self, prepared: Prepared, run: Result, executor: Executor) -> None:
        self._prepared, self._run, self._executor = prepared, run, executor
        self._job = replace(prepared.job, max_cycles=PATIENCE * run.cycles + 1000, trace=None)
        self._machine = prepared.job.machine
        self._names, self._met = limits_of(run.counters), limits_met(run.counters)
        self._times: dict[Machine, float | NpemuError] = {self._machine: run.work_ns}

    def limits(self) -> list[LimitEffect]:
        """Every limit, by falling speed-up."""
        self._measure("Lifting limits", [machine for name in self._names for machine in self._pair(name)])
        effects = [self._limit(name) for name in self._names]
        return sorted(effects, key=_rank)

    def groups(self, effects: Sequence[LimitEffect]) -> list[GroupEffect]:
        """The limits that `run` calls tied, those that the reruns show to be, all latencies, and all."""
        verdict = self._run.bottleneck
        wanted = {
            "tied in the verdict": self._of_kinds([verdict.kind, *verdict.tied] if verdict.tied else []),
            "tied when alone": self._of_kinds(tight if len(tight := _tight_kinds(effects)) > 1 else []),
            "all latencies": self._of_kinds(["latency"]),
        }
        groups: dict[str, list[str]] = {}
        for title, names in wanted.items():
            if len(names) > 1 and names not in groups.values():
                groups[title] = names
        groups["everything"] = self._names
        return self.together(groups)

    def together(self, groups: Mapping[str, list[str]]) -> list[GroupEffect]:
        """Each named list of limits, lifted at once."""
        machines = {title: idealise(self._machine, names) for title, names in groups.items()}
        self._measure("Lifting groups", machines.values())
        effects = []
        for title, names in groups.items():
            time, failure = self._outcome(machines[title])
            effects.append(GroupEffect(title, names, time, self._speedup(time), failure))
        return effects

    def on_each(self, machines: Sequence[Machine], names: Sequence[str]) -> list[float | None]:
        """The time on other machines, with these limits lifted."""
        ideal = [idealise(machine, names) for machine in machines]
        self._measure("Lifting on samples", ideal)
        return [self._outcome(machine)[0] for machine in ideal]

    def _of_kinds(self, kinds: Sequence[Kind]) -> list[str]:
        return [name for name in self._met if LIMITS[name].kind in kinds]

    def _pair(self, name: str) -> tuple[Machine, Machine]:
        """The machine without this limit, and that with no other. An unused limit needs no run of its own."""
        names = [name] if name in self._met else []
        return idealise(self._machine, names), idealise_all_but(self._machine, names)

    def _limit(self, name: str) -> LimitEffect:
        (time, failure), (alone, alone_failure) = map(self._outcome, self._pair(name))
        return LimitEffect(
            limit=name,
            kind=LIMITS[name].kind,
            used=name in self._met,
            time_ns=time,
            speedup=self._speedup(time),
            alone_ns=alone,
            alone_share=None if alone is None else round(ratio(alone, self._run.work_ns), 4),
            failure=failure or alone_failure,
        )

    def _outcome(self, machine: Machine) -> tuple[float | None, str | None]:
        found = self._times[machine]
        return (None, str(found)) if isinstance(found, NpemuError) else (found, None)

    def _speedup(self, time: float | None) -> float | None:
        return None if time is None else round(self._run.work_ns / time if time else 1.0, 4)

    def _measure(self, title: str, machines: Iterable[Machine]) -> None:
        new = [machine for machine in dict.fromkeys(machines) if machine not in self._times]
        usable = [self._with_own_registers(machine) for machine in new]
        if self._prepared.traffic:
            times = time_with_packets(self._executor, title, self._prepared, self._run, usable)
        else:
            times = time_on_machines(self._executor, title, self._job, self._run, usable)
        self._times.update(zip(new, times, strict=True))

    def _with_own_registers(self, machine: Machine) -> Machine:
        """A program may use the next-neighbour registers as its own. Their delay is then part of the ME."""
        if not any(program.nn_self for program in self._job.programs):
            return machine
        latency = min(machine.links.nn_latency, self._machine.links.nn_latency)
        return load_machine(machine, {"links.nn_latency": latency})


def _rank(row: LimitEffect) -> tuple[bool, float, float]:
    """Of limits that gain the same, the tighter comes first."""
    return not row.used, -round(row.speedup or 0, 2), -(row.alone_share or 0)


def _tight_kinds(effects: Sequence[LimitEffect]) -> list[Kind]:
    shares = [(row.kind, row.alone_share or 0) for row in effects if row.used and row.kind is not None]
    top = max(share for _, share in shares)
    return list(dict.fromkeys(kind for kind, share in shares if top >= TIGHT and share >= top - NEAR))
