"""The journal of finished points. A sweep resumes from it alone, and never reads rows from its results."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from npemu.errors import UsageError
from npemu.experiments.sweeps.tasks import Found
from npemu.files import StrPath

FORMAT_COLUMN, FORMAT = "npemu_sweep", 1


class Journal:
    """One line for each finished point, only ever appended to. A line cut short by a kill is ignored."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.found: dict[str, Found] = {}
        file.seek(0)
        for line in file:
            with suppress(ValueError, TypeError):
                version, key, *found = json.loads(line)
                if version == FORMAT:
                    self.found[key] = Found(*found)

    def add(self, key: str, found: Found) -> None:
        try:
            self._file.write(b"\n" + json.dumps([FORMAT, key, found.row, found.warnings]).encode())
            self._file.flush()
            os.fsync(self._file.fileno())
        except OSError as error:
            raise UsageError(f"cannot write {self._file.name}: {error.strerror}") from None


def journal_path(results: StrPath) -> Path:
    """Beside the real file, so that every link to it leads to one journal, and one lock."""
    real = Path(os.path.realpath(results))
    return real.with_name(f".{real.name}.journal")


@contextmanager
def journal_for(results: StrPath | None, identity: str) -> Iterator[Journal]:
    """Beside the results, for as long as they exist; or else in the cache, until the sweep is complete."""
    if results is not None:
        with _locked(journal_path(results), f"another sweep is writing {results}") as file:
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
