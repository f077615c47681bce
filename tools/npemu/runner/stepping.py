"""What threads hold at each of their steps in a recording, read from a replay that pauses at each one."""

import struct
from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from functools import cache, partial
from heapq import nsmallest
from itertools import groupby
from typing import NamedTuple

from npemu.asm import Image
from npemu.asm.image import Symbol
from npemu.emulator import Session
from npemu.emulator.replies import Context, EngineState
from npemu.runner.c_calls import Call
from npemu.runner.prepared import Prepared
from npemu.runner.recording import Recording, Thread

MOST_STEPS = 4_000  # each is two requests to the emulator, and about 50 bytes of the page
FEW_MES = 4  # of more, only one for each program is stepped
_SECRETS = ("key", "mac_key", "sa")
_WORD = struct.Struct(">I")

Held = list[tuple[str, Symbol]]
"""Registers, with the names to show them by."""


class Pause(NamedTuple):
    """Just before a thread executes a word; or with no `pc`, just after it has given up the ME."""

    cycle: int
    context: int
    pc: int | None


@dataclass(frozen=True)
class Step:
    """One thread at one pause. Signals go by their names, and only live registers are listed."""

    cycle: int
    pc: int  # the next word, or the one at which it gave up the ME
    state: str
    arrived: list[str]
    missing: list[str]  # the signals that it still waits for
    waits_for_any: bool
    variables: dict[str, int]  # of C
    registers: dict[str, int]
    engine: dict[str, int | str]  # the ME's flags, and the thread's local-memory pointers


@dataclass(frozen=True)
class Steps:
    by_thread: dict[tuple[int, int], list[Step]]
    secret: bool  # the user gave a key, which values would show, so the steps have none


def record_steps(prepared: Prepared, recording: Recording, preferred: Set[int]) -> Steps:
    """At most `MOST_STEPS`, from the start of the window. Of MEs with one program, `preferred` come first."""
    secret = any(part.workload.get(name) for part in prepared.parts or [prepared] for name in _SECRETS)
    pauses = _within_limit(recording, preferred)
    readers = {me: _Reader(me, recording.images[me], secret) for me in pauses}
    steps: dict[tuple[int, int], list[Step]] = {}
    in_order = sorted(((pause, me) for me in pauses for pause in pauses[me]), key=lambda each: each[0].cycle)
    with Session(replace(prepared.job, trace=None)) as session:
        for pause, me in in_order:
            session.run(until=pause.cycle)
            steps.setdefault((me, pause.context), []).append(readers[me].step(session, pause))
    return Steps(steps, secret)


def _pauses(thread: Thread) -> Iterator[Pause]:
    """steps.js finds the same ones."""
    for turn in thread.turns():
        for span in turn:
            if span.state == "executing":
                yield from (Pause(span.start + n, thread.context, span.pc + n) for n in range(span.cycles))
        yield Pause(turn[-1].end, thread.context, None)


def _within_limit(recording: Recording, preferred: Set[int]) -> dict[int, list[Pause]]:
    """The MEs share the limit evenly, and what one does not need goes to the others."""
    counts = Counter[int]()
    for thread in recording.threads:
        counts[thread.me] += sum(span.cycles for span in thread.spans if span.state == "executing")
        counts[thread.me] += sum(1 for _ in thread.turns())
    mes = list(recording.images)
    if len(mes) > FEW_MES and counts.total() > MOST_STEPS:
        firsts: dict[int, int] = {}
        for me in sorted(filter(counts.get, mes), key=lambda me: me not in preferred):
            firsts.setdefault(id(recording.images[me]), me)
        mes = list(firsts.values())
    threads = {me: list(own) for me, own in groupby(recording.threads, lambda thread: thread.me)}
    kept, left = {}, MOST_STEPS
    for done, me in enumerate(sorted(mes, key=counts.__getitem__)):
        pauses = (pause for thread in threads[me] for pause in _pauses(thread))
        kept[me] = nsmallest(left // (len(mes) - done), pauses, key=lambda pause: pause.cycle)
        left -= len(kept[me])
    return kept


class _Reader:
    """Reads one ME's threads in the terms of its source."""

    def __init__(self, me: int, image: Image, secret: bool) -> None:
        self.me, self.image, self.secret = me, image, secret
        self._held = cache(partial(_held, image))
        self._signal = cache(lambda number, pc: image.signal_name(number, pc) or f"signal {number}")

    def step(self, session: Session, pause: Pause) -> Step:
        engine, files = session.registers(self.me)
        context = next(each for each in engine["contexts"] if each["id"] == pause.context)
        state = _state(engine, context, pause)
        pc = context["pc"] if pause.pc is None else pause.pc
        shown_pc = pc if state == "executing" else context["swap_pc"]
        missing = set(context["waits_for"]) - set(context["signals"]) if state == "sleeping" else set()
        held = [] if self.secret else self._held(pc, state == "ended")
        registers = {
            name: _WORD.unpack_from(files[s.space], 4 * s.cell(pause.context))[0] for name, s in held
        }
        call = Call(session, self.image, self.me, pause.context, pc)
        return Step(
            cycle=pause.cycle,
            pc=shown_pc,
            state=state,
            arrived=[self._signal(number, context["swap_pc"]) for number in context["signals"]],
            missing=[self._signal(number, context["swap_pc"]) for number in sorted(missing)],
            waits_for_any=context["waits_for_any"],
            variables={} if self.secret or state == "ended" else _take_variables(registers, call),
            registers=registers,
            engine={} if self.secret else _engine(engine, context),
        )


def _state(engine: EngineState, context: Context, pause: Pause) -> str:
    """One of executing, ready, sleeping and ended."""
    if pause.pc is not None:
        return "executing"
    return "ended" if engine["halted"] or context["state"] in ("killed", "inactive") else context["state"]


def _held(image: Image, pc: int, ended: bool) -> Held:
    """A transfer register's write side is `.out`. A name that two macros both have in use gets a prime."""
    held: dict[str, Symbol] = {}
    for symbol in image.final_registers(pc) if ended else image.registers_at(pc):
        name = symbol.name + ".out" * symbol.space.endswith("_out")
        while name in held:
            name += "'"
        held[name] = symbol
    return list(held.items())


def _engine(engine: EngineState, context: Context) -> dict[str, int | str]:
    flags = " ".join(name.upper() for name, on in engine["flags"].items() if on) or "none"
    return {"flags": flags, **{f"l$index{n}": at for n, at in enumerate(context["lm_pointers"])}}


def _take_variables(registers: dict[str, int], call: Call) -> dict[str, int]:
    """Moves a C function's variables out of the registers, and adds those that were spilled."""
    word = call.image.compiled_word(call.pc)
    if not (word and word.function):
        return {}
    variables = {}
    for name, kind in word.function.types.items():
        parts = [f"{name}_high", f"{name}_low"] if kind.bits > 32 else [name]
        words = [call.word(part) if part in word.function.spilled else registers.get(part) for part in parts]
        if None in words or kind.kind in ("array", "struct") or name.startswith("__"):
            continue
        for part in parts:
            registers.pop(part, None)
        value = int.from_bytes(b"".join((each or 0).to_bytes(4) for each in words)) % (1 << kind.bits)
        variables[name] = value - (value >> kind.bits - 1 << kind.bits) if kind.kind == "signed" else value
    return variables
