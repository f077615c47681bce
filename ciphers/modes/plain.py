"""The modes that neither interleave nor authenticate."""

from collections.abc import Callable, Iterator
from typing import ClassVar

from npemu.ciphers import kinds
from npemu.ciphers.modes.base import Flaw, Flow, Mode
from npemu.ciphers.padding import block_padding, block_padding_length, hash_padding
from npemu.ciphers.reference import advance_counter

PART = 1 << 20  # bytes that a block cipher's reference gets at a time, which spares a copy of a large message


class Stream(Mode):
    kind, macro = kinds.STREAM, "_MODE_STREAM"


class Ctr(Mode):
    name, kind, macro, chaining, divisible = "ctr", kinds.BLOCK, "_MODE_CTR", "ctr", True

    def iv_at(self, flow: Flow, offset: int) -> bytes:
        return advance_counter(flow.iv, offset // self.block)

    def expected(self, flow: Flow) -> Iterator[bytes]:
        for start in range(0, len(flow.data), PART):
            yield self.answer(flow.key, self.iv_at(flow, start), flow.data[start : start + PART])


class _WholeBlocks(Mode):
    """ECB and CBC, which pad what they encrypt, and decrypt with the inverse cipher."""

    kind, divisible = kinds.BLOCK, True

    @property
    def inverse(self) -> bool:
        return self.decrypt

    def length_rule(self, length: int) -> str | None:
        if self.pad and self.decrypt and (length % self.block or not length):
            return f"ciphertext is one or more {self.block}-byte blocks"
        if not self.pad and length % self.block:
            needs = "ciphertext is" if self.decrypt else "--no-pad needs"
            return f"{needs} a whole number of {self.block}-byte blocks"
        return None

    def flow(self, data: bytes, key: bytes, iv: bytes) -> Flow:
        pads = self.pad and not self.decrypt
        return Flow(data, block_padding(len(data), self.block) if pads else b"", key, iv)

    def must_encrypt_to_generate(self, size: int) -> bool:
        return self.decrypt and self.pad

    def text_bytes(self, flow: Flow) -> int:
        return flow.length

    def output(self, flow: Flow, read: Callable[[int, int], bytes]) -> bytes | Flaw:
        if not (self.decrypt and self.pad):
            return read(0, flow.length)
        count = block_padding_length(read(flow.length - self.block, self.block))
        return read(0, flow.length - count) if count else Flaw.PADDING

    def expected(self, flow: Flow) -> Iterator[bytes]:
        iv = flow.iv
        for start in range(0, flow.length, PART):
            part = flow.data[start : start + PART] + (flow.padding if start + PART >= flow.length else b"")
            yield (result := self.answer(flow.key, iv, part))
            iv = (part if self.decrypt else result)[-self.block :] if self.uses_iv else iv


class Ecb(_WholeBlocks):
    name, macro, chaining, uses_iv = "ecb", "_MODE_ECB", "ecb", False


class Cbc(_WholeBlocks):
    name, macro, chaining = "cbc", "_MODE_CBC", "cbc"

    @property
    def why_serial(self) -> str | None:
        return (
            None if self.decrypt else "CBC encryption, as each block needs the ciphertext of the one before"
        )

    def iv_at(self, flow: Flow, offset: int) -> bytes:
        return flow.data[offset - self.block : offset] if offset else flow.iv


class Hash(Mode):
    kind, macro = kinds.HASH, "_MODE_HASH"
    options: ClassVar[tuple[str, ...]] = ("iv",)

    @property
    def workspace(self) -> int:
        return self.block

    @property
    def trailer_bytes(self) -> int:
        return self.algorithm.digest_bytes

    def title(self, key_bytes: int) -> str:
        return f"{self.algorithm.title or self.algorithm.name.upper()} hash"

    def flow(self, data: bytes, key: bytes, iv: bytes) -> Flow:
        return Flow(data, hash_padding(len(data), self.block, self.algorithm.byte_order), key, iv)

    def text_bytes(self, flow: Flow) -> int:
        return 0

    def output(self, flow: Flow, read: Callable[[int, int], bytes]) -> bytes:
        return read(0, self.trailer_bytes)
