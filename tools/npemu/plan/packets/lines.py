"""What the readers of `--routes` and `--sa` share: the walk over a file's lines, and what makes a network."""

import re
from collections.abc import Callable
from ipaddress import IPv4Address

from npemu.errors import UsageError
from npemu.files import StrPath, read_text
from npemu.plan.packets.routes import ADDRESS_BITS

_ERROR_CELL = re.compile(r"""[\s"]*(#(?:N/A\b|NAME\?|(?:VALUE|REF|DIV/0|NUM|NULL|SPILL|CALC)!))""")


class BadLine(Exception):
    """What is wrong with a line. `read_lines` adds its place."""


def read_lines(path: StrPath, comment: re.Pattern[str], read: Callable[[str, int], None]) -> None:
    """Call `read` with each line, less its comment, and the line's number."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            read(comment.sub(_no_error_cell, line), number)
        except BadLine as fault:
            raise UsageError(f"{path}:{number}: {fault}") from None


def _no_error_cell(comment: re.Match[str]) -> str:
    """A spreadsheet's #N/A looks like a comment, and would take the rest of its row with it."""
    if cell := _ERROR_CELL.match(comment[0]):
        raise BadLine(f"it has {cell[1]}, which a spreadsheet writes for a formula that failed")
    return ""


def prefix_of(address: int, length: int) -> int:
    """A network's leading bits. The rest must be zero."""
    prefix = address >> ADDRESS_BITS - length
    if prefix << ADDRESS_BITS - length != address:
        network = shown(prefix, length)
        raise BadLine(
            f"{IPv4Address(address)}/{length} has bits set past its length; its network is {network}"
        )
    return prefix


def host_length(address: int) -> int:
    """The length of an address written without one. If it ends in .0, a network was probably meant."""
    if not address & 0xFF:
        text = IPv4Address(address)
        raise BadLine(f"{text} has no length; write it as in {text}/24, or {text}/32 for one host")
    return ADDRESS_BITS


def shown(prefix: int, length: int) -> str:
    return f"{IPv4Address(prefix << ADDRESS_BITS - length)}/{length}"
