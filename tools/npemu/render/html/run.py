"""The HTML report of one run."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from npemu.analysis.resources import MEMORY_TITLES
from npemu.analysis.roles import Polling, RoleTime, waits
from npemu.analysis.stages import LINE, OFFERED_RATE, STOPPED
from npemu.asm import Image
from npemu.experiments.limits import LIMITS
from npemu.render import bands, findings
from npemu.render.html import diagram, render
from npemu.render.html.journeys import journeys_data
from npemu.render.html.listing import listing
from npemu.render.html.memories import memory_charts
from npemu.render.html.steps import coverage, steps_data
from npemu.render.html.timeline import timeline_data
from npemu.render.terminal.chip import CAUSE_TITLES
from npemu.render.terminal.packets import packet_rows
from npemu.render.terminal.parts import CHECKS, flow_times
from npemu.render.terminal.roles import link_traffic
from npemu.render.terminal.summary import key_setup_times, setting
from npemu.result import Result
from npemu.runner.following import Followed
from npemu.runner.recording import Recording
from npemu.runner.stepping import MOST_STEPS, Steps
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
    OFFERED_RATE: "the traffic on offer: the chip keeps up",
    LINE: "the line's own rate: the chip keeps up",
    STOPPED: "a program that stopped taking packets",
}
_ENERGY_TITLES = {"mes": "microengines", "rest": "the rest of the chip", **MEMORY_TITLES}
# A page is made to be passed round, so it does not spell these out.
_UNSHOWN = ("key", "iv", "mac_key")


def run_page(
    result: Result,
    images: Mapping[int, Image],
    recording: Recording,
    steps: Steps,
    followed: Sequence[Followed],
    explanation: "Explanation | None",
) -> str:
    source = listing(images, result.counters["mes"])
    options = {name: value for name, value in result.workload.items() if name not in _UNSHOWN}
    options["programs"] = {mes: _without_keys(text) for mes, text in options.get("programs", {}).items()}
    verdict = result.bottleneck
    proved = (
        explanation if explanation and explanation.limits else None
    )  # a chip that keeps up has none to lift
    kinds = proved.finding.kinds if proved else [verdict.kind, *verdict.tied]
    stages = result.packets.stages if result.packets else []
    return render(
        "run.html",
        title=_title(result),
        subtitle=setting(result),
        result=result,
        explanation=explanation,
        limits=LIMITS,
        command_pieces=_command_pieces,
        headline=_headline(kinds, proved, result.packets.limit.stage if result.packets else None),
        findings=findings,
        bands=bands,
        warnings=describe_all(result.warnings),
        options={
            name: value for name, value in options.items() if value or (value == 0 and value is not False)
        },
        causes=CAUSE_TITLES,
        energy_titles=_ENERGY_TITLES,
        links=link_traffic(result),
        flow_times=flow_times(result),
        checks=CHECKS,
        numbered=numbered,
        key_setup=key_setup_times(result),
        diagram=diagram.chip_diagram(result, kinds),
        polling={me: polled for me, polled in result.polling.items() if polled.busy},
        no_polling=Polling(),
        waits=[(time, waits(time, images, result.counters)) for time in _teamwork(result)],
        part_size=(diagram.PART_WIDTH, diagram.PART_HEIGHT),
        memories=memory_charts(result),
        source=source,
        recording=recording,
        timeline=timeline_data(recording, source),
        packet_rows=packet_rows(result) if result.packets else [],
        journeys=journeys_data(
            followed, {me: row.stage for row in stages for me in row.mes}, recording.start
        ),
        steps=steps,
        steps_data=steps_data(steps, recording),
        stepped=coverage(steps),
        most_steps=MOST_STEPS,
    )


def _title(result: Result) -> str:
    form = None if result.is_mix else result.workload.get("parallel")
    return f"{result.title}, with {form} parallelism" if form else result.title


def _teamwork(result: Result) -> list[RoleTime]:
    """The roles of pairs and pipelines. In a mix, other parts may have MEs that work alone."""
    teams = {
        me
        for part in result.parts
        if part.workload.get("parallel") not in (None, "flow", "block")
        for me in part.mes
    }
    return [time for time in result.roles if time.mes[0] in teams]


def _headline(kinds: Sequence[str], explanation: "Explanation | None", stage: str | None) -> str:
    if explanation and not kinds:  # the queues are a limit, but of no one kind
        limits = explanation.finding.limits
        return f"Limited by {findings.titles(limits)}" if limits else "No one limit holds this run back"
    first, *tied = (KIND_TITLES[kind] for kind in kinds)
    tie = f", tied with {' and '.join(tied)}" if tied else ""
    return f"Limited by {first}{tie}" + (f", in the {stage} stage" if stage else "")


def _without_keys(command: str) -> str:
    return re.sub(r"(--(?:key|iv|mac-key)[ =])[\w:]+", r"\1HEX", command)


def _command_pieces(command: str) -> list[str]:
    """A line may break between these, and so never between an option and its value."""
    return re.split(r" (?=-)", _without_keys(command))
