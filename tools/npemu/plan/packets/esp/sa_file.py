"""Reading `--sa`: an association on each line. docs/esp.md has the format.

Any word of the file may be a key, so no message repeats one unless it has the shape of an address or a name.
"""

import csv
import re
from collections.abc import Callable, Iterator
from ipaddress import IPv4Address, IPv4Network
from typing import Any

from npemu.errors import UsageError
from npemu.files import StrPath
from npemu.plan.packets.esp.associations import (
    ANY,
    LAST_SEQUENCE,
    LAST_SPI,
    MOST_ASSOCIATIONS,
    Association,
    Gateway,
    asked_suite,
)
from npemu.plan.packets.esp.suites import NAMES, Suite, suite_named
from npemu.plan.packets.lines import BadLine, host_length, prefix_of, read_lines
from npemu.values import hexadecimal

_SPELLINGS = {  # without case, spaces, hyphens and underscores
    "spi": "spi",
    "key": "key enckey encryptionkey cipherkey",
    "mac_key": "mackey authkey authenticationkey hmackey integritykey",
    "source": "source src",
    "destination": "destination dst dest",
    "tunnel_source": "tunnelsource tunnelsrc outersource outersrc",
    "tunnel_destination": "tunneldestination tunneldst outerdestination outerdst",
    "sequence": "sequence seq",
    "suite": "suite",
    "name": "name id comment comments note notes remark remarks description",
}
_FIELDS = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_ADDRESSES = {  # what they are on a line that names nothing, by how many it has
    0: (),
    1: ("destination",),
    2: ("source", "destination"),
    4: ("source", "destination", "tunnel_source", "tunnel_destination"),
}
_COMMENT = re.compile(r"""^\s*"?(#|//).*|\s(#|//).*""")
_WORD = re.compile(r"""[^\s,;|="'\u200b\u2018\u2019\u201c\u201d]+""")
_LIKE_A_KEY = re.compile(r"([0-9a-f]:?){16}", re.IGNORECASE)
_LIKE_AN_ADDRESS = re.compile(r"\d{1,3}(\.\d{1,3}){1,4}(/[\d.]{1,15})?|any|\*", re.IGNORECASE)
_EXAMPLE = "write an SPI, the keys and a destination, as in 0x1001 KEY MAC-KEY 10.1.0.0/16"

Row = dict[str, str]  # by field


def read_associations(path: StrPath, suite_name: str | None = None) -> Gateway:
    """`suite_name` is that of --suite, which the file must then agree with."""
    reader = _Reader(None if suite_name is None else asked_suite(suite_name))
    read_lines(path, _COMMENT, reader.read)
    if reader.suite is None or not reader.found:
        raise UsageError(f"{path} has no associations; {_EXAMPLE}")
    return Gateway(reader.suite, tuple(reader.found))


class _Reader:
    def __init__(self, suite: Suite | None) -> None:
        self.suite, self.suite_from = suite, "--suite"
        self.found: list[Association] = []
        self.lines: dict[int, int] = {}  # by SPI
        self.columns: list[str | None] = []  # if a heading has named them
        self.separator = ""

    def read(self, line: str, number: int) -> None:
        words = _WORD.findall(line)
        if not any(map(str.isalnum, "".join(words))):  # empty, or a rule
            return None
        if not _LIKE_A_KEY.search(line) and not words[0][0].isdigit():
            if "spi" in map(_field, words) and not any(word[0].isdigit() for word in words):
                return self._read_heading(line)
            if not self.found and not self.columns and _field(words[0]) != "spi":  # a title
                return None
        if self.columns:
            return self._add(self._by_column(line), number)
        return self._add(dict(_by_name(words)) if _field(words[0]) else _by_place(words), number)

    def _read_heading(self, line: str) -> None:
        self.separator = next((mark for mark in ",;\t|" if mark in line), "")
        cells = self._cells(line)
        self.columns = [_known_field(cell) if cell else None for cell in cells]
        _once_each([name for name in self.columns if name])

    def _cells(self, line: str) -> list[str]:
        if not self.separator:
            return _WORD.findall(line)
        try:
            cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        except csv.Error:
            raise BadLine("this line cannot be split into cells") from None
        return [" ".join(cell.replace("\u200b", "").split()).strip("'") for cell in cells]

    def _by_column(self, line: str) -> Row:
        cells = self._cells(line)
        named = [(name, cell) for name, cell in zip(self.columns, cells, strict=False) if name]
        if any(cells[len(self.columns) :]):
            raise BadLine(f"it has {len(cells)} cells, and the heading names {len(self.columns)}")
        if not self.separator and set(self.columns[len(cells) :]) - {"name"}:
            raise BadLine(f"it has {len(cells)} of {len(self.columns)} cells; write - for one that is empty")
        return {name: cell for name, cell in named if cell not in ("", "-")}

    def _add(self, row: Row, number: int) -> None:
        if len(self.found) == MOST_ASSOCIATIONS:
            raise BadLine(f"a gateway takes at most {MOST_ASSOCIATIONS:,} associations")
        suite = self._agree_on_suite(row.pop("suite", None), number)
        association = _association(row, suite)
        if (first := self.lines.setdefault(association.spi, number)) != number:
            raise BadLine(f"line {first} has the same SPI")
        if self.found and len(association.key) != len(self.found[0].key):
            lengths = f"{len(association.key)} bytes, and that of line {min(self.lines.values())}"
            raise BadLine(f"its key has {lengths} has {len(self.found[0].key)}; a run takes one length")
        self.found.append(association)

    def _agree_on_suite(self, name: str | None, number: int) -> Suite:
        own = suite_named(name) if name else self.suite or asked_suite(None)
        if own is None:
            raise BadLine(f"its suite must be one of {', '.join(NAMES)}")
        if self.suite is None:
            self.suite, self.suite_from = own, f"line {number}"
        if own.name != self.suite.name or not set(own.key_sizes) & set(self.suite.key_sizes):
            mine, theirs = (each.title(each.key_sizes[0]) for each in (own, self.suite))
            raise BadLine(f"its suite is {mine}, but {self.suite_from} has {theirs}; a run takes one suite")
        return min(own, self.suite, key=lambda each: len(each.key_sizes))


def _field(word: str) -> str | None:
    return _FIELDS.get(re.sub(r"[\s_:-]|\([^()]*\)", "", word.lower()))


def _known_field(word: str) -> str:
    if name := _field(word):
        return name
    is_name = re.fullmatch(r"[a-z][a-z _-]{0,24}", word, re.IGNORECASE) and re.search("[g-z]", word.lower())
    names = ", ".join(name.replace("_", "-") for name in _SPELLINGS)
    raise BadLine(f"{repr(word) if is_name else 'a word'} is not the name of a field; they are {names}")


def _once_each(names: list[str]) -> None:
    if twice := next((name for name in names if name != "name" and names.count(name) > 1), None):
        raise BadLine(f"it has more than one {twice.replace('_', '-')}")


def _by_name(words: list[str]) -> Iterator[tuple[str, str]]:
    names = [_known_field(word) for word in words[::2]]
    _once_each(names)
    if len(words) % 2:
        raise BadLine(f"its {names[-1].replace('_', '-')} has no value")
    return zip(names, words[1::2], strict=True)


def _by_place(words: list[str]) -> Row:
    """After the SPI, a word's shape says whether it is a suite, an address or a key."""
    spi, *rest = words
    suites = [word for word in rest if suite_named(word)]
    addresses = [word for word in rest if _LIKE_AN_ADDRESS.fullmatch(word)]
    keys = [word for word in rest if not suite_named(word) and not _LIKE_AN_ADDRESS.fullmatch(word)]
    if len(suites) > 1 or len(keys) > 2 or len(addresses) not in _ADDRESSES:
        raise BadLine(f"its words are not those of an association; {_EXAMPLE}, or name the columns")
    names = ["spi", *["suite"] * len(suites), *["key", "mac_key"][: len(keys)], *_ADDRESSES[len(addresses)]]
    return dict(zip(names, [spi, *suites, *keys, *addresses], strict=True))


def _association(row: Row, suite: Suite) -> Association:
    for name in ["spi", "key", *["mac_key"] * bool(suite.mac)]:
        if name not in row:
            raise BadLine(f"it has no {name.replace('_', '-')}, which {suite.name} needs")
    if "mac_key" in row and not suite.mac:
        raise BadLine(f"it has a mac-key, but the one key of {suite.name} also authenticates")
    values = {}
    for name in (name for name in _PARSERS if name in row):
        try:
            values[name] = _PARSERS[name](row[name])
        except BadLine as fault:
            raise BadLine(f"its {name.replace('_', '-')} {fault}") from None
    if len(values["key"]) not in suite.key_sizes:
        raise BadLine(f"its key has {len(values['key'])} bytes, but {suite.key_rule}")
    return Association(**values)


def _number(text: str, low: int, high: int) -> int:
    """Eight digits that start with a zero are nearly always hex, so they are not taken for decimal."""
    value = -1
    if re.fullmatch(r"0x[0-9a-f]{1,16}", text.lower()):
        value = int(text, 16)
    elif found := re.fullmatch(r"\+?(0|[1-9][0-9]{0,9})(\.0*)?", text):
        value = int(found[1])
    if not low <= value <= high:
        raise BadLine(f"must be {low} to {high:#x}: plain digits for decimal, or 0x and then hex")
    return value


def _key(text: str) -> bytes:
    try:
        if key := bytes.fromhex(hexadecimal(text)):
            return key
    except ValueError:
        pass
    raise BadLine("must be hex digits, two for each byte")


def _network(text: str) -> IPv4Network:
    if text.lower() in ("any", "*"):
        return ANY
    shown = f", not {text}" if _LIKE_AN_ADDRESS.fullmatch(text) else ""
    try:
        network = IPv4Network(text, strict=False)
    except ValueError:
        raise BadLine(f"must be an IPv4 network, such as 10.1.0.0/16{shown}") from None
    address, slash, _ = text.partition("/")
    number = int(IPv4Address(address))
    prefix_of(number, network.prefixlen if slash else host_length(number))
    return network


def _address(text: str) -> IPv4Address:
    try:
        return IPv4Address(text)
    except ValueError:
        raise BadLine("must be one IPv4 address, such as 192.0.2.1") from None


_PARSERS: dict[str, Callable[[str], Any]] = {
    "spi": lambda text: _number(text, 1, LAST_SPI),
    "key": _key,
    "mac_key": _key,
    "source": _network,
    "destination": _network,
    "tunnel_source": _address,
    "tunnel_destination": _address,
    "sequence": lambda text: _number(text, 0, LAST_SEQUENCE),
}
