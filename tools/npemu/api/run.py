"""`run`, and writing the files that any command's run was asked for."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Unpack

from npemu.errors import CheckError
from npemu.experiments.settling import prepare_settled
from npemu.files import StrPath, write_folder, write_whole
from npemu.guard import check_again, guarded
from npemu.options import Options
from npemu.result import Result
from npemu.runner import Prepared, simulate
from npemu.runner.incidents import Stopped
from npemu.runner.outputs import is_folder

if TYPE_CHECKING:
    from npemu.experiments.executor import OnStep
    from npemu.experiments.explanation import Explanation


class CheckFailed(CheckError):
    """The run finished, with the wrong bytes."""

    def __init__(self, message: str, result: Result | None = None) -> None:
        super().__init__(message)
        self.result = result


@guarded()
def run(target: StrPath | None = None, **options: Unpack[Options]) -> Result:
    """Run an algorithm, by name or `.py` file, a packet application or a bare program, as `npemu run` does.

    Every failure is an `NpemuError`. One for output that fails its check has the run as `.result`.
    """
    settled, prepared = prepare_settled(target, options)
    with tracing_a_stop(prepared):
        result = simulate(prepared)
    result = with_range(target, settled, prepared, result)
    deliver(prepared, result)
    return result


def with_range(
    target: StrPath | None,
    options: Mapping[str, object],
    prepared: Prepared,
    result: Result,
    on_step: "OnStep | None" = None,
) -> Result:
    """Does what `uncertainty` asks for, on every core."""
    if not options.get("uncertainty"):
        return result
    from npemu.experiments.executor import Executor
    from npemu.experiments.uncertainty import with_uncertainty

    with Executor(on_step=on_step) as executor:
        return with_uncertainty(target, options, prepared, result, executor)


def deliver(prepared: Prepared, result: Result, explanation: "Explanation | None" = None) -> list[str]:
    """Write the outputs of a run that did not fail its check, and any run's pictures, which it describes."""
    check_again()
    written = []
    if prepared.pictures:
        from npemu.api.pictures import write_pictures

        written = write_pictures(prepared, prepared.pictures, result, explanation)
    tx = prepared.traffic and prepared.traffic.tx
    if result.verified is False:
        kept = f"; {path} was not written" if (path := tx.path if tx else prepared.out) else ""
        raise CheckFailed(f"the output is wrong: {result.mismatch}{kept}", result)
    if tx:
        write_whole(tx.path, tx.contents())
    elif prepared.out is not None and is_folder(prepared.out, len(result.outputs)):
        write_folder(prepared.out, {output.name: output.data for output in result.outputs})
    elif prepared.out is not None:
        write_whole(prepared.out, result.outputs[0].data)
    return written


@contextmanager
def tracing_a_stop(prepared: Prepared) -> Iterator[None]:
    """A run in here that does not finish still leaves its trace and waveform, and its error says so."""
    try:
        yield
    except Stopped as stop:
        if prepared.pictures:
            from npemu.api.pictures import write_last_cycles

            notes = write_last_cycles(prepared, prepared.pictures, stop.cycle)
            stop.args = ("\n  note: ".join([str(stop), *notes]),)
        raise
