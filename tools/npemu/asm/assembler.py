"""The assembler's entry points. Its stages are imported only when the cache has no answer."""

from __future__ import annotations

import gc
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypedDict, Unpack

from npemu.asm import cache, limits
from npemu.asm.diagnostics import AssemblyFailedError
from npemu.asm.image import Block, Image
from npemu.asm.sources import Sources, read_source
from npemu.asm.target import Target, target_of
from npemu.errors import UsageError
from npemu.files import StrPath

if TYPE_CHECKING:
    from npemu.machine import Machine


class Options(TypedDict, total=False):
    """The keywords that every way of assembling takes."""

    defines: Mapping[str, str | int] | None
    """As if by #define, before the first line."""
    include_dirs: Sequence[StrPath]
    """Searched before the microcode library."""
    machine: Machine | None
    """Sets the size of the control store and the memories, and which instructions exist."""
    sandbox: Sequence[StrPath] | None
    """If given, only files under these folders and the microcode library may be included."""
    peers: Sequence[Image]
    """Programs assembled earlier, whose `visible` names may be used as `remote`. They keep their memory."""
    cache: bool
    """Whether to use the cache; the default is to do so."""


_SANDBOX: ContextVar[Sequence[StrPath] | None] = ContextVar("sandbox", default=None)


@contextmanager
def confined(sandbox: Sequence[StrPath]) -> Iterator[None]:
    """Make this the `sandbox` of every assembly inside the block that gives none, such as the planner's."""
    token = _SANDBOX.set(sandbox)
    try:
        yield
    finally:
        _SANDBOX.reset(token)


def assemble(path: StrPath, **options: Unpack[Options]) -> Image:
    """Assemble a file, or raise `AssemblyFailedError` with all that is wrong in it."""
    return assemble_together([path], **options)[0]


def assemble_text(text: str, name: str = "<text>", **options: Unpack[Options]) -> Image:
    """Assemble text as if it were the file `name`."""
    if len(text) > limits.FILE_BYTES:
        raise UsageError(
            f"cannot assemble {name}: it is larger than the limit of {limits.FILE_BYTES:,} bytes"
        )
    return _assemble([(name, text.replace("\r\n", "\n").replace("\r", "\n"))], options)[0]


def assemble_together(paths: Sequence[StrPath], **options: Unpack[Options]) -> list[Image]:
    """Assemble programs for several MEs, matching `remote` names to `visible` ones and sharing out memory."""
    names = [os.fspath(path) for path in paths]
    return _assemble([(name, read_source(name)) for name in names], options)


def _assemble(texts: list[tuple[str, str]], options: Options) -> list[Image]:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    defines = {name: str(value) for name, value in (options.get("defines") or {}).items()}
    for name in defines:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise UsageError(f"cannot define {name!r}: a name has letters, digits and _, and no digit first")
    sandbox = options.get("sandbox")
    sandbox = _SANDBOX.get() if sandbox is None else sandbox
    folders = [os.fspath(folder) for folder in options.get("include_dirs", ())]
    sources = Sources(folders, None if sandbox is None else [os.fspath(folder) for folder in sandbox])
    target = target_of(options.get("machine"))
    peers = options.get("peers", ())
    known = {s.name: s.number for image in peers for s in (*image.registers, *image.signals) if s.visible}
    taken = [block for image in peers for block in image.blocks]
    inputs = (texts, defines, sources.folders, sources.sandbox, target, known, taken)
    entry = cache.entry_for(inputs) if options.get("cache", True) else None
    outcome = cache.fetch(entry, sources) if entry else None
    if outcome is None:
        outcome = _translate(texts, defines, sources, target, known, taken)
        if entry:
            cache.store(entry, sources, outcome)
    if isinstance(outcome, AssemblyFailedError):
        raise outcome
    return outcome


def _translate(
    texts: list[tuple[str, str]],
    defines: dict[str, str],
    sources: Sources,
    target: Target,
    known: dict[str, int],
    taken: list[Block],
) -> cache.Outcome:
    from npemu.asm.pipeline import translate

    collecting = gc.isenabled()
    gc.disable()  # nearly all that is made lives to the end, so collections would only cost time
    try:
        return translate(texts, defines, sources, target, known, taken)
    except AssemblyFailedError as failure:
        return AssemblyFailedError(failure.diagnostics)
    finally:
        if collecting:
            gc.enable()


def current_sandbox() -> Sequence[StrPath] | None:
    """The folders of the enclosing `confined` block, for other readers of sources."""
    return _SANDBOX.get()
