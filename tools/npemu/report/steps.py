"""A progress bar for a command that makes several runs, on a terminal only."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from npemu.diagnosis.reruns import OnStep
from npemu.report.progress import QUIET_SECONDS

if TYPE_CHECKING:
    from rich.progress import Progress


@contextmanager
def step_bar() -> Iterator[OnStep | None]:
    if not sys.stderr.isatty():
        yield None
        return
    start = time.monotonic()
    bars: list[Progress] = []
    with ExitStack() as stack:

        def update(title: str, done: float, total: int) -> None:
            if time.monotonic() - start < QUIET_SECONDS:
                return
            if not bars:
                bars.append(_bar())
                stack.callback(bars[0].stop)  # first, so that Ctrl-C cannot leave the cursor hidden
                bars[0].start()
            (bar,) = bars
            bar.update(bar.task_ids[0], description=title, completed=done, total=total, refresh=True)

        yield update


def _bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}"), BarColumn(24), MofNCompleteColumn(), TimeElapsedColumn())
    bar = Progress(
        *columns, console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False
    )
    bar.add_task("")
    return bar
