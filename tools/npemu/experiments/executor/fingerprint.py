"""Telling whether two copies of npemu give the same results, be they checkouts or installed packages."""

import os
import subprocess
from hashlib import sha256
from pathlib import Path

from npemu.native import emulator_path

PACKAGE = Path(__file__).parents[2]


def source_digest() -> str:
    """Of npemu's Python and built-in microcode, as they are on disk now."""
    digests = [
        (str(path.relative_to(PACKAGE)), sha256(path.read_bytes()).hexdigest())
        for folder, _, names in os.walk(PACKAGE, followlinks=True)  # a checkout links some folders in
        for path in (
            Path(folder, name) for name in names if name.endswith((".py", ".uc", ".c", ".h", ".toml"))
        )
        if path.is_file()
    ]
    return sha256(ascii(sorted(digests)).encode()).hexdigest()


def emulator_digest() -> str:
    """Of the emulator's sources, since two builds of one commit differ byte for byte."""
    command = [str(emulator_path()), "--sources"]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).stdout.hex()
