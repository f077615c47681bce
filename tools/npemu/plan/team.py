"""Which form of parallelism suits a workload, and the part that each ME then plays."""

from collections.abc import Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from npemu.ciphers.algorithm import either
from npemu.ciphers.forms import BLOCK, FLOW, FORMS, Form, Role
from npemu.ciphers.modes import Mode, modes_of
from npemu.emulator.job import ME_COUNT
from npemu.machine import Machine
from npemu.plan.refusals import Conflict
from npemu.plan.workload import Workload

ALL_MES = range(ME_COUNT)
LONGEST_NN_LAG = 64  # cycles that a sender will wait, for its words to land before its signal
_RINGS_WITH_STATUS = 12  # an ME takes from the ring of its own number, and a stage polls that ring's status


class Team(NamedTuple):
    """The MEs on offer. Flows are dealt to the `workers`, and the others serve them."""

    workers: list[int]
    role: Role  # of the workers
    partners: dict[int, int]  # the other ME of each worker's pair
    partner_role: Role
    stages: dict[Role, int]  # a pipeline's reader and writer


def choose_form(mode: Mode, asked: Workload) -> Form:
    """A refusal lists the forms that are possible."""
    name, mes = asked.parallel or (BLOCK if mode.interleaved else FLOW).name, asked.mes or ME_COUNT
    if why := _obstacle(name, mode, mes):
        possible = [other for other in FORMS if not _obstacle(other, mode, mes)]
        advice = f"With these options, --parallel can be {either(possible)}."
        raise Conflict("parallel", why, advice=advice, fix={"parallel": possible[0]})
    return FORMS[name]


def _obstacle(name: str, mode: Mode, mes: int) -> str | None:
    form = FORMS.get(name)
    if form is None or not form.suits(mode.algorithm):
        return f"{mode.algorithm.name} has no {name} mode"
    if form is not FLOW and mode.authenticated:
        return f"--parallel {name} cannot share out a flow that has a tag, as one thread must see all of it"
    if form is BLOCK and mode.why_serial:
        other = next(other for other in modes_of(mode.algorithm) if other.interleaved)
        why = f"--parallel block cannot spread {mode.why_serial}"
        return f"{why}. Use --mode {other.name}, which interleaves many chains"
    if mes % len(form.group):
        counts = either(list(range(2, ME_COUNT + 1, 2)))
        return f"--parallel {name} runs on pairs of MEs, so --mes must be {counts}, not {mes}"
    if mes <= len(form.stages):
        counts = f"{len(form.stages) + 1} to {ME_COUNT}"
        return (
            f"--parallel {name} needs a reader, a worker and a writer, so --mes must be {counts}, not {mes}"
        )
    return None


def form_team(form: Form, workload: Workload, machine: Machine, offered: Sequence[int]) -> Team:
    mes = engines(workload, machine, offered, len(form.group))
    stages, mes = dict(zip(form.stages, mes, strict=False)), mes[len(form.stages) :]
    if any(me >= _RINGS_WITH_STATUS for me in stages.values()):
        why = f"--parallel {form.name} needs its first two MEs to be among MEs 0 to {_RINGS_WITH_STATUS - 1}"
        raise Conflict("parallel", why)
    if not form.paired:
        return Team(mes, form.group[0], {}, "partner", stages)
    # Next-neighbour registers carry data one way only, so the roles of a pair have a fixed order.
    if [me + 1 for me in mes[::2]] != mes[1::2]:
        raise Conflict("parallel", f"--parallel {form.name} needs its MEs in pairs of neighbours")
    if nn_lag(machine) > LONGEST_NN_LAG:
        limit = f"at most {LONGEST_NN_LAG} cycles more than links.neighbor_signal_latency"
        raise Conflict("parallel", f"--parallel {form.name} needs links.nn_latency to be {limit}")
    main = form.group.index("main")
    partners = dict(zip(mes[main::2], mes[1 - main :: 2], strict=True))
    return Team(list(partners), "main", partners, form.group[1 - main], stages)


def engines(
    workload: Workload, machine: Machine, offered: Sequence[int] = ALL_MES, group: int = 1
) -> list[int]:
    """The MEs, in the order in which they get work. `--spread` takes a group from each cluster in turn."""
    groups = [offered[first : first + group] for first in range(0, len(offered), group)]
    if workload.spread:
        size = ME_COUNT // machine.bus.clusters
        clusters = [list(members) for _, members in groupby(groups, lambda mes: mes[0] // size)]
        groups = [mes for turn in zip_longest(*clusters) for mes in turn if mes]
    return [me for mes in groups for me in mes][: workload.mes]


def nn_lag(machine: Machine) -> int:
    """The cycles by which a signal to the next ME would overtake the words that it announces."""
    return max(0, machine.links.nn_latency - machine.links.neighbor_signal_latency)
