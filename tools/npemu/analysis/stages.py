"""The stages of a run with packets: how busy each was, and which of them, if any, set the pace."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean

from npemu.analysis.bottleneck import SATURATED, Bottleneck, find_bottleneck
from npemu.analysis.packets import FEWEST_TO_JUDGE, PacketLimit, PacketStage
from npemu.analysis.resources import NOTICEABLE, shared_resources
from npemu.analysis.roles import Polling, working
from npemu.analysis.statistics import Statistics, ratio
from npemu.emulator.replies import Counters
from npemu.machine import Machine
from npemu.words import percent

OFFERED_RATE, LINE, STOPPED = "offered-rate", "line", "stopped"  # the verdicts that name no part of the chip
FULL = 0.97  # of a line, or of the path to it
_UNEVEN = 0.35  # a stage that waits this much is not short of speed alone
_MOST_STRAGGLERS = (
    16  # times that a word may run after the last packet, as its ME's threads finish their work
)

Verdict = tuple[PacketLimit, Bottleneck]


def idle_loops(at_the_last_packet: Counters, later: Counters, machine: Machine) -> dict[int, Polling]:
    """A bare program's polling: the time in those of its words that go on running when no work is left.

    A loop that waits for room has stopped by then. It shows in the ME's own count of fruitless polls.
    """
    polling = {}
    for engine, after in zip(at_the_last_packet["mes"], later["mes"], strict=True):
        profile = engine["profile"]
        runs = zip(profile["executing"], after["profile"]["executing"], strict=True)
        words = [pc for pc, (before, since) in enumerate(runs) if since - before > _MOST_STRAGGLERS]
        causes = profile["executing"], profile["aborted"], profile["stalled"], profile["idle"]
        loops = Polling(*(sum(cycles[pc] for pc in words) for cycles in causes))
        polls = engine["polling"]
        spins = Polling(polls, min(engine["aborted"], polls * machine.me.signal_branch_penalty))
        polling[engine["id"]] = max(loops, spins, key=lambda each: each.busy)
    return polling


class Stages:
    """`roles` names each ME's stage. Shares are of the `cycles` from the first frame on."""

    def __init__(
        self, roles: Mapping[int, str], statistics: Statistics, polling: Mapping[int, Polling], cycles: int
    ) -> None:
        self._statistics, self._polling, self._cycles = statistics, polling, cycles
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

    def overloaded(self, machine: Machine, offered: int) -> Verdict:
        """The stage that waits least for the others sets the pace. Its own limit is found as usual."""
        if crossing := self._full_interface():
            return crossing
        stage = self._busiest
        if stage.utilization < SATURATED:
            stage = min(self.rows, key=self._waiting)
        verdict = find_bottleneck(self._statistics, machine, {me: self._polling[me] for me in stage.mes})
        text = f"The {stage.stage} stage sets the pace. {verdict.evidence}"
        if (waiting := self._waiting(stage)) >= _UNEVEN and len(self.rows) > 1:
            if offered < FEWEST_TO_JUDGE:
                text = (
                    f"The run is too short to fill the chip: even the {stage.stage} stage has no packet"
                    f" for {percent(waiting)} of the time."
                )
                return PacketLimit(stage.stage, verdict.kind, text), Bottleneck(verdict.kind, [], text)
            text += (
                f" Even this stage has no packet for {percent(waiting)} of the time:"
                " a slow one holds up those behind it, or the run is too short to fill the chip."
            )
        return PacketLimit(stage.stage, verdict.kind, text), replace(verdict, evidence=text)

    def _full_interface(self) -> Verdict | None:
        """The path between the MAC and the buffers. It binds only on a line that is faster than it."""
        if "msf" not in self._statistics.memories:
            return None
        counters = self._statistics.memories["msf"].busiest.counters
        busy, path = max((counters["rx_busy"], "the MAC to RBUF"), (counters["tx_busy"], "TBUF to the MAC"))
        if (load := ratio(busy, self._cycles)) < FULL:
            return None
        text = f"The media interface's path from {path} is {percent(min(1, load))} busy."
        stage = self.rows[0 if path.endswith("RBUF") else -1].stage
        return PacketLimit(stage, "msf", text), Bottleneck("msf", [], text, "msf.interface_mbps")

    def _waiting(self, stage: PacketStage) -> float:
        """The share of its time in which it has nothing to do."""
        engines = [(engine, self._polling[engine.id]) for engine in self._engines[stage.stage]]
        cycles = (
            me.idle_by["sync"] + me.idle_by["done"] + polled.busy + polled.stalled + polled.idle
            for me, polled in engines
        )
        return min(1.0, ratio(fmean(cycles), self._statistics.cycles))
