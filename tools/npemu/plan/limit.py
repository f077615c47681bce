"""The default cycle limit: several times what the slowest kernel needs, so that only a stuck one meets it."""

from collections import Counter

from npemu.machine import Machine
from npemu.plan.layout import Layout

_START = 1_000_000
_FLOW_BYTES = 64  # starting a flow costs no more than so many bytes of it
_TAG_BYTES = 256  # and likewise its tag
_SETUP = 20_000  # cycles for a word of a schedule that the chip builds, on the busiest ME
_COMPUTE = 4_000  # cycles for a byte, on the busiest ME
_LATENCY = 40_000  # cycles for a byte, on the busiest thread, with every look-up in the slowest tier
_RINGS = 1_000  # cycles for a byte of any flow, through the reader and the writer
_BANDWIDTH = {"scratch": 500, "sram": 1_500, "dram": 8_000}  # cycles for a byte of any flow


def cycle_limit(layout: Layout, setup_words: int) -> int:
    buffers, request = layout.buffers, layout.request
    extra = _FLOW_BYTES + (_TAG_BYTES + len(request.mode.aad)) * request.mode.authenticated
    threads = {
        thread: sum(buffers.items[number].length + extra for number in queue)
        for thread, queue in buffers.queues.items()
    }
    mes: Counter[int] = Counter()
    for (me, _), length in threads.items():
        mes[me] += length
    cycles = _START + _COMPUTE * max(mes.values()) + _RINGS * bool(buffers.rings) * mes.total()
    cycles += _SETUP * setup_words
    if bandwidth := max((_BANDWIDTH.get(placed.tier, 0) for placed in layout.placement), default=0):
        cycles += _LATENCY * max(threads.values()) + bandwidth * sum(threads.values())
    return min(int(cycles * slowdown(request.machine)), 1 << 40)


def slowdown(machine: Machine) -> float:
    """How many times slower than the stock chip this machine could be: its worst clock and worst delay."""
    stock = Machine()
    slowest = max(
        stock.sram.clock_mhz / machine.sram.clock_mhz, stock.dram.clock_mhz / machine.dram.clock_mhz
    )
    clock = slowest * machine.me.clock_mhz / stock.me.clock_mhz
    delays = [
        getattr(getattr(machine, section), name) / max(1, field.default)
        for section, values in stock
        for name, field in getattr(type(values), "model_fields", {}).items()
        if field.json_schema_extra["unit"].endswith(("cycles", "clocks"))
    ]
    return float(max(1, clock) * max(1, *delays))
