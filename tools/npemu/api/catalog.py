"""A skeleton for a new algorithm."""

import os
import re
from pathlib import Path

from npemu.errors import UsageError
from npemu.files import StrPath, read_text, write_folder
from npemu.native import microcode_path

# By kind: the files in microcode/examples, and what they hold.
SKELETONS = {"block": ("xtea", "XTEA"), "stream": ("ofb", "XTEA in output feedback"), "hash": ("md4", "MD4")}


def new_algorithm(name: StrPath, kind: str = "block", lang: str = "uc") -> list[Path]:
    """Write NAME.py and NAME.uc or NAME.c, a working algorithm to edit, unless either exists.

    NAME may be a path.
    """
    if kind not in SKELETONS:
        raise UsageError(f"--kind must be one of {', '.join(SKELETONS)}, not {kind!r}")
    if lang not in ("uc", "c"):
        raise UsageError(f"--lang must be uc or c, not {lang!r}")
    folder, stem = os.path.split(os.fspath(name))
    stem = re.sub(r"\.(py|uc|c)$", "", stem)
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", stem):
        raise UsageError(
            f"{stem!r} will not do as a name: start with a letter, then use letters, digits, _ or -"
        )
    paths = [Path(folder, stem + suffix) for suffix in (".py", f".{lang}")]
    for path in paths:
        if os.path.lexists(path):
            raise UsageError(f"{path} exists already; choose another name, or remove it")
    write_folder(
        folder or ".",
        {path.name: _skeleton(SKELETONS[kind][0], path.suffix, stem, lang).encode() for path in paths},
    )
    return paths


def _skeleton(example: str, suffix: str, name: str, lang: str) -> str:
    text = read_text(microcode_path() / "examples" / (example + suffix))
    # Comments that say XTEA stay true until the rounds are edited; only the names that matter change.
    return re.sub(rf'\b{example}(?="|\.py\b|\.uc\b)', name, text).replace(".uc", f".{lang}")
