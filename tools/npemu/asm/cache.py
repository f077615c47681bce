"""Earlier results of assembly, kept in the user's cache folder. Any trouble with it only costs time.

An entry's name is a digest of the assembler's own code and of all that it was given. Inside are digests of
the files that were included, and the paths that were searched in vain: all must still be as they were.
"""

import os
from contextlib import suppress
from dataclasses import astuple
from functools import cache
from hashlib import sha256
from pathlib import Path

from npemu.asm.container import diagnostic_from_row, from_record, seal, to_record, unseal
from npemu.asm.diagnostics import AssemblyFailedError
from npemu.asm.image import Image
from npemu.asm.sources import Sources
from npemu.errors import UsageError

MOST_BYTES, MOST_ENTRIES = 256 << 20, 4000
_SUFFIX = ".assembled"
Outcome = list[Image] | AssemblyFailedError


@cache
def digest_of(top: str) -> str:
    """Of all the files under a folder."""
    digest = sha256()
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        for name in sorted(names):
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                digest.update(file.read())
    return digest.hexdigest()


def cache_folder() -> Path | None:
    home = os.environ.get("XDG_CACHE_HOME", "")
    home = home if os.path.isabs(home) else os.path.expanduser("~/.cache")
    return Path(home, "npemu") if os.path.isabs(home) else None


def entry_for(inputs: object, shelf: str = "asm") -> Path | None:
    """The compiler keeps its results here too, on a shelf of its own."""
    name = sha256(ascii((digest_of(os.path.dirname(__file__)), inputs)).encode()).hexdigest() + _SUFFIX
    return (folder := cache_folder()) and folder / shelf / name


def fetch(entry: Path, sources: Sources) -> Outcome | None:
    try:
        record = unseal(entry.read_bytes())
        if not sources.unchanged(record["probes"]):
            return None
        with suppress(OSError):
            entry.touch()  # the least recently used go first
        if record["errors"]:
            return AssemblyFailedError(map(diagnostic_from_row, record["errors"]))
        return [from_record(image) for image in record["images"]]
    except (OSError, UsageError, ValueError, LookupError, TypeError, AttributeError):
        return None


def store(entry: Path, sources: Sources, outcome: Outcome) -> None:
    """Failures are kept too: the planner tries kernels that are too large first, on every run."""
    errors = outcome.diagnostics if isinstance(outcome, AssemblyFailedError) else ()
    if any(error.code == "include" for error in errors):
        return  # it may depend on a file's permissions, which no digest records
    record = {
        "probes": sources.probes,
        "errors": [*map(astuple, errors)],
        "images": [*map(to_record, outcome)] if isinstance(outcome, list) else [],
    }
    with suppress(OSError, UsageError):
        if sources.unchanged(sources.probes):  # or else saved again while it was being assembled
            write_entry(entry, seal(record))


def write_entry(entry: Path, data: bytes) -> None:
    draft = entry.with_name(os.urandom(8).hex() + _SUFFIX)  # if it is left behind, it ages out like the rest
    entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft.write_bytes(data)
    draft.replace(entry)
    _prune(entry.parent)


def _prune(folder: Path) -> None:
    with os.scandir(folder) as found:
        entries = [(item.stat(), item.path) for item in found if item.name.endswith(_SUFFIX)]
    total = 0
    for count, (status, path) in enumerate(sorted(entries, key=lambda entry: -entry[0].st_mtime_ns)):
        total += status.st_size
        if count >= MOST_ENTRIES or total > MOST_BYTES:
            Path(path).unlink(missing_ok=True)
