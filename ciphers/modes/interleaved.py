"""`--mode icbc`: a message is dealt to many independent chains, an Iblock at a time."""

import hashlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from npemu.ciphers.modes.base import Flow, Mode, Piece
from npemu.ciphers.modes.plain import Cbc, Stream
from npemu.ciphers.reference import Parameters, advance_counter

if TYPE_CHECKING:
    from npemu.ciphers.algorithm import Algorithm


class _Interleaved(Mode):
    """Each chain runs the plain mode that a subclass names after this class."""

    name, divisible, interleaved = "icbc", True, True
    options = ("decrypt", "key", "keys", "iv", "no_pad", "key_setup", "chains", "iblock")

    @property
    def why_serial(self) -> None:
        return None

    def piece_count(self, length: int) -> int:
        return min(self.chains, -(-length // self._iblock(length)))

    def pieces(self, flow: Flow, length: int) -> list[Piece]:
        """A piece is a chain, whose bytes are not adjacent. An empty flow keeps one empty chain."""
        iblock = self._iblock(length)
        whole_turns, rest = divmod(length, self.chains * iblock)
        return [
            Piece(chain * iblock, whole_turns * iblock + min(iblock, max(0, rest - chain * iblock)), key, iv)
            for chain, (key, iv) in enumerate(self._starts(flow, max(1, self.piece_count(length))))
        ]

    def expected(self, flow: Flow) -> Iterator[bytes]:
        message, output, size = flow.data + flow.padding, bytearray(flow.length), self._iblock(flow.length)
        for chain in self.pieces(flow, flow.length):
            starts = range(chain.offset, flow.length, self.chains * size)
            result = self.answer(chain.key, chain.iv, b"".join(message[at : at + size] for at in starts))
            for turn, at in enumerate(starts):
                output[at : at + size] = result[turn * size : (turn + 1) * size]
        yield bytes(memoryview(output)[: self.text_bytes(flow)])

    def _iblock(self, length: int) -> int:
        if isinstance(self.iblock, int):
            return self.iblock
        return max(1, -(-length // (self.block * self.chains))) * self.block

    def _starts(self, flow: Flow, count: int) -> list[tuple[bytes, bytes]]:
        """The key and IV of each of the first chains."""
        raise NotImplementedError


class InterleavedCbc(_Interleaved, Cbc):
    def _starts(self, flow: Flow, count: int) -> list[tuple[bytes, bytes]]:
        """Given only one IV, chain 0 uses it, and chain j the encryption of IV + j."""
        ivs, block = flow.iv, self.block
        if len(ivs) < count * block:
            self.require_reference(
                f"derive the chains' IVs with; give --iv all {self.chains} of them, end to end"
            )
            counters = b"".join(advance_counter(ivs, chain) for chain in range(1, count))
            ivs += self.ask_reference(Parameters(flow.key, b"", "ecb", False, self.rounds, block), counters)
        return [(flow.key, ivs[chain * block : (chain + 1) * block]) for chain in range(count)]


class InterleavedStream(_Interleaved, Stream):
    """Each chain is a generator. There is no IV to tell them apart, so all but the first get a new key."""

    derives_keys = True

    @classmethod
    def suits(cls, algorithm: "Algorithm") -> bool:
        return super().suits(algorithm) and not algorithm.iv_bytes

    def _starts(self, flow: Flow, count: int) -> list[tuple[bytes, bytes]]:
        derived = (hashlib.shake_256(flow.key + n.to_bytes(4)).digest(len(flow.key)) for n in range(1, count))
        return [(key, flow.iv) for key in (flow.key, *derived)]
