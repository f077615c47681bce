"""Reading `--routes`: a prefix and where it leads, on each line. docs/forward.md has the format."""

import re
from collections import defaultdict
from itertools import count
from typing import NamedTuple

from npemu.errors import UsageError
from npemu.files import StrPath
from npemu.plan.packets.lines import BadLine, host_length, prefix_of, read_lines, shown
from npemu.plan.packets.routes import ADDRESS_BITS, PORTS, Routes

_SEPARATORS = re.compile(r"""->|=>|:\s|[\s,;|="'\u200b]+""")
_COMMENT = re.compile(r"(#|//|!).*")
_ADDRESS = re.compile(r"(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})", re.ASCII)
_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?", re.ASCII)
_DISCARDS = {"blackhole", "unreachable", "prohibit", "drop", "discard", "null0"}
_LEADS = {"ip", "route", "add"}  # of a command that adds a route
_LINKS = {"via", "dev", "port", "gw", "nexthop"}
_EXAMPLE = "write a prefix and a port, as in 10.0.0.0/8 1"

Hop = int | str | None  # a port, the name or address of a neighbour, or nowhere


class _Route(NamedTuple):
    metric: int
    hop: Hop
    line: int


def read_routes(path: StrPath) -> Routes:
    found: dict[tuple[int, int], _Route] = {}

    def read(line: str, number: int) -> None:
        words = [word for word in _SEPARATORS.split(line.lower()) if word]
        if words and (found or not _is_heading(words)):
            _add(found, words, number)

    read_lines(path, _COMMENT, read)
    if all(route.hop is None for route in found.values()):
        raise UsageError(f"{path} has no routes that lead anywhere; {_EXAMPLE}")
    numbered = _number_hops(path, list(found.values()))
    ports: dict[int, dict[int, int | None]] = defaultdict(dict)
    for (length, prefix), route in sorted(found.items()):
        ports[length][prefix] = numbered[route.hop]
    return Routes(ports)


def _is_heading(words: list[str]) -> bool:
    """A title, or the names of the columns. A route with a slip in it must not pass for one."""
    return not any(word == "default" or re.search(r"\d\.\d+\.\d|\d/\d+$|::", word) for word in words)


def _is_prefix(word: str) -> bool:
    return "/" in word and bool(_ADDRESS.match(word))


def _add(found: dict[tuple[int, int], _Route], words: list[str], line: int) -> None:
    while len(words) > 1 and words[0] in _LEADS:
        words = words[1:]
    if len(words) > 1 and "/" not in words[0] and _is_prefix(words[1]):  # the columns are the other way round
        words = [words[1], words[0], *words[2:]]
    discards = len(words) > 1 and words[0] in _DISCARDS
    length, prefix, rest = _prefix(words[discards:])
    metric = rest[rest.index("metric") + 1] if "metric" in rest[:-1] else "0"
    route = _Route(_whole(metric, "a metric", (1 << 32) - 1), None if discards else _hop(rest), line)
    other = found.setdefault((length, prefix), route)
    if route.metric < other.metric:
        found[length, prefix] = route
    elif route.metric == other.metric and route.hop != other.hop:
        raise BadLine(f"line {other.line} sends {shown(prefix, length)} somewhere else; keep one of them")


def _prefix(words: list[str]) -> tuple[int, int, list[str]]:
    """Its length, its leading bits, and the words that follow it."""
    first, *rest = words
    text, slash, extent = ("0.0.0.0/0" if first == "default" else first).partition("/")
    address = _address(text)
    if not slash and _starts_with_extent(rest):
        extent, *rest = rest
    elif not slash:
        extent = str(host_length(address))
    length = _mask_length(extent) if _ADDRESS.fullmatch(extent) else _whole(extent, "a prefix length", 32)
    if length is None:
        raise BadLine(f"{extent} is not a netmask, as its ones do not all come first")
    return length, prefix_of(address, length), rest


def _starts_with_extent(words: list[str]) -> bool:
    """Whether a netmask or a length has a column of its own. A number alone is the port."""
    if words and _ADDRESS.fullmatch(words[0]):
        return words[0].startswith("255.") or _mask_length(words[0]) is not None
    return len(words) > 1 and bool(_NUMBER.fullmatch(words[0]))


def _address(text: str) -> int:
    match = _ADDRESS.fullmatch(text)
    if not match or max(octets := [int(each) for each in match.groups()]) > 255:
        why = "only IPv4 is forwarded" if text.count(":") > 1 else _EXAMPLE
        raise BadLine(f"{text[:50]!r} is not an IPv4 address; {why}")
    return int.from_bytes(octets)


def _mask_length(text: str) -> int | None:
    host = _address(text) ^ 0xFFFF_FFFF
    return None if host & host + 1 else ADDRESS_BITS - host.bit_length()


def _whole(text: str, what: str, most: int) -> int:
    if not _NUMBER.fullmatch(text) or not 0 <= float(text) <= most or float(text) % 1:
        raise BadLine(f"{what} must be 0 to {most:,}, not {text[:50]!r}")
    return int(float(text))


def _hop(words: list[str]) -> Hop:
    """The port, if there is one, as in `10.0.0.1 3`; or else the first name or address."""
    named = [word for word in words if word not in _LINKS] or ["0"]
    ports = [word for word in named[:2] if _NUMBER.fullmatch(word)]
    if ports and (ports[0] == named[0] or _ADDRESS.fullmatch(named[0])):
        return _whole(ports[0], "a port", PORTS - 1)
    if _is_prefix(named[0]):
        raise BadLine(f"{named[0][:50]!r} is a second prefix; give each route a line of its own")
    return None if named[0] in _DISCARDS else named[0]


def _number_hops(path: StrPath, routes: list[_Route]) -> dict[Hop, int | None]:
    """Each neighbour gets the lowest port that is free, in the order of the file."""
    ports: dict[Hop, int | None] = {each.hop: each.hop for each in routes if not isinstance(each.hop, str)}
    free = (port for port in count() if port not in ports)
    for route in sorted(routes, key=lambda each: each.line):
        if route.hop not in ports:
            ports[route.hop] = port = next(free)
            if port >= PORTS:
                raise UsageError(f"{path}:{route.line}: no port is left for this next hop; there are {PORTS}")
    return ports
