"""Finding the file that an #include names."""

import os

from npemu.asm import limits
from npemu.asm.preprocess.lexer import SourceFile
from npemu.asm.report import FatalError, limit
from npemu.asm.sources import LIBRARY, Sources, fingerprint, read_source
from npemu.errors import UsageError

_STANDARD = os.path.join(LIBRARY, "include")  # stdmac.uc


def extends_library(file: SourceFile, earlier: SourceFile) -> bool:
    """Whether this is our stdmac.uc after the kernels' library, whose macros of the same name do less."""
    in_library = os.path.realpath(earlier.name).startswith(LIBRARY + os.sep)
    return in_library and os.path.dirname(file.name) == _STANDARD


class Includes:
    def __init__(self, sources: Sources) -> None:
        self.read: dict[str, None] = {}  # the files that the current program has included
        self._sources = sources
        self._files: dict[str, SourceFile] = {}
        self._bytes = 0

    def find(self, name: str, quoted: bool, includer: str, program: str) -> SourceFile:
        """Our standard headers come last of all, so that a user's own of the same name wins."""
        sources, beside = self._sources, os.path.dirname(includer)
        folders = [beside, *sources.folders] if quoted else [*sources.folders, beside]
        last = [os.path.dirname(program), _STANDARD] if name in os.listdir(_STANDARD) else []
        paths = [os.path.join(folder, name.replace("\\", "/")) for folder in (*folders, *last)]
        for path in filter(sources.allows, paths):
            if os.path.isfile(path):
                return self._read(path)
            sources.probes[path] = None
        if not sources.allows(paths[folders.index(beside)]):
            hint = "only files in the program's own folder and in the microcode library may be included"
            raise FatalError("include", f"{name} is outside the permitted folders", hint)
        searched = ", ".join(dict.fromkeys(folder or "." for folder in folders))
        raise FatalError("include", f"cannot find {name}", f"looked in {searched}; add a folder with -I")

    def _read(self, path: str) -> SourceFile:
        real = os.path.realpath(path)
        try:
            if path not in self._sources.probes:
                self._sources.probes[path] = fingerprint(path)
            if real not in self._files:
                self._files[real] = SourceFile(path, read_source(path))
                self._bytes += len(self._files[real].text)
        except UsageError as error:
            raise FatalError("include", str(error), "an included file must be readable text") from None
        if self._bytes > limits.TOTAL_BYTES:
            raise limit(f"more than {limits.TOTAL_BYTES:,} bytes of included source", "include less")
        self.read[self._files[real].name] = None
        return self._files[real]
