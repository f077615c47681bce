"""C to microcode that can be read, or run."""

import os
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from npemu.asm import Diagnostic
from npemu.errors import UsageError
from npemu.files import StrPath, write_whole
from npemu.guard import guarded, will_write
from npemu.options import Settings, machine_of, parse_options
from npemu.runner import prepare
from npemu.runner.parts import is_algorithm
from npemu.words import listed

if TYPE_CHECKING:
    from npemu.compiler.microcode import Datum

OPTIONS = ["optimize", "defines", "include_dirs", "threads", "mes", "machine", "set"]


@dataclass(frozen=True)
class Compilation:
    """Its fields are the keys of `cc --json`. An algorithm's data is placed by its run, and is not here."""

    code_words: int
    microcode: str = field(repr=False)
    out: str | None = None
    data: "tuple[Datum, ...]" = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()


def cc(
    source: StrPath,
    *more: StrPath,
    out: StrPath | None = None,
    after: str | None = None,
    **options: object,
) -> Compilation:
    """Compile the C files of one program, or an algorithm in C. `after` names a pass to stop at."""
    files, settings = (os.fspath(source), *(os.fspath(each) for each in more)), parse_options(options)
    if unused := sorted(settings.keys() - set(OPTIONS)):
        raise UsageError(f"cc takes no {listed(unused)}; its options are {listed(OPTIONS)}")
    with guarded():
        if not is_algorithm(files[0]):
            made = _program(files, after, settings)
        elif more or after:
            raise UsageError(f"{files[0]} is an algorithm, so it takes neither more files nor --after")
        else:
            made = _algorithm(files[0], settings)
        if out is None:
            return made
        will_write(out, "-o")
        write_whole(out, made.microcode.encode())
    return replace(made, out=os.fspath(out))


def _program(files: tuple[str, ...], after: str | None, settings: Settings) -> Compilation:
    from npemu.compiler import PASSES, Request, compile_program

    if after is not None and after not in PASSES:
        raise UsageError(f"--after {after}: the passes are {listed(PASSES)}")
    mes = tuple(range(settings.get("mes", 1)))
    defines, folders = settings.get("defines", {}), tuple(settings.get("include_dirs", ()))
    request = Request(files, settings.get("optimize", 2), defines, folders, settings.get("threads", 1), mes)
    seen: dict[object, str] = {}

    def watch(name: str, program: object) -> None:
        if name == after:  # a function may be compiled again, and then the last counts
            seen[getattr(program, "name", None)] = str(program)

    microcode, image = compile_program(request, machine_of(settings), watch=watch if after else None)
    text = "\n\n".join(seen.values()) + "\n" if after else microcode.text
    return Compilation(len(image.words), text, None, microcode.data, microcode.notes, tuple(image.warnings))


def _algorithm(name: str, settings: Settings) -> Compilation:
    """The macros that its C becomes in a run with these options, and otherwise the default ones."""
    image = next(iter(prepare(name, settings | {"kernel": "compiled"}).images.values()))
    return Compilation(len(image.words), image.compiled.text if image.compiled else "")
