"""The commands that look at a stopped run, and leave it where it is."""

import re
from dataclasses import replace
from itertools import count

from npemu.asm import disassemble_word
from npemu.debugger import views
from npemu.debugger.arguments import (
    abbreviated,
    locate,
    no_argument,
    parse_me,
    parse_number,
    parse_repeats,
    parse_thread,
    unquoted,
)
from npemu.debugger.control import Control
from npemu.debugger.expressions import Expression, c_value, no_value
from npemu.debugger.memory import Examination, parse_address
from npemu.debugger.timeline import Thread
from npemu.errors import UsageError
from npemu.render.terminal.page import Page

LISTED = 10

_BY_ME = {
    "threads": views.show_threads,
    "references": views.show_references,
    "queues": views.show_queues,
    "counters": views.show_counters,
}
_WHOLE = {
    "breakpoints": views.show_points,
    "watchpoints": views.show_points,
    "registers": views.show_registers,
    "locals": views.show_locals,
    "args": views.show_locals,
    "regions": views.show_regions,
    "warnings": views.show_warnings,
}
TOPICS = (*_WHOLE, *_BY_ME)


class InspectingCommands:
    def __init__(self, control: Control, page: Page) -> None:
        self.control, self.page = control, page
        self._examined = Examination()
        self._listed: tuple[str, int] | None = None  # where `list` goes on
        self._displays: dict[int, str] = {}
        self._display_numbers = count(1)

    def do_print(self, text: str) -> None:
        """print[/F] EXPR
        Show a register, an array, a C variable or an expression.
        F is x (hex), d (signed), u (unsigned), t (binary) or c (characters).
        $x shows both sides of a transfer register; $x.in and $x.out are one each.
        Expressions have C's operators, sram[ADDRESS], label#, pc, cycle, me and thread.
        """
        style, what = _split_format(text)
        if style not in ("", "x", "d", "u", "t", "c"):
            raise UsageError(f"/{style} is not a format; use x, d, u, t or c")
        if not what:
            raise UsageError("name a register or give an expression; `info registers` shows them all")
        scope = self.control.scope()
        if value := c_value(what, scope):
            views.show_c_value(self.page, what, value, style)
        elif not (symbols := scope.symbols(what)):
            expression = Expression(what)
            self.page.line(f"{what} = {views.number(expression.value(scope), style)}")
            self._warn_of(expression)
        elif readings := scope.readings(symbols):
            views.show_readings(self.page, readings, style)
        else:
            raise no_value(what)

    def do_display(self, text: str) -> None:
        """display[/F] EXPR
        Print this at every stop.
        """
        if not text:
            self._show_displays()
            return
        Expression(_split_format(text)[1]).check(self.control.scope())
        number = next(self._display_numbers)
        self._displays[number] = text
        self.page.line(f"Display {number}: {text}")
        self._show_display(text)

    def do_undisplay(self, text: str) -> None:
        """undisplay [N]
        Remove one display, or all.
        """
        if not text:
            self._displays.clear()
        elif self._displays.pop(parse_number(text), None) is None:
            raise UsageError(f"there is no display {text}")

    def do_x(self, text: str) -> None:
        """x[/NFU] MEMORY:ADDRESS
        Examine memory, which is big-endian.
        N units of size U (b, h, w, g: 1, 2, 4, 8 bytes), in format F as for print.
        MEMORY is scratch, sram, dram, local, or local3 for ME 3's; with packets, also rbuf or tbuf.
        ADDRESS is an expression, in bytes.
        A name from `info regions` will do for both. With no address, x goes on from the last.
        """
        style, what = _split_format(text)
        wanted, scope = self._examined.with_format(style), self.control.scope()
        if what or not wanted.space:
            space, address = parse_address(what, scope)
            wanted = replace(wanted, space=space, address=address)
        views.say(self.page, "\n".join(wanted.lines(scope)))
        self._examined = wanted.following()

    def do_list(self, text: str) -> None:
        """list [PLACE]
        Show the source around here or a place, then more.
        """
        frames, depth = self.control.frames()
        code, here = self.control.code, frames[depth]
        file, first = self._listed or (here.file, here.line - LISTED // 2)
        if text:
            file, line = self._find_line(text)
            first = line - LISTED // 2
        lines = code.lines(file)
        if not lines:
            self.do_disassemble("")
            return
        first = max(1, first)
        shown = [number for number in sorted(lines) if number >= first][:LISTED]
        if not shown:
            self.page.line(f"That is the end of {file}; `list 1` shows its start.")
            return
        for number in shown:
            current = (file, number) == (here.file, here.line)
            views.show_line(self.page, number, lines[number], *(("=>", "bold") if current else ()))
        self._listed = file, shown[-1] + 1

    def do_disassemble(self, text: str) -> None:
        """disassemble [PLACE]
        Show the control store around here or a place.
        """
        control = self.control
        here, words = control.shown_pc(control.focus), control.code.image.words
        middle = min(locate(text, control, [control.focus.me])[control.focus.me]) if text else here
        for pc in range(len(words))[max(0, middle - LISTED // 2) :][:LISTED]:
            frame = control.code.frames(pc)[-1]
            remark = f"  // {frame.place}" if frame.line or control.code.image.compiled_word(pc) else ""
            views.show_line(self.page, str(pc), disassemble_word(words[pc]) + remark, "=>" * (pc == here))

    def do_info(self, text: str) -> None:
        """info TOPIC [ME]
        breakpoints, registers, threads, references, queues...
        breakpoints  breakpoints and watchpoints, with their hits
        registers    the selected thread's live registers, pointers, flags and signals
        locals       the variables of the C function that it is in; also `args`
        threads      where each thread is, and the signals that it waits for
        references   memory references in flight, oldest first
        queues       what is in each command FIFO and each memory's queue
        regions      named tables and buffers
        counters     each ME's cycles so far, by cause
        warnings     the assembler's warnings, and the hazards so far
        """
        word, _, rest = text.lower().partition(" ")
        if not word:
            raise UsageError(f"info needs a topic: {', '.join(TOPICS)}")
        short = {"r": "registers", "reg": "registers", "w": "watchpoints"}
        topic = short.get(word) or abbreviated(word, TOPICS, "topic")
        if topic in _WHOLE:
            no_argument(f"info {topic}", rest)
            _WHOLE[topic](self.page, self.control)
            return
        mes = [parse_me(rest.removeprefix("me").strip(), self.control)] if rest else list(self.control.codes)
        _BY_ME[topic](self.page, self.control, mes)

    def do_thread(self, text: str) -> None:
        """thread [T | ME.T]
        Select a thread, or show the selected one.
        """
        if text:
            self.control.select(parse_thread(text, self.control))
        self._show_position()

    def do_me(self, text: str) -> None:
        """me M
        Select an ME, and its running thread or its first.
        """
        me = parse_me(text, self.control) if text else self.control.focus.me
        running = self.control.timeline.upcoming(me)
        self.control.select(running[0] if running else Thread(me, 0))
        self._show_position()

    def do_backtrace(self, text: str) -> None:
        """backtrace
        Show the macro calls, or the calls in C, that led to this instruction.
        """
        no_argument("backtrace", text)
        views.show_backtrace(self.page, self.control)

    def do_frame(self, text: str) -> None:
        """frame [N]
        Select a backtrace's line, for list, next and finish.
        """
        innermost = len(self.control.frames()[0]) - 1
        if text:
            self.control.depth = innermost - parse_number(text, 0, innermost)
        self._show_position()

    def do_up(self, text: str) -> None:
        """up [N]
        Select the line that called this macro.
        """
        self.control.depth = max(0, self.control.frames()[1] - parse_repeats(text))
        self._show_position()

    def do_down(self, text: str) -> None:
        """down [N]
        Select the line inside this macro call.
        """
        self.control.depth = self.control.frames()[1] + parse_repeats(text)
        self._show_position()

    def _warn_of(self, expression: Expression) -> None:
        if warning := expression.warning():
            views.say(self.page, f"warning: {warning}")

    def _show_position(self) -> None:
        self._listed = None
        views.show_position(self.page, self.control)

    def _show_displays(self) -> None:
        for text in self._displays.values():
            self._show_display(text)

    def _show_display(self, text: str) -> None:
        try:
            self.do_print(text)
        except UsageError as error:
            self.page.line((str(error), "dim"))

    def _find_line(self, place: str) -> tuple[str, int]:
        control, code = self.control, self.control.code
        if match := re.fullmatch(r"(?:(.+):)?([0-9]{1,9})", unquoted(place)):
            listed = self._listed[0] if self._listed else code.main_file(control.shown_pc(control.focus))
            if file := code.find_file(match[1] or listed):
                return file, int(match[2])
        pc, depth = min(locate(place, control, [control.focus.me])[control.focus.me].items())
        frame = code.frames(pc)[depth]
        return frame.file, frame.line


def _split_format(text: str) -> tuple[str, str]:
    style, _, rest = text.partition(" ") if text.startswith("/") else ("", "", text)
    return style[1:], rest.strip()
