"""HMAC (RFC 2104): of a message, with `--mode hmac`, or of a ciphertext, with `--mac`."""

import hashlib
from collections.abc import Iterator

from npemu.ciphers.modes.base import Flow, Mode, ModeTable
from npemu.ciphers.modes.plain import Cbc, Ctr, Ecb, Hash, Stream
from npemu.ciphers.modes.tagged import Tagged
from npemu.ciphers.padding import hash_padding
from npemu.ciphers.reference import CryptoPP


class Hmac(Hash):
    name, macro, options, authenticated = "hmac", "_MODE_HMAC", ("key", "keys", "iv"), True

    @property
    def _library_name(self) -> str | None:
        """Crypto++ can stop a hash after one block. A user's reference gives only finished digests."""
        reference = self.algorithm.reference
        return reference.name if isinstance(reference, CryptoPP) else None

    @property
    def table(self) -> ModeTable:
        half = -(-self.algorithm.digest_bytes // 8) * 8 if self._library_name else self.block
        return ModeTable("PADS", entries=2 * half // 4, entry_bytes=4)

    def table_contents(self, key: bytes) -> bytes:
        """The states after the two keyed blocks, or else the blocks, as the hash's words."""
        from npemu.ciphers import cryptopp

        halves = self._keyed_blocks(key)
        if name := self._library_name:
            halves = [cryptopp.first_state(name, block) for block in halves]
        data = b"".join(half.ljust(2 * self.table.entries, b"\0") for half in halves)
        words = (
            int.from_bytes(data[at : at + 4], self.algorithm.byte_order) for at in range(0, len(data), 4)
        )
        return b"".join(word.to_bytes(4) for word in words)

    def title(self, key_bytes: int) -> str:
        return f"HMAC-{self.algorithm.title or self.algorithm.name.upper()}"

    def defines(self) -> dict[str, int]:
        return {
            "_HMAC_WORDS": self.algorithm.digest_bytes // 4,
            "_HMAC_BLOCK": self.block,
            "_HMAC_LITTLE_ENDIAN": self.algorithm.byte_order == "little",
            "_PAD_STATES": self._library_name is not None,
        }

    def flow(self, data: bytes, key: bytes, iv: bytes) -> Flow:
        """Each hash has had a keyed block. The tail is the outer's last, with a gap for the inner digest."""
        block, digest, order = self.block, self.algorithm.digest_bytes, self.algorithm.byte_order
        outer = bytes(digest) + hash_padding(block + digest, block, order)
        return Flow(data, hash_padding(block + len(data), block, order), key, iv, tail=outer)

    def answer(self, key: bytes, iv: bytes, data: bytes) -> bytes:
        from npemu.ciphers import cryptopp

        if name := self._library_name:
            return cryptopp.hmac(name, key, data)
        inner, outer = self._keyed_blocks(key)
        return self._digest(outer + self._digest(inner + data))

    def _digest(self, data: bytes) -> bytes:
        return super().answer(b"", b"", data)

    def _keyed_blocks(self, key: bytes) -> list[bytes]:
        if len(key) > self.block:
            self.require_reference(f"shorten the HMAC's key with; give one of up to {self.block} bytes")
            key = self._digest(key)
        return [bytes(byte ^ pad for byte in key.ljust(self.block, b"\0")) for pad in (0x36, 0x5C)]


class _WithMac(Tagged):
    """The mode that a subclass names after this class, and then an HMAC of its ciphertext."""

    options = ("decrypt", "key", "keys", "iv", "no_pad", "mac", "mac_key")

    @property
    def hmac(self) -> Hmac:
        assert self.mac is not None
        return Hmac(algorithm=self.mac, rounds=self.mac.usual_rounds(0))

    @property
    def tag_bytes(self) -> int:
        return self.hmac.trailer_bytes

    @property
    def workspace(self) -> int:
        return self.hmac.workspace

    @property
    def table(self) -> ModeTable:
        return self.hmac.table._replace(follows_key=self.mac_key is None)

    @property
    def reference_title(self) -> str | None:
        titles = [super().reference_title, self.hmac.reference_title]
        return " and ".join(dict.fromkeys(map(str, titles))) if all(titles) else None

    def table_contents(self, key: bytes) -> bytes:
        return self.hmac.table_contents(self._mac_key(key))

    def title(self, key_bytes: int) -> str:
        return f"{super().title(key_bytes)} with {self.hmac.title(0)}"

    def defines(self) -> dict[str, int]:
        return super().defines() | self.hmac.defines() | {"_MAC": 1}

    def expected(self, flow: Flow) -> Iterator[bytes]:
        yield (text := b"".join(super().expected(flow)))
        self.hmac.require_reference("make a tag with; give --in")
        ciphertext = flow.data if self.decrypt else text
        yield self.trailer(flow, self.hmac.answer(self._mac_key(flow.key), b"", ciphertext))

    def _mac_key(self, key: bytes) -> bytes:
        return (
            hashlib.shake_256(b"mac" + key).digest(self.tag_bytes) if self.mac_key is None else self.mac_key
        )


class CbcWithMac(_WithMac, Cbc):
    pass


class EcbWithMac(_WithMac, Ecb):
    pass


class CtrWithMac(_WithMac, Ctr):
    pass


class StreamWithMac(_WithMac, Stream):
    pass


WITH_MAC: dict[type[Mode], type[Mode]] = {
    Cbc: CbcWithMac,
    Ecb: EcbWithMac,
    Ctr: CtrWithMac,
    Stream: StreamWithMac,
}
