"""A study's runs. Each point is simulated once, however many experiments ask for it."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from npemu.asm import MIX_CLASSES, mix_class
from npemu.errors import AssemblyError, CheckError, NpemuError, UsageError
from npemu.experiments.executor import Executor, OnStep, Report, job_count
from npemu.experiments.sweeps.tasks import cells, figures
from npemu.machine import Machine
from npemu.options import machine_of, parse_options
from npemu.result import Result
from npemu.rows import Row
from npemu.runner import Prepared, prepare, simulate

CLASSIC = "classic"
FEWEST_FOR_WORKERS = 6  # starting them costs about as much as this many small runs
_REFUSALS = (UsageError, AssemblyError)


@dataclass(frozen=True, eq=False)
class Point:
    """One run: a target and the options of `npemu.run`.

    `alter` changes the prepared run in a way that no option can, and must be a module's own function.
    `counters` keeps the emulator's raw counters, which are large.
    """

    target: str
    options: Mapping[str, Any] = field(default_factory=dict)
    alter: Callable[[Prepared], Prepared] | None = None
    counters: bool = False

    def but(self, **options: Any) -> Self:
        """The point with these options too. `set` adds to its fields, and None restores a default."""
        fields = {**self.options.get("set", {}), **options.get("set", {})}
        return replace(self, options={**self.options, **options, "set": fields})

    def key(self) -> str:
        """Equal for points that differ only in how their machine is spelled."""
        settings = parse_options(self.options)
        machine = machine_of(settings).model_dump(exclude={"name"})
        alter = self.alter and f"{self.alter.__module__}.{self.alter.__qualname__}"
        whole = [self.target, settings | {"machine": machine, "set": None}, alter, self.counters]
        return json.dumps(whole, sort_keys=True)


@dataclass(frozen=True)
class Run:
    """A point's result, whose output was right."""

    result: Result
    static_mix: dict[str, int]  # words of the largest image, by class

    @property
    def mbps(self) -> float:
        """The rate that a long flow would get: without start-up, drain or padding."""
        return self.result.long_flow_mbps

    def share(self, *states: str) -> float:
        """Of all ME cycles, those that are executing, aborted, stalled or idle."""
        cycles: int = sum(getattr(engine, state) for engine in self.result.mes for state in states)
        return cycles / (self.result.cycles * len(self.result.mes))

    @property
    def busy(self) -> float:
        """The MEs' utilization."""
        return self.share("executing", "aborted")


class Bench:
    """Runs points and remembers them. In the quick form, a study asks for fewer and smaller ones.

    `kernel` is the one that the study is to judge.
    """

    def __init__(
        self,
        quick: bool = False,
        jobs: int | None = None,
        on_step: OnStep | None = None,
        kernel: str = CLASSIC,
    ) -> None:
        self.quick, self.kernel = quick, kernel
        self._jobs, self._on_step = job_count(jobs), on_step
        self._done: dict[str, tuple[str, Point, Run | NpemuError]] = {}
        self._vary: Callable[[Point], Point] = lambda point: point

    def varied(self, title: str, vary: Callable[[Point], Point]) -> "Bench":
        """An empty bench like this one, which changes every point just before it runs."""
        step = self._on_step
        bench = Bench(self.quick, self._jobs, step and (lambda _, *count: step(title, *count)), self.kernel)
        bench._vary = vary
        return bench

    def run(self, experiment: str, points: Iterable[Point]) -> None:
        """Simulate those that are new, on all the cores."""
        new = {key: point for point in points if (key := point.key()) not in self._done}
        many = self._jobs > 1 and len(new) >= FEWEST_FOR_WORKERS
        with Executor(self._jobs if many else 1, self._on_step, isolated=many) as executor:
            answers = executor.map(experiment, perform, [*map(self._vary, new.values())])
        for (key, point), answer in zip(new.items(), answers, strict=True):
            if isinstance(answer, NpemuError) and not isinstance(answer, _REFUSALS):
                raise _blamed(self._vary(point), answer)
            self._done[key] = (experiment, point, answer)

    def __getitem__(self, point: Point) -> Run:
        """The point's run, made now if no experiment has made it."""
        answer = self._answer(point)
        if isinstance(answer, NpemuError):
            raise _blamed(self._vary(point), answer)
        return answer

    def get(self, point: Point) -> Run | None:
        """None for a point that cannot be planned or assembled."""
        answer = self._answer(point)
        return answer if isinstance(answer, Run) else None

    def refusal(self, point: Point) -> str | None:
        """Why a point cannot be planned or assembled."""
        answer = self._answer(point)
        return None if isinstance(answer, Run) else str(answer).splitlines()[0]

    def rows(self) -> list[Row]:
        """Every run so far, with the options that repeat it."""
        return [_row(*entry) for entry in self._done.values()]

    def _answer(self, point: Point) -> Run | NpemuError:
        key = point.key()
        if key not in self._done:
            self.run("Further runs", [point])
        return self._done[key][2]


def perform(point: Point, report: Report) -> Run:
    prepared = prepare(point.target, point.options)
    result = simulate(point.alter(prepared) if point.alter else prepared, lambda _: report(0))
    if result.verified is False:
        raise CheckError(f"the output is wrong: {result.mismatch}")
    largest = max(prepared.images.values(), key=lambda image: len(image.words))
    classes = Counter(map(mix_class, largest.words))
    bulk: dict[str, Any] = {"outputs": []} if point.counters else {"outputs": [], "counters": {}}
    return Run(replace(result, **bulk), {name: classes[name] for name in MIX_CLASSES})


def _settings(point: Point) -> Row:
    settings = parse_options(point.options)
    machine: Machine = machine_of(settings | {"set": None})
    fields = " ".join(f"{key}={value}" for key, value in settings.pop("set", {}).items())
    row = cells(settings | {"machine": machine.name, "set": fields or None})
    return row | ({"altered_by": point.alter.__name__} if point.alter else {})


def _row(experiment: str, point: Point, answer: Run | NpemuError) -> Row:
    row: Row = {"experiment": experiment, "target": point.target, **_settings(point)}
    if isinstance(answer, NpemuError):
        return row | {"status": answer.kind, "reason": str(answer)}
    return row | figures(answer.result)


def _blamed(point: Point, error: NpemuError) -> NpemuError:
    options = ", ".join(f"{name}={value}" for name, value in _settings(point).items() if value is not None)
    error.add_note(f"The study stopped at its run of {point.target} ({options}).")
    return error
