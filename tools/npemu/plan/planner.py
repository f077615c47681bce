"""The steps from a workload to a job."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import cast

from npemu.asm import Image
from npemu.ciphers import Algorithm, Vector
from npemu.ciphers.algorithm import ROUND_KEYS
from npemu.emulator.job import Job, Load, Space
from npemu.errors import AssemblyError, FaultError, UsageError
from npemu.machine import Machine
from npemu.plan.check import Memory, Outcome, check
from npemu.plan.code import Kernel
from npemu.plan.contents import Contents
from npemu.plan.flows import Flow, make_flows
from npemu.plan.layout import Fill, Layout
from npemu.plan.limit import cycle_limit
from npemu.plan.notes import idle_switches, notes
from npemu.plan.placement import Placed, in_registers, parse_tables, place
from npemu.plan.settings import Budget
from npemu.plan.workload import Workload, resolve

_SPARE_REGISTERS = {4: 64, 8: 32}  # by contexts: the most words of round keys that are worth a try


@dataclass(frozen=True)
class Plan:
    """A job, with what is needed to explain it and to check its result."""

    algorithm: Algorithm
    workload: Workload
    job: Job = field(repr=False)
    images: Mapping[int, Image] = field(repr=False)
    flows: tuple[Flow, ...] = field(repr=False)
    targets: tuple[int, ...] = field(repr=False)  # the RDRAM address of each flow's output
    padded_bytes: int
    placement: tuple[Placed, ...]
    fill: tuple[Fill, ...]
    idle_switches: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def input_bytes(self) -> int:
        return sum(len(flow.data) for flow in self.flows)

    @property
    def threads_used(self) -> int:
        return sum(program.threads for program in self.job.programs)

    def check(self, session: Memory) -> Outcome:
        """Read, unpad and verify the outputs of a finished run. Bad padding is a `UsageError`."""
        outcome = check(self.algorithm, self.workload, self.flows, self.targets, session)
        if self.algorithm.reference is not None or not self.algorithm.vectors:
            return outcome
        # Known answers can show that the kernel is wrong, but not that these bytes are right.
        mismatch = next(known_answer_failures(self.algorithm, self.workload, self.job.machine), None)
        verified = False if mismatch else None
        return replace(outcome, verified=verified, reference="its known answers", mismatch=mismatch)


def plan(algorithm: Algorithm, workload: Workload, machine: Machine) -> Plan:
    """Make the flows, place the tables, assemble the kernel and lay out memory."""
    workload = resolve(algorithm, workload)
    flows = make_flows(algorithm, workload, machine)
    contents = Contents(algorithm, workload, flows[0].key)
    demands = contents.demands()
    asked = parse_tables(workload.tables, demands)
    room = Layout(algorithm, workload, machine, flows).room()
    placement = place(demands, asked, room, workload.switches)

    def kernel_with(tables: tuple[Placed, ...]) -> Kernel:
        layout = Layout(algorithm, workload, machine, flows)
        layout.add_tables(tables)
        return Kernel(algorithm, workload, machine, layout)

    def moves_tables(switch: str) -> bool:
        with suppress(UsageError):
            return place(demands, asked, room, workload.switches - {switch}) != placement
        return True

    placing = frozenset(filter(moves_tables, ("place", "align")))
    kernel = kernel_with(placement)
    if ROUND_KEYS not in asked and _keys_may_fit_registers(kernel):
        with suppress(AssemblyError):  # only the assembler can tell whether registers are spare
            bolder = kernel_with((*placement[:-1], in_registers(placement[-1])))
            budget = Budget(contexts=kernel.fewest_contexts())
            return _finish(bolder, bolder.assemble(budget), budget, contents, placing | {"place", "unroll"})
    return _finish(kernel, *kernel.fit(), contents, placing)


def known_answer_failures(algorithm: Algorithm, like: Workload, machine: Machine) -> Iterator[str]:
    """Run the algorithm's vectors on one thread, with the switches and direction of a workload."""
    from npemu.emulator import Session

    for number, vector in enumerate(algorithm.vectors, start=1):
        workload, expected = _vector_workload(algorithm, vector, like)
        trial = plan(algorithm, workload, machine)
        with Session(trial.job) as session:
            if (reason := session.run()["reason"]) != "finished":
                raise FaultError(f"known answer {number} of {algorithm.name} ended in a {reason}")
            found = check(algorithm, trial.workload, trial.flows, trial.targets, session).outputs[0]
        if found != expected:
            yield f"known answer {number}: the chip gave {found.hex()}, and not {expected.hex()}"


def _vector_workload(algorithm: Algorithm, vector: Vector, like: Workload) -> tuple[Workload, bytes]:
    given, expected = bytes.fromhex(vector.input), bytes.fromhex(vector.output)
    if like.inverse:
        given, expected = expected, given
    workload = Workload(
        mes=1,
        threads=1,
        mode="ecb" if algorithm.kind == "block" else None,
        decrypt=like.inverse,
        key=bytes.fromhex(vector.key) or None,
        iv=bytes.fromhex(vector.iv) or None,
        pad=algorithm.kind != "block",
        rounds=vector.rounds,
        inputs=(given,),
        opt=like.opt,
        tables=like.tables,
    )
    return workload, expected


def _keys_may_fit_registers(kernel: Kernel) -> bool:
    """Registers cannot be indexed, so the rounds must be unrolled; and an ME has room for one key only."""
    layout = kernel.layout
    if not ({"place", "unroll"} <= kernel.workload.switches and layout.placement):
        return False
    keys = layout.placement[-1]
    one_key = not keys.private or len(layout.flows) == len(layout.threads)
    return keys.table == ROUND_KEYS and one_key and keys.entries <= _SPARE_REGISTERS[kernel.fewest_contexts()]


def _finish(
    kernel: Kernel, image: Image, budget: Budget, contents: Contents, placing: frozenset[str]
) -> Plan:
    layout = kernel.layout
    mes = sorted(layout.threads)
    loads = layout.loads(contents, image.contexts)
    loads += [load for me in mes for load in image.loads(me)]
    loads += _key_registers(layout, image, contents)
    job = Job(
        kernel.machine,
        tuple(image.program(me, layout.threads[me]) for me in mes),
        tuple(loads),
        layout.space.regions(),
        max_cycles=cycle_limit(layout, kernel.machine),
    )
    idle = idle_switches(kernel, budget, placing)
    return Plan(
        algorithm=kernel.algorithm,
        workload=kernel.workload,
        job=job,
        images=dict.fromkeys(mes, image),
        flows=tuple(layout.flows),
        targets=tuple(layout.targets),
        padded_bytes=layout.padded_bytes,
        placement=tuple(layout.placement),
        fill=layout.fill(),
        idle_switches=idle,
        notes=notes(kernel, budget, idle),
    )


def _key_registers(layout: Layout, image: Image, contents: Contents) -> Iterator[Load]:
    """Each round key, for the absolute register that the assembler gave it."""
    for keys in (placed for placed in layout.placement if placed.tier == "registers"):
        symbols = {symbol.name: symbol for symbol in image.registers}
        for me, key in {flow.me: flow.key for flow in layout.flows}.items():
            data = contents.stored(keys, key)
            for index in range(keys.entries):
                if symbol := symbols.get(f"@_round_key[{index}]"):
                    word = data[4 * index : 4 * index + 4]
                    yield Load(cast(Space, symbol.space), 4 * symbol.number, word, me)
