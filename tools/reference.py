"""Rewrites the manual's reference tables from the code that declares them.

Usage: .venv/bin/python tools/reference.py

Run it after changing an option, a machine field, an instruction or an exit status. The tables are checked in,
so that the pages read the same everywhere, and a test fails if they are out of date.
"""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from typer.core import TyperGroup, TyperOption

from npemu.asm.isa import BY_MNEMONIC, MIX_CLASSES
from npemu.cli.app import COMMANDS, Interrupted, command_line
from npemu.errors import NpemuError
from npemu.machine.fields import allowed_values, note, plausible_ranges, sections
from npemu.manual import pages
from npemu.options import OPTIONS

GENERATED = re.compile(r"(?<=<!-- tools/reference.py writes from here -->\n).*?(?=<!-- to here -->)", re.S)


def table(columns: Iterable[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    def line(cells: Iterable[object]) -> str:
        return "| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |"

    columns = list(columns)
    yield from ("", line(columns), "|---" * len(columns) + "|", *map(line, rows))


def options() -> Iterator[str]:
    """Those of `run` by their groups in its help, and then each other command's own."""
    commands = dict(_leaves(command_line(COMMANDS)))
    groups: dict[str, list[TyperOption]] = {}
    for option in _options_of(commands.pop("run")):
        groups.setdefault(option.rich_help_panel or "", []).append(option)
    for title, group in groups.items():
        yield from ("", f"### {title}", *table(["Option", "Meaning"], map(_option_row, group)))
    yield from ("", "## Options of the other commands")
    shared = {option.help for group in groups.values() for option in group}
    for name, command in commands.items():
        given = _options_of(command)
        own = [option for option in given if option.help not in shared]
        taken = [f"`{option.opts[0]}`" for option in given if option not in own]
        if own:
            yield from ("", f"### {name}", *table(["Option", "Meaning"], map(_option_row, own)))
            if taken:
                listed = "the options" if len(taken) > len(OPTIONS) / 2 else ", ".join(taken)
                yield from ("", f"It also takes {listed} of `run`.")


def _leaves(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if isinstance(command, TyperGroup):
            yield from _leaves(command, f"{name} ")
        else:
            yield prefix + name, command


def _options_of(command: Any) -> list[TyperOption]:
    found = (each for each in command.params if isinstance(each, TyperOption))
    return [option for option in found if not option.hidden and "--json" not in option.opts]


def _option_row(option: TyperOption) -> list[str]:
    usage = ", ".join(f"`{f'{flag} {option.metavar}'.strip()}`" for flag in option.opts)
    return [usage, re.sub(r"(?<![\w-])(--[a-z][\w-]*|#include)", r"`\1`", option.help or "")]


def fields() -> Iterator[str]:
    for name, section in sections().items():
        yield from ("", f"## The `[{name}]` table", "", inspect.cleandoc(section.__doc__ or ""))
        rows = []
        for key, field in ((f"{name}.{key}", field) for key, field in section.model_fields.items()):
            guess = plausible_ranges().get(key)
            source = note(field, "source") + (f", plausibly {guess.low} to {guess.high}" if guess else "")
            rows.append(
                [f"`{key}`", field.description, str(field.default).lower(), allowed_values(field), source]
            )
        yield from table(["Field", "Meaning", "Default", "Range", "Source"], rows)


def instructions() -> Iterator[str]:
    alike: dict[tuple[str, str], list[str]] = {}
    for form in sorted(BY_MNEMONIC.values(), key=lambda form: (MIX_CLASSES.index(form.mix), form.requires)):
        alike.setdefault((form.mix, form.requires), []).append(f"`{form.mnemonic}`")
    rows = ([f"`{mix}`", " ".join(names), needs and f"`{needs}`"] for (mix, needs), names in alike.items())
    yield from table(["Class", "Instructions", "Needs"], rows)


def exit_statuses() -> Iterator[str]:
    every: set[type[NpemuError]] = {NpemuError, Interrupted, *NpemuError.__subclasses__()}
    kinds = [kind for kind in every if "kind" in vars(kind)]
    rows = (
        [f"`{kind.exit_status}`, `{kind.kind}`", (kind.__doc__ or "").splitlines()[0]]
        for kind in sorted(kinds, key=lambda kind: kind.exit_status)
    )
    yield from table(["Status and `error.kind`", "Meaning"], rows)


PARTS: dict[str, Callable[[], Iterator[str]]] = {
    "commands.md": options,
    "fields.md": fields,
    "instructions.md": instructions,
    "errors.md": exit_statuses,
}


def current(page: str) -> str:
    """What a page should hold: its own text, with fresh lines between the two marks."""
    lines = "".join(f"{line}\n" for line in (*PARTS[page](), ""))
    text, found = GENERATED.subn(lambda _: lines, pages.read(page))
    if found != 1:
        raise SystemExit(f"docs/{page} needs one pair of marks for tools/reference.py")
    return text


if __name__ == "__main__":
    for name in PARTS:
        if (fresh := current(name)) != pages.read(name):
            (pages.FOLDER / name).write_text(fresh)
            print(f"wrote docs/{name}")
