"""Where the parts that are not Python are found, in a checkout and in an installed package alike."""

import os
from pathlib import Path

from npemu.errors import NpemuError

_PACKAGE = Path(__file__).resolve().parent


def emulator_path() -> Path:
    """The emulator's executable. NPEMU_EMULATOR names another, such as a build with sanitizers."""
    path = Path(os.environ.get("NPEMU_EMULATOR") or _PACKAGE / "bin" / "npemu-emulator").absolute()
    if not (path.is_file() and os.access(path, os.X_OK)):
        raise NpemuError(f"there is no emulator at {path}; run ./npemu in the checkout, or reinstall")
    return path


def microcode_path() -> Path:
    """The folder of the built-in microcode."""
    return (_PACKAGE / "microcode").resolve()
