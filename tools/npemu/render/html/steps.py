"""Threads' steps for the page's script. Each holds only what differs from the thread's last."""

import re
from typing import Any

from npemu.runner.recording import Recording
from npemu.runner.stepping import FEW_MES, Step, Steps
from npemu.words import listed, numbered

Key = tuple[str, str]
"""A heading, and a name under it."""

_HEADINGS = ("Signals", "Variables", "Registers", "Flags and pointers")
_STATES = {"executing": "", "ready": "has given up the ME, and is ready to go on", "ended": "has ended"}


def steps_data(steps: Steps, recording: Recording) -> dict[str, Any]:
    """A step is [time, pc, what it is doing, changes]. A change is [key, text], or null once it is dead."""
    rows = {thread: list(map(_rows, own)) for thread, own in steps.by_thread.items()}
    keys = sorted({key for own in rows.values() for each in own for key in each}, key=_order)
    numbers = {key: n for n, key in enumerate(keys)}
    threads: dict[str, list[Any]] = {}
    for (me, context), own in steps.by_thread.items():
        packed = threads[f"{me}.{context}"] = []
        before: dict[Key, int | str] = {}
        for step, now in zip(own, rows[me, context], strict=True):
            changes: list[tuple[int, str | None]] = [
                (numbers[key], None) for key in before.keys() - now.keys()
            ]
            changes += [(numbers[key], _text(key, value)) for key, value in now.items() - before.items()]
            packed.append([step.cycle - recording.start, step.pc, _doing(step), sorted(changes)])
            before = now
    return {"keys": keys, "threads": threads}


def coverage(steps: Steps) -> str:
    """Such as "ME 0 up to cycle 1,165; MEs 1-2 up to cycle 900"."""
    ends: dict[int, int] = {}
    for (me, _), own in sorted(steps.by_thread.items()):
        ends[me] = max(ends.get(me, 0), own[-1].cycle)
    if len(ends) > FEW_MES:
        return numbered("ME", ends)
    return listed([f"ME {me} up to cycle {end:,}" for me, end in ends.items()]) or "no ME"


def _rows(step: Step) -> dict[Key, int | str]:
    return {
        ("Signals", "arrived"): ", ".join(step.arrived) or "none",
        **{("Variables", name): value for name, value in step.variables.items()},
        **{("Registers", name): value for name, value in step.registers.items()},
        **{("Flags and pointers", name): value for name, value in step.engine.items()},
    }


def _order(key: Key) -> tuple[int, bool, str]:
    """The library's names start with an underscore, and come after the user's."""
    heading, name = key
    padded = re.sub(r"[0-9]+", lambda digits: digits[0].zfill(4), name.lstrip("$@"))
    return _HEADINGS.index(heading), padded.startswith("_"), padded + name


def _text(key: Key, value: int | str) -> str:
    if isinstance(value, str) or value < 0:
        return str(value)
    if key[0] == "Variables":
        return f"{value} ({value:#x})" if value > 9 else str(value)
    return f"{value:#010x} ({value})" if value < 1 << 16 else f"{value:#010x}"


def _doing(step: Step) -> str:
    if step.state != "sleeping":
        return _STATES[step.state]
    signals = (" or " if step.waits_for_any else " and ").join(step.missing)
    return f"is asleep, waiting for {signals or 'no signal'}"
