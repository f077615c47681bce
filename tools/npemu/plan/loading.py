"""An assembled image as the parts of a job."""

from typing import cast

from npemu.asm import Image
from npemu.emulator import Load, Program, Space
from npemu.errors import UsageError


def program_of(image: Image, me: int, threads: int = 1) -> Program:
    """The image as the program of one microengine."""
    if threads > image.contexts:
        raise UsageError(
            f"{image.name} is assembled for {image.contexts} contexts, so it cannot run {threads} threads"
        )
    return Program(me, image.words, threads, image.contexts, image.nn_self)


def loads_of(image: Image, me: int) -> tuple[Load, ...]:
    """The `.init` data, for the microengine that runs the image."""
    return tuple(
        Load(cast(Space, space), address, b"".join(word.to_bytes(4) for word in words), me)
        for space, address, words in image.data
    )
