"""The three searches: of everything, of placement alone, and a short one for `explain`."""

import os
from collections.abc import Mapping
from dataclasses import replace

from npemu.analysis.uncertainty import paired_gain
from npemu.errors import NpemuError, UsageError
from npemu.experiments.executor import Executor, OnStep, job_count
from npemu.experiments.reruns import repeatable, run_once
from npemu.experiments.search.bench import Bench, Budget
from npemu.experiments.search.strategy import Search
from npemu.experiments.search.trials import Task, attempt, trial_of
from npemu.experiments.search.tuning import Tuning, tuning_of
from npemu.experiments.search.work import Work, by_the_rules, searches_tables
from npemu.experiments.sweeps.bundle import pack
from npemu.experiments.uncertainty import Ensemble
from npemu.files import StrPath
from npemu.options import Settings, machine_of
from npemu.plan.spelling import BEST
from npemu.result import Result
from npemu.runner import Prepared, prepare
from npemu.runner.parts import with_assignments
from npemu.words import counted

USUAL_BUDGET = 200
_SURVEY_BUDGET = 8  # for each part


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the best so far."""

    def __init__(self, tuning: Tuning) -> None:
        super().__init__(f"the best so far is: {tuning.command}")
        self.tuning = tuning


def search(
    target: StrPath | None,
    options: Mapping[str, object],
    runs: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_step: OnStep | None = None,
) -> Tuning:
    if runs is not None and (not isinstance(runs, int) or runs < 1):
        raise UsageError(f"--budget: give 1 or more runs, not {runs!r}")
    name, given, budget = _name(target), repeatable(options), Budget(runs or USUAL_BUDGET)
    if given.get("rate") == "max":  # the line's rate overloads every configuration, and so ranks them
        del given["rate"]
    task = Task(name, by_the_rules(given), machine_of(given), pack(name, given) if scheduler else None)
    # Most of a short run is assembly, in Python, which threads could not share out.
    with Executor(
        jobs, budget.showing(on_step), isolated=job_count(jobs) > 1, scheduler=scheduler
    ) as executor:
        (default,) = executor.map("Running the default", attempt, [task])
        if isinstance(default, NpemuError):
            raise default
        bench = Bench(Work(given, task.settings, default), task, default, executor, budget)
        try:
            Search(bench).run()
        except KeyboardInterrupt:
            raise Interrupted(tuning_of(name, bench, interrupted=True)) from None
    return tuning_of(name, bench)


def with_range(target: StrPath | None, found: Tuning, jobs: int | None, on_step: OnStep | None) -> Tuning:
    """With the winner's gain on each plausible chip, if there is a gain."""

    def sampled(settings: Settings) -> tuple[list[float | None], int]:
        prepared = prepare(target, settings)
        run = run_once(executor, prepared)
        return Ensemble(target, settings, prepared, run).times(executor), run.bytes

    if not found.best.changes:
        return found
    try:
        with Executor(jobs, on_step) as executor:
            (before, least), (after, most) = sampled(found.default.options), sampled(found.best.options)
    except KeyboardInterrupt:
        raise Interrupted(replace(found, ended="interrupted")) from None
    # The bytes differ only where packets are dropped.
    return replace(found, uncertainty=paired_gain(before, after, most / least if least else 1))


def place_tables(
    target: StrPath | None, options: Mapping[str, object], on_step: OnStep | None, jobs: int | None
) -> tuple[Mapping[str, object], list[str]]:
    if not searches_tables(repeatable(options)):
        return options, []
    found = search(target, options, jobs=jobs, on_step=on_step)
    chosen = f"chose {found.best.changes}: {found.best.speedup:.2f}x as fast as the rule's placement"
    note = f"--tables best made {counted(found.tried, 'more run')}, and "
    note += f"{chosen if found.best.changes else 'kept the placement of the rule'}."
    return {**options, **{name: found.best.options.get(name) for name in ("tables", "programs")}}, [note]


def survey(
    target: StrPath | None, settings: Settings, prepared: Prepared, run: Result, executor: Executor
) -> Settings | None:
    """The options with a placement that seems better than the run's, whatever tables they name."""
    if not run.placement:
        return None
    given = with_assignments(
        settings | {"tables": BEST},
        lambda each: (
            replace(each, options=each.options | {"tables": BEST}) if "tables" in each.options else each
        ),
    )
    default, budget = trial_of(prepared, run), Budget(_SURVEY_BUDGET * len(run.parts))
    work = Work(given, settings, default)
    task = Task(_name(target), settings, prepared.job.machine)
    point = Search(Bench(work, task, default, executor, budget)).survey()
    return work.settings(point) if point else None


def _name(target: StrPath | None) -> str | None:
    return None if target is None else os.fspath(target)
