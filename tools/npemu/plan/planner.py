"""The steps from a workload to a job."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import cast

from npemu.asm import Image
from npemu.ciphers import Algorithm
from npemu.ciphers.algorithm import ROUND_KEYS
from npemu.emulator.job import Job, Load, Space
from npemu.errors import AssemblyError, UsageError
from npemu.machine import Machine
from npemu.plan.check import Memory, Outcome, check
from npemu.plan.code import Kernel
from npemu.plan.contents import Contents
from npemu.plan.defaults import resolve
from npemu.plan.flows import Flow, make_flows
from npemu.plan.key_setup.areas import areas_for
from npemu.plan.key_setup.orders import MarkedContents, Orders, give_orders
from npemu.plan.layout import Fill, Layout
from npemu.plan.limit import cycle_limit
from npemu.plan.loading import loads_of, program_of
from npemu.plan.notes import idle_switches, notes
from npemu.plan.parallel import check_links, form_team
from npemu.plan.placement import Placed, in_registers, parse_tables, place
from npemu.plan.settings import Budget
from npemu.plan.strands import Strand, make_strands
from npemu.plan.workload import Role, Workload

_SPARE_REGISTERS = {4: 64, 8: 32}  # by contexts: the most words of round keys that are worth a try


@dataclass(frozen=True)
class Plan:
    """A job, with what is needed to explain it and to check its result."""

    algorithm: Algorithm
    workload: Workload
    job: Job = field(repr=False)
    images: Mapping[int, Image] = field(repr=False)
    roles: Mapping[int, Role]  # by ME
    flows: tuple[Flow, ...] = field(repr=False)
    strands: tuple[Strand, ...] = field(repr=False)
    targets: tuple[int, ...] = field(repr=False)  # the RDRAM address of each flow's output
    padded_bytes: int
    placement: tuple[Placed, ...]
    fill: tuple[Fill, ...]
    idle_switches: tuple[str, ...]
    notes: tuple[str, ...]
    key_setup: Orders | None = None  # if the chip builds the schedules

    @property
    def input_bytes(self) -> int:
        return sum(len(flow.data) for flow in self.flows)

    @property
    def threads_used(self) -> int:
        return sum(program.threads for program in self.job.programs)

    def check(self, session: Memory) -> Outcome:
        """Read, unpad and verify the outputs of a finished run. Bad padding is a `UsageError`."""
        return check(self.algorithm, self.workload, self.flows, self.targets, session)


def plan(algorithm: Algorithm, workload: Workload, machine: Machine) -> Plan:
    """Make the flows, place the tables, assemble the kernel and lay out memory."""
    workload = resolve(algorithm, workload)
    check_links(workload, machine)
    flows, team = make_flows(algorithm, workload, machine), form_team(workload, machine)
    strands = make_strands(algorithm, workload, flows, team.carriers)
    scheduler = Contents if workload.key_setup == "host" else MarkedContents
    contents = scheduler(algorithm, workload, flows[0].key)
    demands = contents.demands()
    asked = parse_tables(workload.tables, demands)
    room = Layout(algorithm, workload, machine, flows, strands, team).room()
    placement = place(demands, asked, room, workload.switches)

    def kernel_with(tables: tuple[Placed, ...]) -> Kernel:
        layout = Layout(algorithm, workload, machine, flows, strands, team)
        layout.add_tables(tables)
        return Kernel(algorithm, workload, machine, layout, team.role, areas_for(algorithm, workload, layout))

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
    if team.partners and kernel.fewest_contexts() == 4:
        with suppress(AssemblyError):
            return _finish(kernel, *kernel.fit(), contents, placing)
        return _finish(kernel, *kernel.fit(4), contents, placing)  # the partner may need their registers
    return _finish(kernel, *kernel.fit(), contents, placing)


def _keys_may_fit_registers(kernel: Kernel) -> bool:
    """Registers cannot be indexed, so the rounds must be unrolled; and an ME has room for one key only."""
    layout = kernel.layout
    if not ({"place", "unroll"} <= kernel.workload.switches and layout.placement):
        return False
    keys = layout.placement[-1]
    one_key = not keys.private or len(layout.strands) == len(layout.threads)
    return keys.table == ROUND_KEYS and one_key and keys.entries <= _SPARE_REGISTERS[kernel.fewest_contexts()]


def _finish(
    kernel: Kernel, image: Image, budget: Budget, contents: Contents, placing: frozenset[str]
) -> Plan:
    layout = kernel.layout
    by_role, crew = {kernel.role: image} | kernel.others(image.contexts), _crew(kernel)
    images = {me: by_role[role] for me, (role, _) in crew.items()}
    loads = layout.loads(contents, image.contexts)
    loads += [load for me in crew for load in loads_of(images[me], me)]
    registers = list(_key_registers(layout, image, contents))
    orders = give_orders(kernel.setup, layout, image, loads, registers) if kernel.setup else None
    job = Job(
        kernel.machine,
        tuple(program_of(images[me], me, threads) for me, (_, threads) in crew.items()),
        orders.loads if orders else (*loads, *registers),
        layout.space.regions(),
        max_cycles=cycle_limit(layout, kernel.machine, orders.most_words if orders else 0),
    )
    idle = idle_switches(kernel, budget, placing)
    return Plan(
        algorithm=kernel.algorithm,
        workload=kernel.workload,
        job=job,
        images=images,
        roles={me: role for me, (role, _) in crew.items()},
        flows=tuple(layout.flows),
        strands=tuple(layout.strands),
        targets=tuple(layout.targets),
        padded_bytes=layout.padded_bytes,
        placement=tuple(layout.placement),
        fill=layout.fill(),
        idle_switches=idle,
        notes=notes(kernel, budget, idle) + (kernel.setup.notes() if kernel.setup else ()),
        key_setup=orders,
    )


def _crew(kernel: Kernel) -> dict[int, tuple[Role, int]]:
    """The role and thread count of each ME that has work, in order."""
    team, threads = kernel.layout.team, kernel.layout.threads
    crew = {me: (team.role, count) for me, count in threads.items()}
    crew |= {other: (team.partner_role, threads[me]) for me, other in team.partners.items() if me in threads}
    crew |= {me: (role, kernel.workload.threads) for role, me in team.stages.items()}
    return dict(sorted(crew.items()))


def _key_registers(layout: Layout, image: Image, contents: Contents) -> Iterator[Load]:
    """Each round key, for the absolute register that the assembler gave it."""
    for keys in (placed for placed in layout.placement if placed.tier == "registers"):
        symbols = {symbol.name: symbol for symbol in image.registers}
        for me, key in {strand.me: strand.key for strand in layout.strands}.items():
            data = contents.stored(keys, key)
            for index in range(keys.entries):
                if symbol := symbols.get(f"@_round_key[{index}]"):
                    word = data[4 * index : 4 * index + 4]
                    yield Load(cast(Space, symbol.space), 4 * symbol.number, word, me)
