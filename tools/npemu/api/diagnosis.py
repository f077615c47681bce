"""`profile` and `explain`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Unpack

from npemu.api.run import deliver, tracing_a_stop
from npemu.errors import UsageError
from npemu.experiments.executor import Executor, OnStep
from npemu.experiments.explanation import Explanation, explain_run
from npemu.experiments.profiling import Profile, for_profile, profile_run
from npemu.experiments.reruns import repeatable, run_once
from npemu.experiments.settling import asks_for_max, prepare_settled
from npemu.experiments.tiers import compare_tiers
from npemu.experiments.uncertainty import with_uncertainty
from npemu.files import StrPath
from npemu.guard import guarded
from npemu.options import Options


def profile(
    target: StrPath | None = None, *, tiers: bool = False, library: bool = False, **options: Unpack[Options]
) -> Profile:
    """Run as `npemu.run` does, and account for the cycles and the references.

    `tiers` also runs the kernel with its tables in each tier. `library` charges cycles to the library's
    own lines, instead of the lines that call its macros.
    """
    return profile_with(target, options, tiers, library)


@guarded()
def profile_with(
    target: StrPath | None,
    options: Mapping[str, object],
    tiers: bool,
    library: bool,
    on_step: OnStep | None = None,
) -> Profile:
    options, prepared = prepare_settled(target, options, on_step)
    prepared = for_profile(prepared)
    if tiers and "tables" not in prepared.workload and not prepared.flows:
        other = "a bare program" if prepared.is_bare else prepared.name
        raise UsageError(f"--tiers moves an algorithm's tables; {other} places its own")
    if tiers and prepared.parts:
        raise UsageError("--tiers moves one algorithm's tables; in a mix, give each part its own --tables")
    with Executor(on_step=on_step) as executor:
        with tracing_a_stop(prepared):
            run = run_once(executor, prepared)
        run = with_uncertainty(target, options, prepared, run, executor)
        wanted = tiers and run.verified is not False
        by_tier = compare_tiers(target, repeatable(options), run, executor) if wanted else []
    deliver(prepared, run)
    return profile_run(prepared, run, by_tier, library)


def explain(
    target: StrPath | None = None, *, jobs: int | None = None, **options: Unpack[Options]
) -> Explanation:
    """Run as `npemu.run` does, and then again with each limit lifted, on `jobs` cores or on all."""
    return explain_with(target, options, jobs)


@guarded()
def explain_with(
    target: StrPath | None, options: Mapping[str, object], jobs: int | None, on_step: OnStep | None = None
) -> Explanation:
    with Executor(jobs, on_step) as executor:
        at_most = asks_for_max(options)
        options, prepared = prepare_settled(
            target, {**options, "rate": None} if at_most else options, on_step, jobs
        )
        if at_most:
            note = "--rate max is explained at the line's rate, since only an overload shows what limits it."
            prepared = replace(prepared, notes=[*prepared.notes, note])
        with tracing_a_stop(prepared):
            run = run_once(executor, prepared)
        if run.verified is False:
            deliver(prepared, run)  # raises: the speed of wrong bytes needs no explaining
        run = with_uncertainty(target, options, prepared, run, executor)
        explanation = explain_run(target, options, prepared, run, executor)
    deliver(prepared, run, explanation)  # last, as the output may replace an input that the variants read
    return explanation
