"""A machine from a preset or a file, its chain of bases, and settings on top."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from npemu.errors import UsageError
from npemu.files import StrPath, read_text
from npemu.machine.fields import checked_value, normal_key, suggestion
from npemu.machine.schema import Machine
from npemu.machine.toml import Entry, flatten, read_entries

_PRESETS = Path(__file__).with_name("presets")
_SANDBOX_BYTES, _SANDBOX_BASES = 1 << 16, 8


def presets() -> dict[str, str]:
    """Each preset's name, and the description on its file's first line."""
    return {
        name: path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
        for name, path in _preset_files().items()
    }


def parse_settings(items: Iterable[str]) -> dict[str, str]:
    """The values of `--set KEY=VALUE` options by key. Of two for one key, the later counts."""
    settings = {}
    for item in items:
        key, equals, value = item.partition("=")
        if not (equals and key.strip()):
            raise UsageError(f"--set takes KEY=VALUE, such as sram.clock_mhz=233, not {item!r}")
        settings[normal_key(key)] = value.strip()
    return settings


def load_machine(
    source: StrPath | Machine = "ixp2800",
    settings: Mapping[str, object] | None = None,
    *,
    sandbox: StrPath | None = None,
) -> Machine:
    """A preset, a TOML file or a machine, with settings such as `{"sram.clock_mhz": 233}` applied.

    With a `sandbox`, a file's bases must be presets, or small ordinary files under that folder.
    """
    if isinstance(source, Machine):
        start, entries = source, {}
    else:
        start, entries = Machine(), _read_with_bases(_find(source, Path(), ""), (), sandbox)
    entries |= _checked({key: Entry(value, "--set") for key, value in flatten(settings or {})})
    return _apply(start, entries)


def _preset_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_PRESETS.glob("*.toml"), key=lambda path: path.stem)}


def _find(source: StrPath, folder: Path, prefix: str) -> Path:
    """A preset's name means the preset; anything else is a path from `folder`."""
    known, name = _preset_files(), os.fspath(source)
    if isinstance(source, str) and name.lower() in known:
        return known[name.lower()]
    path = folder / os.path.expanduser(name)
    if name and os.path.exists(path):
        return path
    if path.suffix.lower() == ".toml" or os.sep in name:
        raise UsageError(f"{prefix}there is no machine file {str(path)!r}")
    beside = [f"{name}.toml"] if os.path.exists(f"{path}.toml") else []
    hint = suggestion(name, beside or known) or f"; the presets are {', '.join(known)}"
    raise UsageError(f"{prefix}no preset or machine file is named {name!r}{hint}")


def _read_with_bases(path: Path, dependents: tuple[Path, ...], sandbox: StrPath | None) -> dict[str, Entry]:
    # The presets are known to be UTF-8, which spares most commands the import of an encoding detector.
    text = path.read_text(encoding="utf-8") if path.parent == _PRESETS else read_text(path)
    entries = read_entries(path, text)
    base = entries.pop("base", None)
    stem = "".join(filter(str.isprintable, path.stem)).strip()
    entries = _checked({"name": Entry(stem or "unnamed", str(path))} | entries)
    if base is None:
        return entries
    if not isinstance(base.value, str):
        raise UsageError(f"{base.place}: base must be a preset's name or a file's path, in quotes")
    folder = path.resolve().parent if path.is_symlink() and path.resolve().is_file() else path.parent
    if sandbox is not None:
        if base.value.lower() in _preset_files():
            sandbox = None
        else:
            _require_inside(folder / os.path.expanduser(base.value), sandbox, base.place, len(dependents))
    base_path = _find(base.value, folder, f"{base.place}: ")
    chain = (*dependents, path)
    if any(base_path.samefile(earlier) for earlier in chain):
        circle = " -> ".join(map(str, (*chain, base_path)))
        raise UsageError(f"{base.place}: the bases go round in a circle: {circle}")
    return _read_with_bases(base_path, chain, sandbox) | entries


def _require_inside(base: Path, sandbox: StrPath, place: str, depth: int) -> None:
    """The refusal is the same whether or not a file outside exists."""
    is_file = os.path.isfile(base)  # first, as only this takes a name with a NUL in it
    if not (is_file and base.resolve().is_relative_to(os.path.realpath(sandbox))):
        raise UsageError(f"{place}: base must be a preset, or a file in this file's own folder")
    if base.stat().st_size > _SANDBOX_BYTES or depth >= _SANDBOX_BASES:
        raise UsageError(f"{place}: at most {_SANDBOX_BASES} bases of {_SANDBOX_BYTES:,} bytes are allowed")


def _checked(entries: Mapping[str, Entry]) -> dict[str, Entry]:
    return {key: Entry(checked_value(key, value, place), place) for key, (value, place) in entries.items()}


def _apply(start: Machine, entries: Mapping[str, Entry]) -> Machine:
    values: dict[str, Any] = start.model_dump()
    for key, entry in entries.items():
        table, _, name = key.rpartition(".")
        (values[table] if table else values)[name] = entry.value
    try:
        return Machine.model_validate(values)
    except ValidationError as error:
        # Each value is in range by now, so a table's own rule failed. Its message starts with the field.
        problem = error.errors()[0]
        message = ".".join([*map(str, problem["loc"]), problem["msg"].removeprefix("Value error, ")])
        blamed = entries.get(message.split()[0])
        raise UsageError(f"{blamed.place}: {message}" if blamed else message) from None
