"""What a packet application gives the runner. Its module has `OPTIONS` and a function `application`."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from npemu.options import Settings
from npemu.plan import Plan
from npemu.plan.packets.pipeline import PacketPlan

Model = Callable[[bytes], tuple[int, bytes] | str]
"""Hears, in order, of each frame that the MAC took in. It gives the port and the frame that must leave by it,
or the reason for dropping it. Frames have no FCS."""


@dataclass(frozen=True, kw_only=True)
class Application:
    """`addresses` and `new_wrapper` travel with the job, and so must be picklable."""

    title: str
    plan: PacketPlan
    workload: Settings  # its own options, with their defaults filled in
    new_model: Callable[[], Model]  # a model may have state, so each run takes a new one
    reference: str  # what the model is, to follow "checked against"
    cycles_per_byte: int  # on the stock chip, more than any packet needs for each byte, even with no overlap
    packets: int  # how many to generate by default
    addresses: Callable[[Random], tuple[int, int]]  # a generated packet's source and destination
    new_wrapper: Callable[[], Callable[[bytes], bytes]] | None = None  # remakes each generated frame in turn
    bulk: Plan | None = None  # of the cipher kernel in its workers, for where its tables went
    notes: tuple[str, ...] = ()
