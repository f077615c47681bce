"""The assembler's entry points."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypedDict, Unpack

from npemu.asm.image import Image
from npemu.asm.sources import Sources, read_source
from npemu.asm.target import target_of
from npemu.files import StrPath

if TYPE_CHECKING:
    from npemu.machine import Machine


class Options(TypedDict, total=False):
    defines: Mapping[str, str | int] | None
    include_dirs: Sequence[StrPath]
    machine: Machine | None
    sandbox: Sequence[StrPath] | None
    peers: Sequence[Image]
    cache: bool


def assemble(path: StrPath, **options: Unpack[Options]) -> Image:
    return assemble_together([path], **options)[0]


def assemble_text(text: str, name: str = "<text>", **options: Unpack[Options]) -> Image:
    return _assemble([(name, text)], options)[0]


def assemble_together(paths: Sequence[StrPath], **options: Unpack[Options]) -> list[Image]:
    return _assemble([(os.fspath(path), read_source(os.fspath(path))) for path in paths], options)


def _assemble(texts: list[tuple[str, str]], options: Options) -> list[Image]:
    from npemu.asm.pipeline import translate

    sandbox = options.get("sandbox")
    sources = Sources([*map(os.fspath, options.get("include_dirs", ()))], sandbox and [*map(os.fspath, sandbox)])
    defines = {k: str(v) for k, v in (options.get("defines") or {}).items()}
    return translate(texts, defines, sources, target_of(options.get("machine")), options.get("peers", ()))
