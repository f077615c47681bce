"""Progress bars for long work on a terminal, and lines for a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from npemu.emulator.replies import Stop
from npemu.experiments.executor import OnStep

if TYPE_CHECKING:
    from rich.progress import Progress, ProgressColumn

QUIET_SECONDS = 0.5  # work shorter than this shows nothing, and does not pay for the import
_LOG_SECONDS = 5


@contextmanager
def progress_bar(input_bytes: int) -> Iterator[Callable[[Stop], None] | None]:
    """A callback for `simulate`. The bar follows the input read; with no input it only shows life."""

    def columns() -> "list[ProgressColumn]":
        from rich.progress import TaskProgressColumn, TextColumn, TimeRemainingColumn

        return [TaskProgressColumn(), TimeRemainingColumn(), TextColumn("cycle {task.fields[cycle]:,}")]

    with late_bar(columns) as draw:

        def update(stop: Stop) -> None:
            if stop["reason"] == "paused":
                draw("Simulating", stop["metered_bytes"], input_bytes or None, cycle=stop["cycle"])

        yield update if sys.stderr.isatty() else None


@contextmanager
def late_bar(columns: "Callable[[], list[ProgressColumn]]") -> Iterator[Callable[..., None]]:
    """A function that draws a title, a bar and these columns, once the work has gone on for a while."""
    start = time.monotonic()
    bars: list[Progress] = []
    with ExitStack() as stack:

        def draw(title: str, done: float, total: int | None, cycle: int = 0) -> None:
            if time.monotonic() - start < QUIET_SECONDS:
                return
            if not bars:
                bars.append(_bar(columns()))
                stack.callback(bars[0].stop)  # first, so that Ctrl-C cannot leave the cursor hidden
                bars[0].start()
                bars[0].add_task(title, total=total, cycle=cycle)
            (bar,) = bars
            (task,) = bar.task_ids
            bar.update(task, description=title, completed=done, total=total, cycle=cycle, refresh=True)

        yield draw


def _bar(columns: "list[ProgressColumn]") -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    return Progress(
        TextColumn("{task.description}"),
        BarColumn(24),
        *columns,
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )


@contextmanager
def step_bar() -> Iterator[OnStep | None]:
    """A callback for a command that makes several runs."""
    with late_bar(_step_columns) as draw:
        yield draw if sys.stderr.isatty() else None


def step_log(noun: str) -> OnStep:
    """Progress for a log file: a line now and then."""
    last = time.monotonic()

    def update(title: str, done: float, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _LOG_SECONDS:
            last = time.monotonic()
            print(f"{title}: {done:,.0f} of {total:,} {noun} done", file=sys.stderr)

    return update


def _step_columns() -> "list[ProgressColumn]":
    from rich.progress import MofNCompleteColumn, TimeElapsedColumn

    return [MofNCompleteColumn(), TimeElapsedColumn()]
