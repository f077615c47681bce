"""A progress bar for a command that makes several runs, on a terminal only."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from npemu.batch.pool import OnStep
from npemu.report.progress import late_bar

if TYPE_CHECKING:
    from rich.progress import ProgressColumn


@contextmanager
def step_bar() -> Iterator[OnStep | None]:
    with late_bar(_columns) as draw:
        yield draw if sys.stderr.isatty() else None


def _columns() -> "list[ProgressColumn]":
    from rich.progress import MofNCompleteColumn, TimeElapsedColumn

    return [MofNCompleteColumn(), TimeElapsedColumn()]
