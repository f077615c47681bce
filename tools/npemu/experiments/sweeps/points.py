"""Checking each of the user's choices, and turning it into a task and the start of a row."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256

from npemu.ciphers import find_algorithm
from npemu.errors import UsageError
from npemu.experiments.executor.fingerprint import source_digest
from npemu.experiments.sweeps.axes import NAMES, Axis, Choice, names_files
from npemu.experiments.sweeps.bundle import Bundle, pack
from npemu.experiments.sweeps.journal import FORMAT, FORMAT_COLUMN
from npemu.experiments.sweeps.outcome import Point
from npemu.experiments.sweeps.tasks import FIGURES, Found, Task, cells
from npemu.machine import Machine
from npemu.native import emulator_path
from npemu.options import OPTIONS, Settings, machine_of, parse_options
from npemu.result import Incident
from npemu.rows import Cell, Row
from npemu.runner.parts import assignments, unused_options
from npemu.version import __version__

_OPTION_COLUMNS = [name for name in NAMES if not OPTIONS[name].repeatable]


@dataclass(frozen=True)
class Planned:
    """A point yet to run. One whose values are refused has the error in place of a task, and no key."""

    at: Row
    given: Row
    task: Task | UsageError
    key: str | None = None

    def point(self, found: Found, reused: bool = False) -> Point:
        row: Row = {FORMAT_COLUMN: FORMAT, "target": None, **self.at}
        row |= dict.fromkeys(["status", "reason", *FIGURES, *_OPTION_COLUMNS]) | self.given | found.row
        row |= {name: value for name, value in self.at.items() if value is not None}
        row |= {"version": __version__, "point": self.key}
        reason = str(row["reason"]) if row["reason"] else None
        warnings = [Incident(**each) for each in found.warnings]
        return Point(self.at, str(row["status"]), reason, reused, row, warnings)


def plan_points(choices: Sequence[Choice], paired: bool = False) -> list[Planned]:
    """A missing file or target is refused here, and so is a sweep with no valid point."""
    sources, emulator = source_digest(), sha256(emulator_path().read_bytes()).hexdigest()
    several = len({choice.target for choice in choices}) > 1
    machines: dict[str, Machine] = {}
    bundles: dict[tuple[str | None, object], Bundle] = {}  # no other axis can name a file
    planned = []
    for choice in _fitted(choices, paired):
        source = choice.options.get("machine")
        if repr(source) not in machines:
            machines[repr(source)] = machine_of(parse_options({"machine": source}))
        base = machines[repr(source)]
        algorithms = choice.target, choice.options.get("mac")
        if algorithms not in bundles:
            paths = {name: value for name, value in choice.options.items() if names_files(OPTIONS[name])}
            bundles[algorithms] = pack(choice.target, parse_options(paths | {"mac": algorithms[1]}))
        at: Row = {"target": choice.target} if several else {}
        at |= {axis.name: _position(axis, value, base) for axis, value in choice.varied}
        given: Row = {"target": choice.target, "machine": _machine_name(source, base)}
        try:
            settings = parse_options(choice.options)
            machine = machine_of(settings | {"machine": base})
        except UsageError as error:
            planned.append(Planned(at, _as_given(choice.options) | given, error))
            continue
        held = settings.get("set", {}) if "uncertainty" in settings else {}
        settings = {name: value for name, value in settings.items() if name not in ("machine", "set")}
        given |= cells(settings) | cells(machine.model_dump(exclude={"name"}))
        task = Task(choice.target, settings, machine, bundles[algorithms], held, sources)
        planned.append(Planned(at, given, task, task.key(emulator)))
    if isinstance(planned[0].task, UsageError) and not any(each.key for each in planned):
        raise planned[0].task
    return planned


def _fitted(choices: Sequence[Choice], paired: bool) -> Iterator[Choice]:
    """Each point less the options that only other points can use. Points that then coincide come once.

    A value that no point can use is left in, to be refused; unless it only fills its place in a paired list.
    """
    find = cache(find_algorithm)  # a user's module is run each time that it is looked up
    misfits: list[tuple[Choice, dict[str, str]]] = []  # each point, with the options that do not fit it
    used = set()
    for choice in choices:
        settings = _valid(choice.options)
        unfit = unused_options(assignments(choice.target, settings), settings, find)
        terms = {name: name if paired else f"{name}={value}" for name, value in settings.items()}
        misfits.append((choice, {name: terms[name] for name in unfit}))
        used |= {term for name, term in terms.items() if name not in unfit}
    seen = set()
    for choice, terms in misfits:
        dropped = {name for name, term in terms.items() if term in used}
        options = {name: value for name, value in choice.options.items() if name not in dropped}
        # A switch that is off is as good as left out.
        identity = repr((choice.target, [pair for pair in options.items() if pair[1] is not False]))
        if not (dropped and identity in seen):
            varied = [(axis, None if axis.option in dropped else value) for axis, value in choice.varied]
            yield Choice(choice.target, options, varied)
        seen.add(identity)


def _valid(options: Settings) -> Settings:
    settings: Settings = {}
    for name, value in options.items():
        with suppress(UsageError):
            settings |= parse_options({name: value})
    return settings


def _machine_name(source: object, machine: Machine) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else machine.name


def _as_given(options: Settings) -> Row:
    settings = _valid(options)
    fields: Mapping[str, object] = settings.pop("set", {})
    settings.pop("machine", None)
    return cells(settings) | {name: _natural(value) for name, value in fields.items()}


def _position(axis: Axis, value: object, machine: Machine) -> Cell:
    """A value as its option reads it, so that 1K is 1024."""
    if axis.option == "machine":
        return _machine_name(value, machine)
    if axis.item is None and value is not None:
        with suppress(ValueError):
            return cells({axis.name: OPTIONS[axis.option].parse(value)})[axis.name]
    return _natural(value)


def _natural(value: object) -> Cell:
    if not isinstance(value, str):
        return value if isinstance(value, Cell) else str(value)
    with suppress(ValueError):
        return int(value, 0)
    return {"true": True, "false": False}.get(value.lower(), value)
