"""Telling why the run has stopped."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress

from npemu.api.run import deliver
from npemu.debugger.control import Control
from npemu.debugger.points import Firing, Point, Watchpoint
from npemu.debugger.timeline import Interrupted, Thread
from npemu.debugger.views import issued_at, say
from npemu.errors import NpemuError
from npemu.render.terminal.page import Page
from npemu.render.terminal.summary import show_result
from npemu.runner import conclude
from npemu.runner.incidents import failure
from npemu.runner.wording import describe_all
from npemu.words import numbered

MOST_DETAILS = 16


def show_firings(page: Page, control: Control, firings: Sequence[Firing]) -> None:
    for number in dict.fromkeys(firing.point.number for firing in firings):
        own = [firing for firing in firings if firing.point.number == number]
        point, details = own[0].point, own[0].details
        mes = [firing.thread.me for firing in own if firing.thread]
        together = f"; reached by {numbered('ME', mes)} in this cycle" if len(mes) > 1 else ""
        page.line((point.title, "bold yellow"), f": {point.what}{together}")
        for detail in details[:MOST_DETAILS]:
            page.line(f"  {detail}")
        if len(details) > MOST_DETAILS:
            page.line(f"  and {len(details) - MOST_DETAILS:,} more")
        with suppress(Interrupted):
            writers = _show_writers(page, control, point)
            if writers and not any(firing.thread for firing in firings):
                control.select(writers[0])


def show_end(page: Page, control: Control) -> None:
    """A plain run's report, or its error."""
    prepared, session = control.prepared, control.timeline.session
    if session.stop["reason"] != "finished":
        error = failure(prepared, session, session.stop)
        for text in describe_all(error.warnings):
            say(page, f"warning: {text}")
        page.line(("The run cannot go on. Its state is intact, and you can step back.", "bold red"))
        say(page, str(error))
        if prepared.pictures:
            from npemu.api.pictures import write_last_cycles

            for note in write_last_cycles(prepared, prepared.pictures, error.cycle):
                say(page, f"note: {note}")
        return
    page.line((f"The run finished at cycle {control.timeline.cycle:,}.", "bold"))
    try:
        with redirect_stdout(sys.stderr):  # a user's algorithm may print
            result = conclude(prepared, session, session.stop)
        show_result(page, result)
        for text in describe_all(result.warnings):
            say(page, f"warning: {text}")
        for sentence in deliver(prepared, result):
            page.paragraph("Wrote", sentence)
    except NpemuError as error:
        say(page, f"error: {error}", "red")


def _show_writers(page: Page, control: Control, point: Point) -> list[Thread]:
    """Name the threads that changed watched memory. Their writes were last in flight a cycle ago."""
    if not isinstance(point, Watchpoint) or point.watches[0].space not in ("scratch", "sram", "dram"):
        return []
    watch = point.watches[0]
    before, after = control.timeline.in_flight_before(), control.timeline.session.in_flight()
    writes = [
        each
        for each in before
        if each["target"] == watch.space
        and each["action"] not in ("read", "get")
        and each["place"] != "fifo"
        and watch.address - each["bytes"] < each["address"] < watch.address + watch.size
    ]
    writes = [each for each in writes if each not in after] or writes[:1]
    threads = [Thread(each["me"], each["context"]) for each in writes]
    for thread, each in zip(threads, writes, strict=True):
        page.line(f"  by {thread}: {each['action']} at {issued_at(control, each)}, cycle {each['issued']:,}")
    return threads
