"""What the chip's output is checked against: Crypto++, or plain Python functions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

Chaining = Literal["cbc", "ecb", "ctr"]


@dataclass(frozen=True)
class Parameters:
    """How to process one message. `mode` is None unless the algorithm is a block cipher."""

    key: bytes
    iv: bytes
    mode: Chaining | None
    decrypt: bool
    rounds: int
    block_bytes: int
    aad: bytes = b""


class Reference(Protocol):
    """Computes the right answer on the host. A block cipher neither pads nor unpads."""

    @property
    def title(self) -> str: ...

    def __call__(self, given: Parameters, data: bytes) -> bytes: ...


@dataclass(frozen=True)
class CryptoPP:
    """One of the algorithms of the Crypto++ binding, by its npemu name."""

    name: str
    title = "Crypto++"

    def __call__(self, given: Parameters, data: bytes) -> bytes:
        from npemu.ciphers import cryptopp

        if given.mode is not None:
            return cryptopp.block_cipher(
                self.name,
                given.mode,
                given.key,
                data,
                iv=given.iv,
                decrypt=given.decrypt,
                rounds=self.rounds_to_set(given.rounds),
            )
        if self.name == "chacha20-poly1305":
            return cryptopp.chacha20_poly1305(given.key, data, iv=given.iv, aad=given.aad) or b""
        if given.key:
            return cryptopp.stream_cipher(self.name, given.key, data, iv=given.iv)
        return cryptopp.digest(self.name, data)

    def rounds_to_set(self, rounds: int) -> int | None:
        return rounds if self.name in ("rc5", "rc6") else None


@dataclass(frozen=True)
class BlockFunctions:
    """A block cipher as two functions of (key, block, rounds). The chaining modes are added here."""

    encrypt: Callable[[bytes, bytes, int], bytes]
    decrypt: Callable[[bytes, bytes, int], bytes]
    title = "its Python reference"

    def __call__(self, given: Parameters, data: bytes) -> bytes:
        size, chain, output = given.block_bytes, given.iv, bytearray()
        inverse = given.decrypt and given.mode != "ctr"
        function = self.decrypt if inverse else self.encrypt

        def cipher(block: bytes) -> bytes:
            result = function(given.key, block, given.rounds)
            if not isinstance(result, bytes | bytearray):
                raise TypeError(f"it must return bytes, not {type(result).__name__}")
            if len(result) != size:
                raise ValueError(f"it returned {len(result)} bytes for a block of {size}")
            return result

        for start in range(0, len(data), size):
            block = data[start : start + size]
            if given.mode == "ecb":
                output += cipher(block)
            elif given.mode == "ctr":
                output += _xor(block, cipher(advance_counter(given.iv, start // size)))
            elif inverse:
                output += _xor(cipher(block), chain)
                chain = block
            else:
                chain = cipher(_xor(block, chain))
                output += chain
        return bytes(output)


@dataclass(frozen=True)
class StreamFunction:
    """A stream cipher as a function of (key, iv, length) that gives so many bytes of keystream."""

    keystream: Callable[[bytes, bytes, int], bytes]
    title = "its Python reference"

    def __call__(self, given: Parameters, data: bytes) -> bytes:
        return _xor(data, self.keystream(given.key, given.iv, len(data)))


@dataclass(frozen=True)
class HashFunction:
    """A hash as a function from the message to its digest."""

    digest: Callable[[bytes], bytes]
    title = "its Python reference"

    def __call__(self, given: Parameters, data: bytes) -> bytes:
        return self.digest(data)


def advance_counter(counter: bytes, blocks: int) -> bytes:
    """CTR's counter after so many blocks: the whole IV counts up, big-endian, and wraps."""
    return ((int.from_bytes(counter) + blocks) % (1 << 8 * len(counter))).to_bytes(len(counter))


def _xor(data: bytes, mask: bytes) -> bytes:
    return (int.from_bytes(data) ^ int.from_bytes(mask[: len(data)])).to_bytes(len(data))
