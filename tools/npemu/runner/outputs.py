"""`--out`: the names of its files, refused before a run if they cannot be written."""

from collections.abc import Sequence
from pathlib import Path

from npemu.files import check_writable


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
