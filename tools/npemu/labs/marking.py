"""From one submission's runs and answers to its marks."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

from npemu.errors import NpemuError, UsageError
from npemu.labs import figures
from npemu.labs.answers import as_number, is_unit
from npemu.labs.cases import Case, draw_cases
from npemu.labs.catalog import STARTER, Lab, temporary_folder
from npemu.labs.runs import Measured, SubmissionRunner, check_students_run, measure_own
from npemu.labs.schema import Limit, Run, Task
from npemu.labs.specimen import check_figures
from npemu.labs.submissions import Submission
from npemu.native import emulator_path
from npemu.runner.incidents import OutOfCycles

MOST_LINES, MOST_COLUMNS = 14, 300  # of one message


@dataclass(frozen=True)
class Mark:
    """One task of one submission. `figure` is the value of its first limit, if that was measured."""

    task: str
    title: str
    passed: bool
    points: int
    out_of: int
    figure: float | None
    message: str


@dataclass(frozen=True)
class Marker:
    """What is the same for every submission of a version, worked out once: its own runs, and the inputs."""

    lab: Lab
    seed: int
    own: Mapping[str, Measured]
    cases: Mapping[str, list[Case]]

    @classmethod
    def of(cls, lab: Lab, seed: int) -> Self:
        """The lab must stay `written_out` while the marker is in use."""
        emulator_path()  # a missing emulator is no student's fault
        runs = lab.definition.runs
        cases = {name: draw_cases(lab, name, seed) for name, run in runs.items() if run.is_students}
        own = {name: measure_own(lab, name) for name in runs if name not in cases}
        for name in cases:
            check_students_run(lab, name)
        check_figures(lab, own)
        return cls(lab, seed, own, cases)

    def mark(self, submission: Submission) -> list[Mark]:
        with self.runner(submission) as runner:
            return self.judge(runner, *self.measure(runner))

    @contextmanager
    def runner(self, submission: Submission) -> Iterator[SubmissionRunner]:
        """A starter file that a program includes need not be handed in."""
        folders = {posixpath.dirname(path) for path in submission.paths.values()}
        starter = self.lab.files_in(self.lab.folder / STARTER).items()
        lent = {posixpath.join(folder, name): data for folder in folders for name, data in starter}
        with temporary_folder(lent | submission.files) as root:
            yield SubmissionRunner(self.lab, submission, root)

    def measure(self, runner: SubmissionRunner) -> tuple[dict[str, Measured], dict[str, str]]:
        """The results of the runs that are right, and what is wrong with the others."""
        results, failures = dict(self.own), {}
        for name, cases in self.cases.items():
            try:
                results[name] = runner.measure(name, cases)
            except NpemuError as error:
                failures[name] = _brief(runner.local(_for_a_student(error, self.lab.definition.runs[name])))
        return results, failures

    def judge(
        self, runner: SubmissionRunner, results: Mapping[str, Measured], failures: Mapping[str, str]
    ) -> list[Mark]:
        marks = []
        for name, task in self.lab.definition.tasks.items():
            if failed := [failures[run] for run in task.all_runs if run in failures]:
                marks.append(_mark(name, task, False, None, failed[0]))
            else:
                marks.append(_judge(name, task, runner, results))
        return marks


def no_marks(lab: Lab, reason: str) -> list[Mark]:
    """The marks of a submission that could not be graded at all."""
    return [_mark(name, task, False, None, reason) for name, task in lab.definition.tasks.items()]


def _judge(name: str, task: Task, runner: SubmissionRunner, results: Mapping[str, Measured]) -> Mark:
    try:
        values = [figures.number(limit.figure, results) for limit in task.limits]
        findings = [_against(limit, value) for limit, value in zip(task.limits, values, strict=True)]
        if task.answer:
            findings.append(_answered(task, runner.answer(name), figures.evaluate(task.answer, results)))
    except (UsageError, ValueError) as error:
        return _mark(name, task, False, None, _brief(runner.local(str(error))))
    figure = round(values[0], 4) if values else None
    if faults := [text for holds, text in findings if not holds]:
        return _mark(name, task, False, figure, _lines([*faults, task.hint and f"hint: {task.hint}"]))
    return _mark(name, task, True, figure, _lines(text for _, text in findings))


def _against(limit: Limit, value: float) -> tuple[bool, str]:
    if limit.most is not None and value > limit.most:
        return False, f"{limit.what}: {_shown(value, limit.most)}, but the most allowed is {limit.most:,.10g}"
    if limit.least is not None and value < limit.least:
        return (
            False,
            f"{limit.what}: {_shown(value, limit.least)}, but the least needed is {limit.least:,.10g}",
        )
    return True, f"{limit.what}: {_shown(value)}"


def _answered(task: Task, given: str, measured: float | str) -> tuple[bool, str]:
    """The message never holds the measured value."""
    shown = given[:40]
    if isinstance(measured, str):
        right = given.lower().rstrip(".").replace(" ", "-") == measured.lower().replace(" ", "-")
        return right, "" if right else f"{shown!r} is not what the emulator finds"
    if not (read := as_number(given)):
        return False, f"{shown!r} is not one number"
    (value, word), unit = read, figures.unit_of(task.answer or "")
    if not is_unit(word, unit, task.title):
        how = f"{shown!r} was read as {value:.10g} with the unit {word[:20]!r}"
        return False, f"{how}, which is not the question's; write the number out in full, with no unit"
    if abs(value - measured) <= max(task.within, abs(measured) * task.within_percent / 100) + 1e-9:
        return True, ""
    margins = {f"{task.within:g}": task.within, f"{task.within_percent:g}%": task.within_percent}
    near = f"within {' or '.join(filter(margins.get, margins))} of " if any(margins.values()) else ""
    how = "" if shown == f"{value:.10g}" else f", read as {value:.10g},"
    return False, f"{shown}{how} is not {near}what the emulator measures"


def _mark(name: str, task: Task, passed: bool, figure: float | None, message: str) -> Mark:
    return Mark(name, task.title, passed, task.points * passed, task.points, figure, message)


def _shown(value: float, bound: float | None = None) -> str:
    """Two decimals at most, unless a near miss would then look like its bound."""
    return f"{value if round(value, 2) == bound else round(value, 2):,.10g}"


def _lines(texts: Iterable[str]) -> str:
    return "\n".join(filter(None, texts))


def _for_a_student(error: NpemuError, run: Run) -> str:
    """Advice to raise --max-cycles is of no use to one."""
    if not isinstance(error, OutOfCycles):
        return str(error)
    ending = "" if run.target else "a thread ends with ctx_arb[kill]; "
    return error.message(f"{ending}the lab allows no more cycles")


def _brief(message: str) -> str:
    """The start of a message."""
    lines = [
        line if len(line) <= MOST_COLUMNS else f"{line[:MOST_COLUMNS]}..." for line in message.split("\n")
    ]
    return "\n".join(lines if len(lines) <= MOST_LINES else [*lines[:MOST_LINES], "..."])
