"""The forms of parallelism: which of them suit a request, and the part that each ME plays."""

from dataclasses import dataclass, field, replace
from typing import get_args

from npemu.ciphers import Algorithm
from npemu.ciphers.algorithm import PAIR_MODES, Parallel
from npemu.emulator.job import ME_COUNT
from npemu.errors import UsageError
from npemu.machine import Machine
from npemu.plan.flows import engines
from npemu.plan.workload import Role, Wait, Workload

FEWEST_IN_PIPELINE = 3
LONGEST_NN_LAG = 64  # cycles that a sender will wait, for its words to land before its signal


@dataclass(frozen=True)
class Team:
    """The MEs on offer. Flows are dealt to the `carriers`, and the others serve them."""

    carriers: list[int]
    role: Role = "worker"  # of the carriers
    partners: dict[int, int] = field(default_factory=dict)  # by carrier
    partner_role: Role = "partner"
    stages: dict[Role, int] = field(default_factory=dict)  # a pipeline's reader and writer


def form_team(workload: Workload, machine: Machine) -> Team:
    """Next-neighbour registers carry data one way only, so the ME that sends on them comes first."""
    if workload.parallel == "pipeline":
        # Each ME takes from the ring of its own number, and only the first twelve have a status input.
        reader, writer, *workers = engines(workload, machine)
        return Team(workers, stages={"reader": reader, "writer": writer})
    if workload.parallel not in PAIR_MODES:
        return Team(engines(workload, machine))
    clusters = machine.bus.clusters if workload.spread else 1
    firsts = [n % clusters * (ME_COUNT // clusters) + n // clusters * 2 for n in range(workload.mes // 2)]
    if workload.parallel == "fork-join":
        return Team(firsts, "main", {me: me + 1 for me in firsts})
    return Team([me + 1 for me in firsts], "main", {me + 1: me for me in firsts}, "helper")


def carrying_threads(workload: Workload) -> int:
    if workload.parallel in PAIR_MODES:
        return workload.mes // 2 * workload.threads
    return (workload.mes - 2 * (workload.parallel == "pipeline")) * workload.threads


def nn_lag(machine: Machine) -> int:
    """The cycles by which a signal to the next ME would overtake the words that it announces."""
    return max(0, machine.links.nn_latency - machine.links.neighbor_signal_latency)


def check_links(workload: Workload, machine: Machine) -> None:
    if workload.parallel in PAIR_MODES and nn_lag(machine) > LONGEST_NN_LAG:
        raise UsageError(
            f"--parallel {workload.parallel} needs links.nn_latency to be at most {LONGEST_NN_LAG} cycles "
            "more than links.neighbor_signal_latency"
        )


def resolve_parallel(algorithm: Algorithm, asked: Workload) -> Workload:
    """Fill in `parallel` and `wait`, once the mode is known. A refusal lists what is possible."""
    usual: Parallel = "block" if asked.mode == "icbc" else "flow"
    workload = replace(asked, parallel=asked.parallel or usual)
    if reason := _obstacle(algorithm, workload):
        modes = [m for m in get_args(Parallel) if not _obstacle(algorithm, replace(workload, parallel=m))]
        raise UsageError(f"{reason}. With these options, --parallel can be {_either(modes)}.")
    if workload.parallel != "pipeline":
        return workload
    if workload.wait not in (None, *get_args(Wait)):
        raise UsageError(f"--wait must be sleep or poll, not {workload.wait!r}")
    return replace(workload, wait=workload.wait or "sleep")


def _obstacle(algorithm: Algorithm, workload: Workload) -> str | None:
    parallel, mes = workload.parallel, workload.mes
    if parallel not in algorithm.parallel_modes:
        return f"{algorithm.name} has no {parallel} mode"
    if parallel == "block" and workload.stream and not workload.divisible:
        return (
            f"--parallel block cannot spread one keystream of {algorithm.name}. Use --mode icbc, which "
            "interleaves many generators"
        )
    if parallel == "block" and not workload.divisible:
        return (
            "--parallel block cannot spread CBC encryption, as each block needs the ciphertext of the one "
            "before. Use --mode icbc, which interleaves many CBC chains"
        )
    if parallel in PAIR_MODES and mes % 2:
        counts = _either([str(count) for count in range(2, ME_COUNT + 1, 2)])
        return f"--parallel {parallel} runs on pairs of MEs, so --mes must be {counts}, not {mes}"
    if parallel == "pipeline" and mes < FEWEST_IN_PIPELINE:
        return (
            "--parallel pipeline needs a reader, a worker and a writer, "
            f"so --mes must be {FEWEST_IN_PIPELINE} to {ME_COUNT}, not {mes}"
        )
    return None


def _either(words: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
