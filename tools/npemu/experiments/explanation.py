"""`explain`: name the limit, and prove it by rerunning without it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from npemu.analysis.stages import STOPPED
from npemu.analysis.uncertainty import paired_gain
from npemu.errors import FaultError
from npemu.experiments.advice import Suggestion, advise, offer_more
from npemu.experiments.executor import Executor
from npemu.experiments.finding import Finding, conclude
from npemu.experiments.interference import Interference, interference
from npemu.experiments.lifting import Experiments, GroupEffect, LimitEffect
from npemu.experiments.limits import LIMITS
from npemu.experiments.reruns import repeatable
from npemu.experiments.uncertainty import Ensemble
from npemu.files import StrPath
from npemu.result import SCHEMA, Result, plain
from npemu.runner import Prepared

SLACK = 1.05  # an ideal chip gains this little from ending its last packets sooner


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
    settings = repeatable(options)
    if run.packets and run.packets.limit.stage is None:
        if run.packets.limit.resource == STOPPED:
            raise FaultError(
                f"the traffic stopped, so there is no pace to explain. {run.bottleneck.evidence}"
            )
        # The traffic sets the pace. One rerun, on a chip with no limit at all, is the proof.
        (ideal,) = experiments.together({"everything": list(LIMITS)})
        return Explanation(
            finding=Finding([run.bottleneck.kind], [], 1.0, (ideal.speedup or 1) < SLACK),
            limits=[],
            groups=[ideal],
            interference=[],
            suggestions=[offer_more(target, settings, run)],
            run=run,
        )
    limits = experiments.limits()
    groups = experiments.groups(limits)
    finding = conclude(run, limits, groups)
    if run.uncertainty and finding.limits:
        times = experiments.on_each(Ensemble(target, settings, prepared, run).machines(), finding.limits)
        finding = replace(finding, uncertainty=paired_gain(run.uncertainty.sample_ns, times))
    suggestions = advise(target, settings, prepared, run, finding.kinds, finding.limits, executor)
    return Explanation(
        finding=finding,
        limits=limits,
        groups=groups,
        interference=interference(prepared, run, executor),
        suggestions=suggestions,
        run=run,
    )
