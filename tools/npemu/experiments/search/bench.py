"""Running a search's points within its budget, and remembering what each gave."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from npemu.errors import CheckError, NpemuError
from npemu.experiments.executor import Executor, OnStep
from npemu.experiments.reruns import unless_crashed
from npemu.experiments.search.points import DEFAULT, Point, decided
from npemu.experiments.search.trials import Task, Trial, attempt
from npemu.experiments.search.work import Work
from npemu.words import figure


@dataclass
class Budget:
    """Runs, whether short, full or refused."""

    runs: int
    spent: int = 0
    reserved: int = 0
    ran_out: bool = False

    @property
    def left(self) -> int:
        return max(0, self.runs - self.reserved - self.spent)

    @contextmanager
    def keeping(self, runs: int) -> Iterator[None]:
        """So many are saved for what comes afterwards."""
        self.reserved += runs
        yield
        self.reserved -= runs

    def showing(self, on_step: OnStep | None) -> OnStep | None:
        """An executor's progress through one batch, as progress through the budget."""
        return on_step and (lambda title, _done, _total: on_step(title, self.spent, self.runs))


class Bench:
    """What it runs depends only on what it is asked for, never on which run finishes first."""

    def __init__(self, work: Work, task: Task, default: Trial, executor: Executor, budget: Budget) -> None:
        self.work, self.default, self.budget = work, default, budget
        self.machine, self._task, self._executor = task.machine, task, executor
        self._answers: dict[tuple[Point, bool], Trial | NpemuError] = {(DEFAULT, False): default}
        self.falls_back: set[int] = set()  # parts for which the tuned rule gave the classic code
        self.pruned: set[Point] = set()

    def run_rules(self, points: Iterable[Point]) -> None:
        """Runs of `--kernel` alone, made whatever the budget, so that no search ends below a rule."""
        for point, trial in self.run(points, free=True).items():
            asked = (each.part for each in point if each.value == "tuned")
            self.falls_back |= {part for part in asked if not trial.parts[part].result.tuned}

    def run(self, points: Iterable[Point], short: bool = False, free: bool = False) -> dict[Point, Trial]:
        """The trials of the points that ran well, in order. Those beyond the budget are left out."""
        wanted = [(point, short) for point in dict.fromkeys(points)]
        new = [key for key in wanted if key not in self._answers]
        if not free and len(new) > self.budget.left:
            new, self.budget.ran_out = new[: self.budget.left], True
        title = f"Best so far {figure(self.best()[1].throughput_mbps)} Mbit/s"
        tasks = [self._task_for(*key, free) for key in new]
        for index, answer in self._executor.as_finished(title, attempt, tasks):
            self._answers[new[index]] = self._judged(unless_crashed([answer])[0], short)
            self.budget.spent += not free
        answers = ((key[0], self._answers.get(key)) for key in wanted)
        return {point: answer for point, answer in answers if isinstance(answer, Trial)}

    def trials(self, short: bool = False) -> dict[Point, Trial]:
        answers = ((point, answer) for (point, cut), answer in self._answers.items() if cut == short)
        return {point: answer for point, answer in answers if isinstance(answer, Trial)}

    def ranking(self) -> list[tuple[Point, Trial]]:
        """The full runs, fastest first. Of equals, the one that changes least."""
        return sorted(self.trials().items(), key=lambda item: (-item[1].speed, len(item[0]), repr(item[0])))

    def best(self) -> tuple[Point, Trial]:
        return self.ranking()[0]

    def counts(self) -> tuple[int, int]:
        """The short runs that were made, and the points that a bound ruled out and that were never run."""
        return sum(short for _, short in self._answers), len(self.pruned - {key[0] for key in self._answers})

    def wrong(self) -> Iterator[Point]:
        """The points that gave wrong bytes."""
        failed = {point for (point, _), answer in self._answers.items() if isinstance(answer, CheckError)}
        yield from sorted(failed, key=lambda point: (len(point), repr(point)))

    def _task_for(self, point: Point, short: bool, is_rule: bool) -> Task:
        tuned = (
            number
            for number, part in enumerate(self.default.parts)
            if part.result.tuned or decided(point, number).get("kernel") == "tuned"
        )
        stay_tuned = frozenset(() if is_rule else tuned) - self.falls_back
        return replace(self._task, settings=self.work.settings(point, short), stay_tuned=stay_tuned)

    def _judged(self, answer: Trial | NpemuError, short: bool) -> Trial | NpemuError:
        """Comparing outputs also checks an algorithm that has no reference."""
        if isinstance(answer, NpemuError):
            return answer
        if not short and answer.outputs != self.default.outputs:
            return CheckError("the output differs from the default's")
        if {each.kind for each in answer.warnings} - {each.kind for each in self.default.warnings}:
            return NpemuError("it meets a hazard that the default does not")
        return answer
