"""Moving through a run, forwards and backwards, and keeping track of the thread in focus."""

from collections.abc import Iterator
from itertools import count

from npemu.debugger.c_values import CFrame
from npemu.debugger.code import Code, Frame
from npemu.debugger.points import Event, Firing, Point, Scan
from npemu.debugger.scope import Scope
from npemu.debugger.timeline import Thread, Timeline
from npemu.errors import UsageError
from npemu.runner import Prepared

FIRST_WINDOW = 512  # cycles that a backward search looks at first

Call = tuple[tuple[str, int], ...]
"""The expansions that lead to a line, outermost first."""


class Control:
    """The run and its selected thread, the focus. Each move returns the points that stopped it."""

    def __init__(self, prepared: Prepared) -> None:
        self.prepared = prepared
        codes = {id(image): image for image in prepared.images.values()}
        shared = {key: Code(image) for key, image in codes.items()}
        self.codes = {me: shared[id(image)] for me, image in sorted(prepared.images.items())}
        self.points: dict[int, Point] = {}
        self.focus = Thread(min(self.codes), 0)
        self.depth: int | None = None
        """The selected frame. None is the innermost outside the library."""
        self._at_a_point = False
        self._numbers = count(1)
        self._started = {program.me: program.threads for program in prepared.job.programs}
        self.timeline = Timeline(prepared.job)

    @property
    def code(self) -> Code:
        return self.codes[self.focus.me]

    def scope(self, thread: Thread | None = None, site: tuple[int, int] | None = None) -> Scope:
        """A thread's view from a (pc, depth). The default is the focus's, from the selected frame."""
        thread = thread or self.focus
        code = self.codes[thread.me]
        if site is None:
            pc = self.shown_pc(thread)
            site = pc, self.frames()[1] if thread == self.focus else code.own_depth(pc)
        return Scope(self.timeline, code.image, thread, code.arguments(*site))

    def threads(self, me: int) -> list[Thread]:
        """Those that were started with the run, or since."""
        contexts = enumerate(self.timeline.state(me)["contexts"])
        started = self._started[me]
        return [Thread(me, each["id"]) for n, each in contexts if n < started or each["state"] != "inactive"]

    def shown_pc(self, thread: Thread) -> int:
        """Where a thread is: at its fault, at the swap in which it sleeps or ended, or at its next word."""
        fault, context = self.timeline.session.stop["fault"], self.timeline.context(thread)
        if fault is not None and (fault["me"], fault["context"]) == thread:
            return fault["pc"]
        return context["swap_pc" if context["state"] in ("sleeping", "killed") else "pc"]

    def frames(self) -> tuple[tuple[Frame, ...], int]:
        """The focus's frames, and the depth of the selected one."""
        pc = self.shown_pc(self.focus)
        frames = self.code.frames(pc)
        return frames, self.code.own_depth(pc) if self.depth is None else min(self.depth, len(frames) - 1)

    def select(self, thread: Thread) -> None:
        self.focus, self.depth = thread, None

    def add(self, point: Point) -> None:
        point.number = next(self._numbers)
        self.points[point.number] = point

    def go_to(self, cycle: int) -> list[Firing]:
        self.timeline.go_to(cycle)
        return self._arrive(None)

    def restart(self) -> list[Firing]:
        self.timeline.go_to(0)
        self._at_a_point = False
        return self.proceed()

    def proceed(self) -> list[Firing]:
        """Run to the next stop. The run starts before cycle 0, so that cycle's points come first."""
        if not self.timeline.cycle and not self._at_a_point and not self.timeline.ended:
            for event in self._scan().here():
                return self._arrive(event)
        return self.resume()

    def resume(self, until: int | None = None) -> list[Firing]:
        self._require_future()
        return self._arrive(next(self._scan().events(until), None))

    def reverse(self) -> list[Firing]:
        self._require_past()
        with self.timeline.replaying():
            event = next(self._past(None), None) if self.points else None
            self.timeline.go_to(event.cycle if event else 0)
        return self._arrive(event)

    def step(self, kind: str) -> list[Firing]:
        """Run until the focus leaves its `instruction`, `line`, selected frame's line (`next`) or `macro`."""
        self._require_future()
        if not self.timeline.is_alive(self.focus):
            raise UsageError(f"{self.focus} has ended; choose another with `thread`, or `continue`")
        pc, depth = self.shown_pc(self.focus), self._stepping_depth(kind)
        call, scan = self._call(pc, depth), self._scan(self.focus)
        event, calls = None, 0  # of C functions that have begun since, less those that have returned
        while not self.timeline.ended and self.timeline.is_alive(self.focus):
            # A thread's end is no event, so while it runs go one cycle at a time and check.
            running = self.timeline.context(self.focus)["state"] == "executing" or self._is_starting()
            event = next(scan.events(self.timeline.cycle + 1 if running else None), None)
            word = self.code.image.compiled_word(event.pc) if event and event.pc is not None else None
            calls += (
                word.calls if word and word.function and (calls or word.calls < 0 or self._in_c(pc)) else 0
            )
            if event and (event.firings or self._has_arrived(kind, call, event.pc, calls)):
                return self._land(event, call if kind in ("next", "macro") else None, kind)
        return self._arrive(None) if self._any_alive() or self.timeline.ended else self.resume()

    def step_back(self, kind: str, times: int) -> list[Firing]:
        """Go back to where the focus began an earlier instruction or line."""
        self._require_past()
        depth = self._stepping_depth(kind)
        left = self._call(self.shown_pc(self.focus), depth)
        target, call = None, None
        with self.timeline.replaying():
            for event in self._past(self.focus):
                if event.pc is not None and (call is None or self._has_left(call, event.pc)):
                    if (times := times - 1) < 0:
                        break
                    left = call or left
                    call = self._call(event.pc, self._depth_after(kind, left, event.pc))
                target = event
                if event.firings or (times == 0 and call and call[-1][0] == "word"):
                    break
            self.timeline.go_to(target.cycle if target else 0)
        return self._land(target, left if kind == "next" else None, kind) if target else self._arrive(None)

    def _in_c(self, pc: int) -> bool:
        return self.code.image.compiled_word(pc) is not None

    def _has_arrived(self, kind: str, call: Call, pc: int | None, calls: int) -> bool:
        """`next` and `finish` pass over calls, and `step` over those of the run-time library."""
        if (
            pc is not None
            and calls > 0
            and kind != "instruction"
            and (kind != "line" or self.code.in_library(pc))
        ):
            return False
        return calls < 0 or (bool(call) and self._has_left(call, pc))

    def _stepping_depth(self, kind: str) -> int:
        frames, selected = self.frames()
        if kind == "macro" and not selected and not CFrame(self.scope()).callers():
            raise UsageError("this line is not inside a macro, so there is nothing to finish")
        own = self.code.own_depth(self.shown_pc(self.focus))
        return {"instruction": len(frames) - 1, "line": own, "next": selected, "macro": selected - 1}[kind]

    def _call(self, pc: int, depth: int) -> Call:
        return tuple(frame.use for frame in self.code.frames(pc)[: depth + 1])

    def _has_left(self, call: Call, pc: int | None) -> bool:
        return pc is not None and (call[-1][0] == "word" or self._call(pc, len(call) - 1) != call)

    def _depth_after(self, kind: str, left: Call | None, pc: int) -> int:
        """The frame to select after a step. `next` and `finish` stop at a macro call, not inside it."""
        frames = self.code.frames(pc)
        if kind == "instruction":
            return len(frames) - 1
        if kind == "line" or not left:
            return self.code.own_depth(pc)
        differing = (n for n, (frame, use) in enumerate(zip(frames, left, strict=False)) if frame.use != use)
        return next(differing, min(len(left), len(frames)) - 1)

    def _land(self, event: Event, left: Call | None, kind: str) -> list[Firing]:
        firings = self._arrive(event)
        if not firings and event.pc is not None:
            self.depth = self._depth_after(kind, left, event.pc)
        return firings

    def _is_starting(self) -> bool:
        site = self.timeline.upcoming(self.focus.me)
        return site is not None and site[0] == self.focus

    def _any_alive(self) -> bool:
        return any(self.timeline.is_alive(thread) for me in self.codes for thread in self.threads(me))

    def _scan(self, follow: Thread | None = None) -> Scan:
        return Scan(self.timeline, list(self.points.values()), self.scope, follow)

    def _past(self, follow: Thread | None) -> Iterator[Event]:
        """Events before this cycle, latest first. Each replay looks further back than the last."""
        last, window = self.timeline.cycle - 1, FIRST_WINDOW
        while last >= 0:
            start = max(0, last - window)
            self.timeline.go_to(start)
            scan = self._scan(follow)
            yield from reversed([*(() if start else scan.here()), *scan.events(last)])
            last, window = start or -1, 4 * window

    def _arrive(self, event: Event | None) -> list[Firing]:
        firings = event.firings if event else []
        self.depth, self._at_a_point = None, bool(firings)
        for point in {firing.point.number: firing.point for firing in firings}.values():
            point.hits += 1
            if point.temporary:
                del self.points[point.number]
        # Where several threads stop in one cycle, the focus stays if it can.
        for firing in sorted(firings, key=lambda firing: firing.thread != self.focus):
            if firing.thread is not None:
                self.focus, self.depth = firing.thread, firing.depth
                break
        if fault := self.timeline.session.stop["fault"]:
            self.select(Thread(fault["me"], fault["context"]))
        return firings

    def _require_future(self) -> None:
        if self.timeline.ended:
            reason = self.timeline.session.stop["reason"].replace("-", " ")
            how = "has finished" if reason == "finished" else f"cannot go past its {reason}"
            raise UsageError(f"the run {how}; go back with `reverse-step` or `goto`, or `run` it again")

    def _require_past(self) -> None:
        if not self.timeline.cycle and not self.timeline.ended:
            raise UsageError("this is cycle 0; there is nothing earlier")
