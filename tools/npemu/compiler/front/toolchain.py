"""Finding clang, and fetching it the first time.

It comes from the `ziglang` package, which needs no root. The version is fixed, because another optimiser
would give other code, and so other cycle counts.
"""

import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from npemu.asm.cache import cache_folder
from npemu.compiler.confinement import is_confined
from npemu.errors import UsageError
from npemu.words import size

PACKAGE, VERSION = "ziglang", "0.17.1"
CONFINED_SECONDS, CONFINED_KB = 10, 2 << 20  # of processor time and memory, for C that is not the user's own


@cache
def home() -> Path:
    """The package's folder."""
    with suppress(metadata.PackageNotFoundError):
        if (installed := metadata.distribution(PACKAGE)).version == VERSION:
            return Path(str(installed.locate_file(PACKAGE)))
    if not (cached := cache_folder()):
        raise UsageError(
            f"C needs clang, and there is no home folder to put it in: pip install {PACKAGE}=={VERSION}"
        )
    folder = cached / f"{PACKAGE}-{VERSION}"
    if not folder.is_dir():
        _fetch(folder)
    return folder


def _fetch(folder: Path) -> None:
    wanted = f"{PACKAGE}=={VERSION}"
    print(f"npemu: C needs clang. Fetching {wanted} (400 MB on disk) into {folder}, once.", file=sys.stderr)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
            command = [
                sys.executable,
                "-m",
                "pip",
                "install",
                "--quiet",
                "--no-deps",
                "--target",
                draft,
                wanted,
            ]
            subprocess.run(command, check=True, capture_output=True, text=True, stdin=subprocess.DEVNULL)
            Path(draft, PACKAGE).rename(folder)
    except (OSError, subprocess.CalledProcessError) as error:
        if not folder.is_dir():  # or else another process fetched it first
            reason = (getattr(error, "stderr", "") or str(error)).strip().splitlines()[-1]
            raise UsageError(
                f"cannot fetch clang: {reason}\nTo install it yourself: pip install {wanted}"
            ) from None


def clang(*arguments: str, text: str = "") -> subprocess.CompletedProcess[str]:
    """Run clang on `text`, for a machine with our sizes and byte order: SPARC has the plainest calls."""
    command = [str(home() / "zig"), "clang", "--target=sparc-none-elf", "-fno-crash-diagnostics", *arguments]
    if is_confined():
        limits = f'ulimit -c 0; ulimit -t {CONFINED_SECONDS}; ulimit -v {CONFINED_KB}; exec "$@"'
        command = ["sh", "-c", limits, "sh", *command]
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", errors="replace")
    if is_confined() and done.returncode < 0:
        most = f"{CONFINED_SECONDS} seconds and {size(CONFINED_KB << 10)}"
        raise UsageError(f"the compiler was stopped: it may take {most} here")
    return done
