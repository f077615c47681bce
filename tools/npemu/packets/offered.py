"""When each frame comes off the wire."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat

from npemu.emulator import Frame
from npemu.packets.capture import Capture
from npemu.packets.frames import wire_bytes
from npemu.packets.generated import Generated

_PS_PER_BYTE = 8_000_000  # at 1 Mbit/s


@dataclass(frozen=True)
class Offered:
    """Frames back to back at `mbps`. If `captured`, each also waits for its time in the capture."""

    source: Generated | Capture
    mbps: float
    start_ps: int
    captured: bool = False

    def __iter__(self) -> Iterator[Frame]:
        capture = self.source if isinstance(self.source, Capture) else None
        times = capture.times_ns if capture and self.captured else repeat(0)
        # A train of frames is timed from its start, so that no rounding adds up.
        start = train = first = 0
        for index, (frame, time_ns) in enumerate(zip(self.source, times, strict=False)):
            train += wire_bytes(len(frame))
            first = first or self._ps(train)
            if start + self._ps(train) < first + 1000 * time_ns:
                start, train = first + 1000 * time_ns, 0
            error = capture is not None and capture.is_damaged(index, frame)
            yield Frame(self.start_ps + start + self._ps(train), frame, error=error)

    @property
    def latest_ps(self) -> int:
        """No frame comes after this."""
        waits = self.source.times_ns[-1:] if self.captured and isinstance(self.source, Capture) else ()
        return self.start_ps + self._ps(self.source.most_wire_bytes) + 1000 * sum(waits)

    def _ps(self, size: int) -> int:
        return round(size * _PS_PER_BYTE / self.mbps)
