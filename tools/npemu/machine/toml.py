"""The machine file: TOML read into entries that know their lines, and written with comments."""

import inspect
import json
import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from npemu.errors import UsageError
from npemu.machine.fields import allowed_values, fields, normal_key, note, plausible_ranges, sections
from npemu.machine.schema import Machine

FORMAT = 1

_HEADER = """\
# An npemu machine. A file of your own may name a `base` and give only what differs.
# Each field is documented (printed for the real chip), fitted (to a printed figure) or assumed.
"""
_TABLE_OR_KEY = re.compile(r"""\s*(?:\[+(?P<table>[\w.\-"'\s]+)\]|(?P<key>[\w.\-"'\s]+)=)""")


class Entry(NamedTuple):
    """A value as it was given, and where."""

    value: object
    place: str


def parse_toml(path: Path, text: str) -> dict[str, Any]:
    """Any TOML that a user wrote, a lab's too. An error quotes its line."""
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(_syntax_error(path, text, str(error))) from None


def read_entries(path: Path, text: str) -> dict[str, Entry]:
    """A machine file's values by dotted name, without its format number."""
    document = parse_toml(path, text)
    if not text.strip():  # as a failed `npemu machine > FILE` leaves it
        raise UsageError(f"the machine file {path} is empty")
    lines = _key_lines(text)
    entries: dict[str, Entry] = {}
    for key, value in flatten(document):
        line = lines.get(key) or lines.get(key.partition(".")[0])  # an inline table has one line for all
        place = f"{path}:{line}" if line else str(path)
        if key in entries:
            raise UsageError(f"{place}: {key!r} is given twice")
        entries[key] = Entry(value, place)
    version, place = entries.pop("format", Entry(FORMAT, ""))
    if str(version) != str(FORMAT):
        raise UsageError(f"{place}: this npemu reads machine files of format {FORMAT}, not {version!r}")
    return entries


def flatten(tables: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """Nested tables as dotted names and their values."""
    for name, value in tables.items():
        key = prefix + normal_key(str(name))
        if isinstance(value, Mapping) and (value or key in sections()):
            yield from flatten(value, f"{key}.")
        else:
            yield key, value


def format_machine(machine: Machine) -> str:
    """The whole machine as a commented file, which loads back to an equal machine."""
    lines = [f"{_HEADER}format = {FORMAT}", _assignment("name", machine.name)]
    for table, section in sections().items():
        values = {name: _assignment(name, value) for name, value in getattr(machine, table)}
        width = max(map(len, values.values()))
        lines += [
            "",
            *(f"# {line}".rstrip() for line in inspect.cleandoc(section.__doc__ or "").splitlines()),
        ]
        lines.append(f"[{table}]")
        for name, assignment in values.items():
            field = fields()[f"{table}.{name}"]
            comment = f"{field.description} ({allowed_values(field)}; {note(field, 'source')})"
            lines.append(f"{assignment:{width}}  # {comment}")
            if guess := plausible_ranges().get(f"{table}.{name}"):
                lines.append(f"{'':{width}}  #   plausibly {guess.low} to {guess.high}: {guess.reason}")
    return "\n".join(lines) + "\n"


def _assignment(name: str, value: object) -> str:
    return f"{name} = {json.dumps(value, ensure_ascii=False)}"  # JSON's scalars are also TOML's


def _key_lines(text: str) -> dict[str, int]:
    """The line of each table and key, which tomllib does not keep."""
    lines: dict[str, int] = {}
    prefix = ""
    for number, line in enumerate(text.split("\n"), 1):
        if found := _TABLE_OR_KEY.match(line):
            name = normal_key(re.sub(r"""["'\s]""", "", found["table"] or found["key"]))
            lines[name if found["table"] else prefix + name] = number
            prefix = f"{name}." if found["table"] else prefix
    return lines


def _syntax_error(path: Path, text: str, message: str) -> str:
    reason, _, position = message.partition(" (at ")
    lines = text.rstrip().split("\n")
    found = re.match(r"line (\d+)", position)
    number = min(int(found[1]), len(lines)) if found else len(lines)
    line = lines[number - 1].strip()
    if stray := next((c for c in line.partition("#")[0] if not c.isascii()), None):
        reason = f"it has the character U+{ord(stray):04X} {unicodedata.name(stray, '')}".rstrip()
    elif re.match(r"(?i)(base|name)\s*=\s*[^\s\"']", line):
        reason = "text goes in quotes"
    elif reason.startswith("Cannot overwrite"):
        reason = "it is given twice"
    return f"{path}:{number}: {line[:80]!r} is not valid TOML: {reason[:1].lower()}{reason[1:]}"
