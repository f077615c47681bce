"""Listing what was handed in. Archives are read where they lie, so no name in one ever becomes a path."""

import bz2
import gzip
import io
import lzma
import os
import stat
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from npemu.errors import UsageError
from npemu.words import size

Parts = tuple[str, ...]

_ARCHIVES = (".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz", ".7z", ".rar")
# An archive's first bytes say its kind. Its name may not: `tar czf lab1.tar` and `tar cf lab1.tgz` both work.
_COMPRESSED: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_ZIP, _UNREADABLE = (b"PK\3\4", b"PK\5\6"), (b"7z\xbc\xaf", b"Rar!")
_LITTER = ("__macosx", "__pycache__", "thumbs.db", "desktop.ini")
_DAMAGE = (OSError, ValueError, RuntimeError, OverflowError, zlib.error, lzma.LZMAError)
MOST_ARCHIVES_DEEP, MOST_FOLDERS_DEEP = 3, 40
_LONGEST_NAME, _CHUNK_BYTES = 255, 1 << 20


class RefusedError(UsageError):
    """What was handed in is damaged, or past a limit."""


@dataclass(frozen=True)
class Entry:
    """A file or folder. Its `path` starts at what the user named, and an archive is a folder in it."""

    path: Parts
    size: int = 0
    time: float = 0
    open: Callable[[], IO[bytes]] | None = None
    """None for a folder, a link, or a fault."""
    link: Parts | None = None
    fault: str = ""
    """Why it cannot be read. It is worth telling even if the entry is no graded file."""
    packed: bool = False
    is_folder: bool = False
    counted: bool = False
    """Its size was paid for when its archive was decompressed as a whole."""

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def is_archive(self) -> bool:
        return self.open is not None and self.name.lower().endswith(_ARCHIVES)

    def read(self, most: int) -> bytes:
        if self.open is None:
            kind = (
                "not an ordinary file" if self.link is None else "a link to something outside the submission"
            )
            raise RefusedError(self.fault or f"is {kind}")
        if self.size > most:
            raise RefusedError(f"is larger than the limit of {most:,} bytes")
        with _damage_refused(), self.open() as file:
            return file.read(self.size)  # an archive may understate it


@dataclass
class Allowance:
    """How much may be unpacked."""

    most_files: int
    most_bytes: int
    files: int = 0
    bytes: int = 0

    def spend(self, files: int, count: int) -> None:
        self.files, self.bytes = self.files + files, self.bytes + count
        if self.files > self.most_files:
            raise RefusedError(f"holds more than the limit of {self.most_files:,} files")
        if self.bytes > self.most_bytes:
            raise RefusedError(f"unpacks to more than the limit of {size(self.most_bytes)}")


for_a_student = partial(Allowance, 5_000, 64 << 20)
for_a_class = partial(Allowance, 200_000, 1 << 30)


def file_entry(path: Path, parts: Parts) -> Entry:
    status = path.stat()
    opener = (lambda: path.open("rb")) if stat.S_ISREG(status.st_mode) else None
    return Entry(parts, status.st_size, status.st_mtime, opener)


def list_folder(root: Path) -> list[Entry]:
    """Everything in it but litter. Links are not followed, and archives not opened."""
    entries, allowance, real = list[Entry](), for_a_class(), os.path.realpath(root)
    waiting: list[Parts] = [()]
    while waiting:
        parts = waiting.pop()
        try:
            with os.scandir(root.joinpath(*parts)) as scan:
                found = [
                    _on_disk(each, (*parts, each.name), real) for each in scan if not _is_litter(each.name)
                ]
        except OSError as error:
            if not parts:
                raise RefusedError(f"cannot be read: {error.strerror}") from None
            found = [Entry(parts, fault=f"cannot be read: {error.strerror}")]
        allowance.spend(len(found), 0)
        entries += found
        waiting += [entry.path for entry in found if entry.is_folder and len(entry.path) < MOST_FOLDERS_DEEP]
    return sorted(entries, key=lambda entry: entry.path)


def _on_disk(found: os.DirEntry[str], parts: Parts, root: str) -> Entry:
    if found.is_symlink():
        return Entry(parts, link=Path(os.path.relpath(os.path.realpath(found), root)).parts)
    return Entry(parts, is_folder=True) if found.is_dir() else file_entry(Path(found), parts)


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.endswith("~") or name.lower() in _LITTER


def list_archive(archive: Entry, allowance: Allowance, stack: ExitStack) -> list[Entry]:
    """Its entries, which can be read until the stack closes. Those that are archives are not opened."""
    if archive.open is None or not archive.size:
        raise RefusedError("is empty")
    with _damage_refused():
        file = stack.enter_context(archive.open())
        start = file.read(8)
        file.seek(0)
        if start.startswith(_UNREADABLE):
            raise RefusedError("is a kind of archive that npemu cannot open; unpack it")
        expand = next((opener for mark, opener in _COMPRESSED.items() if start.startswith(mark)), None)
        if expand:
            file = _spooled(expand(file), allowance, stack)
        elif archive.packed:  # going back in a compressed stream means starting it again
            file = _spooled(file, replace(allowance, bytes=0), stack)
        entries = []
        for entry in (_in_zip if start.startswith(_ZIP) else _in_tar)(file, archive.path):
            allowance.spend(1, 0)
            inner = entry.path[len(archive.path) :]
            if entry.fault or inner and not any(map(_is_litter, inner)):
                entries.append(replace(entry, counted=bool(expand)))
    return sorted(entries, key=lambda entry: entry.path)


def unpack(entries: Iterable[Entry], stack: ExitStack) -> list[Entry]:
    """One student's entries, with each archive's in its place. One that is refused stays, with its fault."""
    allowance = for_a_student()

    def opened(found: list[Entry], depth: int) -> Iterator[Entry]:
        packed = [entry for entry in found if entry.packed]
        unpaid = sum(entry.size for entry in packed if not (depth and entry.counted))
        allowance.spend(0 if depth else len(packed), unpaid)
        for entry in found:
            if not entry.is_archive:
                yield entry
                continue
            try:
                if depth == MOST_ARCHIVES_DEEP:
                    raise RefusedError(
                        f"is inside more than the limit of {MOST_ARCHIVES_DEEP - 1} other archives"
                    )
                if entry.size > allowance.most_bytes:
                    raise RefusedError(f"is larger than the limit of {size(allowance.most_bytes)}")
                yield from list(opened(list_archive(entry, allowance, stack), depth + 1))
            except RefusedError as error:
                yield Entry(entry.path, fault=str(error))

    return list(opened(list(entries), 0))


def _spooled(stream: IO[bytes], allowance: Allowance, stack: ExitStack) -> IO[bytes]:
    """A copy that can be read in any order. A student's fits in memory, and then needs no descriptor."""
    is_small = allowance.most_bytes <= for_a_student().most_bytes
    copy: IO[bytes] = io.BytesIO() if is_small else TemporaryFile()  # noqa: SIM115
    stack.enter_context(copy)
    while chunk := stream.read(_CHUNK_BYTES):
        allowance.spend(0, len(chunk))
        copy.write(chunk)
    copy.seek(0)
    return copy


def _in_zip(file: IO[bytes], base: Parts) -> Iterator[Entry]:
    archive = zipfile.ZipFile(file)
    for member in archive.infolist():
        when = time.mktime((*member.date_time, 0, 0, -1))
        is_folder, is_link = member.filename.endswith(("/", "\\")), stat.S_ISLNK(member.external_attr >> 16)
        opener = None if is_folder or is_link else partial(_open_zipped, archive, member)
        yield _member(base, _zipped_name(member), member.file_size, when, opener, is_folder, is_link)


def _zipped_name(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 without the flag that says so, which would garble a student's name."""
    with suppress(UnicodeError):
        if not member.flag_bits & 0x800:
            return member.filename.encode("cp437").decode()
    return member.filename


def _open_zipped(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1:
        raise RefusedError("is protected by a password")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # zipfile bounds no other
        raise RefusedError("is compressed in a way that npemu does not read; unpack it")
    return archive.open(member)


def _in_tar(file: IO[bytes], base: Parts) -> Iterator[Entry]:
    archive = tarfile.TarFile(fileobj=file)
    for member in archive:
        opener: Any = partial(archive.extractfile, member) if member.isfile() else None
        is_link = member.issym() or member.islnk()
        yield _member(base, member.name, member.size, member.mtime, opener, member.isdir(), is_link)


def _member(
    base: Parts,
    name: str,
    count: int,
    when: float,
    opener: Callable[[], IO[bytes]] | None,
    is_folder: bool,
    is_link: bool,
) -> Entry:
    parts = tuple(part for part in name.replace("\\", "/").split("/") if part not in ("", "."))
    if len(parts) > MOST_FOLDERS_DEEP or any(len(part) > _LONGEST_NAME for part in parts):
        start = (part[:_LONGEST_NAME] for part in parts[:2])
        return Entry((*base, *start), fault="has a path that is too long, and was left out")
    if ".." in parts:
        return Entry(
            (*base, *parts[: parts.index("..")], name[:_LONGEST_NAME]),
            fault="leads out of its archive, and was left out",
        )
    return Entry((*base, *parts), count, when, opener, () if is_link else None, "", True, is_folder)


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except (EOFError, zipfile.BadZipFile, tarfile.TarError):
        raise RefusedError("cannot be read: it is damaged, or was cut short") from None
    except _DAMAGE as error:
        raise RefusedError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None
