"""`explain`: name the limit, and prove it by rerunning without it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from npemu.analysis.uncertainty import paired_gain
from npemu.experiments.advice import Suggestion, advise
from npemu.experiments.executor import Executor
from npemu.experiments.finding import Finding, conclude
from npemu.experiments.interference import Interference, interference
from npemu.experiments.lifting import Experiments, GroupEffect, LimitEffect
from npemu.experiments.reruns import repeatable
from npemu.experiments.uncertainty import Ensemble
from npemu.files import StrPath
from npemu.result import SCHEMA, Result, plain
from npemu.runner import Prepared


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """Its fields are the keys of `explain --json`, defined in docs/statistics.md."""

    schema: int = SCHEMA
    finding: Finding
    limits: list[LimitEffect] = field(repr=False)
    groups: list[GroupEffect] = field(repr=False)
    interference: list[Interference] = field(repr=False)
    suggestions: list[Suggestion]
    run: Result = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        document: dict[str, Any] = plain(self)
        return document


def explain_run(
    target: StrPath | None, options: Mapping[str, object], prepared: Prepared, run: Result, executor: Executor
) -> Explanation:
    experiments = Experiments(prepared, run, executor)
    limits = experiments.limits()
    groups = experiments.groups(limits)
    finding = conclude(run, limits, groups)
    settings = repeatable(options)
    if run.uncertainty and finding.limits:
        ideal = experiments.on_each(Ensemble(target, settings, prepared, run).machines(), finding.limits)
        finding = replace(finding, uncertainty=paired_gain(run.uncertainty.sample_ns, ideal))
    suggestions = advise(target, settings, prepared, run, finding.kinds, finding.limits, executor)
    return Explanation(
        finding=finding,
        limits=limits,
        groups=groups,
        interference=interference(prepared, run, executor),
        suggestions=suggestions,
        run=run,
    )
