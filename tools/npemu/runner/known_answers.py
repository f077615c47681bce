"""Holding an algorithm to its published vectors, which a kernel and its reference could both get wrong."""

from collections.abc import Iterator
from dataclasses import replace

from npemu.ciphers import Algorithm, Vector
from npemu.ciphers.foreign import foreign_code
from npemu.ciphers.reference import Request
from npemu.emulator import Session
from npemu.errors import FaultError, UsageError
from npemu.machine import Machine
from npemu.plan import Workload, plan
from npemu.plan.defaults import resolve


def wrong_answers(algorithm: Algorithm, like: Workload, machine: Machine) -> Iterator[str]:
    """Each vector that fails, in the direction of a workload.

    The chip's output is checked against the reference, so it is enough to try that, which costs no run.
    """
    for number, vector in enumerate(algorithm.vectors, start=1):
        name = f"known answer {number} of {algorithm.name}"
        given, expected = bytes.fromhex(vector.input), bytes.fromhex(vector.output)
        if like.inverse:
            given, expected = expected, given
        workload = _workload(algorithm, vector, given, like, name)
        if algorithm.reference is None:
            who, found = "the chip", _on_the_chip(algorithm, workload, machine, name)
        else:
            key, iv, rounds = workload.key or b"", workload.iv or b"", workload.rounds or 0
            request = Request(key, iv, workload.plain_mode, workload.decrypt, rounds, algorithm.block_bytes)
            with foreign_code(f"the reference of {algorithm.name}"):
                who, found = algorithm.reference.title, bytes(algorithm.reference(request, given))
        if found != expected:
            yield f"{name} is {expected.hex()}, but {who} gave {found.hex()}"


def _workload(algorithm: Algorithm, vector: Vector, given: bytes, like: Workload, name: str) -> Workload:
    """One thread, with the switches and tiers of the run."""
    workload = Workload(
        mes=1, threads=1, inputs=(given,), rounds=vector.rounds, opt=like.opt, tables=like.tables
    )
    if algorithm.key_bytes:
        workload = replace(workload, key=bytes.fromhex(vector.key), decrypt=like.inverse, pad=False)
    if algorithm.kind == "block":
        workload = replace(workload, mode="ecb")
    elif algorithm.iv_bytes:
        workload = replace(workload, iv=bytes.fromhex(vector.iv))
    try:
        return resolve(algorithm, workload)
    except UsageError as refusal:
        raise UsageError(f"{name} cannot be tried: {refusal}") from None


def _on_the_chip(algorithm: Algorithm, workload: Workload, machine: Machine, name: str) -> bytes:
    trial = plan(algorithm, workload, machine)
    with Session(trial.job) as session:
        if (reason := session.run()["reason"]) != "finished":
            raise FaultError(f"{name} ended in a {reason}")
        return trial.check(session).outputs[0]
