"""Keeps an emulator supplied with a job's frames, and decides when its traffic is over."""

from itertools import islice

from npemu.emulator.media import Frame, Media
from npemu.emulator.process import Process
from npemu.emulator.replies import MediaState, Stop

_BATCH_FRAMES, _BATCH_BYTES = 4096, 1 << 20
_SHORTEST_WAIT = 16_384  # cycles between two looks at whether the traffic is over


class Feeder:
    """It takes up the frames where `stop` left them, and all else that it knows travels in the stops."""

    def __init__(self, media: Media, clock_mhz: int, process: Process, stop: Stop) -> None:
        self._media, self._clock_mhz, self._process = media, clock_mhz, process
        self._frames = islice(media.frames, stop["media"]["fed"] if stop["media"] else 0, None)
        self._next: Frame | None = next(self._frames, None)
        self._next_look = stop["media"]["next_look"] if stop["media"] else None

    def feed(self, until: int) -> int:
        """Hand over frames that arrive before `until`. Returns the cycle up to which the chip may now run."""
        if self._next_look is not None:
            return min(until, self._next_look)
        rows: list[tuple[int, int, int, bool]] = []
        data = bytearray()
        while self._next and self._cycle(self._next) < until:
            if len(rows) == _BATCH_FRAMES or len(data) >= _BATCH_BYTES:
                until = self._cycle(self._next)
                break
            rows.append((self._cycle(self._next), len(self._next.data), self._next.port, self._next.error))
            data += self._next.data
            self._next = next(self._frames, None)
        self._process.ask("feed", frames=rows, last=self._next is None)
        self._process.send(bytes(data))
        if self._next is None:
            self._next_look = (rows[-1][0] if rows else 0) + _SHORTEST_WAIT
            return min(until, self._next_look)
        return until

    def judge(self, stop: Stop) -> None:
        """Complete a stop's `media`, and make it "finished" if the traffic is over.

        The cycles at which it looks follow from the run alone, so pauses do not move the end.
        """
        state = stop["media"]
        assert state is not None
        state["ending"] = None
        if stop["reason"] in ("finished", "deadlock"):
            state["ending"] = "idle"
        elif stop["reason"] == "paused" and stop["cycle"] == self._next_look:
            self._look(state, stop["cycle"])
        state["next_look"] = self._next_look
        if state["ending"]:
            stop["reason"] = "finished"

    def _look(self, state: MediaState, cycle: int) -> None:
        quiet = 0 if state["moving"] else cycle - state["last_move"]
        accounted = state["sent"] + state["dropped"] >= state["offered"]
        if accounted and not state["held"] and quiet >= self._media.settle_cycles:
            state["ending"] = "drained"
        elif quiet >= self._media.quiet_cycles and not state["moving"]:
            state["ending"] = "quiet"
        self._next_look = cycle + max(_SHORTEST_WAIT, quiet // 16)

    def _cycle(self, frame: Frame) -> int:
        return -(-frame.time_ps * self._clock_mhz // 1_000_000)
