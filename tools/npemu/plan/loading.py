"""An assembled image as the parts of a job."""

import os
from itertools import groupby
from typing import cast

from npemu.asm import Image
from npemu.emulator import Load, Program, Space
from npemu.errors import UsageError
from npemu.native import microcode_path


def program_of(image: Image, me: int, threads: int = 1) -> Program:
    """The image as the program of one microengine."""
    if threads > image.contexts:
        raise UsageError(
            f"{image.name} is assembled for {image.contexts} contexts, so it cannot run {threads} threads"
        )
    return Program(me, image.words, threads, image.contexts, image.nn_self, _built_in_words(image))


def _built_in_words(image: Image) -> tuple[tuple[int, int], ...]:
    """The ranges written in npemu's own microcode, whose look-ups leave low bits for the memory to drop."""
    home = f"{microcode_path()}{os.sep}"
    is_built_in = [file.startswith(home) for file, *_ in image.source_map.lines]
    ranges, first = [], 0
    for built_in, words in groupby(is_built_in[line] for line, _ in image.source_map.words):
        end = first + len(list(words))
        if built_in:
            ranges.append((first, end))
        first = end
    return tuple(ranges)


def loads_of(image: Image, me: int) -> tuple[Load, ...]:
    """The `.init` data, for the microengine that runs the image."""
    return tuple(
        Load(cast(Space, space), address, b"".join(word.to_bytes(4) for word in words), me)
        for space, address, words in image.data
    )
