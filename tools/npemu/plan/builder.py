"""From a request and a set of choices to a job. Nothing here decides anything."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import cast

from npemu.asm import Image
from npemu.ciphers.algorithm import ROUND_KEYS
from npemu.ciphers.forms import Role
from npemu.emulator.job import Job, Load, Space
from npemu.plan.buffers import Buffers, FlowBuffers, buffers_for
from npemu.plan.bursts import check_burst
from npemu.plan.check import Memory, Outcome, check
from npemu.plan.choices import Choices
from npemu.plan.contents import Contents, contents_for
from npemu.plan.key_setup.areas import Areas, is_keyed
from npemu.plan.key_setup.tasks import ChipSetup, assign_tasks
from npemu.plan.latitude import Latitude, latitude_of
from npemu.plan.layout import Fill, Layout
from npemu.plan.limit import cycle_limit
from npemu.plan.loading import loads_of, program_of
from npemu.plan.memory import AddressSpace
from npemu.plan.notes import notes
from npemu.plan.placement import Placed, shapes, shortage
from npemu.plan.refusals import Conflict, Refusal
from npemu.plan.request import Request
from npemu.plan.source import assemble_role
from npemu.plan.work import WorkItem
from npemu.plan.workload import Workload


@dataclass(frozen=True)
class Plan:
    """A job, with what is needed to explain it and to check its result."""

    request: Request
    choices: Choices
    job: Job = field(repr=False)
    images: Mapping[int, Image] = field(repr=False)
    roles: Mapping[int, Role]  # by ME
    items: tuple[WorkItem, ...] = field(repr=False)
    buffers: tuple[FlowBuffers, ...] = field(repr=False)  # by flow
    padded_bytes: int
    placement: tuple[Placed, ...]
    fill: tuple[Fill, ...]
    space: AddressSpace = field(repr=False)  # with this plan's memory taken
    notes: tuple[str, ...]
    key_setup: ChipSetup | None  # if the chip builds the schedules
    latitude: Latitude = field(repr=False)

    @property
    def workload(self) -> Workload:
        """Options that give this plan again."""
        return replace(self.request.workload, threads=self.choices.threads, burst=self.choices.burst)

    @property
    def tuned(self) -> bool:
        return self.choices.kernel.source != self.request.algorithm.source

    @property
    def threads_used(self) -> int:
        return sum(program.threads for program in self.job.programs)

    def check(self, memory: Memory) -> Outcome:
        """Read and verify the outputs of a finished run."""
        return check(self.request, self.buffers, memory)


def build(request: Request, choices: Choices) -> Plan | Refusal:
    """Lay out memory, assemble, and gather what has to be loaded. A fault in a user's module is raised."""
    try:
        return _build(request, choices)
    except Refusal as refusal:
        return refusal


def lay_out(request: Request, choices: Choices) -> Layout:
    check_burst(request, choices.kernel, choices.burst, choices.prefetch)
    buffers = buffers_for(request, choices.kernel.block_bytes, choices.threads, choices.burst)
    demands = contents_for(request, choices.kernel).demands
    if refusal := shortage(demands, choices.sites, buffers.room):
        raise refusal
    if choices.contexts < fewest_contexts(buffers, choices):
        raise Conflict("threads", "four contexts allow no more threads, no rings and no table in RDRAM")
    keys = choices.sites.get(ROUND_KEYS)
    if keys and keys.tier == "registers" and not keys_can_be_absolute(request, buffers, choices):
        raise Conflict("tables", "round keys in registers need unrolled rounds, and one key for each ME")
    return Layout(request, buffers, shapes(demands, choices.sites, buffers.room))


def fewest_contexts(buffers: Buffers, choices: Choices) -> int:
    """Four contexts have twice the registers each, but RDRAM then fills only `$$`, and rings only `$`."""
    in_dram = any(site.tier == "dram" for site in choices.sites.values())
    return 4 if buffers.most_threads <= 4 and not in_dram and not buffers.rings else 8


def keys_can_be_absolute(request: Request, buffers: Buffers, choices: Choices) -> bool:
    """Registers cannot be indexed, so the rounds must be unrolled; and an ME has room for one key only."""
    keys = contents_for(request, choices.kernel).round_keys
    if keys is None or "unroll" not in choices.switches:
        return False
    return not keys.private or len(buffers.items) == len(buffers.threads)


def _build(request: Request, choices: Choices) -> Plan:
    layout, contents = lay_out(request, choices), contents_for(request, choices.kernel)
    areas = None if request.workload.key_setup == "host" else Areas(choices.kernel, layout)
    programs = _roles_and_threads(layout, choices)
    by_role = {
        role: assemble_role(choices, layout, role, areas.source_lines() if areas else ())
        for role in dict.fromkeys([request.team.role, *(role for role, _ in programs.values())])
    }
    images, main = {me: by_role[role] for me, (role, _) in programs.items()}, by_role[request.team.role]
    loads = [*layout.data_loads(), *layout.descriptor_loads(choices.contexts)]
    code = {role: (program_of(image, 0), loads_of(image, 0)) for role, image in by_role.items()}
    for me, (role, _) in programs.items():
        loads += [Load(load.space, load.address, load.data, me) for load in code[role][1]]
    keyed, setup = [], None
    for copy in layout.table_copies():
        load = Load(copy.space, copy.address, contents.stored(copy.placed, copy.key), copy.me)
        if areas and is_keyed(choices.kernel, copy.placed.table):
            keyed.append((copy, load))
        else:
            loads.append(load)
    registers = list(key_registers(layout, main, contents))
    if areas:
        setup = assign_tasks(areas, layout, main, keyed, registers)
    job = Job(
        request.machine,
        tuple(replace(code[role][0], me=me, threads=threads) for me, (role, threads) in programs.items()),
        tuple(load for load in (*loads, *(setup.loads if setup else registers)) if load.data),
        layout.space.regions(),
        max_cycles=cycle_limit(layout, setup.most_words if setup else 0),
    )
    return Plan(
        request=replace(request),  # without all that it has kept for other choices
        choices=choices,
        job=job,
        images=images,
        roles={me: role for me, (role, _) in programs.items()},
        items=layout.buffers.items,
        buffers=tuple(layout.buffers.flows),
        padded_bytes=layout.buffers.padded_bytes,
        placement=tuple(as_the_rounds_see_it(placed, layout, choices) for placed in layout.placement),
        fill=layout.fill(),
        space=layout.space,
        notes=notes(choices, layout) + (areas.notes() if areas else ()),
        key_setup=setup,
        latitude=latitude_of(request, choices, layout.buffers.room),
    )


def _roles_and_threads(layout: Layout, choices: Choices) -> dict[int, tuple[Role, int]]:
    """For each ME that has work, in order."""
    team, threads = layout.request.team, layout.buffers.threads
    programs = {me: (team.role, count) for me, count in threads.items()}
    programs |= {team.partners[me]: (team.partner_role, threads[me]) for me in threads if me in team.partners}
    programs |= {me: (role, choices.threads) for role, me in team.stages.items()}
    return dict(sorted(programs.items()))


def key_registers(layout: Layout, image: Image, contents: Contents) -> Iterator[Load]:
    """Each round key, for the absolute register that the assembler gave it."""
    for keys in (placed for placed in layout.placement if placed.tier == "registers"):
        symbols = {symbol.name: symbol for symbol in image.registers}
        for me, key in {item.me: item.key for item in layout.buffers.items}.items():
            data = contents.stored(keys, key)
            for index in range(keys.entries):
                if symbol := symbols.get(f"@_round_key[{index}]"):
                    word = data[4 * index : 4 * index + 4]
                    yield Load(cast(Space, symbol.space), 4 * symbol.number, word, me)


def as_the_rounds_see_it(placed: Placed, layout: Layout, choices: Choices) -> Placed:
    if placed.table == ROUND_KEYS and choices.thread_keys:
        return replace(
            placed, tier="registers", copies=layout.buffers.most_threads, shared_by="thread", channel=None
        )
    return placed
