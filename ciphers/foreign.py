"""Running a user's Python, so that its failure is a message and not a traceback."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from npemu.errors import NpemuError, UsageError

_PACKAGE = Path(__file__).parent.parent
_STANDARD_LIBRARY = Path(traceback.__file__).parent


@contextmanager
def foreign_code(what: str) -> Iterator[None]:
    """Turn any exception into a `UsageError` with its line. Prints go to stderr, as stdout may carry JSON."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except NpemuError:
        raise
    except (Exception, SystemExit) as error:
        raise UsageError(f"{what} failed{_place(error)}: {type(error).__name__}: {error}") from error


def _place(error: BaseException) -> str:
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if not frame.filename.startswith("<") and _is_foreign(Path(frame.filename)):
            return f" at {frame.filename}:{frame.lineno}"
    return ""


def _is_foreign(path: Path) -> bool:
    """The examples and labs count as a user's, though an installed package holds them."""
    if path.is_relative_to(_PACKAGE):
        return path.is_relative_to(_PACKAGE / "microcode")
    return path.parent != _STANDARD_LIBRARY
