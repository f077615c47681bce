"""Reading commands' arguments: counts, threads, and the places at which to stop."""

import re
from collections.abc import Iterable

from npemu import values
from npemu.debugger.code import Sites
from npemu.debugger.control import Control
from npemu.debugger.expressions import Expression, c_value
from npemu.debugger.memory import in_space, is_address, parse_address
from npemu.debugger.points import (
    LARGEST_WATCH,
    Breakpoint,
    CycleBreakpoint,
    Point,
    watch_memory,
    watch_register,
)
from npemu.debugger.scope import nearest
from npemu.debugger.timeline import Thread
from npemu.emulator.session import LAST_CYCLE
from npemu.errors import UsageError
from npemu.words import numbered

_QUALIFIER = re.compile(r"(?:^|\s+)(me|thread)\s+(\S+)$", re.IGNORECASE)
_QUOTED = re.compile(r"""\s*("[^"]*"|'[^']*')""")


def split_quoted(text: str) -> tuple[str, str]:
    """A quoted file name at the start, in which `if`, `me` and `#` mean nothing; and the rest."""
    match = _QUOTED.match(text)
    return (match[1], text[match.end() :]) if match else ("", text)


def unquoted(text: str) -> str:
    quoted, rest = split_quoted(text)
    return quoted[1:-1] + rest


def parse_number(text: str, low: int = 0, high: int = LAST_CYCLE) -> int:
    """A number, which may have the commas that the debugger prints."""
    if not text:
        raise UsageError("a number is missing")
    try:
        return values.between(low, high)(text.replace(",", ""))
    except ValueError as error:
        raise UsageError(str(error)) from None


def parse_repeats(text: str) -> int:
    return parse_number(text, 1) if text else 1


def abbreviated(word: str, choices: Iterable[str], noun: str) -> str:
    names = list(choices)
    found = [word] if word in names else [name for name in names if name.startswith(word)]
    if len(found) > 1:
        raise UsageError(f"{word!r} could be {', '.join(sorted(found))}")
    if not found:
        raise UsageError(f"there is no {noun} {word!r}{nearest(word, names) or '; try `help`'}")
    return found[0]


def parse_me(text: str, control: Control) -> int:
    me = parse_number(text)
    if me not in control.codes:
        raise UsageError(f"ME {me} has no program; this run uses {numbered('ME', control.codes)}")
    return me


def parse_thread(text: str, control: Control, me: int | None = None) -> Thread:
    """`T` on this ME, or `ME.T`."""
    engine, dot, context = text.rpartition(".")
    home = parse_me(engine, control) if dot else control.focus.me if me is None else me
    thread, known = Thread(home, parse_number(context)), control.threads(home)
    if thread not in known:
        have = numbered("thread", (each.context for each in known))
        raise UsageError(f"ME {home} has no thread {thread.context}; it runs {have}")
    return thread


def parse_break(text: str, control: Control) -> Point:
    """`PLACE [me M] [thread T] [if CONDITION]`."""
    quoted, rest = split_quoted(text)
    place, *conditions = re.split(r"(?:^|\s+)if\b", rest, maxsplit=1)
    place, me, thread = _qualified(place, control)
    place = quoted + place
    if re.match(r"cycle\s", place) or (place == "cycle" and place not in control.code.image.labels):
        if conditions:
            raise UsageError("a breakpoint on a cycle takes no condition")
        cycle = parse_number(place.removeprefix("cycle").strip())
        chosen = thread or (None if me is None else Thread(me, 0))
        return CycleBreakpoint(what=f"cycle {cycle:,}", cycle=cycle, thread=chosen)
    sites = locate(place, control, control.codes if me is None else [me])
    first = control.focus.me if control.focus.me in sites else min(sites)
    condition = Expression(conditions[0]) if conditions else None
    pc, depth = min(sites[first].items())
    if condition:
        condition.check(control.scope(Thread(first, 0), (pc, depth)))
    words = f"pc {pc}" + (f" and {len(sites[first]) - 1:,} more" if len(sites[first]) > 1 else "")
    parts = [f"{control.codes[first].frames(pc)[depth].place} ({words})"]
    parts += [numbered("ME", sites)] * (len(control.codes) > 1)
    parts += [f"thread {thread.context}"] if thread else []
    parts += [f"if {condition.text}"] if condition else []
    context = thread.context if thread else None
    return Breakpoint(what=", ".join(parts), sites=sites, context=context, condition=condition)


def parse_watch(text: str, control: Control) -> Point:
    """`REGISTER [me M] [thread T]`, or `MEMORY:ADDRESS[:BYTES]`."""
    what, me, thread = _qualified(text, control)
    if not what:
        raise UsageError("name a register or an address to watch, such as total or sram:0x100")
    scope = control.scope(thread or (None if me is None else Thread(me, 0)))
    if not scope.symbols(what) and (value := c_value(what, scope)):
        length = min(-(-(value.first_bit % 8 + value.type.bits) // 8), LARGEST_WATCH)
        return watch_memory(*in_space(*value.address(), scope), length, scope)
    if not is_address(what, scope):
        return watch_register(what, scope)
    if thread:
        raise UsageError("a watchpoint on memory sees every thread's writes, so it takes no thread")
    address, _, size = what.rpartition(":") if what.count(":") == 2 else (what, "", "4")
    return watch_memory(*parse_address(address, scope), parse_number(size), scope)


def locate(place: str, control: Control, mes: Iterable[int]) -> dict[int, Sites]:
    """The words of a place, on each of these MEs that has it. No place is the focus's word."""
    place, pc = unquoted(place), control.shown_pc(control.focus)
    chosen = {me: control.codes[me] for me in mes}
    if not place:
        return locate(f"*{pc}", control, [me for me in chosen if chosen[me] is control.code] or chosen)
    own = control.code in chosen.values()
    file = control.code.main_file(pc) if own else next(iter(chosen.values())).main_file(0)
    found = {code: code.locate(place, file) for code in set(chosen.values())}
    if sites := {me: found[code] for me, code in chosen.items() if found[code]}:
        return sites
    if place.startswith("*"):
        raise UsageError(
            f"{place} is no word of the program: give *0 to *{len(control.code.image.words) - 1}"
        )
    if match := re.fullmatch(r"(?:(.+):)?([0-9]+)", place):
        if match[1] and not any(code.find_file(match[1]) for code in found):
            raise UsageError(f"no code comes from a file named {match[1]}")
        raise UsageError(f"{match[1] or file} has no code at or after line {match[2]}")
    names = {name for code in found for name in (*(f"{each}#" for each in code.image.labels), *code.macros)}
    raise UsageError(f"no label or macro with code is named {place}{nearest(place, names)}")


def _qualified(text: str, control: Control) -> tuple[str, int | None, Thread | None]:
    """Take `me M` and `thread T` off the end. The ME is None if it was not given."""
    given: dict[str, str] = {}
    while (match := _QUALIFIER.search(text)) and match[1].lower() not in given:
        given[match[1].lower()], text = match[2], text[: match.start()]
    me = parse_me(given["me"], control) if "me" in given else None
    thread = parse_thread(given["thread"], control, me) if "thread" in given else None
    return text, thread.me if thread and "." in given["thread"] else me, thread


def no_argument(command: str, text: str) -> None:
    if text:
        raise UsageError(f"{command} takes no argument")
