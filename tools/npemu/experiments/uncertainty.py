"""`--uncertainty`: a finished run, repeated on machines that the real chip may have been."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Any

from npemu.analysis.bottleneck import find_bottleneck
from npemu.analysis.energy import estimate
from npemu.analysis.packets import Packets
from npemu.analysis.roles import find_polling
from npemu.analysis.statistics import Statistics, ratio
from npemu.analysis.uncertainty import EnergyRange, FieldEffect, Gain, PacketRange, Uncertainty, paired_gain
from npemu.errors import FaultError, NpemuError, UsageError
from npemu.experiments.executor import Executor, Report
from npemu.experiments.felt import felt_fields
from npemu.experiments.reruns import counters_on, packets_on, repeatable, run_once, unless_crashed, variant
from npemu.files import StrPath
from npemu.machine import Machine, load_machine
from npemu.machine.fields import values_of
from npemu.machine.sampling import (
    SAMPLES,
    Change,
    balanced,
    design_name,
    ends,
    energy_fields,
    held_fields,
    held_in_pair,
    sample,
)
from npemu.options import Settings
from npemu.result import Result
from npemu.runner import Prepared, prepare

PATIENCE = 20  # no plausible chip is this many times slower than another


@dataclass(frozen=True)
class _Outcome:
    time_ns: float
    bottleneck: str
    statistics: Statistics
    bytes: int
    packets: Packets | None = None


def _outcome(run: Result, machine: Machine) -> _Outcome:
    return _Outcome(
        run.work_ns, run.bottleneck.kind, Statistics.of(run.counters, machine), run.bytes, run.packets
    )


class Ensemble:
    """One run, and the means to repeat it with other values for its machine's uncertain fields."""

    def __init__(
        self,
        target: StrPath | None,
        settings: Settings,
        prepared: Prepared,
        run: Result,
        held: Collection[str] = (),
    ) -> None:
        """The `held` fields are so besides those that the run's own options settle."""
        self._target, self._settings, self._prepared, self._run = target, settings, prepared, run
        self._machine = prepared.job.machine
        self._held = held_fields(self._machine, {*settings.get("set", ()), *held})
        self._prices = [key for key in energy_fields() if key not in self._held]
        settled = {*self._held, *self._prices}
        self._varied = [key for key in felt_fields(prepared.job, run.counters) if key not in settled]
        self._outcomes: dict[Machine, _Outcome | None] = {self._machine: _outcome(run, self._machine)}

    def machines(self) -> list[Machine]:
        """The joint samples."""
        return [self._with(sample(self._machine, number, self._varied)) for number in range(SAMPLES)]

    def times(self, executor: Executor) -> list[float | None]:
        """On each of the joint samples. None where the run went wrong."""
        return [outcome.time_ns if outcome else None for outcome in self._on(self.machines(), executor)]

    def energy(self, executor: Executor) -> EnergyRange:
        """Each sample's counters, at that sample's coefficients."""
        machines, size = self.machines(), self._run.bytes
        found: list[float | None] = []
        for number, outcome in enumerate(self._on(machines, executor)):
            priced = load_machine(machines[number], sample(self._machine, number, self._prices))
            # With packets, each chip may deliver its own number of bytes.
            scale = size / outcome.bytes if outcome and outcome.bytes and size else 1
            found.append(round(scale * estimate(outcome.statistics, priced, size).nj, 3) if outcome else None)
        known = [self._run.energy.nj, *(nj for nj in found if nj is not None)]
        low, high = min(known), max(known)
        return EnergyRange(low, high, round(ratio(low, size), 4), round(ratio(high, size), 4), found)

    def measure(self, executor: Executor) -> Uncertainty:
        """The joint samples, and each field alone at the two ends of its range."""
        alone = {
            key: [self._with(balanced(self._machine, {key: end})) for end in ends(self._machine, key)]
            for key in self._varied
        }
        samples = self.machines()
        every = self._on(
            [self._machine, *samples, *(each for pair in alone.values() for each in pair)], executor
        )
        times = [outcome.time_ns for outcome in every if outcome]
        joint = [outcome for outcome in self._on(samples, executor) if outcome]
        middle = median([outcome.time_ns for outcome in joint] or times)
        kinds = Counter(outcome.bottleneck for outcome in joint).most_common()
        effects = [self._effect(key, [self._machine, *pair]) for key, pair in alone.items()]
        return Uncertainty(
            samples=len(joint),
            failed=SAMPLES - len(joint),
            low_mbps=self._mbps(max(times)),
            high_mbps=self._mbps(min(times)),
            median_mbps=self._mbps(middle),
            low_ns=min(times),
            high_ns=max(times),
            median_ns=round(middle, 3),
            bottlenecks={kind: count / len(joint) for kind, count in kinds},
            fields=sorted(effects, key=lambda effect: ratio(1, effect.high_ns) - ratio(1, effect.low_ns)),
            held=self._held,
            design=design_name(),
            sample_ns=self.times(executor),
            energy=self.energy(executor),
            packets=self._packet_range([outcome.packets for outcome in joint if outcome.packets]),
        )

    def _packet_range(self, samples: list[Packets]) -> PacketRange | None:
        """None after `--rate max`, as the samples were then offered more than the run."""
        if self._run.packets is None or self._run.packets.trials:
            return None
        dropped = [each.offered - each.sent for each in (self._run.packets, *samples)]
        waits = [each.latency_ns.p99 for each in (self._run.packets, *samples)]
        return PacketRange(
            sum(each.kept_up for each in samples), min(dropped), max(dropped), min(waits), max(waits)
        )

    def _effect(self, key: str, machines: list[Machine]) -> FieldEffect:
        timed = [
            (found.time_ns, values_of(each)[key]) for each in machines if (found := self._outcomes[each])
        ]
        (low, fastest), (high, slowest) = min(timed), max(timed)
        return FieldEffect(key, self._mbps(high), self._mbps(low), low, high, slowest, fastest)

    def _mbps(self, time_ns: float) -> float:
        return round(ratio(8000 * self._run.bytes, time_ns), 3)

    def _with(self, change: Change) -> Machine:
        return load_machine(self._machine, change)

    def _on(self, machines: Sequence[Machine], executor: Executor) -> list[_Outcome | None]:
        new = [machine for machine in dict.fromkeys(machines) if machine not in self._outcomes]
        for machine, answer in zip(
            new, unless_crashed(executor.map("Sampling chips", self._try, new)), strict=True
        ):
            self._outcomes[machine] = None if isinstance(answer, NpemuError) else answer
        return [self._outcomes[machine] for machine in machines]

    def _try(self, machine: Machine, report: Report) -> _Outcome:
        if self._prepared.traffic:
            time_ns, other = packets_on(self._prepared, self._run, machine, report)
            return replace(_outcome(other, machine), time_ns=time_ns)
        job = replace(self._prepared.job, max_cycles=PATIENCE * self._run.cycles + 1000, trace=None)
        try:
            counters = counters_on(job, self._run, machine, report)
        except FaultError:
            return self._rebuilt(machine, report)
        roles = self._prepared.roles
        polling = find_polling(roles, self._prepared.images, counters)
        workers = {me: polled for me, polled in polling.items() if roles[me] == "worker"}
        statistics = Statistics.of(counters, machine)
        verdict = find_bottleneck(statistics, machine, workers)
        return _Outcome(
            round(1000 * counters["cycles"] / machine.me.clock_mhz, 3),
            verdict.kind,
            statistics,
            self._run.bytes,
        )

    def _rebuilt(self, machine: Machine, report: Report) -> _Outcome:
        """Code is scheduled for its machine's delays. Where that matters, it is made again for this one."""
        run = variant(self._target, self._settings | {"machine": machine, "set": None}, report)
        if {each.kind for each in run.warnings if each.me is not None} - {
            each.kind for each in self._run.warnings
        }:
            raise FaultError("it depends on the machine's timing")
        return _outcome(run, machine)


def with_uncertainty(
    target: StrPath | None, options: Mapping[str, object], prepared: Prepared, run: Result, executor: Executor
) -> Result:
    """The run with its range, if the options ask for that and its bytes are right."""
    if not options.get("uncertainty") or run.verified is False:
        return run
    measured = Ensemble(target, repeatable(options), prepared, run).measure(executor)
    return replace(run, uncertainty=measured, workload=run.workload | {"uncertainty": True})


def gain_of(
    run: Result, target: StrPath | None, settings: Settings, other: Result, executor: Executor
) -> Gain | None:
    """The `other` run, which these settings give, against one with a range, chip by chip."""
    if run.uncertainty is None:
        return None
    prepared, named = prepare(target, settings), [*run.uncertainty.held, *settings.get("set", ())]
    held = held_in_pair(Machine.model_validate(run.machine), prepared.job.machine, named)
    before = run.uncertainty.sample_ns
    if held != run.uncertainty.held:
        before = repeated(run.to_dict(), "the run", held, executor).times(executor)
    after = Ensemble(target, settings, prepared, other, held).times(executor)
    return paired_gain(before, after, other.bytes / run.bytes if run.bytes else 1)


def repeated(run: Mapping[str, Any], label: str, held: Collection[str], executor: Executor) -> Ensemble:
    """From a run's JSON."""
    options = {**run["workload"], "machine": run["machine"]}
    target = options.pop("target", None)
    prepared = prepare(target, settings := repeatable(options))
    again = run_once(executor, prepared)
    if again.cycles != run["cycles"]:
        raise UsageError(
            f"{label} took {run['cycles']:,} cycles and now takes {again.cycles:,}, so its files have "
            "changed\n  hint: make each run with --uncertainty, and compare those"
        )
    return Ensemble(target, settings, prepared, again, held)
