"""Finding and reading source files, and remembering which were looked at."""

import os
from collections.abc import Sequence
from pathlib import Path

from npemu.asm import limits
from npemu.asm.preprocess.lexer import SourceFile
from npemu.asm.report import FatalError, limit
from npemu.errors import UsageError
from npemu.files import read_text
from npemu.native import microcode_path

LIBRARY = os.path.realpath(microcode_path())
STANDARD = os.path.join(LIBRARY, "include")  # stdmac.uc


def extends_library(file: SourceFile, earlier: SourceFile) -> bool:
    """Whether this is our stdmac.uc after the kernels' library, whose macros of the same name do less."""
    return os.path.dirname(file.name) == STANDARD and os.path.realpath(earlier.name).startswith(
        LIBRARY + os.sep
    )


def read_source(path: str) -> str:
    if os.path.isfile(path) and os.path.getsize(path) > limits.FILE_BYTES:
        raise UsageError(f"cannot read {path}: it is larger than the limit of {limits.FILE_BYTES:,} bytes")
    if os.path.exists(path) and (Path(path).is_char_device() or Path(path).is_block_device()):
        raise UsageError(f"cannot read {path}: it is a device, not a source file")
    text = read_text(path)
    if len(text) > limits.FILE_BYTES:  # from a pipe
        raise UsageError(f"cannot read {path}: it is larger than the limit of {limits.FILE_BYTES:,} bytes")
    return text


class Sources:
    """The include path. `probes` maps each path that was tried to its text, or None if it was absent."""

    def __init__(self, include_dirs: Sequence[str], sandbox: Sequence[str] | None) -> None:
        self.folders = [*include_dirs, LIBRARY]
        self.sandbox = None if sandbox is None else [*map(os.path.realpath, sandbox), LIBRARY]
        self.probes: dict[str, str | None] = {}
        self.read: dict[str, None] = {}  # the files that the current program has included
        self._files: dict[str, SourceFile] = {}
        self._bytes = 0

    def find(self, name: str, quoted: bool, includer: str, program: str) -> SourceFile:
        """Our standard headers come last of all, so that a user's own of the same name wins."""
        beside = os.path.dirname(includer)
        folders = [beside, *self.folders] if quoted else [*self.folders, beside]
        paths = [os.path.join(folder, name.replace("\\", "/")) for folder in folders]
        standard = os.path.join(STANDARD, name)
        last = (
            [os.path.join(os.path.dirname(program), name), standard] if name in os.listdir(STANDARD) else []
        )
        for path in filter(self.allows, [*paths, *last]):
            if os.path.isfile(path):
                return self._read(path)
            self.probes[path] = None
        if not self.allows(paths[0 if quoted else -1]):
            hint = "only files in the program's own folder and in the microcode library may be included"
            raise FatalError("include", f"{name} is outside the permitted folders", hint)
        searched = ", ".join(dict.fromkeys(folder or "." for folder in folders))
        raise FatalError("include", f"cannot find {name}", f"looked in {searched}; add a folder with -I")

    def allows(self, path: str) -> bool:
        if self.sandbox is None:
            return True
        real = os.path.realpath(path)
        return any(os.path.commonpath([real, root]) == root for root in self.sandbox)

    def _read(self, path: str) -> SourceFile:
        real = os.path.realpath(path)
        if real not in self._files:
            try:
                self._files[real] = SourceFile(path, read_source(path))
            except UsageError as error:
                raise FatalError("include", str(error), "an included file must be readable text") from None
            self._bytes += len(self._files[real].text)
            if self._bytes > limits.TOTAL_BYTES:
                raise limit(f"more than {limits.TOTAL_BYTES:,} bytes of included source", "include less")
        self.probes[path] = self._files[real].text
        self.read[self._files[real].name] = None
        return self._files[real]
