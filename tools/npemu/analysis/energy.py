"""A run's energy, as counters times the machine's coefficients. docs/energy.md says how far to trust it."""

from dataclasses import dataclass

from npemu.analysis.statistics import Memory, Statistics, ratio
from npemu.machine import Machine

ENGINES = 16  # one that has no program is powered all the same
_CORES = ("aes_busy", "des_busy", "sha_busy")


@dataclass(frozen=True)
class Energy:
    """The `parts` are in nJ, and sum to `nj`."""

    nj: float
    nj_per_byte: float
    watts: float
    parts: dict[str, float]


def estimate(statistics: Statistics, machine: Machine, input_bytes: int) -> Energy:
    nanoseconds = 1000 * statistics.cycles / machine.me.clock_mhz
    work, power = _work_pj(statistics, machine), _background_mw(machine)
    picojoules = {part: work.get(part, 0) + power.get(part, 0) * nanoseconds for part in work | power}
    parts = {part: round(spent / 1000, 3) for part, spent in picojoules.items()}
    total = round(sum(parts.values()), 3)
    return Energy(total, round(ratio(total, input_bytes), 4), round(ratio(total, nanoseconds), 3), parts)


def _work_pj(statistics: Statistics, machine: Machine) -> dict[str, float]:
    costs = machine.energy
    busy = sum(engine.executing + engine.aborted for engine in statistics.mes)
    commands = sum(arbiter.commands for arbiter in statistics.arbiters)
    return {
        "mes": busy * costs.me_busy_pj + (ENGINES * statistics.cycles - busy) * costs.me_waiting_pj,
        "buses": commands * costs.command_pj + sum(bus.words for bus in statistics.buses) * costs.bus_word_pj,
        **{name: _target_pj(name, memory, machine) for name, memory in statistics.memories.items()},
    }


def _target_pj(name: str, memory: Memory, machine: Machine) -> float:
    costs, words = machine.energy, (memory.read_bytes + memory.write_bytes) / 4
    if name == "dram":  # by the channels' clocks, since a short access costs as much as a whole one
        clocks = sum(each.counters["read_busy"] + each.counters["write_busy"] for each in memory.channels)
        return clocks * machine.dram.bytes_per_clock * costs.dram_byte_pj
    if name == "crypto":
        clocks = sum(each.counters[core] for each in memory.channels for core in _CORES)
        return clocks * costs.crypto_cycle_pj
    return words * (costs.sram_word_pj if name == "sram" else costs.buffer_word_pj)


def _background_mw(machine: Machine) -> dict[str, float]:
    costs = machine.energy
    return {
        "sram": machine.sram.channels * costs.sram_channel_mw,
        "dram": machine.dram.channels * costs.dram_channel_mw,
        **({"crypto": machine.crypto_units * costs.crypto_unit_mw} if machine.crypto_units else {}),
        "rest": costs.rest_mw,
    }
