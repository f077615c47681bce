"""What the tables hold for each flow's key, as the bytes that a tier stores."""

import struct
from functools import lru_cache

from npemu.ciphers import Algorithm, Setup
from npemu.ciphers.algorithm import PAIR_MODES, ROUND_KEYS
from npemu.errors import UsageError
from npemu.plan.placement import Demand, Placed
from npemu.plan.workload import Workload, round_count

_LAYOUTS = {1: "B", 4: "I", 8: "I4x"}  # an entry by its stride; RDRAM's 8 bytes have it in the first word


class Contents:
    """Runs the key schedule, and packs what it gives."""

    def __init__(self, algorithm: Algorithm, workload: Workload, first_key: bytes) -> None:
        self._algorithm, self._workload = algorithm, workload
        self._first_key = first_key
        rounds = round_count(algorithm, workload)
        # Flows are loaded one by one, and the schedules of thousands would be too large to keep.
        self._schedule = lru_cache(maxsize=2)(
            lambda key: algorithm.expand(Setup(key, workload.inverse, rounds))
        )

    def demands(self) -> list[Demand]:
        """The look-up tables in the algorithm's order, and then the round keys."""
        per_flow = self._workload.keys == "per-flow" or (
            self._workload.stream and self._workload.mode == "icbc"
        )
        spread = {*self._algorithm.hints.spread_tables, *self._workload.private_tables}
        demands = [
            Demand(
                table.name,
                table.entries,
                table.entry_bytes,
                private=table.scope == "flow" or (table.scope == "key" and per_flow) or table.name in spread,
                rewritten=table.scope == "flow",
                side=table.side if self._workload.parallel in PAIR_MODES else "main",
            )
            for table in self._algorithm.tables
        ]
        if words := len(self._schedule(self._first_key).get(ROUND_KEYS, ())):
            if self._algorithm.kind == "hash":
                raise UsageError(f"{self._algorithm.name} is a hash, so its schedule may not return K")
            demands.append(Demand(ROUND_KEYS, words, 4, private=per_flow))
        return demands

    def stored(self, placed: Placed, key: bytes | None = None) -> bytes:
        """One copy of a table. A table that is not private needs no key."""
        entries = self._schedule(key or self._first_key).get(placed.table, ())
        layout = _LAYOUTS[placed.stride]
        try:
            data = struct.pack(f">{layout * placed.entries}", *entries)
        except struct.error as error:
            raise UsageError(
                f"the schedule of {self._algorithm.name} must give {placed.entries} entries of "
                f"{placed.table} for every key, each an unsigned integer that fits ({error})"
            ) from error
        return data.ljust(placed.bytes, b"\0")
