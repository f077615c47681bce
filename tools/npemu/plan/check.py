"""Reading the chip's output, and checking every byte of it against the reference."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from npemu.ciphers import Algorithm
from npemu.ciphers.foreign import foreign_code
from npemu.ciphers.padding import block_padding_length
from npemu.ciphers.reference import Reference, Request, advance_counter
from npemu.emulator.job import Space
from npemu.errors import UsageError
from npemu.plan.chains import interleaved_cbc
from npemu.plan.flows import Flow, flow_name, is_padded
from npemu.plan.workload import Workload, round_count

_PIECE = 1 << 20  # a block cipher is checked a piece at a time, which spares a copy of a large message
_SHOWN = 16


class BadPaddingError(UsageError):
    """The chip decrypted as the reference does, and the result does not end in padding."""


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


def check(
    algorithm: Algorithm, workload: Workload, flows: Sequence[Flow], targets: Sequence[int], memory: Memory
) -> Outcome:
    """Bad padding is the user's error only if the chip decrypted correctly."""
    reference, outputs = algorithm.reference, []
    mismatch = bad_padding = None
    for number, (flow, target) in enumerate(zip(flows, targets, strict=True)):
        # Compared in the chip's memory, so that the expected bytes have gone before the output is read.
        if reference is not None and mismatch is None:
            length = _written_length(algorithm, workload, flow)
            found = _compare(_expected(reference, algorithm, workload, flow), memory, target, length)
            mismatch = found and f"flow {number}: {found}"
        output, padded_well = _read_output(algorithm, workload, flow, target, memory)
        outputs.append(output)
        if not padded_well:
            bad_padding = bad_padding or flow_name(workload, number)
    if bad_padding and mismatch is None:
        cause = "the key, IV or mode is wrong, the data is damaged, or it was encrypted with --no-pad"
        if workload.key is None:
            cause = "no --key was given, so a generated one was used"
        raise BadPaddingError(f"bad padding after decrypting {bad_padding}: {cause}")
    if reference is None:
        return Outcome(tuple(outputs), None, "nothing")
    return Outcome(tuple(outputs), mismatch is None, reference.title, mismatch)


def _written_length(algorithm: Algorithm, workload: Workload, flow: Flow) -> int:
    """How much of what the chip wrote counts, padding included."""
    if algorithm.kind == "hash":
        return algorithm.digest_bytes
    return flow.length if is_padded(workload) else len(flow.data)


def _read_output(
    algorithm: Algorithm, workload: Workload, flow: Flow, target: int, memory: Memory
) -> tuple[bytes, bool]:
    """The output, less any padding that decryption uncovered, and whether that was valid."""
    length, block = _written_length(algorithm, workload, flow), algorithm.block_bytes
    if not (workload.decrypt and is_padded(workload)):
        return memory.read("dram", target, length), True
    count = block_padding_length(memory.read("dram", target + length - block, block))
    return memory.read("dram", target, length - (count or 0)), bool(count)


def _expected(reference: Reference, algorithm: Algorithm, workload: Workload, flow: Flow) -> Iterable[bytes]:
    """The reference's bytes, in pieces. A stream cannot be cut up."""
    if workload.mode == "icbc":
        message = flow.data + flow.padding
        answered = interleaved_cbc(algorithm, workload, flow.key, flow.iv, message, decrypt=workload.decrypt)
        return [answered[: len(flow.data)] if workload.stream else answered]
    mode, rounds, block = workload.mode, round_count(algorithm, workload), algorithm.block_bytes

    def answer(iv: bytes, data: bytes) -> bytes:
        with foreign_code(f"the reference of {algorithm.name}"):
            result = reference(Request(flow.key, iv, mode, workload.decrypt, rounds, block), data)
            return result if isinstance(result, bytes) else memoryview(result).tobytes()

    def pieces(iv: bytes) -> Iterator[bytes]:
        for start in range(0, flow.length, _PIECE):
            piece = flow.data[start : start + _PIECE]
            if start + _PIECE >= flow.length and is_padded(workload):
                piece += flow.padding
            yield (result := answer(iv, piece))
            if workload.mode == "cbc":
                iv = (piece if workload.decrypt else result)[-block:]
            elif workload.mode == "ctr":
                iv = advance_counter(iv, _PIECE // block)

    return [answer(flow.iv, flow.data)] if workload.mode is None else pieces(flow.iv)


def _compare(expected: Iterable[bytes], memory: Memory, target: int, length: int) -> str | None:
    """Describe the first byte at which the `length` bytes at `target` are not as expected."""
    start = 0
    for piece in (whole[at : at + _PIECE] for whole in expected for at in range(0, len(whole), _PIECE)):
        found = memory.read("dram", target + min(start, length), max(0, min(len(piece), length - start)))
        if found != piece[: len(found)]:
            at = next(index for index, byte in enumerate(found) if byte != piece[index])
            return (
                f"from byte {start + at:,} the chip gave {found[at : at + _SHOWN].hex()}, "
                f"and the reference {piece[at : at + _SHOWN].hex()}"
            )
        start += len(piece)
    return None if start == length else f"the chip gave {length:,} bytes, and the reference {start:,}"
