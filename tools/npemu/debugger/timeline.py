"""A run that can be taken to any cycle. Runs are deterministic, so going back is a short replay."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from npemu.emulator import Break, Checkpoints, Job, Session, Watch
from npemu.emulator.checkpoints import CLOSEST
from npemu.emulator.replies import Context, EngineState, Hit, InFlight, Stop


class Interrupted(Exception):
    """Ctrl-C, noticed between two requests to the emulator."""


class Thread(NamedTuple):
    me: int
    context: int

    def __str__(self) -> str:
        return f"ME {self.me}, thread {self.context}"


class Timeline:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.checkpoints = Checkpoints(job)
        self.session = Session(job, self.checkpoints)
        self.interrupted = False
        """Set by the signal handler, which must not raise in the middle of a request."""
        self._kept: Session | None = None
        self._states: dict[int, EngineState] = {}

    def close(self) -> None:
        self.session.close()
        self.checkpoints.close()

    @property
    def cycle(self) -> int:
        """The cycle that is about to be simulated."""
        return self.session.stop["cycle"]

    @property
    def ended(self) -> bool:
        return self.session.stop["reason"] != "paused"

    def state(self, me: int) -> EngineState:
        if me not in self._states:
            self._states[me] = self.session.state(me)
        return self._states[me]

    def context(self, thread: Thread) -> Context:
        return next(each for each in self.state(thread.me)["contexts"] if each["id"] == thread.context)

    def upcoming(self, me: int) -> tuple[Thread, int] | None:
        """The thread that starts a word on this ME in this cycle, and the word."""
        site = self.state(me)["upcoming"]
        return None if site is None else (Thread(me, site[0]), site[1])

    def is_alive(self, thread: Thread) -> bool:
        halted = self.state(thread.me)["halted"]
        return not halted and self.context(thread)["state"] not in ("inactive", "killed")

    def search(self, breaks: Sequence[Break], watches: Sequence[Watch], until: int | None) -> Hit | None:
        """Run to the first hit after this cycle."""
        self._poll(self.session.stop)
        self._states.clear()
        return self.session.search(breaks, watches, until, self._poll)

    def go_to(self, cycle: int) -> None:
        is_ahead = cycle > self.cycle or (cycle == self.cycle and not self.session.stop["fault"])
        if is_ahead and not any(self.cycle < kept <= cycle for kept in self.checkpoints.cycles):
            self.search((), (), cycle)
            return
        with self.replaying():
            fresh = Session(self.job, self.checkpoints, cycle)
            if self.session is not self._kept:
                self.session.close()
            self.session = fresh
            # A pause here leaves a checkpoint just behind, for the next steps back.
            self.search((), (), cycle - CLOSEST)
            self.search((), (), cycle)

    def in_flight_before(self) -> list[InFlight]:
        """The references of the cycle before this one."""
        with Session(self.job, self.checkpoints, self.cycle - 1) as replay:
            replay.run(self.cycle - 1, self._poll)
            return replay.in_flight()

    @contextmanager
    def replaying(self) -> Iterator[None]:
        """Keep this session during a replay, and return to it if the replay is interrupted."""
        if self._kept is not None:
            yield
            return
        spare = self._kept = self.session
        try:
            yield
        except BaseException:
            self.session, spare = spare, self.session
            self._states.clear()
            raise
        finally:
            self._kept = None
            if spare is not self.session:
                spare.close()

    def _poll(self, stop: Stop) -> None:
        # A run that has reached its end reports that instead.
        if self.interrupted and stop["reason"] == "paused" and stop["cycle"] < self.job.max_cycles:
            raise Interrupted
