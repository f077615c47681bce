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
        expected = None if reference is None or mismatch else _expected(reference, algorithm, workload, flow)
        output, padding = _read_output(algorithm, workload, flow, target, memory)
        outputs.append(output)
        if padding is None:
            bad_padding = bad_padding or flow_name(workload, number)
        if expected is not None and (found := _compare(expected, output, padding or b"")):
            mismatch = f"flow {number}: {found}"
    if bad_padding and mismatch is None:
        raise UsageError(
            f"bad padding after decrypting {bad_padding}: the key, IV or mode is wrong, the data is damaged, "
            "or it was encrypted with --no-pad"
        )
    if reference is None:
        return Outcome(tuple(outputs), None, "nothing")
    return Outcome(tuple(outputs), mismatch is None, reference.title, mismatch)


def _read_output(
    algorithm: Algorithm, workload: Workload, flow: Flow, target: int, memory: Memory
) -> tuple[bytes, bytes | None]:
    """The output, and the padding that was taken off it: None if that was not valid."""
    block = algorithm.block_bytes
    if algorithm.kind == "hash":
        return memory.read("dram", target, algorithm.digest_bytes), b""
    if not is_padded(workload):
        return memory.read("dram", target, len(flow.data)), b""
    if not workload.decrypt:
        return memory.read("dram", target, flow.length), b""
    last = memory.read("dram", target + flow.length - block, block)
    count = block_padding_length(last)
    return memory.read("dram", target, flow.length - (count or 0)), last[-count:] if count else None


def _expected(reference: Reference, algorithm: Algorithm, workload: Workload, flow: Flow) -> Iterable[bytes]:
    """A stream cannot be cut up. It is computed at once, before the output takes up memory as well."""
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


def _compare(expected: Iterable[bytes], output: bytes, padding: bytes) -> str | None:
    """Describe the first byte at which the output, with its padding, is not as expected."""
    start, length = 0, len(output) + len(padding)
    for piece in expected:
        found = output[start : start + len(piece)]
        if start + len(piece) > len(output):
            found += padding
        if found != piece:
            pairs = enumerate(zip(found, piece, strict=False))
            at = next((index for index, (ours, theirs) in pairs if ours != theirs), None)
            if at is None:
                return f"the chip gave {length:,} bytes, and the reference {start + len(piece):,}"
            return (
                f"from byte {start + at:,} the chip gave {found[at : at + _SHOWN].hex()}, "
                f"and the reference {piece[at : at + _SHOWN].hex()}"
            )
        start += len(piece)
    return None if start == length else f"the chip gave {length:,} bytes, and the reference {start:,}"
