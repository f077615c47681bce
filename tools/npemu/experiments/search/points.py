"""A point of the search: the decisions in which a configuration differs from what the user gave."""

from collections.abc import Iterable
from typing import NamedTuple

SEARCHED = ("kernel", "threads", "burst", "prefetch", "opt", "tables")
Value = str | int


class Decision(NamedTuple):
    part: int  # among the run's parts, of which only a mix has several
    option: str
    value: Value


Point = tuple[Decision, ...]
"""In a fixed order, so that the same decisions are the same point."""
DEFAULT: Point = ()


def point_of(decisions: Iterable[Decision]) -> Point:
    return tuple(sorted(decisions, key=lambda each: (each.part, SEARCHED.index(each.option))))


def changed(point: Point, part: int, **values: Value | None) -> Point:
    """None leaves an option to the kernel's rule again."""
    kept = (each for each in point if each.part != part or each.option not in values)
    new = (Decision(part, option, value) for option, value in values.items() if value is not None)
    return point_of([*kept, *new])


def decided(point: Point, part: int) -> dict[str, Value]:
    return {each.option: each.value for each in point if each.part == part}
