"""Ciphers whose ciphertext is followed by a tag, which decryption checks on the chip."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from npemu.ciphers import ghash, kinds
from npemu.ciphers.modes.base import Flaw, Flow, Mode, ModeTable
from npemu.ciphers.reference import CryptoPP, Parameters

_VERDICT_BYTES = 4  # after decrypting, the chip writes a word that is 1 if the tag was right


class Tagged(Mode):
    """microcode/lib/tag.uc is the chip's side of this."""

    authenticated = True

    @property
    def tag_bytes(self) -> int:
        raise NotImplementedError

    @property
    def trailer_bytes(self) -> int:
        return _VERDICT_BYTES if self.decrypt else self.tag_bytes

    def defines(self) -> dict[str, int]:
        return {"_CHECK_TAG": self.decrypt}

    def length_rule(self, length: int) -> str | None:
        if not self.decrypt:
            return super().length_rule(length)
        if length < self.tag_bytes:
            return f"the tag that ends a ciphertext takes {self.tag_bytes}"
        rule = super().length_rule(length - self.tag_bytes)
        return rule and f"{rule}, and then a tag of {self.tag_bytes} bytes"

    def flow(self, data: bytes, key: bytes, iv: bytes) -> Flow:
        if not self.decrypt:
            return super().flow(data, key, iv)
        return replace(super().flow(data[: -self.tag_bytes], key, iv), tail=data[-self.tag_bytes :])

    def must_encrypt_to_generate(self, size: int) -> bool:
        return self.decrypt and not replace(self, decrypt=False).length_rule(size)

    def descriptor_length(self, flow: Flow, whole_blocks: int) -> int:
        return self.text_bytes(flow)  # the tag covers no keystream beyond the text

    def output(self, flow: Flow, read: Callable[[int, int], bytes]) -> bytes | Flaw:
        if not self.decrypt:
            return read(0, self.text_bytes(flow) + self.tag_bytes)
        if int.from_bytes(read(self.text_bytes(flow), _VERDICT_BYTES)) != 1:
            return Flaw.TAG
        return super().output(flow, read)

    def trailer(self, flow: Flow, right_tag: bytes) -> bytes:
        return int(flow.tail == right_tag).to_bytes(_VERDICT_BYTES) if self.decrypt else right_tag


class _Aead(Tagged):
    """A keystream, and a tag over the associated data and the ciphertext."""

    options = ("decrypt", "key", "keys", "iv", "no_pad", "aad")

    @property
    def tag_bytes(self) -> int:
        return 16

    @property
    def iv_bytes(self) -> int:
        return 12

    def defines(self) -> dict[str, int]:
        return super().defines() | {"_AAD_BYTES": len(self.aad)}

    def flow(self, data: bytes, key: bytes, iv: bytes) -> Flow:
        return replace(super().flow(data, key, iv), head=self.aad + bytes(-len(self.aad) % 16))

    def expected(self, flow: Flow) -> Iterator[bytes]:
        """Encrypting a ciphertext gives its plaintext, so the chip is checked even if the tag is wrong."""
        sealed = self.answer(flow.key, flow.iv, flow.data)
        yield (text := sealed[: -self.tag_bytes])
        if self.decrypt:
            sealed = self.answer(flow.key, flow.iv, text)
        yield self.trailer(flow, sealed[-self.tag_bytes :])

    def answer(self, key: bytes, iv: bytes, data: bytes) -> bytes:
        """The ciphertext and its tag."""
        return self.ask_reference(Parameters(key, iv, None, False, self.rounds, self.block, self.aad), data)


class Gcm(_Aead):
    name, kind, macro = "gcm", kinds.BLOCK, "_MODE_GCM"
    block_bytes = 16

    @property
    def table(self) -> ModeTable:
        self.require_reference("make GCM's hash key with")
        return ModeTable("GHASH", entries=16, entry_bytes=16, read_for_each_block=True)

    def table_contents(self, key: bytes) -> bytes:
        return b"".join(entry.to_bytes(16) for entry in ghash.table(self._encrypt_block(key, bytes(16))))

    def answer(self, key: bytes, iv: bytes, data: bytes) -> bytes:
        from npemu.ciphers import cryptopp

        reference = self.algorithm.reference
        if isinstance(reference, CryptoPP):
            rounds = reference.rounds_to_set(self.rounds)
            return cryptopp.gcm(reference.name, key, data, iv=iv, aad=self.aad, rounds=rounds) or b""
        return (
            cryptopp.gcm(lambda block: self._encrypt_block(key, block), key, data, iv=iv, aad=self.aad) or b""
        )

    def _encrypt_block(self, key: bytes, block: bytes) -> bytes:
        return self.ask_reference(Parameters(key, b"", "ecb", False, self.rounds, self.block), block)


class Poly1305(_Aead):
    kind, macro = kinds.AEAD, "_MODE_POLY1305"

    @property
    def workspace(self) -> int:
        return self.block
