"""What became of each offered frame. It hears the media interface, and keeps only the frames still inside."""

from collections import OrderedDict, deque
from collections.abc import Callable
from dataclasses import dataclass

from npemu.emulator import Job, MediaEvents, Received, Sent
from npemu.packets.frames import FCS_BYTES, SHORTEST, describe, fingerprint, padded
from npemu.plan.packets.pipeline import RECEIVE_ERROR
from npemu.runner.packets.application import Model

SENT, INSIDE = "sent", "inside"
OVERFLOW, TOO_LONG, NOT_SENT = "overflow", "too-long", "not-sent"
NEVER_RECEIVED, LEFT_IN_TBUF = "never-received", "left-in-tbuf"
LOSSES = (OVERFLOW, NEVER_RECEIVED, LEFT_IN_TBUF)  # the reasons that are no program's choice
UNSENT = (NOT_SENT, "aborted", "broken")  # those that a bare program may have chosen, or not
LONGEST_QUEUE = 16_384  # a program that has taken in this many frames since one is never going to send it


@dataclass(slots=True)
class Journey:
    """One offered frame. Times are in cycles."""

    number: int  # from 1
    frame: bytes
    arrived: int
    fate: str = INSIDE  # or SENT, or the reason for which it was dropped
    accepted: int | None = None  # its place among those that the MAC took in, from 0
    received: Received | None = None
    sent: Sent | None = None
    key: bytes = b""  # by which the frame that answers it is known


class Ledger:
    """Pairs each frame sent with one offered. With a `model`, they must agree, and come in the same order.

    `on_journey` hears once of each frame offered, and `on_sent` of each that reached the wire.
    """

    def __init__(
        self,
        job: Job,
        model: Model | None,
        on_journey: Callable[[Journey], None],
        on_sent: Callable[[Sent, Journey | None], None] = lambda *_: None,
    ) -> None:
        assert job.media is not None
        self.mismatch: str | None = None
        self.reordered = self.unrecognised = 0
        self._model, self._on_journey, self._on_sent = model, on_journey, on_sent
        self._clock_mhz, self._fifo_bytes = job.machine.me.clock_mhz, job.machine.msf.rx_fifo_bytes
        self._frames = iter(job.media.frames)
        self._next = next(self._frames, None)
        self._offered = self._accepted = self._latest_sent = 0
        self._open: OrderedDict[int, Journey] = OrderedDict()  # taken in, and not yet reported
        self._awaited: OrderedDict[int, Journey] = OrderedDict()  # those of them that may yet be sent
        self._by_key: dict[bytes, deque[Journey]] = {}
        self._last_key = b""

    def hear(self, events: MediaEvents) -> None:
        """The MAC reports a drop at once, so it took in every other frame that came before these events."""
        news = {each.number + 1: each for each in events.received}
        last, until = max(news, default=0), max((each.validated for each in events.sent), default=0)
        while self._next:
            arrived = -(-self._next.time_ps * self._clock_mhz // 1_000_000)
            if self._offered >= last and arrived >= until:
                break
            self._offered += 1
            journey = Journey(self._offered, self._next.data, arrived, received=news.get(self._offered))
            self._arrive(journey, self._next.error)
            self._next = next(self._frames, None)
        for number in news.keys() & self._open.keys():
            self._open[number].received = news[number]
        for sent in events.sent:
            self._leave(sent)
        while self._open and self._is_over(next(iter(self._open.values()))):
            self._close_oldest()

    def flush(self, held: MediaEvents) -> None:
        """Report the frames that are still inside a chip that is only paused."""
        self.hear(held._replace(sent=[]))
        while self._open:
            self._on_journey(self._open.popitem(last=False)[1])

    def close(self, held: MediaEvents) -> None:
        """The run is over, and what is still inside will never leave."""
        self.hear(held)
        while self._open:
            self._close_oldest()

    def _arrive(self, journey: Journey, damaged: bool) -> None:
        if journey.received and journey.received.fate == "dropped":
            fits = max(len(journey.frame), SHORTEST) + FCS_BYTES <= self._fifo_bytes
            journey.fate = OVERFLOW if fits else TOO_LONG
            self._on_journey(journey)
            return
        journey.accepted = self._accepted
        self._accepted += 1
        self._open[journey.number] = journey
        answer: tuple[int, bytes] | str = (0, journey.frame)
        if self._model:
            answer = RECEIVE_ERROR if damaged else self._model(journey.frame)
        if isinstance(answer, str):
            journey.fate = answer
            return
        journey.key = self._key(*answer)
        self._awaited[journey.number] = journey
        self._by_key.setdefault(journey.key, deque()).append(journey)

    def _key(self, port: int, frame: bytes) -> bytes:
        return bytes([port]) + padded(frame) if self._model else fingerprint(frame)

    def _leave(self, sent: Sent) -> None:
        key = self._key(sent.port, sent.data)
        oldest = next(iter(self._awaited.values()), None)
        if self._model and not self.mismatch:
            self.mismatch = _difference(oldest, sent, key)
        journey = self._by_key[key][0] if key in self._by_key else None
        if not (journey and journey.arrived < sent.validated):
            # A frame that the program has changed is taken for the oldest. A second copy is not.
            is_copy = key == self._last_key
            journey = oldest if oldest and oldest.arrived < sent.validated and not is_copy else None
            self.unrecognised += journey is not None
        else:
            self._last_key = key
        if journey:
            self._stop_awaiting(journey, LEFT_IN_TBUF if sent.fate == "tbuf" else sent.fate)
            journey.sent = sent
        if journey and sent.fate == SENT:
            self.reordered += journey.number < self._latest_sent
            self._latest_sent = max(self._latest_sent, journey.number)
        if sent.fate == SENT:
            self._on_sent(sent, journey)

    def _stop_awaiting(self, journey: Journey, fate: str) -> None:
        journey.fate = fate
        del self._awaited[journey.number]
        self._by_key[journey.key].popleft()
        if not self._by_key[journey.key]:
            del self._by_key[journey.key]

    def _is_over(self, journey: Journey) -> bool:
        overtaken = len(self._open) > LONGEST_QUEUE + self._fifo_bytes // SHORTEST
        return overtaken or (journey.fate != INSIDE and journey.received is not None)

    def _close_oldest(self) -> None:
        _, journey = self._open.popitem(last=False)
        if journey.fate == INSIDE:
            untold = journey.received and journey.received.fate in ("fifo", "rbuf")
            self._stop_awaiting(journey, NEVER_RECEIVED if untold else NOT_SENT)
            if self._model and not self.mismatch:
                self.mismatch = f"{_name(journey)} was never sent"
        self._on_journey(journey)


def _name(journey: Journey) -> str:
    return f"packet {journey.number} ({describe(journey.frame)})"


def _difference(due: Journey | None, sent: Sent, key: bytes) -> str | None:
    """How a frame sent differs from the one that the model says is next."""
    if due is None:
        return f"a frame was sent when none was due ({describe(sent.data)})"
    if sent.fate != SENT:
        return f"{_name(due)} did not leave whole"
    if key == due.key:
        return None
    found, wanted = key[1:], due.key[1:]
    if found == wanted:
        return f"{_name(due)} left by port {sent.port}, and not {due.key[0]}"
    if len(found) != len(wanted):
        return f"{_name(due)} should leave as {len(wanted):,} bytes, but the next frame has {len(found):,}"
    at = next(index for index, byte in enumerate(found) if byte != wanted[index])
    return f"{_name(due)} should have {wanted[at]:#04x} at byte {at}, but the next frame has {found[at]:#04x}"
