"""A progress bar for long runs, on a terminal only."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from npemu.emulator.replies import Stop

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 0.5  # a run shorter than this shows nothing, and does not pay for the import


@contextmanager
def progress_bar(input_bytes: int) -> Iterator[Callable[[Stop], None] | None]:
    """A callback for `simulate`. The bar follows the input read; with no input it only shows life."""
    if not sys.stderr.isatty():
        yield None
        return
    start = time.monotonic()
    bars: list[Progress] = []
    with ExitStack() as stack:

        def update(stop: Stop) -> None:
            if stop["reason"] != "paused" or time.monotonic() - start < QUIET_SECONDS:
                return
            if not bars:
                bars.append(_bar(input_bytes))
                stack.callback(bars[0].stop)  # first, so that Ctrl-C cannot leave the cursor hidden
                bars[0].start()
            (bar,) = bars
            bar.update(bar.task_ids[0], completed=stop["metered_bytes"], cycle=stop["cycle"], refresh=True)

        yield update


def _bar(input_bytes: int) -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    bar = Progress(
        TextColumn("Simulating"),
        BarColumn(24),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("cycle {task.fields[cycle]:,}"),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=input_bytes or None, cycle=0)
    return bar
