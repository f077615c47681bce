"""Holding an algorithm to its published vectors, which a kernel and its reference could both get wrong."""

from collections.abc import Iterator
from dataclasses import replace

from npemu.ciphers import Vector
from npemu.ciphers.algorithm import ROUND_KEYS
from npemu.emulator import Session
from npemu.errors import FaultError, UsageError
from npemu.plan import Refusal, Request, Workload, plan, resolve
from npemu.result import KnownAnswers


def try_known_answers(run: Request) -> tuple[KnownAnswers, str | None]:
    """How many came out right, and the first that did not."""
    runs = [run]
    if run.mode.mac:
        runs.append(resolve(run.mode.mac, Workload(flows=1, size=0, opt=run.workload.opt), run.machine))
    wrong = [message for each in runs for message in wrong_answers(each)]
    tried = sum(len(each.algorithm.vectors) for each in runs)
    return KnownAnswers(tried, tried - len(wrong)), next(iter(wrong), None)


def wrong_answers(run: Request) -> Iterator[str]:
    """Each vector that fails, in the direction in which a run uses the algorithm.

    The chip's output is checked against the reference, so it is enough to try that, which costs no run.
    """
    algorithm = run.algorithm
    for number, vector in enumerate(algorithm.vectors, start=1):
        name = f"known answer {number} of {algorithm.name}"
        given, expected = bytes.fromhex(vector.input), bytes.fromhex(vector.output)
        if run.mode.inverse:
            given, expected = expected, given
        try:
            trial = resolve(algorithm, _workload(run, vector, given), run.machine)
        except Refusal as refusal:
            raise UsageError(f"{name} cannot be tried: {refusal}") from None
        if algorithm.reference is None:
            who, found = "the chip", _on_the_chip(trial, name)
        else:
            who, found = algorithm.reference.title, b"".join(trial.mode.expected(trial.flows[0]))
        if found != expected:
            yield f"{name} is {expected.hex()}, but {who} gave {found.hex()}"


def _workload(run: Request, vector: Vector, given: bytes) -> Workload:
    """One thread, with the switches and tiers of the run."""
    algorithm, kind, like = run.algorithm, run.algorithm.traits, run.workload
    # A vector is tried in the plain mode, so the tables of another mode, or of --mac, are not there to place.
    own = {"", ROUND_KEYS.lower(), *(table.name.lower() for table in algorithm.tables)}
    terms = (term for term in like.tables.split("+") if term.rpartition("=")[0].strip().lower() in own)
    tables = "+".join(["auto", *terms])
    workload = Workload(mes=1, threads=1, inputs=(given,), rounds=vector.rounds, opt=like.opt, tables=tables)
    if kind.is_cipher:
        workload = replace(workload, key=bytes.fromhex(vector.key), decrypt=run.mode.inverse, pad=False)
    if kind.vector_mode is None and algorithm.iv_bytes:
        return replace(workload, iv=bytes.fromhex(vector.iv), aad=bytes.fromhex(vector.aad) or None)
    return replace(workload, mode=kind.vector_mode)


def _on_the_chip(trial: Request, name: str) -> bytes:
    made = plan(trial.algorithm, trial.workload, trial.machine)
    with Session(made.job) as session:
        if (reason := session.run()["reason"]) != "finished":
            raise FaultError(f"{name} ended in a {reason}")
        return made.check(session).outputs[0]
