"""What a bare program left behind: its registers and the memory that was asked for."""

from collections.abc import Sequence

from npemu.render.terminal.page import LABEL_WIDTH, Page
from npemu.result import Dump, NamedDump, Register, Returned
from npemu.words import numbered

DUMP_ROW = 16
Values = tuple[tuple[str, int], ...]


def show_registers(page: Page, registers: Sequence[Register]) -> None:
    """Threads that ended with the same values are shown once."""
    by_thread: dict[tuple[int, int | None], list[tuple[str, int]]] = {}
    for register in registers:
        # One name stands for a transfer register's read side and its write side.
        name = f"{register.name} out" if register.space.endswith("_out") else register.name
        by_thread.setdefault((register.me, register.thread), []).append((name, register.value))
    threads: dict[tuple[int, Values], list[int]] = {}
    for (me, thread), values in by_thread.items():
        threads.setdefault((me, tuple(values)), []).extend([] if thread is None else [thread])
    mes: dict[tuple[tuple[int, ...], Values], list[int]] = {}
    for (me, shared), alike in threads.items():
        mes.setdefault((tuple(alike), shared), []).append(me)

    for index, ((numbers, shared), engines) in enumerate(mes.items()):
        if index == 0:
            page.line()
        whose = numbered("thread", numbers) if numbers else "shared by all threads"
        page.row("" if index else "Registers", (f"{numbered('ME', engines)}, {whose}", "dim"))
        _show_values(page, shared)


def _show_values(page: Page, values: Values) -> None:
    name_width = max(len(name) for name, _ in values)
    cells = [f"{name:<{name_width}} 0x{value:08x} {_decimal(value)}" for name, value in values]
    width = max(map(len, cells)) + 3
    across = max(1, (page.width - LABEL_WIDTH + 3) // width)
    for start in range(0, len(cells), across):
        page.row("", "".join(cell.ljust(width) for cell in cells[start : start + across]))


def _decimal(value: int) -> str:
    """A word just below 2^32 is most likely a small negative number."""
    return f"({value - (1 << 32) if value >> 16 == 0xFFFF else value})"


def show_returns(page: Page, returns: Sequence[Returned]) -> None:
    """Threads that returned the same value are shown together."""
    threads: dict[tuple[int, int], list[int]] = {}
    for each in returns:
        threads.setdefault((each.value, each.me), []).append(each.thread)
    mes: dict[tuple[int, tuple[int, ...]], list[int]] = {}
    for (value, me), alike in threads.items():
        mes.setdefault((value, tuple(alike)), []).append(me)
    for index, ((value, numbers), engines) in enumerate(mes.items()):
        if index == 0:
            page.line()
        where = f"  {numbered('ME', engines)}, {numbered('thread', numbers)}"
        page.row(
            "" if index else "Returned", (str(value), "bold"), f" (0x{value % (1 << 32):08x})", (where, "dim")
        )


def show_dumps(page: Page, dumps: Sequence[Dump]) -> None:
    for dump in dumps:
        page.line()
        data = bytes.fromhex(dump.hex)
        where = f"{dump.name} in {dump.tier}" if isinstance(dump, NamedDump) else dump.tier
        page.paragraph(
            "Dump",
            "",
            (f"{where}, {len(data):,} bytes, as big-endian words: the first byte is on the left", "dim"),
        )
        for start in range(0, len(data), DUMP_ROW):
            row = data[start : start + DUMP_ROW]
            text = "".join(chr(byte) if 32 <= byte < 127 else "." for byte in row)
            page.row("", (f"{dump.address + start:08x}  ", "dim"), f"{row.hex(' ', -4):<37}", (text, "dim"))
