"""`explain`: name the limit, and prove it by rerunning without it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Unpack

from npemu.batch.pool import OnStep
from npemu.diagnosis.advice import Suggestion, advise
from npemu.diagnosis.experiments import Experiments, GroupEffect, LimitEffect
from npemu.diagnosis.finding import Finding, conclude
from npemu.diagnosis.reruns import Reruns, repeatable
from npemu.files import StrPath
from npemu.options import Options
from npemu.result import SCHEMA, Result, plain
from npemu.runner import deliver, prepare, tracing_a_stop


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """Its fields are the keys of `explain --json`, defined in docs/statistics.md."""

    schema: int = SCHEMA
    finding: Finding
    limits: list[LimitEffect] = field(repr=False)
    groups: list[GroupEffect] = field(repr=False)
    suggestions: list[Suggestion]
    run: Result = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        document: dict[str, Any] = plain(self)
        return document


def explain(
    target: StrPath | None = None, *, jobs: int | None = None, **options: Unpack[Options]
) -> Explanation:
    """Run as `npemu.run` does, and then again with each limit lifted, on `jobs` cores or on all."""
    return explain_with(target, options, jobs)


def explain_with(
    target: StrPath | None, options: Mapping[str, object], jobs: int | None, on_step: OnStep | None = None
) -> Explanation:
    with Reruns(jobs, on_step) as reruns:
        prepared = prepare(target, options)
        with tracing_a_stop(prepared):
            run = reruns.simulate(prepared)
        if run.verified is False:
            deliver(prepared, run)  # raises: the speed of wrong bytes needs no explaining
        experiments = Experiments(prepared, run, reruns)
        limits = experiments.limits()
        groups = experiments.groups(limits)
        finding = conclude(run, limits, groups)
        suggestions = advise(target, repeatable(options), run, finding.kinds, finding.limits, reruns)
    explanation = Explanation(finding=finding, limits=limits, groups=groups, suggestions=suggestions, run=run)
    deliver(prepared, run, explanation)  # last, as the output may replace an input that the variants read
    return explanation
