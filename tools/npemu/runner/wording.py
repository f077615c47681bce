"""Hazards, faults and waiting threads as plain text, with those that are alike told once."""

from collections.abc import Iterable, Sequence

from npemu.result import Incident
from npemu.words import numbered

_UNCOUNTED = {"unaligned"}  # the emulator reports only the first at each word


def describe_all(incidents: Iterable[Incident]) -> list[str]:
    """One text for each kind of incident at each place."""
    alike: dict[tuple[object, ...], list[Incident]] = {}
    for incident in incidents:
        key = (incident.kind, _place(incident), incident.message if incident.me is None else None)
        alike.setdefault(key, []).append(incident)
    return [describe(group) for group in alike.values()]


def describe(alike: Sequence[Incident]) -> str:
    """The first of these in full, and how often the like happened."""
    first = alike[0]
    lines = [f"{_place(first)}: {first.message} [{first.kind}]", *_excerpt(first)]
    if first.me is not None:
        count = sum(incident.count for incident in alike)
        mes = {incident.me for incident in alike if incident.me is not None}
        repeats = f"; {count:,} times in all" if count > 1 and first.kind not in _UNCOUNTED else ""
        repeats += f", on {numbered('ME', mes)}" if len(mes) > 1 else ""
        lines.append(f"  on ME {first.me}, thread {first.thread}, at cycle {first.cycle:,}{repeats}")
    if first.hint:
        lines.append(f"  hint: {first.hint}")
    return "\n".join(lines)


def describe_threads(threads: Iterable[Incident]) -> str:
    """Who is where, and what they wait for."""
    alike: dict[tuple[str, ...], dict[int, list[int]]] = {}
    for thread in threads:
        key = (f"{thread.message} at {_place(thread)}", *_excerpt(thread))
        alike.setdefault(key, {}).setdefault(thread.me or 0, []).append(thread.thread or 0)
    lines = []
    for (doing, *excerpt), by_me in alike.items():
        mes: dict[str, list[int]] = {}
        for me, numbers in by_me.items():
            mes.setdefault(numbered("thread", numbers), []).append(me)
        whom = "; ".join(f"{numbered('ME', engines)}, {numbers}" for numbers, engines in mes.items())
        lines += [f"  {whom}: {doing}", *excerpt]
    return "\n".join(lines)


def _place(incident: Incident) -> str:
    if incident.line:
        return f"{incident.file}:{incident.line}"
    return ", ".join(filter(None, [incident.file, "" if incident.pc is None else f"word {incident.pc}"]))


def _excerpt(incident: Incident) -> list[str]:
    lines = [f"{incident.line:5} | {incident.source.expandtabs(4)}"] if incident.source else []
    return lines + [f"        in macro {call}" for call in incident.expanded_from]
