"""Reading the chip's output, and checking every byte of it against the reference."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from npemu.ciphers.modes import Flaw
from npemu.emulator.job import Space
from npemu.plan.buffers import FlowBuffers
from npemu.plan.flows import flow_name
from npemu.plan.refusals import Refusal
from npemu.plan.request import Request

_PART = 1 << 20  # bytes that are compared at a time
_SHOWN = 16
_CAUSES = {
    Flaw.PADDING: "the key, IV or mode is wrong, the data is damaged, or it was encrypted with --no-pad",
    Flaw.TAG: "the data was changed, or a key or another option is not what it was encrypted with",
}


@dataclass(eq=False)
class BadCiphertext(Refusal):
    """The chip decrypted as the reference does, and the result shows that the input or the key is wrong."""

    flaw: Flaw
    flow: str
    key_given: bool

    @property
    def reason(self) -> str:
        cause = _CAUSES[self.flaw]
        if not self.key_given:
            cause = "no --key was given, so a generated one was used"
        return f"{self.flaw.value} {self.flow}: {cause}"


class Memory(Protocol):
    """A finished run, such as an emulator `Session`."""

    def read(self, space: Space, address: int, size: int, /) -> bytes: ...


@dataclass(frozen=True)
class Outcome:
    """Each flow's output. `verified` is None where there is no reference to check it against."""

    outputs: tuple[bytes, ...] = field(repr=False)
    verified: bool | None
    reference: str
    mismatch: str | None = None


def check(request: Request, buffers: Sequence[FlowBuffers], memory: Memory) -> Outcome:
    """A ciphertext is refused only if the chip decrypted it correctly. No plaintext comes back then."""
    mode, reference, outputs = request.mode, request.mode.reference_title, []
    mismatch = refusal = None
    output_space = _Outputs(memory, buffers[-1].output.address + buffers[-1].output.size)
    for number, (flow, place) in enumerate(zip(request.flows, buffers, strict=True)):
        read = partial(output_space.read, place, mode.text_bytes(flow))
        # Compared in the chip's memory, so that the expected bytes have gone before the output is read.
        if reference is not None and mismatch is None:
            found = _compare(mode.expected(flow), read, mode.text_bytes(flow) + mode.trailer_bytes)
            mismatch = found and f"flow {number}: {found}"
        if isinstance(output := mode.output(flow, read), Flaw):
            name, key_given = flow_name(number, len(buffers)), request.workload.key is not None
            refusal, output = refusal or BadCiphertext(output, name, key_given), b""
        outputs.append(output)
    if refusal and mismatch is None:
        raise refusal
    return Outcome(
        tuple(outputs), None if reference is None else mismatch is None, reference or "nothing", mismatch
    )


class _Outputs:
    """The flows' outputs are neighbours in RDRAM, so one request fetches many short ones."""

    def __init__(self, memory: Memory, end: int) -> None:
        self._memory, self._end = memory, end
        self._start, self._fetched = 0, b""

    def read(self, place: FlowBuffers, text_bytes: int, offset: int, size: int) -> bytes:
        """As if the trailer came straight after the text."""
        of_text = max(0, min(size, text_bytes - offset))
        text = self._at(place.output.address + offset, of_text)
        return text + self._at(place.trailer + offset + of_text - text_bytes, size - of_text)

    def _at(self, address: int, size: int) -> bytes:
        if size >= _PART:
            return self._memory.read("dram", address, size)
        if size and not self._start <= address <= self._start + len(self._fetched) - size:
            self._start, self._fetched = (
                address,
                self._memory.read("dram", address, min(_PART, self._end - address)),
            )
        return self._fetched[address - self._start : address - self._start + size]


def _compare(expected: Iterable[bytes], read: Callable[[int, int], bytes], length: int) -> str | None:
    """Describe the first of the `length` bytes that is not as expected."""
    start = 0
    for piece in (whole[at : at + _PART] for whole in expected for at in range(0, len(whole), _PART)):
        found = read(min(start, length), max(0, min(len(piece), length - start)))
        if found != piece[: len(found)]:
            at = next(index for index, byte in enumerate(found) if byte != piece[index])
            return (
                f"from byte {start + at:,} the chip gave {found[at : at + _SHOWN].hex()}, "
                f"and the reference {piece[at : at + _SHOWN].hex()}"
            )
        start += len(piece)
    return None if start == length else f"the chip gave {length:,} bytes, and the reference {start:,}"
