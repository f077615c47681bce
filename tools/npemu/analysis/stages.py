"""The stages of a run with packets: how busy each was, and which of them, if any, set the pace."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean

from npemu.analysis.bottleneck import SATURATED, Bottleneck, find_bottleneck
from npemu.analysis.packets import PacketLimit, PacketStage
from npemu.analysis.resources import NOTICEABLE, shared_resources
from npemu.analysis.roles import Polling, working
from npemu.analysis.statistics import Engine, Statistics, ratio
from npemu.emulator.replies import Counters
from npemu.machine import Machine
from npemu.words import percent

OFFERED_RATE, LINE = "offered-rate", "line"  # the verdicts that lie outside the chip
_MOST_STRAGGLERS = (
    16  # times that a word may run after the last packet, as its ME's threads finish their work
)

Verdict = tuple[PacketLimit, Bottleneck]


def idle_loops(at_the_last_packet: Counters, later: Counters) -> dict[int, Polling]:
    """A program's polling is the time in those of its words that go on running when there is no work left."""
    polling = {}
    for engine, after in zip(at_the_last_packet["mes"], later["mes"], strict=True):
        profile = engine["profile"]
        runs = zip(profile["executing"], after["profile"]["executing"], strict=True)
        words = [pc for pc, (before, since) in enumerate(runs) if since - before > _MOST_STRAGGLERS]
        causes = profile["executing"], profile["aborted"], profile["stalled"], profile["idle"]
        polling[engine["id"]] = Polling(*(sum(cycles[pc] for pc in words) for cycles in causes))
    return polling


class Stages:
    """`roles` names each ME's stage. Shares are of the `cycles` from the first frame on."""

    def __init__(
        self, roles: Mapping[int, str], statistics: Statistics, polling: Mapping[int, Polling], cycles: int
    ) -> None:
        self._statistics, self._polling = statistics, polling
        self._engines = {
            name: [me for me in statistics.mes if roles[me.id] == name] for name in roles.values()
        }
        self.rows = [
            PacketStage(
                name,
                [me.id for me in engines],
                round(min(1.0, ratio(fmean(working(me, polling[me.id]) for me in engines), cycles)), 6),
            )
            for name, engines in self._engines.items()
        ]
        self._busiest = max(self.rows, key=lambda row: row.utilization)

    def outside(self, kind: str, claim: str) -> Verdict:
        """The chip has room to spare, and this says how much."""
        stage = self._busiest
        text = f"{claim} The busiest stage, {stage.stage}, works for {percent(stage.utilization)} of the time"
        if (resource := shared_resources(self._statistics)[0]).load >= NOTICEABLE:
            text += f", and {resource.title} is {percent(resource.load)} busy"
        return PacketLimit(None, kind, f"{text}."), Bottleneck(kind, [], f"{text}.")

    def overloaded(self, machine: Machine) -> Verdict:
        """The stage that waits least for the others sets the pace. Its own limit is found as usual."""
        stage = self._busiest
        if stage.utilization < SATURATED:
            stage = min(self.rows, key=lambda row: fmean(map(self._waiting, self._engines[row.stage])))
        verdict = find_bottleneck(self._statistics, machine, {me: self._polling[me] for me in stage.mes})
        text = f"The {stage.stage} stage sets the pace. {verdict.evidence}"
        return PacketLimit(stage.stage, verdict.kind, text), replace(verdict, evidence=text)

    def _waiting(self, engine: Engine) -> int:
        polled = self._polling[engine.id]
        return engine.idle_by["sync"] + engine.idle_by["done"] + polled.busy + polled.stalled + polled.idle
