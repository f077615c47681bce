"""Where finished points are kept: the user's results file, and a journal from which a sweep resumes."""

import fcntl
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from npemu.errors import UsageError
from npemu.files import StrPath, check_writable
from npemu.rows import Row, table_format

FORMAT_COLUMN, FORMAT = "npemu_sweep", 1
_STARTS = {
    "csv": rf"{FORMAT_COLUMN},.*\n([0-9]+),",
    "jsonl": rf'\{{"{FORMAT_COLUMN}": ([0-9]+),',
}


class Journal:
    """One line for each finished point, only ever appended to. A line cut short by a kill is ignored."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.rows: dict[str, Row] = {}
        file.seek(0)
        for line in file:
            with suppress(ValueError, TypeError):
                version, key, row = json.loads(line)
                if version == FORMAT:
                    self.rows[key] = dict(row)

    def add(self, key: str, row: Row) -> None:
        try:
            self._file.write(b"\n" + json.dumps([FORMAT, key, row]).encode())
            self._file.flush()
            os.fsync(self._file.fileno())
        except OSError as error:
            raise UsageError(f"cannot write {self._file.name}: {error.strerror}") from None


def check_results(path: StrPath) -> None:
    """Refuse a path that cannot be written, or that holds anything but a sweep's rows."""
    start = _STARTS[table_format(path)]
    check_writable(path)
    if not os.path.exists(path):
        return
    head = "?"
    if os.path.isfile(path):
        with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
            head = file.read(1 << 20)
    match = re.match(start, head)
    if head and not match:
        raise UsageError(
            f"{path} exists and does not hold a sweep's results; remove it, or name another file"
        )
    if match and int(match[1]) > FORMAT:
        raise UsageError(f"{path} was written by a later npemu, in format {match[1]}; name another file")


@contextmanager
def journal_for(results: StrPath | None, identity: str) -> Iterator[Journal]:
    """Beside the results, for as long as they exist; or else in the cache, until the sweep is complete."""
    if results is not None:
        path = Path(results).with_name(f".{Path(results).name}.journal")
        with _locked(path, f"another sweep is writing {results}") as file:
            if not os.path.exists(results):
                file.truncate(0)
            yield Journal(file)
        return
    home = os.environ.get("XDG_CACHE_HOME", "")
    path = Path(home if os.path.isabs(home) else os.path.expanduser("~/.cache"), "npemu", "sweeps", identity)
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _locked(path, "the same sweep is already running", "; give --results FILE") as file:
        yield Journal(file)
        path.unlink(missing_ok=True)


@contextmanager
def _locked(path: Path, if_taken: str, hint: str = "") -> Iterator[BinaryIO]:
    try:
        file = open(path, "a+b")  # noqa: SIM115
    except OSError as error:
        raise UsageError(f"cannot keep finished points in {path}: {error.strerror}{hint}") from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(if_taken) from None
        except OSError:
            pass  # a file system without locks
        yield file
