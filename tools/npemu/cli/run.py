"""`npemu run`."""

import sys
from collections.abc import Sequence

from npemu.api.run import CheckFailed, deliver, tracing_a_stop, with_range
from npemu.cli.output import JsonFlag, print_json, print_warnings, stdout_kept_clean, writes_stdout
from npemu.cli.shared import MoreSources, Target, with_options, with_sources
from npemu.experiments.settling import prepare_settled
from npemu.render.progress import progress_bar, step_bar
from npemu.render.terminal.page import Page
from npemu.render.terminal.summary import show_result
from npemu.result import Result
from npemu.runner import simulate


@with_options()
def command(
    target: Target = None, more: MoreSources = None, as_json: JsonFlag = False, **options: object
) -> None:
    """Run an algorithm or a program on the chip, check its output, and say what held it back."""
    options = with_sources(options, more)
    with step_bar() as on_step, stdout_kept_clean():
        settled, prepared = prepare_settled(target, options, on_step)
    piped = writes_stdout(options, as_json)
    with progress_bar(prepared.amount) as on_progress, stdout_kept_clean(), tracing_a_stop(prepared):
        result = simulate(prepared, on_progress)
    with step_bar() as on_step, stdout_kept_clean():
        result = with_range(target, settled, prepared, result, on_step)
    try:
        written = deliver(prepared, result)
    except CheckFailed:
        if not as_json:
            _report(result, piped)
        raise
    if as_json:
        print_json(result.to_dict())
    else:
        _report(result, piped, written)


def _report(result: Result, to_stderr: bool, written: Sequence[str] = ()) -> None:
    page = Page(sys.stderr if to_stderr else sys.stdout)
    show_result(page, result)
    for index, sentence in enumerate(written):
        page.paragraph("" if index else "Wrote", sentence)
    print_warnings(result.warnings)
