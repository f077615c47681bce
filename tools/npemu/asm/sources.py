"""Where source files may come from, and reading them. A cache hit needs no more than this."""

import os
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path

from npemu.asm import limits
from npemu.errors import UsageError
from npemu.files import read_bytes, read_text
from npemu.native import microcode_path

LIBRARY = os.path.realpath(microcode_path())


def read_source(path: str) -> str:
    if os.path.isfile(path) and os.path.getsize(path) > limits.FILE_BYTES:
        raise UsageError(f"cannot read {path}: it is larger than the limit of {limits.FILE_BYTES:,} bytes")
    if os.path.exists(path) and (Path(path).is_char_device() or Path(path).is_block_device()):
        raise UsageError(f"cannot read {path}: it is a device, not a source file")
    text = read_text(path)
    if len(text) > limits.FILE_BYTES:  # from a pipe
        raise UsageError(f"cannot read {path}: it is larger than the limit of {limits.FILE_BYTES:,} bytes")
    return text


def fingerprint(path: str) -> str | None:
    """A digest of a file's bytes, or None if there is no such file."""
    return sha256(read_bytes(path, most=limits.FILE_BYTES)).hexdigest() if os.path.isfile(path) else None


class Sources:
    """The include path. `probes` has the fingerprint of each path that was tried."""

    def __init__(self, include_dirs: Sequence[str], sandbox: Sequence[str] | None) -> None:
        self.folders = [*include_dirs, LIBRARY]
        self.sandbox = None if sandbox is None else [*map(os.path.realpath, sandbox), LIBRARY]
        self.probes: dict[str, str | None] = {}

    def allows(self, path: str) -> bool:
        if self.sandbox is None:
            return True
        real = os.path.realpath(path)
        return any(os.path.commonpath([real, root]) == root for root in self.sandbox)

    def unchanged(self, probes: Mapping[str, str | None]) -> bool:
        return all(self.allows(path) and fingerprint(path) == digest for path, digest in probes.items())
