"""The HTML report of one run."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from npemu.analysis.resources import MEMORY_TITLES
from npemu.asm import Image
from npemu.experiments.limits import LIMITS
from npemu.render import bands, findings
from npemu.render.html import diagram, render
from npemu.render.html.listing import listing
from npemu.render.html.memories import memory_charts
from npemu.render.html.timeline import timeline_data
from npemu.render.terminal.chip import CAUSE_TITLES
from npemu.render.terminal.parts import CHECKS, flow_times
from npemu.render.terminal.roles import link_traffic
from npemu.render.terminal.summary import key_setup_times, setting
from npemu.result import Result
from npemu.runner.recording import Recording
from npemu.runner.wording import describe_all
from npemu.words import numbered

if TYPE_CHECKING:
    from npemu.experiments.explanation import Explanation

KIND_TITLES = {
    "compute": "the microengines' own instructions",
    "latency": "latency that no thread hides",
    "command-bus": "the command bus",
    "data-bus": "a data bus",
    **MEMORY_TITLES,
    "sync": "threads waiting for each other",
}
# A page is made to be passed round, so it does not spell these out.
_UNSHOWN = ("key", "iv", "mac_key")


def run_page(
    result: Result, images: Mapping[int, Image], recording: Recording, explanation: "Explanation | None"
) -> str:
    source = listing(images, result.counters["mes"])
    options = {name: value for name, value in result.workload.items() if name not in _UNSHOWN}
    options["programs"] = {mes: _without_keys(text) for mes, text in options.get("programs", {}).items()}
    verdict = result.bottleneck
    kinds = explanation.finding.kinds if explanation else [verdict.kind, *verdict.tied]
    return render(
        "run.html",
        title=result.title,
        subtitle=setting(result),
        result=result,
        explanation=explanation,
        limits=LIMITS,
        without_keys=_without_keys,
        headline=_headline(kinds, explanation),
        findings=findings,
        bands=bands,
        warnings=describe_all(result.warnings),
        options={
            name: value for name, value in options.items() if value or (value == 0 and value is not False)
        },
        causes=CAUSE_TITLES,
        links=link_traffic(result),
        flow_times=flow_times(result),
        checks=CHECKS,
        numbered=numbered,
        key_setup=key_setup_times(result),
        diagram=diagram.chip_diagram(result, kinds),
        part_size=(diagram.PART_WIDTH, diagram.PART_HEIGHT),
        memories=memory_charts(result),
        source=source,
        recording=recording,
        timeline=timeline_data(recording, source),
    )


def _headline(kinds: Sequence[str], explanation: "Explanation | None") -> str:
    if explanation and not kinds:  # the queues are a limit, but of no one kind
        limits = explanation.finding.limits
        return f"Limited by {findings.titles(limits)}" if limits else "No one limit holds this run back"
    first, *tied = (KIND_TITLES[kind] for kind in kinds)
    return f"Limited by {first}" + (f", tied with {' and '.join(tied)}" if tied else "")


def _without_keys(command: str) -> str:
    return re.sub(r"(--(?:key|iv|mac-key)[ =])[\w:]+", r"\1HEX", command)
