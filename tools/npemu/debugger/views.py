"""What the debugger shows of the chip: places, threads, registers, references and queues."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from npemu.debugger.c_values import CFrame, CValue
from npemu.debugger.code import Frame
from npemu.debugger.control import Control
from npemu.debugger.memory import formatted
from npemu.debugger.scope import Reading
from npemu.debugger.timeline import Thread
from npemu.emulator.replies import InFlight
from npemu.render.terminal.columns import show_columns
from npemu.render.terminal.page import Page
from npemu.runner.incidents import warnings
from npemu.runner.wording import describe_all
from npemu.words import counted

MOST_SIGNALS = 3  # that a row of `info threads` names as having arrived
_STAGES = {"fifo": "command FIFO", "queue": "{} queue", "service": "{} serving", "bus": "data bus"}


def say(page: Page, text: str, style: str = "") -> None:
    for line in text.split("\n"):
        page.line((line, style))


def show_line(page: Page, number: int | str, text: str, marks: str = "", style: str = "") -> None:
    page.line((f"{marks:2}{number or '':>4} | ", "dim"), (text.expandtabs(4), style))


def frame_place(frame: Frame) -> str:
    return frame.place + (f" in {frame.macro}" if frame.macro else "")


def show_position(page: Page, control: Control) -> None:
    frames, depth = control.frames()
    thread, frame = control.focus, frames[depth]
    doing = activity(control, thread)
    page.line(
        (f"cycle {control.timeline.cycle:,}", "bold"),
        f", {thread}, pc {control.shown_pc(thread)} at ",
        (frame_place(frame), "green"),
        "" if doing == "running" else f" ({doing})",
    )
    show_line(page, frame.line, frame.text)


def activity(control: Control, thread: Thread) -> str:
    timeline = control.timeline
    state, context = timeline.state(thread.me), timeline.context(thread)
    fault, upcoming = timeline.session.stop["fault"], timeline.upcoming(thread.me)
    if fault is not None and (fault["me"], fault["context"]) == thread:
        return "faulted"
    if not timeline.is_alive(thread):
        return "halted" if state["halted"] else "ended" if context["state"] == "killed" else "not enabled"
    if upcoming is not None and upcoming[0] == thread:
        return "running"
    if context["state"] == "executing":
        return "stalled: command FIFO full" if state["stalled"] else "in a branch penalty"
    if context["state"] == "ready":
        return "ready"
    missing = [number for number in context["waits_for"] if number not in context["signals"]]
    names = _signals(control, thread.me, missing, context["swap_pc"])
    last = " or " if context["waits_for_any"] else " and "
    return f"waiting for {last.join(filter(None, [', '.join(names[:-1]), *names[-1:]])) or 'no signal'}"


def show_backtrace(page: Page, control: Control) -> None:
    frames, selected = control.frames()
    callers = [frame for pc in CFrame(control.scope()).callers() for frame in control.code.frames(pc)[-2::-1]]
    for number, frame in enumerate([*reversed(frames), *callers]):
        mark = "*" if number == len(frames) - 1 - selected else " "
        page.line(f"{mark}#{number:<2} ", (frame_place(frame), "green"), f": {' '.join(frame.text.split())}")


def show_threads(page: Page, control: Control, mes: Iterable[int]) -> None:
    rows = []
    for thread in (thread for me in mes for thread in control.threads(me)):
        code, pc = control.codes[thread.me], control.shown_pc(thread)
        arrived = _arrived(control, thread)
        signals = counted(len(arrived), "signal") if len(arrived) > MOST_SIGNALS else ", ".join(arrived)
        doing = activity(control, thread) + (f"; has {signals}" if signals else "")
        name = f"{'*' if thread == control.focus else ' '} {thread.me}.{thread.context}"
        rows.append([name, str(pc), code.frames(pc)[code.own_depth(pc)].place, doing])
    _table(page, "<><<", ["  Thread", "pc", "At", "State"], rows)


def show_readings(page: Page, readings: Sequence[Reading], style: str = "") -> None:
    width = max(len(reading.name) for reading in readings)
    for name, value, place, live in readings:
        remark = place if live else f"{place}; not live here"
        page.line(f"{name:{width}} = {number(value, style)}  ", (f"[{remark}]", "dim"))


def show_c_value(page: Page, name: str, value: CValue, style: str = "") -> None:
    def one(each: CValue) -> str:
        whole, size = each.number(), -(-each.type.bits // 8)
        bits = whole % (1 << 8 * size)
        if style or each.type.kind == "pointer":
            return formatted(bits, style or "x", size)
        return f"{whole} ({formatted(bits, 'x', size)})" if each is value else str(whole)

    page.line(f"{name} = {value.shown(one)}  ", (f"[{value.place}]", "dim"))


def show_locals(page: Page, control: Control) -> None:
    """A C function's variables. Microcode has only its registers."""
    frame = CFrame(control.scope())
    if not frame.function.name:
        show_registers(page, control)
    for name in frame.names():
        if value := frame.variable(name):
            show_c_value(page, name, value)
        else:
            page.line(f"{name} ", ("has no value here", "dim"))


def number(value: int, style: str) -> str:
    return formatted(value, style) if style else f"{formatted(value, 'x')} ({value})"


def show_registers(page: Page, control: Control) -> None:
    scope, thread = control.scope(), control.focus
    if readings := scope.readings(scope.live()):
        show_readings(page, readings)
    else:
        page.line("No named register holds a value here.")
    flags = [name.upper() for name, on in control.timeline.state(thread.me)["flags"].items() if on]
    pointers = " and ".join(f"{each:#x}" for each in control.timeline.context(thread)["lm_pointers"])
    page.line(f"pc {scope.pc}; local memory pointers {pointers}; the ME's flags: {' '.join(flags) or 'none'}")
    page.line(f"Signals that have arrived: {', '.join(_arrived(control, thread)) or 'none'}")


def show_references(page: Page, control: Control, mes: Sequence[int]) -> None:
    references = [each for each in control.timeline.session.in_flight() if each["me"] in mes]
    references.sort(key=lambda each: (each["issued"], each["me"]))
    rows = [[*_reference(control, each), _STAGES[each["place"]].format(each["unit"])] for each in references]
    if rows:
        _table(page, "<<><<<", ["Thread", "Reference", "Age", "Signals", "From", "Now in"], rows)
    else:
        page.line("No reference is in flight.")


def show_queues(page: Page, control: Control, mes: Sequence[int]) -> None:
    def queue(reference: InFlight) -> tuple[bool, int, str]:
        if reference["place"] == "fifo":
            return False, reference["me"], f"ME {reference['me']} command FIFO"
        return True, 0, f"{reference['unit']} queue"

    waiting = [
        each
        for each in control.timeline.session.in_flight()
        if each["place"] == "queue" or (each["place"] == "fifo" and each["me"] in mes)
    ]
    for (_, _, name), group in groupby(sorted(waiting, key=queue), queue):
        rows = [[f"  {who}", *rest] for who, *rest in (_reference(control, each) for each in group)]
        page.line((f"{name}: {counted(len(rows), 'command')}, in order of arrival", "bold"))
        _table(page, "<<><<", ["  Thread", "Reference", "Age", "Signals", "From"], rows)
    if not waiting:
        page.line("No command is waiting in a FIFO or a queue.")


def show_regions(page: Page, control: Control) -> None:
    regions = control.scope().regions()
    rows = [[name, f"{space}:{address:#x}", f"{size:,}"] for name, space, address, size in regions]
    if rows:
        _table(page, "<<>", ["Name", "Address", "Bytes"], rows)
    else:
        page.line("The program names no memory.")


def show_counters(page: Page, control: Control, mes: Sequence[int]) -> None:
    rows = [
        [f"{value:,}" for value in (me["id"], me["executing"], me["aborted"], me["stalled"], me["idle"])]
        for me in control.timeline.session.counters()["mes"]
        if me["id"] in mes
    ]
    _table(page, ">>>>>", ["ME", "Executing", "Aborted", "Stalled", "Idle"], rows)


def show_warnings(page: Page, control: Control) -> None:
    found = warnings(control.prepared, control.timeline.session.counters()["hazards"])
    say(page, "\n".join(describe_all(found)) or "No warnings so far.")


def show_points(page: Page, control: Control) -> None:
    rows = [
        [point.title, "yes" if point.enabled else "no", f"{point.hits:,}", point.what]
        for point in control.points.values()
    ]
    if rows:
        _table(page, "<<><", ["Point", "Enabled", "Hits", "What"], rows)
    else:
        page.line("No breakpoints or watchpoints.")


def issued_at(control: Control, reference: InFlight) -> str:
    code, pc = control.codes[reference["me"]], reference["pc"]
    return code.frames(pc)[code.own_depth(pc)].place


def _reference(control: Control, reference: InFlight) -> list[str]:
    me = reference["me"]
    return [
        f"{me}.{reference['context']}",
        f"{reference['action']} {reference['target']}:{reference['address']:#x}, {reference['bytes']} B",
        f"{control.timeline.cycle - reference['issued']:,}",
        ", ".join(_signals(control, me, reference["signals"], reference["pc"])) or "none",
        issued_at(control, reference),
    ]


def _arrived(control: Control, thread: Thread) -> list[str]:
    numbers = filter(None, control.timeline.context(thread)["signals"])
    return _signals(control, thread.me, numbers, control.shown_pc(thread))


def _signals(control: Control, me: int, numbers: Iterable[int], pc: int) -> list[str]:
    image = control.codes[me].image
    return [image.signal_name(number, pc) or f"signal {number}" for number in numbers]


def _table(page: Page, align: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """An empty last column keeps the one before it from being cut to the page."""
    show_columns(page, align + "<", [*headings, ""], [[*row, ""] for row in rows])
