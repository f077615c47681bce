"""Running a sweep."""

import os
import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from npemu.errors import NpemuError, UsageError
from npemu.experiments.pool import OnStep, as_finished, job_count
from npemu.experiments.sweeps.axes import choices
from npemu.experiments.sweeps.outcome import Point, Sweep
from npemu.experiments.sweeps.points import Planned, plan_points
from npemu.experiments.sweeps.store import Journal, check_results, journal_for
from npemu.experiments.sweeps.tasks import Task, failure, perform
from npemu.files import StrPath, check_writable
from npemu.render.tables import write_rows
from npemu.rows import Row

_WORK_PER_SAVE = 20  # rewriting a long results file takes at most a twentieth of the time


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
    if results is not None:
        check_results(results)
    folder = _chart_folder(charts, results)
    names = _targets(targets)
    if names == [None] and not options.get("programs"):
        raise UsageError("name the algorithms or programs to sweep, as in: npemu sweep aes md5 --mes 1,4,16")
    planned = plan_points(choices(names, options, zip))
    identity = sha256(repr([each.key for each in planned]).encode()).hexdigest()
    with journal_for(results, identity) as journal:
        ledger = _Ledger(planned, journal, results, on_step)
        try:
            ledger.report()
            with closing(_answers(list(ledger.missing.values()), jobs, scheduler, ledger)) as answers:
                keys = list(ledger.missing)
                for index, answer in answers:
                    ledger.record(keys[index], answer)
        finally:
            ledger.save()
        outcome = ledger.sweep()
        if folder is None:
            return outcome
        from npemu.render.sweep_charts import write_charts

        return replace(outcome, charts=write_charts(folder, outcome))


class _Ledger:
    """The points so far, and keeping the journal, the results file and the user up with them."""

    def __init__(
        self, planned: Sequence[Planned], journal: Journal, results: StrPath | None, on_step: OnStep | None
    ) -> None:
        self._planned, self._journal, self._results, self._on_step = planned, journal, results, on_step
        self._points: dict[int, Point] = {}
        self._places: dict[str, list[int]] = {}
        self._next_save = 0.0
        self.missing: dict[str, Task] = {}
        for index, each in enumerate(planned):
            if isinstance(each.task, UsageError):
                self._points[index] = each.point(failure(each.task))
            elif each.key in journal.rows:
                self._points[index] = each.point(journal.rows[each.key], reused=True)
            else:
                self.missing[str(each.key)] = each.task
                self._places.setdefault(str(each.key), []).append(index)
        if results is not None:
            Path(results).touch()  # the journal counts only while its results exist

    def record(self, key: str, answer: Row | NpemuError) -> None:
        if isinstance(answer, UsageError):  # not the point's fault, and so it would befall them all
            raise answer
        row = failure(answer) if isinstance(answer, NpemuError) else answer
        if row["status"] != NpemuError.kind:  # a crash is tried again next time
            self._journal.add(key, row)
        self._points |= {index: self._planned[index].point(row) for index in self._places[key]}
        if time.monotonic() >= self._next_save:
            self.save()
        self.report()

    def report(self, title: str = "sweeping") -> None:
        if self._on_step:
            self._on_step(title, len(self._points), len(self._planned))

    def save(self) -> None:
        if self._results is not None and self._points:
            start = time.process_time()
            write_rows(self._results, self.sweep().rows)
            self._next_save = time.monotonic() + _WORK_PER_SAVE * (time.process_time() - start)

    def sweep(self) -> Sweep:
        return Sweep(list(self._planned[0].at), [self._points[index] for index in sorted(self._points)])


def _answers(
    tasks: Sequence[Task], jobs: int | None, scheduler: str | None, ledger: _Ledger
) -> Generator[tuple[int, Row | NpemuError], None, None]:
    if scheduler is None:
        return as_finished(perform, tasks, jobs)
    from npemu.experiments.sweeps.cluster import on_cluster

    return on_cluster(scheduler, tasks, jobs, ledger.report)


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
    check_writable(charts, folder=True)
    return charts
