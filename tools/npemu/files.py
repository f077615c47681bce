"""Reading users' files however they were saved, and writing them whole or not at all.

Every failure is a `UsageError` that names the path.
"""

import errno
import io
import math
import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from npemu.errors import UsageError

StrPath = str | os.PathLike[str]
Contents = bytes | Iterator[bytes]  # a large file may come in pieces

_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "cp1252", "latin_1"]
_MOST_LINKS = 40
_MOST_TEXT_BYTES = 1 << 28
_CHUNK_BYTES = 1 << 20


def read_bytes(path: StrPath, *, most: int | None = None) -> bytes:
    """The whole of a file, pipe or device. More than `most` bytes are refused, even if they never end."""
    if path == "-" and not os.path.lexists(path):
        raise UsageError("cannot read -: there is no such file; for standard input, write /dev/stdin")
    with _explained("read", path), open(path, "rb") as file:
        if most is None:
            return file.read()
        size = os.fstat(file.fileno()).st_size
        data = io.BytesIO()
        while size <= most and (chunk := file.read(_CHUNK_BYTES)):
            size = max(size, data.tell() + data.write(chunk))
        if size > most:
            _fail(errno.EFBIG, f"it is larger than {most:,} bytes")
        return data.getvalue()


def read_text(path: StrPath) -> str:
    """A text file in UTF-8, UTF-16 or Latin-1, with no byte order mark and with `\\n` ending its lines."""
    return decode_text(read_bytes(path, most=_MOST_TEXT_BYTES), path)


def decode_text(data: bytes, path: StrPath) -> str:
    """The same for a file's bytes. An error names it by `path`."""
    from charset_normalizer import from_bytes

    # Source code is full of punctuation, so no reading is too unlike prose to be right.
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    # They come likeliest first, but the library thinks too little of UTF-8 with a zero-width space in it.
    found = max(readings, key=lambda each: each.encoding == "utf_8" and b"\0" not in data, default=None)
    if found is None or "\0" in (text := str(found)):
        raise UsageError(f"cannot read {_shown(path)}: it is not a text file")
    return text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def files_in(path: StrPath) -> list[str]:
    """A folder's own files by name, less the hidden ones. Any other path stands for itself."""
    if not os.path.isdir(path):
        return [os.fspath(path)]
    with _explained("read", path), os.scandir(path) as entries:
        found = sorted(entry.path for entry in entries if entry.is_file() and not entry.name.startswith("."))
    if not found:
        raise UsageError(f"the folder {_shown(path)} holds no file; hidden files and folders do not count")
    return found


def write_whole(path: StrPath, data: Contents) -> None:
    """Replace a file in one step, keeping its mode and any link to it. Pipes and devices are written to."""
    with _explained("write", path):
        _write_all({_file_path(path): data})


def write_folder(path: StrPath, files: Mapping[str, bytes]) -> None:
    """Put all these files, by relative name, in a folder, or none. Its other files stay."""
    folder = Path(path)
    with _explained("write", path):
        _check_folder(folder)
        if folder.exists():
            _update_folder(folder, files)
        else:
            _create_folder(folder, files)


def check_writable(path: StrPath, *, folder: bool = False) -> None:
    """Refuse now, before a long run, a path that `write_whole` (or `write_folder`) would refuse later."""
    with _explained("write", path):
        if folder:
            _check_folder(Path(path))
        else:
            _check_file(_file_path(path))


def _shown(path: StrPath) -> str:
    text = os.fspath(path)
    return text if text and text.isprintable() else repr(text)


@contextmanager
def _explained(verb: str, path: StrPath) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:  # ValueError: a NUL in the name
        reason = getattr(error, "strerror", None) or str(error)
        reason = "it is a folder" if isinstance(error, IsADirectoryError) else reason[:1].lower() + reason[1:]
        raise UsageError(f"cannot {verb} {_shown(path)}: {reason}") from error


def _fail(code: int, reason: str | None = None) -> None:
    raise OSError(code, reason or os.strerror(code))


def _file_path(path: StrPath) -> Path:
    if os.fspath(path).endswith("/"):  # Path would drop the slash
        _fail(errno.EISDIR)
    return Path(path)


def _own_descriptor(path: Path) -> int | None:
    """The descriptor behind /dev/stdout or /dev/fd/N. Replacing its file would cut off the shell's `>>`."""
    descriptors = os.path.realpath("/dev/fd")
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == descriptors:
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def _is_stream(path: Path) -> bool:
    return _own_descriptor(path) is not None or (path.exists() and not path.is_file())


def _check_parent(path: Path) -> None:
    parent = Path(os.path.realpath(path)).parent
    if not parent.is_dir():
        _fail(errno.ENOENT, f"there is no folder {_shown(parent)}")
    if not os.access(parent, os.W_OK | os.X_OK):
        _fail(errno.EACCES, f"the folder {_shown(parent)} is not writable")


def _check_file(path: Path) -> None:
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        _check_parent(path)
        return
    if stat.S_ISDIR(mode):
        _fail(errno.EISDIR)
    if _own_descriptor(path) is None and not os.access(path, os.W_OK):
        _fail(errno.EACCES)
    if not _is_stream(path):
        _check_parent(path)


def _check_folder(folder: Path) -> None:
    if not folder.exists():
        _check_parent(folder)
    elif not folder.is_dir():
        _fail(errno.ENOTDIR, "it is a file, and a folder is needed")
    elif not os.access(folder, os.W_OK | os.X_OK):
        _fail(errno.EACCES)


def _draft_beside(target: Path) -> Path:
    return target.with_name(f".npemu-{os.urandom(6).hex()}.tmp")


def _pieces(data: Contents) -> Iterator[bytes]:
    return data if isinstance(data, Iterator) else iter([data])


def _write_draft(draft: Path, target: Path, data: Contents) -> None:
    with open(draft, "xb") as file:
        if target.exists():
            old = target.stat()
            if os.geteuid() == 0:
                os.fchown(file.fileno(), old.st_uid, old.st_gid)
            os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
        file.writelines(_pieces(data))
        file.flush()
        os.fsync(file.fileno())


def _write_stream(path: Path, data: Contents) -> None:
    descriptor = _own_descriptor(path)
    with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
        stream.writelines(_pieces(data))


def _write_all(files: Mapping[Path, Contents]) -> None:
    """Nothing is replaced until every file's new contents are safe on disk."""
    for path in files:
        _check_file(path)
    drafts: dict[Path, Path] = {}
    try:
        for path, data in files.items():
            if _is_stream(path):
                _write_stream(path, data)
            else:
                target = Path(os.path.realpath(path))
                draft = _draft_beside(target)
                drafts[draft] = target
                _write_draft(draft, target, data)
        for draft, target in drafts.items():
            draft.replace(target)
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)


def _update_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    paths = {folder / name: data for name, data in files.items()}
    for path in paths:
        with _explained("write", path):
            path.parent.mkdir(parents=True, exist_ok=True)
            _check_file(path)
    _write_all(paths)


def _create_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    target = Path(os.path.realpath(folder))
    draft = _draft_beside(target)
    try:
        draft.mkdir()
        for name, data in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            _write_draft(draft / name, target / name, data)
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
