"""Images in files: the versioned container, and bare words.

A container is one line, `npemu-image VERSION CRC32`, and then a JSON object with the image's fields.
"""

import json
import os
import zlib
from dataclasses import astuple, fields
from typing import Any

from npemu.asm.diagnostics import Diagnostic, Expansion, Source
from npemu.asm.image import Block, Data, Image, SourceMap, Symbol
from npemu.errors import UsageError
from npemu.files import StrPath, read_bytes, write_whole

_MAGIC, _VERSION = b"npemu-image ", 1
_WORD_BYTES, _MOST_WORDS, _MOST_BYTES = 5, 8192, 64 << 20


def to_record(image: Image) -> dict[str, Any]:
    record = {field.name: getattr(image, field.name) for field in fields(image) if field.name != "compiled"}
    return record | {"labels": list(image.labels.items()), "warnings": [*map(astuple, image.warnings)]}


def from_record(record: dict[str, Any]) -> Image:
    def symbols(rows: list[Any]) -> tuple[Symbol, ...]:
        return tuple(Symbol(a, b, c, tuple(map(tuple, ranges)), d, e) for a, b, c, ranges, d, e in rows)

    return Image(
        words=tuple(record["words"]),
        name=record["name"],
        contexts=record["contexts"],
        nn_self=record["nn_self"],
        labels=dict(record["labels"]),
        registers=symbols(record["registers"]),
        signals=symbols(record["signals"]),
        blocks=tuple(Block(*row) for row in record["blocks"]),
        data=tuple(Data(space, address, tuple(words)) for space, address, words in record["data"]),
        warnings=tuple(map(diagnostic_from_row, record["warnings"])),
        files=tuple(record["files"]),
        source_map=SourceMap(*(tuple(map(tuple, table)) for table in record["source_map"])),
    )


def diagnostic_from_row(row: list[Any]) -> Diagnostic:
    severity, code, message, (file, line, column, text, chain), hint = row
    source = Source(file, line, column, text, tuple(Expansion(*call) for call in chain))
    return Diagnostic(severity, code, message, source, hint)


def seal(record: object) -> bytes:
    body = json.dumps(record, separators=(",", ":")).encode() + b"\n"
    return b"%s%d %08x\n%s" % (_MAGIC, _VERSION, zlib.crc32(body), body)


def unseal(data: bytes) -> Any:
    """The record in a container. A `ValueError` says what is wrong with it."""
    header, _, body = data.replace(b"\r\n", b"\n").partition(b"\n")  # git on Windows takes it for text
    if not header.startswith(_MAGIC):
        raise ValueError("it is not an npemu image; for a file of bare words, use --raw")
    version, _, checksum = header.removeprefix(_MAGIC).partition(b" ")
    if version != b"%d" % _VERSION and version.isdigit() and len(version) < 9:
        raise ValueError(
            f"it is in image format {int(version)}, and this npemu reads {_VERSION}; assemble it again"
        )
    if version != b"%d" % _VERSION or checksum != b"%08x" % zlib.crc32(body):
        raise ValueError("it is damaged (its checksum is wrong); assemble it again")
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise ValueError("it is damaged (its contents are not JSON)") from None


def _checked(record: Any) -> Image:
    from npemu.asm.image_schema import damage

    if found := damage(record):
        raise ValueError(f"it is damaged ({found})")
    return from_record(record)


def _from_raw(data: bytes, name: str) -> Image:
    if data.startswith(_MAGIC):
        raise ValueError("it is an npemu image, not bare words; leave out --raw")
    if len(data) % _WORD_BYTES:
        raise ValueError(f"its {len(data)} bytes are not a whole number of {_WORD_BYTES}-byte words")
    return Image(
        tuple(int.from_bytes(data[at : at + _WORD_BYTES]) for at in range(0, len(data), _WORD_BYTES)), name
    )


def is_image(path: StrPath) -> bool:
    """Whether this is a regular file that starts as a container does."""
    try:
        if not os.path.isfile(path):
            return False
        with open(path, "rb") as file:
            return file.read(len(_MAGIC)) == _MAGIC
    except OSError:
        return False


def load_image(path: StrPath, raw: bool = False) -> Image:
    """Read a container, or with `raw` bare words of five bytes, most significant first."""
    name = os.fspath(path)
    data = read_bytes(name, most=_MOST_WORDS * _WORD_BYTES * 64 if raw else _MOST_BYTES)
    try:
        image = _from_raw(data, name) if raw else _checked(unseal(data))
        if len(image.words) > _MOST_WORDS:
            raise ValueError(
                f"it has {len(image.words)} words, and no control store holds more than {_MOST_WORDS}"
            )
    except ValueError as error:
        raise UsageError(f"cannot load {name}: {error}") from None
    return image


def save_image(image: Image, path: StrPath, raw: bool = False) -> None:
    """Write a container, or with `raw` bare words, which lose the modes, initial data and names."""
    words = b"".join(word.to_bytes(_WORD_BYTES) for word in image.words)
    write_whole(path, words if raw else seal(to_record(image)))
