"""The commands that move the run, and say where it is to stop."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from npemu.debugger.arguments import (
    no_argument,
    parse_break,
    parse_number,
    parse_repeats,
    parse_watch,
)
from npemu.debugger.inspecting import InspectingCommands
from npemu.debugger.points import Breakpoint, Firing, Point
from npemu.debugger.stops import show_end, show_firings
from npemu.debugger.timeline import Interrupted
from npemu.errors import UsageError


class RunningCommands(InspectingCommands):
    def do_break(self, text: str) -> None:
        """break [PLACE] [me M] [thread T] [if EXPR]
        Stop just before a place is executed.
        PLACE is LINE, FILE:LINE, a label, a macro, *PC, or `cycle N`. T may be ME.THREAD.
        """
        self._add(parse_break(text, self.control))

    def do_tbreak(self, text: str) -> None:
        """tbreak [PLACE] ...
        Like break, but only once.
        """
        self._add(replace(parse_break(text, self.control), temporary=True))

    def do_watch(self, text: str) -> None:
        """watch REGISTER | MEMORY:ADDRESS[:BYTES]
        Stop when a value has changed.
        A register is the selected thread's, unless `me M` or `thread T` follows.
        """
        self._add(parse_watch(text, self.control))

    def do_delete(self, text: str) -> None:
        """delete [N...]
        Remove these breakpoints and watchpoints, or all.
        """
        for point in self._chosen(text):
            del self.control.points[point.number]

    def do_disable(self, text: str) -> None:
        """disable [N...]
        Keep them, but do not stop at them.
        """
        for point in self._chosen(text):
            point.enabled = False

    def do_enable(self, text: str) -> None:
        """enable [N...]
        Stop at them again.
        """
        for point in self._chosen(text):
            point.enabled = True

    def do_run(self, text: str) -> None:
        """run
        Start again from cycle 0, and continue.
        """
        no_argument("run", text)
        self._move(self.control.restart)

    def do_continue(self, text: str) -> None:
        """continue [N]
        Run to the next stop, or the Nth. Ctrl-C interrupts.
        """
        self._move(self.control.proceed, parse_repeats(text), past_points=True)

    def do_step(self, text: str) -> None:
        """step [N]
        Run the selected thread to its next line.
        It enters your macros, but not the library's. The rest of the chip runs meanwhile.
        """
        self._step("line", text)

    def do_next(self, text: str) -> None:
        """next [N]
        Like step, but pass over calls.
        """
        self._step("next", text)

    def do_stepi(self, text: str) -> None:
        """stepi [N]
        Run the selected thread for one instruction.
        """
        self._step("instruction", text)

    def do_finish(self, text: str) -> None:
        """finish
        Run the selected thread out of this macro or C function.
        """
        no_argument("finish", text)
        self._step("macro", "")

    def do_cycle(self, text: str) -> None:
        """cycle [N]
        Run the chip for one cycle, or N. Also `next cycle`.
        """
        self._move(partial(self.control.resume, self.control.timeline.cycle + parse_repeats(text)))

    def do_goto(self, text: str) -> None:
        """goto CYCLE
        Go forwards or back to a cycle, past any breakpoint.
        """
        self._move(partial(self.control.go_to, parse_number(text.removeprefix("cycle").strip())))

    def do_reverse_continue(self, text: str) -> None:
        """reverse-continue [N]
        Go back to the last stop, or to cycle 0.
        """
        self._move(self.control.reverse, parse_repeats(text), past_points=True)

    def do_reverse_step(self, text: str) -> None:
        """reverse-step [N]
        Go back to the start of the thread's last line.
        """
        self._move(partial(self.control.step_back, "line", parse_repeats(text)))

    def do_reverse_next(self, text: str) -> None:
        """reverse-next [N]
        Like reverse-step, but pass over macro calls.
        """
        self._move(partial(self.control.step_back, "next", parse_repeats(text)))

    def do_reverse_stepi(self, text: str) -> None:
        """reverse-stepi [N]
        Go back one of the thread's instructions.
        """
        self._move(partial(self.control.step_back, "instruction", parse_repeats(text)))

    def do_reverse_cycle(self, text: str) -> None:
        """reverse-cycle [N]
        Go back one cycle, or N.
        """
        self._move(partial(self.control.go_to, max(0, self.control.timeline.cycle - parse_repeats(text))))

    def _add(self, point: Point) -> None:
        self.control.add(point)
        self.page.line(f"{point.title}: {point.what}")
        if isinstance(point, Breakpoint) and point.condition:
            self._warn_of(point.condition)

    def _chosen(self, text: str) -> list[Point]:
        points = self.control.points
        numbers = dict.fromkeys(map(parse_number, text.replace(",", " ").split())) or points
        if missing := [number for number in numbers if number not in points]:
            raise UsageError(f"there is no breakpoint or watchpoint {missing[0]}")
        return [points[number] for number in numbers]

    def _step(self, kind: str, text: str) -> None:
        if text.startswith("cycle"):
            self.do_cycle(text.partition(" ")[2].strip())
        else:
            self._move(partial(self.control.step, kind), parse_repeats(text))

    def _move(self, move: Callable[[], list[Firing]], repeats: int = 1, past_points: bool = False) -> None:
        control, timeline = self.control, self.control.timeline
        try:
            for _ in range(repeats):
                began = timeline.cycle
                firings = move()
                stopped = not firings if past_points else firings or not timeline.is_alive(control.focus)
                if stopped or timeline.ended or (began and not timeline.cycle):
                    break
        except Interrupted:
            firings, control.depth = [], None
            self.page.line(("Interrupted.", "bold yellow"))
        show_firings(self.page, control, firings)
        self._listed = None
        if timeline.ended:
            show_end(self.page, control)
        else:
            if not timeline.cycle and not firings:
                self.page.line("This is the start of the run.")
            self._show_position()
            self._show_displays()
