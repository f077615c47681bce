"""What the planner and the check ask of a mode."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

from npemu.ciphers.foreign import foreign_code
from npemu.ciphers.kinds import Kind
from npemu.ciphers.reference import Chaining, Parameters
from npemu.errors import UsageError

if TYPE_CHECKING:
    from npemu.ciphers.algorithm import Algorithm


@dataclass(frozen=True)
class Flow:
    """One message. `data` and `padding` are together whole blocks.

    In RDRAM they come after the `head`, and the `tail` starts where their last chunk ends.
    """

    data: bytes = field(repr=False)
    padding: bytes = field(repr=False)
    key: bytes
    iv: bytes
    head: bytes = field(default=b"", repr=False)
    tail: bytes = b""

    @property
    def length(self) -> int:
        return len(self.data) + len(self.padding)


class Piece(NamedTuple):
    """Bytes of a flow that depend on no others, with what they start from."""

    offset: int
    length: int
    key: bytes
    iv: bytes


class ModeTable(NamedTuple):
    """A table that the host makes from the key for the mode's own microcode."""

    name: str
    entries: int
    entry_bytes: int
    read_for_each_block: bool = False
    follows_key: bool = True  # it differs between flows whose keys do


class Flaw(Enum):
    """What decryption can find wrong with its input."""

    PADDING = "bad padding after decrypting"
    TAG = "bad tag on"


@dataclass(frozen=True, kw_only=True)
class Mode:
    """The class says what a mode is, and an instance is the mode as one run uses it.

    The methods' defaults are those of a cipher that XORs its input with a keystream.
    """

    name: ClassVar[str | None] = None  # for --mode; the default of a stream cipher or a hash has none
    kind: ClassVar[Kind]
    block_bytes: ClassVar[int | None] = None  # if it suits only one size
    macro: ClassVar[str]  # defined as 1, for microcode/lib/modes.uc
    options: ClassVar[tuple[str, ...]] = ("decrypt", "key", "keys", "iv", "no_pad", "key_setup", "mac")
    chaining: ClassVar[Chaining | None] = None  # what the reference is asked for
    divisible: ClassVar[bool] = False  # threads can share one flow, in at least one direction
    interleaved: ClassVar[bool] = False
    authenticated: ClassVar[bool] = False  # one thread has to see a whole flow, to make its tag
    uses_iv: ClassVar[bool] = True
    derives_keys: ClassVar[bool] = False  # each piece has a key of its own, even if flows share one

    algorithm: "Algorithm"
    rounds: int
    decrypt: bool = False
    pad: bool = True
    chains: int = 1
    iblock: int | Literal["chunk"] | None = None
    aad: bytes = b""
    mac: "Algorithm | None" = None  # a hash whose code shares the image
    mac_key: bytes | None = None

    @classmethod
    def suits(cls, algorithm: "Algorithm") -> bool:
        return algorithm.traits is cls.kind and cls.block_bytes in (None, algorithm.block_bytes)

    @property
    def block(self) -> int:
        return self.algorithm.block_bytes

    @property
    def iv_bytes(self) -> int:
        return self.algorithm.iv_bytes

    @property
    def workspace(self) -> int:
        """Bytes of local memory for each thread."""
        return 0

    @property
    def table(self) -> ModeTable | None:
        return None

    @property
    def trailer_bytes(self) -> int:
        """Of a digest or a tag, which the chip writes after the last chunk of any text."""
        return 0

    @property
    def inverse(self) -> bool:
        """Whether the inverse cipher runs."""
        return False

    @property
    def why_serial(self) -> str | None:
        """What keeps threads from sharing one flow, if anything does."""
        return None if self.divisible else f"one keystream of {self.algorithm.name}"

    @property
    def reference_title(self) -> str | None:
        """What the output is checked against, if anything."""
        return self.algorithm.reference.title if self.algorithm.reference else None

    def title(self, key_bytes: int) -> str:
        """Such as "Blowfish-CBC encryption". The key size shows where it sets the rounds: "AES-128-CBC"."""
        parts = [self.algorithm.title or self.algorithm.name.upper()]
        parts += [str(8 * key_bytes)] * isinstance(self.algorithm.rounds, Mapping)
        parts += [self.name.upper()] if self.name else []
        return f"{'-'.join(parts)} {'decryption' if self.decrypt else 'encryption'}"

    def defines(self) -> dict[str, int]:
        """What its microcode needs besides `macro`."""
        return {}

    def table_contents(self, key: bytes) -> bytes:
        raise NotImplementedError

    def length_rule(self, length: int) -> str | None:
        """The rule that an input of this length breaks, if it does."""
        return None

    def flow(self, data: bytes, key: bytes, iv: bytes) -> Flow:
        return Flow(data, bytes(-len(data) % self.block), key, iv)  # keystream beyond the data is dropped

    def must_encrypt_to_generate(self, size: int) -> bool:
        """Whether random bytes would be refused as a ciphertext."""
        return False

    def generate(self, size: int, noise: Callable[[int], bytes], key: bytes, iv: bytes) -> bytes:
        """An input of `size` bytes, and a tag if it needs one. `noise` gives so many random bytes."""
        if not self.must_encrypt_to_generate(size):
            return noise(size)
        self.require_reference("make ciphertext with; give --in" + " or --no-pad" * (not self.authenticated))
        if (
            self.inverse and self.pad
        ):  # a byte short, so that its padding fills `size` if that is whole blocks
            size = max(size - 1, 0)
        encrypting = replace(self, decrypt=False)
        return b"".join(encrypting.expected(encrypting.flow(noise(size), key, iv)))

    def piece_count(self, length: int) -> int:
        return 1

    def pieces(self, flow: Flow, length: int) -> list[Piece]:
        """The parts of a flow that have to be worked on apart. `length` is in the kernel's whole blocks."""
        return [Piece(0, length, flow.key, flow.iv)]

    def iv_at(self, flow: Flow, offset: int) -> bytes:
        """What a thread starts from, to take up a divisible flow at an offset."""
        return flow.iv

    def descriptor_length(self, flow: Flow, whole_blocks: int) -> int:
        """The length that a thread is told."""
        return whole_blocks

    def text_bytes(self, flow: Flow) -> int:
        """How much of the text that the chip writes counts, with any padding."""
        return len(flow.data)

    def output(self, flow: Flow, read: Callable[[int, int], bytes]) -> bytes | Flaw:
        """What the user gets. `read(offset, size)` sees the text, and then the trailer."""
        return read(0, self.text_bytes(flow))

    def expected(self, flow: Flow) -> Iterator[bytes]:
        """The text and trailer that the chip should write, by the reference, in one or more parts."""
        yield self.answer(flow.key, flow.iv, flow.data)

    def answer(self, key: bytes, iv: bytes, data: bytes) -> bytes:
        return self.ask_reference(
            Parameters(key, iv, self.chaining, self.decrypt, self.rounds, self.block), data
        )

    def require_reference(self, purpose: str) -> None:
        if self.algorithm.reference is None:
            raise UsageError(f"{self.algorithm.name} has no reference to {purpose}")

    def ask_reference(self, parameters: Parameters, data: bytes) -> bytes:
        assert self.algorithm.reference is not None
        with foreign_code(f"the reference of {self.algorithm.name}"):
            result = self.algorithm.reference(parameters, data)
            return result if isinstance(result, bytes) else memoryview(result).tobytes()
