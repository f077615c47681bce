"""An assembled image as the parts of a job."""

import os
from itertools import groupby
from typing import cast

from npemu.asm import Image
from npemu.asm.image import UNALIGNED
from npemu.emulator import Load, Program, Space
from npemu.errors import UsageError
from npemu.native import microcode_path


def program_of(image: Image, me: int, threads: int = 1) -> Program:
    """The image as the program of one microengine."""
    if threads > image.contexts:
        raise UsageError(
            f"{image.name} is assembled for {image.contexts} contexts, so it cannot run {threads} threads"
        )
    return Program(me, image.words, threads, image.contexts, image.nn_self, _excused_words(image))


def _excused_words(image: Image) -> tuple[tuple[int, int], ...]:
    """The ranges that leave low bits for the memory to drop: npemu's own look-ups, and lines that say so."""
    home = f"{microcode_path()}{os.sep}"
    is_built_in = [file.startswith(home) for file, *_ in image.source_map.lines]
    ranges, first = [], 0
    excused = (
        is_built_in[line] or image.instruction_text(pc).rstrip().endswith(UNALIGNED)
        for pc, (line, _) in enumerate(image.source_map.words)
    )
    for is_excused, words in groupby(excused):
        end = first + len(list(words))
        if is_excused:
            ranges.append((first, end))
        first = end
    return tuple(ranges)


def loads_of(image: Image, me: int) -> tuple[Load, ...]:
    """The `.init` data, for the microengine that runs the image."""
    return tuple(
        Load(cast(Space, space), address, b"".join(word.to_bytes(4) for word in words), me)
        for space, address, words in image.data
    )
