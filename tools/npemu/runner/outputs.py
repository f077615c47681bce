"""`--out`: the names of its files, refused before a run if they cannot be written."""

import os
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from npemu.files import check_writable
from npemu.guard import same_file, will_write, will_write_outputs
from npemu.result import Incident


def output_names(inputs: Sequence[str] | None, flows: int) -> list[str]:
    """Each flow's file in an output folder: its input's name, numbered if two would be the same."""
    numbers = [f"{flow:0{len(str(flows - 1))}}" for flow in range(flows)]
    if not inputs:
        return [f"flow-{number}.bin" for number in numbers]
    names = [Path(path).name for path in inputs]
    if len({name.casefold() for name in names}) == len(names):
        return names
    return [f"{number}-{name}" for number, name in zip(numbers, names, strict=True)]


def is_folder(out: str, flows: int) -> bool:
    return flows > 1 or out.endswith(os.sep) or os.path.isdir(out)


def claim_outputs(out: str, names: Sequence[str], inputs: Sequence[str], reversible: bool) -> list[Incident]:
    """Refuse, or warn of, what `--out` would destroy. An input can be had back from a `reversible` output."""
    if is_folder(out, len(names)):
        will_write(out, "--out", folder=True)
        own = inputs if reversible else ()
        will_write_outputs({os.path.join(out, name): path for name, path in zip_longest(names, own)}, "--out")
        return []
    check_writable(out)
    will_write_outputs({out: inputs[0] if inputs else None}, "--out")
    if inputs and not reversible and os.path.isfile(out) and same_file(out, inputs[0]):
        message = "--out replaces this input with its digest, from which it cannot be recovered"
        return [Incident("input-replaced", message, file=inputs[0])]
    return []
