"""The report's middle: what the MEs, memories, arbiters and data buses did."""

from collections.abc import Mapping

from npemu.analysis.bottleneck import SATURATED
from npemu.analysis.resources import MEMORY_TITLES, NOTICEABLE
from npemu.analysis.statistics import Latency, Memory, ratio
from npemu.render.terminal.page import Page, Span
from npemu.result import Result
from npemu.words import numbered, percent

BAR = 10
_STATES = {
    "executing": ("█", "green"),
    "aborted": ("▓", "yellow"),
    "stalled": ("▒", "red"),
    "idle": ("░", "blue"),
}
_COMMAND_BUSES = {"sram": "SRAM", "scratch-dram": "scr/RDRAM"}
CAUSE_TITLES = MEMORY_TITLES | {"command-bus": "command bus", "sync": "other threads", "done": "finished"}


def show_engines(page: Page, result: Result) -> None:
    """The mean of the MEs in use."""
    total = result.cycles * len(result.mes)
    shares = {state: ratio(sum(getattr(me, state) for me in result.mes), total) for state in _STATES}
    legend: list[Span] = []
    for state, share in shares.items():
        legend += [f" {percent(share):>4} ", (state, _STATES[state][1]), " "]
    page.row("ME time", *page.bar(BAR, [(shares[state], *_STATES[state]) for state in _STATES]), *legend)
    causes = {
        "stalled": _by_cause([me.stalled_by for me in result.mes], total),
        "idle": _by_cause([me.idle_by for me in result.mes], total),
    }
    if any(causes.values()):
        page.paragraph("", "; ".join(f"{state}: {text}" for state, text in causes.items() if text))


def _by_cause(engines: list[Mapping[str, int]], total: int) -> str:
    shares = {cause: ratio(sum(engine[cause] for engine in engines), total) for cause in engines[0]}
    ranked = sorted(shares.items(), key=lambda item: -item[1])
    return ", ".join(
        f"{CAUSE_TITLES.get(cause, cause)} {share:.0%}" for cause, share in ranked if share >= 0.005
    )


def show_memories(page: Page, result: Result, brief: bool = False) -> None:
    heading = f"{'busy':>{BAR + 5}}{'reads':>10} {'latency (max)':<16}{'writes':>9} latency (max)"
    page.row("Memory", (heading, "dim"))
    for name, memory in result.memories.items():
        traffic = f" {memory.reads:>9,} {_latency(memory.read_latency):<16}"
        traffic += f" {memory.writes:>8,} {_latency(memory.write_latency)}"
        page.row(f"  {MEMORY_TITLES[name]}", *_occupancy(page, memory), traffic)
        channel = memory.busiest
        if not brief and channel.occupancy - channel.utilization >= NOTICEABLE:
            parts = f"data {percent(channel.utilization)}, bank waits {percent(channel.bank_wait)}"
            page.row("", (f"{parts}, turnarounds {percent(channel.turnaround)}", "dim"))


def _latency(latency: Latency) -> str:
    return f"{latency.mean:>7,.0f} ({latency.max:,})" if latency.max else f"{'-':>7}"


def _occupancy(page: Page, memory: Memory) -> list[Span]:
    channel = memory.busiest
    return _gauge(page, channel.occupancy, overhead=channel.occupancy - channel.utilization)


def _gauge(page: Page, load: float, overhead: float = 0) -> list[Span]:
    style = "red" if load >= SATURATED else "cyan"
    return [*page.bar(BAR, [(load - overhead, "█", style), (overhead, "▒", style)]), f"{percent(load):>5}"]


def show_buses(page: Page, result: Result, brief: bool = False) -> None:
    """Of parts that each cluster has, the busiest."""
    busiest = {
        label: min((each for each in result.arbiters if each.bus == bus), key=lambda each: each.idle_empty)
        for bus, label in _COMMAND_BUSES.items()
    }
    if brief:
        page.row("Arbiters", ", ".join(f"{name} {percent(a.utilization)}" for name, a in busiest.items()))
    else:
        page.row("Arbiter", (f"{'granted':>{BAR + 5}}{'queue full':>12}{'no request':>12}", "dim"))
        for label, arbiter in busiest.items():
            idle = (percent(ratio(n, arbiter.cycles)) for n in (arbiter.idle_queue_full, arbiter.idle_empty))
            page.row(f"  {label}", *_gauge(page, arbiter.utilization), *(f"{share:>12}" for share in idle))
    loads: dict[str, float] = {}
    for bus in result.buses:
        loads[bus.role] = max(loads.get(bus.role, 0), bus.utilization)
    page.row("Data buses", ", ".join(f"{role} {percent(load)}" for role, load in loads.items()))
    unusual = result.machine["bus"]["policy"] != "round-robin" or any(me.starved for me in result.mes)
    if unusual and len(result.mes) > 1:
        _show_shares(page, result)


def _show_shares(page: Page, result: Result) -> None:
    """Who got the command buses, and who waited for them."""
    rows = {
        "commands": [me.command_share for me in result.mes],
        "asking": [ratio(me.counters["grant_wait"], result.cycles) for me in result.mes],
    }
    page.row("Share of ME", ("".join(f"{me.id:>4}" for me in result.mes), "dim"))
    for label, shares in rows.items():
        page.row(f"  {label}", *(f"{min(share, 0.99):>4.0%}" for share in shares))
    if starved := [me for me in result.mes if me.starved]:
        worst = max(starved, key=lambda me: me.counters["most_overtaken"])
        ahead, wait = worst.counters["most_overtaken"], worst.counters["longest_grant_wait"]
        text = (
            f": under {result.machine['bus']['policy']}, {ahead:,.0f} commands went ahead of "
            f"one of ME {worst.id}'s, which waited up to {wait:,.0f} cycles"
        )
        page.paragraph("Starvation", text, (numbered("ME", [me.id for me in starved]), "red"))
