"""What the tables hold for each flow's key, as the bytes that a tier stores."""

import struct
from functools import lru_cache

from npemu.ciphers import Algorithm, Setup
from npemu.ciphers.algorithm import ROUND_KEYS
from npemu.errors import UsageError
from npemu.plan.placement import Demand, Placed
from npemu.plan.request import Request

_LAYOUTS = {1: "B", 4: "I", 8: "I4x"}  # an entry by its stride; RDRAM's 8 bytes have it in the first word


def contents_for(request: Request, kernel: Algorithm) -> "Contents":
    return request.once(id(kernel), lambda: Contents(request, kernel))


class Contents:
    """Runs a kernel's key schedule, and packs what it gives."""

    def __init__(self, request: Request, kernel: Algorithm) -> None:
        mode = request.mode
        self._kernel, self._mode = kernel, mode
        # Flows are loaded one by one, and the schedules of thousands would be too large to keep.
        self._schedule = lru_cache(maxsize=2)(
            lambda key: kernel.expand(Setup(key, mode.inverse, mode.rounds))
        )
        per_flow = request.workload.keys == "per-flow" or mode.derives_keys
        private = ("flow", "key") if per_flow else ("flow",)
        self.demands = [  # the look-up tables in the algorithm's order, then the mode's, then the round keys
            Demand(
                table.name,
                table.entries,
                table.entry_bytes,
                private=table.scope in private or table.name in request.workload.private_tables,
                rewritten=table.scope == "flow",
                side=table.side if request.form.paired else "main",
            )
            for table in kernel.tables
        ]
        if own := mode.table:
            if any(demand.name == own.name for demand in self.demands):
                raise UsageError(
                    f"this mode has a table called {own.name}, so {kernel.name}'s needs another name"
                )
            private_copy = per_flow and own.follows_key
            self.demands.append(Demand(own.name, own.entries, own.entry_bytes, private_copy, indexed=False))
        words = len(self._schedule(request.flows[0].key).get(ROUND_KEYS, ()))
        self.round_keys = Demand(ROUND_KEYS, words, 4, per_flow, indexed=False) if words else None
        if self.round_keys:
            if not kernel.traits.is_cipher:
                raise UsageError(f"{kernel.name} is {kernel.traits.title}, so its schedule may not return K")
            self.demands.append(self.round_keys)

    def stored(self, placed: Placed, key: bytes) -> bytes:
        """One copy of a table."""
        if self._mode.table and placed.table == self._mode.table.name:
            return self._mode.table_contents(key)
        entries = self._schedule(key).get(placed.table, ())
        layout = _LAYOUTS[placed.stride]
        try:
            data = struct.pack(f">{layout * placed.entries}", *entries)
        except struct.error as error:
            raise UsageError(
                f"the schedule of {self._kernel.name} must give {placed.entries} entries of "
                f"{placed.table} for every key, each an unsigned integer that fits ({error})"
            ) from error
        return data.ljust(placed.bytes, b"\0")
