"""The few facts about a machine that assembly depends on."""

from __future__ import annotations

from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from npemu.asm import isa

if TYPE_CHECKING:
    from npemu.machine import Machine


class Target(NamedTuple):
    """The defaults are those of the default machine, repeated so that pydantic need not be imported."""

    control_store_words: int = 4096
    local_bytes: int = 640 * 4
    scratch_bytes: int = 16 << 10
    sram_channels: int = 4
    sram_channel_bytes: int = 64 << 20
    sram_channel_shift: int = 30
    dram_bytes: int = 2048 << 20
    csr_delay: int = 3
    penalties: tuple[int, ...] = (2, 3, 4, 4, 4)
    """Cycles lost by a taken branch: plain, flag, signal, register, jump."""
    switches: tuple[str, ...] = (isa.STOCK_ROTATES,)
    """The machine's fields that are on, among those that some instruction requires."""


def target_of(machine: Machine | None) -> Target:
    if machine is None:
        return Target()
    me = machine.me
    gates = sorted({form.requires for form in isa.FORMS if form.requires} | {isa.SBOX_CACHE})
    return Target(
        me.control_store_words,
        me.local_memory_words * 4,
        machine.scratch.size_kb << 10,
        machine.sram.channels,
        machine.sram.channel_mb << 20,
        machine.sram.channel_shift,
        machine.dram.size_mb << 20,
        me.csr_delay,
        (
            me.branch_penalty,
            me.flag_branch_penalty,
            me.signal_branch_penalty,
            me.register_branch_penalty,
            me.jump_penalty,
        ),
        tuple(gate for gate in gates if attrgetter(gate)(machine)),
    )
