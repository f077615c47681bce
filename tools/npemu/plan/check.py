"""Reading the chip's output, and checking every byte of it against the reference."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from npemu.emulator.job import Space
from npemu.plan.flows import flow_name
from npemu.plan.refusals import Refusal
from npemu.plan.request import Request

_PART = 1 << 20  # bytes that are compared at a time
_SHOWN = 16


@dataclass(eq=False)
class BadCiphertext(Refusal):
    """The chip decrypted as the reference does, and the result shows that the input or the key is wrong."""

    flow: str
    key_given: bool

    @property
    def reason(self) -> str:
        cause = "the key, IV or mode is wrong, the data is damaged, or it was encrypted with --no-pad"
        if not self.key_given:
            cause = "no --key was given, so a generated one was used"
        return f"bad padding after decrypting {self.flow}: {cause}"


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


def check(request: Request, targets: Sequence[int], memory: Memory) -> Outcome:
    """A ciphertext is refused only if the chip decrypted it correctly."""
    mode, reference, outputs = request.mode, request.algorithm.reference, []
    mismatch = bad = None
    for number, (flow, target) in enumerate(zip(request.flows, targets, strict=True)):
        read = partial(_read, memory, target)
        # Compared in the chip's memory, so that the expected bytes have gone before the output is read.
        if reference is not None and mismatch is None:
            found = _compare(mode.expected(flow), read, mode.output_bytes(flow))
            mismatch = found and f"flow {number}: {found}"
        output = mode.output(flow, read)
        outputs.append(output or b"")
        if output is None:
            bad = bad or flow_name(number, len(targets))
    if bad and mismatch is None:
        raise BadCiphertext(bad, key_given=request.workload.key is not None)
    if reference is None:
        return Outcome(tuple(outputs), None, "nothing")
    return Outcome(tuple(outputs), mismatch is None, reference.title, mismatch)


def _read(memory: Memory, target: int, offset: int, size: int) -> bytes:
    return memory.read("dram", target + offset, size)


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
