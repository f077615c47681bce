"""From options with lists in them to points. What may be a list follows from `npemu.options`."""

import itertools
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from npemu.errors import UsageError
from npemu.machine import Machine
from npemu.machine.fields import normal_key
from npemu.machine.toml import flatten
from npemu.options import OPTIONS, Option, parse_options

MOST_POINTS = 100_000
NAMES = tuple(
    name for name, option in OPTIONS.items() if name not in ("out", "tx") and option.group != "Pictures"
)
"""The options of a sweep: all but those that write one run's files."""


@dataclass(frozen=True)
class Axis:
    """The values of an option, or of one item of a repeatable option: by its key, or by its position."""

    option: str
    item: str | int | None
    values: Sequence[object]

    @property
    def name(self) -> str:
        """Its column."""
        if self.item is None:
            return self.option
        return str(self.item) if self.option == "set" else f"{self.option}.{self.item}"


@dataclass(frozen=True)
class Choice:
    """One point as the user gave it, unchecked."""

    target: str | None
    options: dict[str, Any]
    varied: list[tuple[Axis, object]]


def names_files(option: Option) -> bool:
    """Whether its values hold paths, in which a comma is only a comma."""
    return bool(re.search("FILE|FOLDER|PATH", option.metavar or ""))


def choices(targets: Sequence[str | None], options: Mapping[str, object], paired: bool) -> list[Choice]:
    """Every target at every combination of the axes, or at each of their positions if they are `paired`."""
    axes = [axis for name, value in options.items() if value is not None for axis in _axes(name, value)]
    axes = list({axis.name: axis for axis in axes}.values())  # a field given twice keeps the later
    for axis in axes:
        if not axis.values:
            raise UsageError(f"{OPTIONS[axis.option].flag}: the list for {axis.name} is empty")
    fixed = [(axis, axis.values[0]) for axis in axes if len(axis.values) == 1]
    parse_options(_options(fixed))
    varied = [axis for axis in axes if len(axis.values) > 1]
    lists = [axis.values for axis in varied]
    if paired and len({*map(len, lists)}) > 1:
        lengths = ", ".join(f"{axis.name} has {len(axis.values)}" for axis in varied)
        raise UsageError(f"--zip needs lists of one length, but {lengths}")
    count = len(targets) * math.prod(map(len, lists[:1] if paired else lists))
    if count > MOST_POINTS:
        raise UsageError(f"that makes {count:,} points, and a sweep has at most {MOST_POINTS:,}")
    combined = zip(*lists, strict=True) if paired and lists else itertools.product(*lists)
    picks = [list(zip(varied, values, strict=True)) for values in combined]
    return [Choice(target, _options([*fixed, *pick]), pick) for target in targets for pick in picks]


def _axes(name: str, value: object) -> Iterator[Axis]:
    if name not in OPTIONS:
        parse_options({name: value})  # raises, and names the nearest option
    option = OPTIONS[name]
    if name not in NAMES:
        raise UsageError(
            f"{option.flag} is for one run's files, which each point of a sweep would overwrite"
            "\n  hint: --results FILE keeps a row for each point; for one point's files, use `npemu run`"
        )
    if name == "machine":
        whole = isinstance(value, str) and os.path.exists(value)
        yield Axis(name, None, [value] if whole else _listed(option, value))
    elif names_files(option):
        yield Axis(name, None, [value])
    elif not option.repeatable:
        yield Axis(name, None, _listed(option, value))
    elif isinstance(parsed := _items(name, value), Mapping):
        yield from (Axis(name, key, _listed(option, item)) for key, item in parsed.items())
    else:
        yield from (Axis(name, index, _listed(option, item)) for index, item in enumerate(parsed))


def _items(name: str, value: object) -> Any:
    if not isinstance(value, Mapping):
        return parse_options({name: value}).get(name, [])
    if name == "set":
        return {normal_key(key): item for key, item in flatten(value)}
    return value


def _listed(option: Option, value: object) -> list[object]:
    if isinstance(value, str) and "," in value:
        parts = [part.strip() for part in value.split(",")]
        if not all(parts):
            raise UsageError(f"{option.flag}: the list {value!r} has an empty value")
        return [*parts]
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray | Mapping | Machine):
        return [getattr(item, "item", lambda item=item: item)() for item in value]  # unwraps NumPy's numbers
    return [value]


def _options(picks: Iterable[tuple[Axis, object]]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for axis, value in picks:
        if axis.item is None:
            options[axis.option] = value
        elif isinstance(axis.item, int):
            options.setdefault(axis.option, []).insert(axis.item, value)
        else:
            options.setdefault(axis.option, {})[axis.item] = value
    return options
