"""What the optional instructions mean for a plan: which tables go through the S-box cache, and #defines."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from npemu.ciphers import Algorithm
from npemu.ciphers.algorithm import ROUND_KEYS
from npemu.machine import Machine
from npemu.plan.memory import round_up
from npemu.plan.placement import SIDES, Placed

PAGE = 1024  # bytes that one sbox instruction can index, and that one line of the cache holds
_SWITCHES = ("stock_rotates", "rotate", "rotate_xor", "mulmod", "xbox")


class SboxPolicy:
    """Decides which tables the sbox instruction reads.

    A miss stalls the whole ME, where an ordinary read only puts one thread to sleep. So the cache takes
    only tables that will stay in it: as many as its lines hold, in the algorithm's order.
    """

    def __init__(self, algorithm: Algorithm, machine: Machine, threads: int, more_flows: bool) -> None:
        self._extensions = machine.extensions
        self._rewritten = {table.name for table in algorithm.tables if table.scope == "flow"}
        self._threads, self._more_flows = threads, more_flows
        self._left_out: dict[str, list[str]] = {}  # the tables that the cache does not take, by reason

    def cache(self, placement: Sequence[Placed], scratch_top: int, scratch_free: int) -> list[Placed]:
        """The placement, with the cached tables marked. Each copy of those must start a page."""
        if not (self._extensions.sbox and self._extensions.sbox_cache):
            return list(placement)
        chosen = list(placement)
        for at, placed in enumerate(placement):
            if placed.table == ROUND_KEYS or placed.tier == "local":
                continue
            trial = [*chosen[:at], _cached(placed), *chosen[at + 1 :]]
            reason = self._objection(placed, self._lines(trial))
            if not reason and _scratch_bytes(trial, scratch_top) > scratch_free:
                reason = "scratch has no room to align it to 1 KB"
            if reason:
                self._left_out.setdefault(reason, []).append(placed.table)
            else:
                chosen = trial
        return chosen

    def reads(self, placed: Placed, bases: Mapping[str, Sequence[int]]) -> bool:
        if placed.tier != "local" or placed.table == ROUND_KEYS:
            return placed.cached
        aligned = all(base % PAGE == 0 for base in bases[placed.table])
        return self._extensions.sbox and placed.stride == 4 and aligned

    def defines(self, placement: Sequence[Placed], bases: Mapping[str, Sequence[int]]) -> dict[str, int]:
        """What microcode/lib needs to know of the machine's instructions."""
        defines = {f"HAS_{name.upper()}": getattr(self._extensions, name) for name in _SWITCHES}
        defines["_CACHE_USED"] = any(placed.cached for placed in placement)
        for placed in placement:
            defines[f"SBOX_{placed.table}"] = self.reads(placed, bases)
            if self.reads(placed, bases):
                first, *others = bases[placed.table]
                defines[f"_PAGE_{placed.table}"] = -1 if others else first // PAGE
                defines[f"_STORED_{placed.table}"] = placed.table in self._rewritten
        return defines

    def notes(self, placement: Sequence[Placed]) -> Iterator[str]:
        if cached := [placed.table for placed in placement if placed.cached]:
            yield f"The S-box cache holds {', '.join(cached)}."
        for reason, tables in self._left_out.items():
            yield f"The S-box cache does not hold {', '.join(tables)}: {reason}."

    def _lines(self, placement: Sequence[Placed]) -> int:
        """How many lines the cached tables take, on the ME of a pair that needs more."""
        return max(
            sum(
                round_up(placed.bytes, PAGE) // PAGE * (self._threads if placed.private else 1)
                for placed in placement
                if placed.cached and placed.is_read_by(side)
            )
            for side in SIDES
        )

    def _objection(self, placed: Placed, lines: int) -> str | None:
        if placed.table in self._rewritten:
            return "every look-up in a table that is rewritten would miss"
        if placed.stride < 4:
            return "sbox cannot read packed bytes"
        if placed.private and self._more_flows:
            return "each new flow would have to fill it again"
        if lines > self._extensions.sbox_cache_tables:
            each = ", as each thread has its own copy" if placed.private and self._threads > 1 else ""
            return f"it has too few lines (extensions.sbox_cache_tables){each}"
        return None


def alignment(placed: Placed) -> int:
    return PAGE if placed.cached else 1


def _cached(placed: Placed) -> Placed:
    """The cache picks the word out of RDRAM's eight bytes, so entries need no padding there."""
    if placed.stride > 4:
        placed = replace(placed, bytes=round_up(4 * placed.entries, placed.stride), stride=4, packed=True)
    return replace(placed, cached=True)


def _scratch_bytes(placement: Sequence[Placed], start: int) -> int:
    top = start
    for placed in placement:
        for _ in range(placed.copies if placed.tier == "scratch" else 0):
            top = round_up(top, alignment(placed)) + placed.bytes
    return top - start
