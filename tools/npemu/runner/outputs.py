"""`--out`: refused before a run if it cannot be written, and written only after a run that passed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from npemu.errors import CheckError
from npemu.files import check_writable, write_folder, write_whole
from npemu.result import Result
from npemu.runner.incidents import Stopped
from npemu.runner.prepared import Prepared

if TYPE_CHECKING:
    from npemu.diagnosis.explanation import Explanation


class CheckFailed(CheckError):
    """The run finished, with the wrong bytes."""

    def __init__(self, message: str, result: Result | None = None) -> None:
        super().__init__(message)
        self.result = result


def output_names(inputs: Sequence[str] | None, flows: int) -> list[str]:
    """Each flow's file in an output folder: its input's name, numbered if two would be the same."""
    numbers = [f"{flow:0{len(str(flows - 1))}}" for flow in range(flows)]
    if not inputs:
        return [f"flow-{number}.bin" for number in numbers]
    names = [Path(path).name for path in inputs]
    if len({name.casefold() for name in names}) == len(names):
        return names
    return [f"{number}-{name}" for number, name in zip(numbers, names, strict=True)]


def check_destination(out: str | None, names: Sequence[str]) -> None:
    if out is None:
        return
    check_writable(out, folder=len(names) > 1)
    if len(names) > 1 and Path(out).is_dir():
        for name in names:
            check_writable(Path(out, name))


def deliver(prepared: Prepared, result: Result, explanation: "Explanation | None" = None) -> list[str]:
    """Write the outputs of a run that did not fail its check, and any run's pictures, which it describes."""
    written = []
    if prepared.pictures:
        from npemu.pictures.writing import write_pictures

        written = write_pictures(prepared, prepared.pictures, result, explanation)
    if result.verified is False:
        kept = "" if prepared.out is None else f"; {prepared.out} was not written"
        raise CheckFailed(f"the output is wrong: {result.mismatch}{kept}", result)
    if prepared.out is not None and len(result.outputs) == 1:
        write_whole(prepared.out, result.outputs[0].data)
    elif prepared.out is not None:
        write_folder(prepared.out, {output.name: output.data for output in result.outputs})
    return written


@contextmanager
def tracing_a_stop(prepared: Prepared) -> Iterator[None]:
    """A run in here that does not finish still leaves its trace and waveform, and its error says so."""
    try:
        yield
    except Stopped as stop:
        if prepared.pictures:
            from npemu.pictures.writing import write_last_cycles

            notes = write_last_cycles(prepared, prepared.pictures, stop.cycle)
            stop.args = ("\n  note: ".join([str(stop), *notes]),)
        raise
