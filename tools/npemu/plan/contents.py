"""What the tables hold for each flow's key, as the bytes that a tier stores."""

import struct
from collections.abc import Sequence
from functools import lru_cache

from npemu.ciphers import Algorithm, Setup
from npemu.ciphers.algorithm import ROUND_KEYS, Schedule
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
        self._schedule = lru_cache(maxsize=2)(self._expand)
        per_flow = request.workload.keys == "per-flow" or mode.derives_keys
        private = ("flow", "key") if per_flow else ("flow",)
        self.demands = [  # in the order in which they are placed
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
        self._own = {each.name: each.words for each in kernel.hints.data}
        self.demands += [
            Demand(each.name, len(each.words), 4, each.private, indexed=False) for each in kernel.hints.data
        ]
        self.mac_names: dict[str, str] = {}  # the image's name for each table of --mac's hash
        self._mac_tables: dict[str, Sequence[int]] = {}
        if mode.mac:
            self._add_tables_of(mode.mac)
        if own := mode.table:
            if self._has(own.name):
                raise UsageError(
                    f"this mode has a table called {own.name}, so {kernel.name}'s needs another name"
                )
            self.demands.append(
                Demand(own.name, own.entries, own.entry_bytes, per_flow and own.follows_key, indexed=False)
            )
        words = len(self._schedule(request.flows[0].key).get(ROUND_KEYS, ()))
        self.round_keys = Demand(ROUND_KEYS, words, 4, per_flow, indexed=False) if words else None
        if self.round_keys:
            self.demands.append(self.round_keys)

    def stored(self, placed: Placed, key: bytes) -> bytes:
        """One copy of a table."""
        if self._mode.table and placed.table == self._mode.table.name:
            return self._mode.table_contents(key)
        given = self._own.get(placed.table) or self._mac_tables.get(placed.table)
        entries = given or self._schedule(key).get(placed.table, ())
        try:
            data = struct.pack(f">{_LAYOUTS[placed.stride] * placed.entries}", *entries)
        except struct.error as error:
            owner = self._mode.mac if placed.table in self._mac_tables and self._mode.mac else self._kernel
            raise UsageError(
                f"the schedule of {owner.name} must give {placed.entries} entries of "
                f"{placed.table} for every key, each an unsigned integer that fits ({error})"
            ) from error
        return data.ljust(placed.bytes, b"\0")

    def _expand(self, key: bytes) -> Schedule:
        keyed = self._kernel.traits.is_cipher  # an HMAC's key is no business of the hash
        return self._kernel.expand(Setup(key if keyed else b"", self._mode.inverse, self._mode.rounds))

    def _has(self, name: str) -> bool:
        return any(demand.name == name for demand in self.demands)

    def _add_tables_of(self, mac: Algorithm) -> None:
        """One that has the name of a table of the cipher gets "mac" in front."""
        schedule = mac.expand(Setup(b"", False, mac.usual_rounds(0)))
        for table in mac.tables:
            name = table.name
            while self._has(name):
                name = f"mac{name}"
            self.mac_names[table.name], self._mac_tables[name] = name, schedule[table.name]
            self.demands.append(Demand(name, table.entries, table.entry_bytes, private=False))
