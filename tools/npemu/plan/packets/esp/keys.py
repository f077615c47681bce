"""The rounds' tables, with each association's keys in them, where microcode/packets/esp/keys.uc looks."""

from collections.abc import Iterator
from dataclasses import replace

from npemu.ciphers.modes.hmac import CbcWithMac
from npemu.emulator.job import Load
from npemu.plan.buffers import SHARED_TIERS
from npemu.plan.contents import Contents
from npemu.plan.layout import Layout, TableCopy, take_copies
from npemu.plan.memory import AddressSpace
from npemu.plan.packets.esp.associations import Association, Gateway
from npemu.plan.placement import Placed


def cipher_key(gateway: Gateway, association: Association) -> bytes:
    return association.key[: len(association.key) - gateway.suite.salt_bytes]


class KeyLayout(Layout):
    """A bulk run's layout, in which what each flow would have belongs to each association."""

    def __init__(self, bulk: Layout, gateway: Gateway, space: AddressSpace) -> None:
        count = len(gateway.associations)
        self.request, self.buffers, self.make_copies = bulk.request, bulk.buffers, False
        self._gateway, self.space = gateway, space
        self.placement = [replace(p, copies=count) if p.shared_by == "flow" else p for p in bulk.placement]
        self.bases, self.message_base, self._waiting = {"main": {}}, {"main": 0}, {}
        self._local_used = self._lay_out_local("main")
        for turn, placed in enumerate(self.placement):
            if placed.tier in SHARED_TIERS:
                self.bases["main"][placed.table] = take_copies(space, placed, turn)
        size = sum(placed.bytes for placed in self.copied_tables())
        self._homes = [space.take("keys", "sram", size, turn) if size else 0 for turn in range(count)]

    def slot_defines(self) -> dict[str, int]:
        """The threads' slots for a table lie end to end."""
        return {f"SLOTS_OF_{each.table}": self.bases["main"][each.table][0] for each in self.copied_tables()}

    def record_words(self) -> list[list[int]]:
        """For each association: where its tables wait to be copied, and each that is read in place."""
        in_place = [self.bases["main"][each.table] for each in self.placement if each.shared_by == "flow"]
        return [list(words) for words in zip(self._homes, *in_place, strict=True)]

    def table_loads(self, contents: Contents) -> Iterator[Load]:
        associations = self._gateway.associations
        for copy in self.table_copies():
            yield Load(
                copy.space, copy.address, self._stored(contents, copy.placed, associations[0]), copy.me
            )
        for number, (each, home) in enumerate(zip(associations, self._homes, strict=True)):
            yield Load("sram", home, b"".join(self._stored(contents, p, each) for p in self.copied_tables()))
            for placed in self.placement:
                if placed.shared_by == "flow" and placed.tier != "registers":
                    address = self.bases["main"][placed.table][number]
                    yield Load(placed.tier, address, self._stored(contents, placed, each))

    def _own_copies(self, number: int, rank: int) -> Iterator[TableCopy]:
        """No slot is filled before its thread has a packet."""
        yield from ()

    def _stored(self, contents: Contents, placed: Placed, association: Association) -> bytes:
        mode = self.request.mode
        if isinstance(mode, CbcWithMac) and placed.table == mode.table.name:
            return mode.hmac.table_contents(association.mac_key)
        return contents.stored(placed, cipher_key(self._gateway, association))
