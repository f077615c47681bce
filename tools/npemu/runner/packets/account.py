"""From the journeys of a run's packets to its result: the counts, the rates, the check and the verdict."""

import hashlib
from collections import Counter
from dataclasses import replace

from npemu.analysis.bottleneck import Bottleneck
from npemu.analysis.energy import estimate
from npemu.analysis.packets import FEWEST_TO_JUDGE, Backlog, Delivery, Histogram, PacketLimit, Packets
from npemu.analysis.roles import polling_of
from npemu.analysis.stages import FULL, LINE, OFFERED_RATE, STOPPED, Stages, Verdict, idle_loops
from npemu.analysis.statistics import Statistics, ratio
from npemu.analysis.throughput import mbps
from npemu.emulator import Sent, Session
from npemu.emulator.replies import Counters, Stop
from npemu.packets.frames import ip_bytes, wire_bytes
from npemu.result import Result
from npemu.runner.packets.ledger import LEFT_IN_TBUF, LOSSES, NEVER_RECEIVED, SENT, UNSENT, Journey, Ledger
from npemu.runner.prepared import Prepared
from npemu.words import counted, numbered, percent

_STUCK = {
    NEVER_RECEIVED: "Frames were left waiting: no thread joined the freelist, or no RBUF element was freed.",
    LEFT_IN_TBUF: "Frames were left in TBUF: one has no end, or an element before them was never made valid.",
}


class Account:
    """Its ledger hears a session. `close` it when that has ended, and it can `complete` the result."""

    def __init__(self, prepared: Prepared) -> None:
        assert prepared.traffic is not None
        self._prepared, self._traffic = prepared, prepared.traffic
        self._machine, self._offered = prepared.job.machine, prepared.traffic.offered
        self._clock = self._machine.me.clock_mhz
        new_model = self._traffic.new_model
        self.ledger = Ledger(prepared.job, new_model() if new_model else None, self._tally, self._tally_sent)
        self._fates: Counter[str] = Counter()
        self._chosen: Counter[str] = Counter()  # the drops that the model calls for
        self._latency, self._delivery = Histogram(), Delivery()
        self._backlog, self._digest = Backlog(self._offered.source.count), hashlib.sha256()
        self._frames_out = self._wire_in = self._wire_lost = self._wire_out = 0
        self._start = self._offered.start_ps * self._clock / 1e6
        self._last_in = self._last_out = self._start
        self._first_out: int | None = None
        if self._traffic.tx:
            self._traffic.tx.begin()

    def close(self, session: Session, stop: Stop) -> Counters:
        """The counters to report. A program that polls was watched for a while after its last packet.

        That time is no part of its work, so a replay stops before it.
        """
        self.ledger.close(session.held())
        self._mismatch = self.ledger.mismatch or self._miscount(session)
        self._halted = [me for me in self._prepared.images if session.state(me)["halted"]]
        counters, media = session.counters(), stop["media"]
        assert media is not None
        if self._traffic.new_model:
            self._polling = polling_of(self._prepared.images, counters)
            return counters
        earlier = counters
        if media["ending"] != "idle" and media["last_move"]:
            with Session(self._prepared.job) as replay:
                replay.run(until=media["last_move"] + 1)
                earlier = replay.counters()
        self._polling = idle_loops(earlier, counters, self._machine)
        return earlier | {"hazards": counters["hazards"]}

    def complete(self, result: Result) -> Result:
        statistics = Statistics.of(result.counters, self._machine)
        size, cycles, search = self._delivery.bytes, self._span(), self._traffic.search
        stages = Stages(
            self._prepared.roles, statistics, self._polling, statistics.cycles - round(self._start)
        )
        limit, bottleneck = self._verdict(stages)
        offered, offering = self._fates.total(), self._last_in - self._start
        longer = max(ratio(self._wire_in, offered), ratio(self._wire_out, self._frames_out))  # in, or out
        paced = offered and not self._offered.captured
        packets = Packets(
            offered=offered,
            sent=self._fates[SENT],
            dropped={why: count for why, count in self._fates.most_common() if why != SENT},
            extra=self._frames_out - self._fates[SENT],
            reordered=self.ledger.reordered,
            mpps=round(ratio(self._frames_out * self._clock, cycles), 6),
            wire_mbps=mbps(self._wire_out, cycles, self._clock),
            offered_mpps=round(ratio(offered * self._clock, offering), 6),
            offered_mbps=self._offered.mbps if paced else mbps(self._wire_in, offering, self._clock),
            carried_mbps=mbps(self._wire_in - self._wire_lost, cycles, self._clock),
            line_mpps=round(ratio(self._machine.msf.line_mbps, 8 * longer), 6),
            kept_up=self._kept_up,
            latency_ns=self._latency.percentiles(self._clock),
            stages=stages.rows,
            limit=limit,
            trials=search.trials if search else [],
            sha256=self._digest.hexdigest(),
        )
        throughput = mbps(size, cycles, self._clock)
        mid_run = None if self._kept_up else self._delivery.steady_mbps(self._last_in, self._clock)
        steady = max(throughput, mid_run or 0)
        verified = None if self._traffic.new_model is None else self._mismatch is None
        return replace(
            result,
            verified=verified,
            reference=self._traffic.reference,
            mismatch=self._mismatch,
            bytes=size,
            throughput_mbps=throughput,
            steady_mbps=steady,
            long_flow_mbps=steady,
            cycles_per_byte=round(ratio(cycles, size), 4),
            parts=[
                replace(part, verified=verified, bytes=size, throughput_mbps=throughput)
                for part in result.parts
            ],
            bottleneck=bottleneck,
            energy=estimate(statistics, self._machine, size),
            packets=packets,
            polling=self._polling,
            lead_in=round(self._start),
            notes=[*result.notes, *self._notes()],
        )

    def _tally(self, journey: Journey) -> None:
        self._fates[journey.fate] += 1
        size = wire_bytes(len(journey.frame))
        self._wire_in += size
        self._wire_lost += size * (journey.fate in LOSSES)
        self._last_in = max(self._last_in, journey.arrived)
        if journey.accepted is None:
            return
        if not journey.key:
            self._chosen[journey.fate] += 1
        left = (journey.sent and journey.sent.started) or (journey.received and journey.received.freed)
        self._backlog.add(journey.number - 1, size, journey.arrived, left or journey.arrived)

    def _tally_sent(self, sent: Sent, journey: Journey | None) -> None:
        assert sent.started is not None and sent.ended is not None
        self._frames_out += 1
        self._wire_out += wire_bytes(len(sent.data))
        self._first_out, self._last_out = self._first_out or sent.started, sent.ended
        self._digest.update(bytes([sent.port]) + len(sent.data).to_bytes(4) + sent.data)
        size = ip_bytes(sent.data)
        if journey:
            self._latency.add(sent.started - journey.arrived)
            size = min(size, ip_bytes(journey.frame))  # the plain packet is the one inside the tunnel
        self._delivery.add(sent.ended, size)
        if self._traffic.tx:
            self._traffic.tx.write(1000 * sent.started // self._clock, sent.port, sent.data)

    def _miscount(self, session: Session) -> str | None:
        for why, address in self._traffic.drop_counters.items():
            if (count := int.from_bytes(session.read("scratch", address, 4))) != self._chosen[why]:
                wanted = self._chosen[why]
                return f"the chip dropped {counted(count, 'packet')} as {why}, and should drop {wanted:,}"
        return None

    @property
    def _kept_up(self) -> bool:
        # A capture's own times have bursts, in which a queue is meant to grow.
        growing = self._backlog.is_growing and not self._offered.captured
        # A few packets can all come before the first has left, and make no queue that could be seen to grow.
        swallowed = self._last_out - self._last_in > self._last_in - self._start
        return not (growing or swallowed or any(self._fates[why] for why in LOSSES))

    def _span(self) -> float:
        """The cycles that rates are taken over: from the first bit in to the last bit out.

        A chip that keeps up could go on for ever at the rate offered, so its latency is left out.
        """
        sending = 8 * self._wire_out * self._clock / self._machine.msf.line_mbps
        if self._kept_up and self._fates.total() >= FEWEST_TO_JUDGE and not self._offered.captured:
            return max(self._last_in - self._start, sending)
        first = min(self._start, self._first_out or self._start)
        return max(self._last_in - first, self._last_out - first, sending)

    def _verdict(self, stages: Stages) -> Verdict:
        line, search = self._machine.msf.line_mbps, self._traffic.search
        if stuck := [why for fate, why in _STUCK.items() if self._fates[fate]]:
            text = " ".join(stuck) + f" {numbered('ME', self._halted)} halted." * bool(self._halted)
            return PacketLimit(None, STOPPED, text), Bottleneck(STOPPED, [], text)
        if search and (overloaded := search.at_line_rate.packets) and not overloaded.kept_up:
            text = f"When more is offered, {overloaded.limit.text[0].lower()}{overloaded.limit.text[1:]}"
            return replace(overloaded.limit, text=text), replace(
                search.at_line_rate.bottleneck, evidence=text
            )
        copes = "takes in" if any(self._fates[why] for why in UNSENT) else "keeps up with"
        if self._kept_up and self._offered.mbps == line and not self._offered.captured and self._fates:
            return stages.outside(LINE, f"The chip {copes} all that a {line:,} Mbit/s line can bring.")
        if self._kept_up:
            return stages.outside(OFFERED_RATE, f"The chip {copes} all that it is offered.")
        load = mbps(self._wire_out, self._span(), self._clock) / line
        if load >= FULL:
            return stages.outside(LINE, f"The {line:,} Mbit/s line out is {percent(load)} full.")
        return stages.overloaded(self._machine, self._fates.total())

    def _notes(self) -> list[str]:
        notes = []
        if 0 < self._fates.total() < FEWEST_TO_JUDGE and not self._offered.captured:
            notes.append(
                "So few packets cannot show the chip's pace: the rates include filling and draining it."
            )
        if (count := self.ledger.unrecognised) and not self._traffic.new_model:
            notes.append(
                f"{counted(count, 'frame')} sent looked like none that was offered. "
                "For its latency, each was taken to answer the oldest frame inside."
            )
        return notes
