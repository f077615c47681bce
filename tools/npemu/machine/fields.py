"""The machine's fields by dotted name, such as `sram.clock_mhz`, and the values that each accepts."""

import difflib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from operator import attrgetter
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import TypeAdapter
from pydantic.fields import FieldInfo

from npemu import values
from npemu.errors import UsageError
from npemu.machine.schema import Machine, Plausible, Section


@cache
def sections() -> dict[str, type[Section]]:
    """The tables of a machine file, in order."""
    kinds = {name: field.annotation for name, field in Machine.model_fields.items()}
    return {
        name: kind for name, kind in kinds.items() if isinstance(kind, type) and issubclass(kind, Section)
    }


@cache
def fields() -> dict[str, FieldInfo]:
    """Every field that a file or a setting may change."""
    return {"name": Machine.model_fields["name"]} | {
        f"{table}.{name}": field
        for table, section in sections().items()
        for name, field in section.model_fields.items()
    }


def normal_key(key: str) -> str:
    """Letter case, and hyphens for underscores, make no difference to a name."""
    return key.strip().lower().replace("-", "_")


def note(field: FieldInfo, name: Literal["unit", "source"]) -> str:
    """What the schema says of a field beyond its type."""
    return str(field.json_schema_extra.get(name, "")) if isinstance(field.json_schema_extra, dict) else ""


@cache
def plausible_ranges() -> dict[str, Plausible]:
    """Of each field that is assumed or fitted."""
    extras: dict[str, Any] = {key: field.json_schema_extra or {} for key, field in fields().items()}
    return {key: extra["plausible"] for key, extra in extras.items() if extra.get("plausible")}


def values_of(machine: Machine) -> dict[str, Any]:
    """Every field's value, by dotted name."""
    return {key: attrgetter(key)(machine) for key in fields()}


def bounds(field: FieldInfo) -> tuple[int, int]:
    """A number's lowest and highest value."""
    low, high = (next(getattr(m, side) for m in field.metadata if hasattr(m, side)) for side in ("ge", "le"))
    return low, high


def allowed_values(field: FieldInfo) -> str:
    """A field's range and unit, in words."""
    if field.annotation is bool:
        return "true or false"
    if field.annotation is str:
        return "one line of text"
    if get_origin(field.annotation) is Literal:
        return " or ".join(map(str, get_args(field.annotation)))
    low, high = bounds(field)
    return f"{low} to {high} {note(field, 'unit')}"


def suggestion(word: str, names: Iterable[str]) -> str:
    """A hint to end a message with, or nothing if no name is near."""
    near = sorted(difflib.get_close_matches(word, list(names)))  # of two as near, the first is suggested
    nearest = max(near, key=lambda name: difflib.SequenceMatcher(None, name, word).ratio(), default=None)
    return f"; did you mean {nearest}?" if nearest else ""


def checked_value(key: str, value: object, place: str) -> object:
    """The value, or its text, as the field's type. A refusal starts with `place`."""
    field = fields().get(key)
    if field is None:
        raise UsageError(f"{place}: {_unknown_field(key)}")
    try:
        return _convert(field, value)
    except ValueError:
        kind = "a whole number, " if field.annotation is int else ""
        given = str(value).lower() if isinstance(value, bool) else repr(value)
        raise UsageError(f"{place}: {key} must be {kind}{allowed_values(field)}, not {given}").about(
            key
        ) from None


def _convert(field: FieldInfo, value: object) -> object:
    if isinstance(value, bool) and field.annotation is not bool:
        raise ValueError("true is not a number")
    if isinstance(value, str):
        value = value.strip() if field.annotation is str else value.strip().lower()
        if not (value and value.replace("\N{ZERO WIDTH JOINER}", "").isprintable()):
            raise ValueError("not one line of text")
        if field.annotation is int:
            # Octal, binary and forms such as +5 or 5.0 are left to Python and to pydantic.
            with suppress(ValueError):
                value = int(value, 0) if value.startswith(("0x", "0o", "0b")) else values.integer(value)
    kind: Any = Annotated[field.annotation, field]
    return TypeAdapter(kind).validate_python(value)


def _unknown_field(key: str) -> str:
    if key in sections():
        return f"{key} is a table; name one of its fields: {', '.join(sections()[key].model_fields)}"
    table, _, name = key.rpartition(".")
    if name in ("base", "format") and table:
        return f"{name} belongs at the top of a machine file, before the first table"
    elsewhere = [known for known in fields() if known.endswith(f".{name}")]
    if elsewhere and not table:
        return f"unknown field {key!r}; did you mean {' or '.join(elsewhere)}?"
    hint = suggestion(key, [*fields(), "base", "format"]) or "; `npemu machine` prints them all"
    return f"unknown field {key!r}{hint}"
