"""Earlier results, kept beside the assembler's. Any trouble with the cache only costs time."""

import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from npemu.asm.cache import digest_of, entry_for, write_entry
from npemu.compiler.front.clang import Unit, library_path
from npemu.files import read_bytes

T = TypeVar("T")


def cached(inputs: object, make: Callable[[], T], unit: Unit | None = None) -> T:
    """`inputs` and the `unit` must be all that the result depends on, beside the compiler and its library."""
    # The sources' text counts too, since the microcode quotes it.
    sources = unit and (unit.text, [read_bytes(file) for file in unit.files if os.path.isfile(file)])
    own = digest_of(os.path.dirname(__file__)), digest_of(str(library_path()))
    if not (entry := entry_for((own, inputs, sources), "c")):
        return make()
    with suppress(Exception):  # a damaged pickle may raise anything
        found: T = pickle.loads(entry.read_bytes())
        entry.touch()
        return found
    made = make()
    with suppress(OSError):
        write_entry(entry, pickle.dumps(made))
    return made
