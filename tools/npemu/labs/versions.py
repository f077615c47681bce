"""A lab's version for one student: the values drawn from an ID, the templates they fill, and the stamp."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from npemu.errors import UsageError
from npemu.labs.schema import Variable

if TYPE_CHECKING:
    import jinja2

TEMPLATE_SUFFIX = ".jinja"
_MOST_ID_LENGTH = 80
_STAMP = "npemu-student:"


def student_id(text: str) -> str:
    """An ID as the user gave it, checked."""
    if not re.fullmatch(r"\w[\w .,@+'-]*", tidy := tidy_id(str(text))) or len(tidy) > _MOST_ID_LENGTH:
        raise UsageError(
            f"--student: {text!r} cannot be an ID, which has up to {_MOST_ID_LENGTH} letters, digits, spaces"
            " and . , @ + ' - _, and starts with a letter or digit"
        )
    return tidy


def tidy_id(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def stamped(name: str, text: str, student: str) -> str:
    """A file with a first line, a comment, that says whose version it belongs to."""
    comment = "#" if name.endswith((".txt", ".toml")) else "//"
    return f"{comment} {_STAMP} {student}\n{text}"


def stamps_in(text: str) -> list[str]:
    return [tidy_id(found)[:_MOST_ID_LENGTH] for found in re.findall(rf"{_STAMP}[ \t]*(\S.*)", text)]


def draw_values(variables: Mapping[str, Variable], student: str | None) -> dict[str, Any]:
    """They are the same on every computer and in every release of Python."""
    values: dict[str, Any] = {"personal": student is not None}
    for name, variable in variables.items():
        if student is None and variable.plain is not None:
            values[name] = variable.plain
        elif variable.formula is not None:
            values[name] = _worked_out(name, variable.formula, values)
        elif variable.shuffle is not None:
            places = sorted(range(len(variable.shuffle)), key=lambda place: _draw(student, name, place))
            values[name] = [variable.shuffle[place] for place in places]
        else:
            values[name] = variable.choices[_draw(student, name) % len(variable.choices)]
    return values


def _draw(*labels: object) -> int:
    return int.from_bytes(hashlib.shake_128(" ".join(map(str, labels)).encode()).digest(8))


def _worked_out(name: str, formula: str, values: Mapping[str, Any]) -> Any:
    try:
        value = _environment().compile_expression(formula, undefined_to_none=False)(values)
        str(value)  # a name that is not defined fails only when it is used
    except Exception as error:  # a formula may raise whatever Python can
        raise ValueError(f"{name}: {error}") from None
    return value


def render(path: Path, text: str, values: Mapping[str, Any]) -> str:
    try:
        return _template(text).render(values)
    except Exception as error:  # as may a template
        line = f":{error.lineno}" if hasattr(error, "lineno") else ""
        raise UsageError(f"{path}{line}: {error}") from None


@lru_cache(maxsize=64)
def _template(text: str) -> "jinja2.Template":
    return _environment().from_string(text)


@cache
def _environment() -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters["commas"] = "{:,}".format
    return environment
