"""What a plan chose, and what else it could have. This is all that a search knows of its target."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from npemu.ciphers.algorithm import ROUND_KEYS
from npemu.ciphers.tuned import Tuning, tuning_of
from npemu.plan.bursts import possible_bursts
from npemu.plan.choices import Choices
from npemu.plan.contents import contents_for
from npemu.plan.placement import Demand, Room, Site
from npemu.plan.refusals import Refusal
from npemu.plan.request import Request


@dataclass(frozen=True, kw_only=True)
class Latitude:
    """An option that has no alternatives here is not searched."""

    chosen: Mapping[str, str | int]  # by option: the value in force, whether it was given or a rule chose it
    kernels: Sequence[str] = ()  # values of --kernel, each with a rule of its own
    transfers: Sequence[tuple[int, int]] = ()  # each --burst, with each --prefetch that suits it
    demands: Sequence[Demand] = ()
    sites: Mapping[str, Site] = field(default_factory=dict)
    room: Room = field(default_factory=lambda: Room({}, {}, channels=1))
    fixed: frozenset[str] = frozenset()  # tables that this code can read only where they are
    spread: frozenset[str] = frozenset()  # tables of which plain `sram` gives each flow a copy


def latitude_of(request: Request, choices: Choices, room: Room) -> Latitude:
    workload, kernel = request.workload, choices.kernel
    offloaded = workload.kernel == "offload"
    tuned = not offloaded and kernel.source != request.algorithm.source
    tuning = tuning_of(request.algorithm) if tuned else Tuning()
    return Latitude(
        chosen={"kernel": workload.kernel, "opt": workload.opt, "tables": workload.tables}
        | {"threads": choices.threads, "burst": choices.burst, "prefetch": choices.prefetch},
        kernels=_kernels(request),
        transfers=tuple(_transfers(request, choices)),
        demands=tuple(contents_for(request, kernel).demands),
        sites=dict(choices.sites) | ({ROUND_KEYS: Site("registers")} if choices.thread_keys else {}),
        room=room,
        fixed=frozenset(choices.sites if offloaded else filter(None, [tuning.local])),
        spread=frozenset(tuning.in_scratch if tuning.overflow else ()),
    )


def _kernels(request: Request) -> tuple[str, ...]:
    """Not `compiled`: it needs clang, which a search should not fetch unasked."""
    if request.algorithm.is_c:
        return ()
    return ("classic", "tuned", *["offload"] * bool(request.machine.crypto.units))


def _transfers(request: Request, choices: Choices) -> Iterator[tuple[int, int]]:
    for prefetch in range(3):
        with suppress(Refusal):
            yield from ((burst, prefetch) for burst in possible_bursts(request, choices.kernel, prefetch))
