"""Finding an algorithm: a built-in one by its name, or a user's by the path of its module."""

import difflib
import importlib
import os
import sys
from pathlib import Path
from types import ModuleType

from npemu.ciphers.algorithm import Algorithm
from npemu.ciphers.foreign import foreign_code
from npemu.errors import UsageError
from npemu.files import read_text
from npemu.native import microcode_path


def builtin_names() -> list[str]:
    """A built-in algorithm is NAME.uc or NAME.c with ciphers/NAME.py, so there is no list to keep."""
    sources = (*microcode_path().glob("*.uc"), *microcode_path().glob("c/kernels/*.c"))
    return sorted({source.stem for source in sources})


def find_algorithm(name: str | os.PathLike[str]) -> Algorithm:
    """The built-in algorithm of this name, or the one that a `.py` file defines."""
    text = os.fspath(name)
    if text.lower().endswith(".py"):
        return _from_file(Path(text))
    names = {name.replace("-", ""): name for name in builtin_names()}
    wanted = text.lower().replace("-", "")
    if wanted not in names:
        nearest = difflib.get_close_matches(wanted, names, n=1)
        hint = f" Did you mean {names[nearest[0]]}?" if nearest else ""
        raise UsageError(
            f"unknown algorithm {text!r}.{hint} The built-in ones are {', '.join(names.values())}."
        )
    # A module's name cannot start with a digit, or hold a dash.
    module = "triple_des" if wanted == "3des" else names[wanted].replace("-", "_")
    return _offered_by(importlib.import_module(f"npemu.ciphers.{module}"), names[wanted])


def _from_file(path: Path) -> Algorithm:
    """Run the file afresh, leaving no bytecode beside it. It may import its neighbours."""
    text = read_text(path)
    module = ModuleType(f"npemu_algorithm_{path.stem}")
    module.__file__ = str(path.absolute())
    sys.modules[module.__name__] = module  # dataclasses look their module up
    folder = str(path.absolute().parent)
    sys.path.append(folder)
    try:
        with foreign_code(f"loading {path}"):
            exec(compile(text, str(path), "exec"), module.__dict__)
    finally:
        sys.path.remove(folder)
    return _offered_by(module, str(path))


def _offered_by(module: ModuleType, name: str) -> Algorithm:
    algorithm = getattr(module, "ALGORITHM", None)
    if not isinstance(algorithm, Algorithm):
        raise UsageError(f"{name} must set ALGORITHM to an npemu.ciphers.Algorithm; `npemu new` writes one")
    return algorithm
