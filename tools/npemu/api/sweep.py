"""Running a sweep."""

import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from npemu.errors import NpemuError, UsageError
from npemu.experiments.executor import Executor, OnStep, job_count
from npemu.experiments.sweeps.axes import choices
from npemu.experiments.sweeps.journal import Journal, journal_for, journal_path
from npemu.experiments.sweeps.outcome import Point, Sweep
from npemu.experiments.sweeps.points import Planned, plan_points
from npemu.experiments.sweeps.tasks import Found, Task, failure, perform
from npemu.files import StrPath
from npemu.guard import guarded, will_write, will_write_outputs
from npemu.render.tables import ResultsFile

_TITLE = "sweeping"
_WORK_PER_SAVE = 20  # rewriting a long results file takes at most a twentieth of the time


@guarded()
def sweep(
    targets: StrPath | Iterable[StrPath] | None = None,
    *,
    zip: bool = False,
    jobs: int | None = None,
    results: StrPath | None = None,
    charts: StrPath | bool = True,
    scheduler: str | None = None,
    on_step: OnStep | None = None,
    **options: object,
) -> Sweep:
    """Run each target at every combination of the options that are lists, as `npemu sweep` does.

    The options are those of `npemu.run`. A point that fails is a row with its reason, and raises nothing.
    `charts` is a folder, False for none, or True for a folder beside `results`, if that is given.
    """
    job_count(jobs)
    if scheduler is not None and not scheduler.strip():
        raise UsageError("--scheduler: expected an address, such as tcp://HOST:8786")
    names = _targets(targets)
    if names == [None] and not options.get("programs"):
        raise UsageError("name the algorithms or programs to sweep, as in: npemu sweep aes md5 --mes 1,4,16")
    planned = plan_points(choices(names, options, zip), zip)
    file = None if results is None else _results_file(results)
    folder = _chart_folder(charts, results)
    identity = sha256(repr([each.key for each in planned]).encode()).hexdigest()
    with journal_for(results, identity) as journal:
        tracker = _Tracker(planned, journal, file, on_step)
        try:
            tracker.run_missing(jobs, scheduler)
        except BaseException as error:
            tracker.save()
            for path in file.moved_aside if file else ():  # as there will be no report to say so
                error.add_note(f"The earlier {results} was moved aside to {path}.")
            raise
        tracker.save()
        outcome = tracker.sweep()
        if folder is None:
            return outcome
        from npemu.render.sweep_charts import write_charts

        return write_charts(folder, outcome)


class _Tracker:
    """The points so far. Each new one goes to the journal, the results file and the progress bar."""

    def __init__(
        self, planned: Sequence[Planned], journal: Journal, file: ResultsFile | None, on_step: OnStep | None
    ) -> None:
        self._planned, self._journal, self._file, self._on_step = planned, journal, file, on_step
        self._points: dict[int, Point] = {}
        self._missing: dict[str, Task] = {}
        self._places: dict[str, list[int]] = {}
        self._next_save = 0.0
        for index, each in enumerate(planned):
            if isinstance(each.task, UsageError):
                self._points[index] = each.point(Found(failure(each.task)))
            elif each.key in journal.found:
                self._points[index] = each.point(journal.found[each.key], reused=True)
            else:
                self._missing[str(each.key)] = each.task
                self._places.setdefault(str(each.key), []).append(index)

    def run_missing(self, jobs: int | None, scheduler: str | None) -> None:
        keys, tasks = list(self._missing), list(self._missing.values())
        self._report(_TITLE)
        with Executor(jobs, self._report, isolated=True, scheduler=scheduler) as executor:
            for index, answer in executor.as_finished(_TITLE, perform, tasks):
                self._record(keys[index], answer)

    def save(self) -> None:
        """A sweep in which no point has run replaces nothing."""
        if self._file is None or not self._points:
            return
        start, sweep = time.process_time(), self.sweep()
        if any(point.ran for point in sweep.points) or not self._file.holds_earlier_work():
            self._file.write(sweep.rows, _identities(sweep.points))
        self._next_save = time.monotonic() + _WORK_PER_SAVE * (time.process_time() - start)

    def sweep(self) -> Sweep:
        sweep = Sweep(list(self._planned[0].at), [self._points[index] for index in sorted(self._points)])
        if self._file is None or not self._file.written:
            return sweep
        return replace(sweep, results=os.fspath(self._file.path), moved_aside=self._file.moved_aside)

    def _record(self, key: str, answer: Found | NpemuError) -> None:
        if isinstance(answer, UsageError):  # `perform` raises only when npemu itself has changed
            raise answer
        found = Found(failure(answer)) if isinstance(answer, NpemuError) else answer
        if found.row["status"] != NpemuError.kind:  # a crash is tried again next time
            self._journal.add(key, found)
        self._points |= {index: self._planned[index].point(found) for index in self._places[key]}
        if time.monotonic() >= self._next_save:
            self.save()

    def _report(self, title: str, *_: float) -> None:
        """The count takes in the points that needed no run."""
        if self._on_step:
            self._on_step(title, len(self._points), len(self._planned))


def _identities(points: Iterable[Point]) -> list[object]:
    """A point's key, or for one that was refused its reason. A crash is no result, and may be replaced."""
    return [point.row["point"] or point.reason for point in points if point.status != NpemuError.kind]


def _results_file(path: StrPath) -> ResultsFile:
    file = ResultsFile(path)
    if os.path.exists(path) and not os.path.isfile(path):
        raise UsageError(f"--results: {path} is not an ordinary file, and a sweep rewrites it as it goes")
    will_write(journal_path(path), "--results")
    return file


def _targets(targets: StrPath | Iterable[StrPath] | None) -> list[str | None]:
    """A comma parts names too, unless the whole is a file's."""
    if isinstance(targets, str | os.PathLike):
        targets = [targets]
    names: list[str | None] = []
    for target in (os.fsdecode(each) for each in targets or ()):
        names += [target] if os.path.exists(target) else [part.strip() for part in target.split(",")]
    return list(dict.fromkeys(names)) or [None]


def _chart_folder(charts: StrPath | bool, results: StrPath | None) -> StrPath | None:
    if isinstance(charts, bool):
        if not charts or results is None:
            return None
        charts = Path(results).with_name(f"{Path(results).stem}-charts")
    from npemu.render.sweep_charts import CHART_FILES

    will_write(charts, "--charts", folder=True)
    will_write_outputs({os.path.join(charts, name): None for name in CHART_FILES}, "--charts")
    return charts
