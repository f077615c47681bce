"""The paper's doubt, its reason and its proposal, as rows of a ledger."""

from collections.abc import Callable, Iterator
from functools import partial

from npemu.result import Result
from npemu.studies import Bench, Cause, Claim
from npemu.studies.catalog.offload.engines import (
    CHIP,
    EACH_ME,
    INSTRUCTIONS,
    LONG,
    SHORT,
    SOFTWARE,
    TRAFFIC,
    Case,
    beside,
    measure,
    rate,
    rate_beside,
    run_of,
)
from npemu.studies.criteria import LITTLE, TOLERANCE, close, little
from npemu.words import figure, percent

WHOLE_CHIP = Case(16, LONG)
_HASHING = Case(16, LONG, "SHA-1")
_CORNERS = [Case(mes, size) for mes in (1, 16) for size in (SHORT, LONG)]
_FULL = 0.8  # a part that is busier than this is a limit


def judge(bench: Bench) -> list[Claim]:
    measure(bench, "Software against units", [*_CORNERS, _HASHING], (SOFTWARE, CHIP))
    measure(bench, "Hardware in each ME", [WHOLE_CHIP], (INSTRUCTIONS, EACH_ME))
    mixes = [beside(bench, engine, traffic) for engine in (SOFTWARE, CHIP) for traffic in TRAFFIC]
    bench.run("Beside other traffic", mixes)
    return [*_doubt(bench), *_crossings(bench), *_proposal(bench)]


def summary(bench: Bench) -> list[str]:
    one, whole = (_gain(bench, CHIP, SOFTWARE, Case(mes, LONG)) for mes in (1, 16))
    limit = {
        each: run_of(bench, each, WHOLE_CHIP).result.bottleneck.kind for each in (SOFTWARE, CHIP, EACH_ME)
    }
    hashing = _gain(bench, CHIP, SOFTWARE, _HASHING)
    short, long = (_gain(bench, EACH_ME, CHIP, Case(16, size)) for size in (SHORT, LONG))
    return [
        "The rows test the paper's doubt, so a row that differs is one in which a shared unit does well.",
        f"For AES and HMAC on {LONG:,}-byte packets, two shared units are {figure(one)} times as fast as "
        f"software with one ME, and {figure(whole)} times with sixteen.",
        f"There the limit is {limit[SOFTWARE]} for software, {limit[CHIP]} for the two units, and "
        f"{limit[EACH_ME]} with a unit for each ME.",
        f"For SHA-1 alone on sixteen, the two are {figure(hashing)} times as fast.",
        f"A unit for each of sixteen MEs is {figure(long)} times as fast as the two, but {figure(short)} "
        f"times on {SHORT}-byte packets, which the ledger does not judge.",
        "The units' timing is assumed.",
    ]


def busiest_bus(result: Result) -> float:
    """Of the command, push and pull buses."""
    return max(*(bus.utilization for bus in result.buses), *(each.utilization for each in result.arbiters))


def _gain(bench: Bench, engine: str, over: str, case: Case) -> float:
    return rate(bench, engine, case) / rate(bench, over, case)


def _doubt(bench: Bench) -> Iterator[Claim]:
    def claim(subject: str, gain: float, software: Result) -> Claim:
        return Claim(
            "O1",
            subject,
            "A shared unit may not beat software",
            f"Two shared units gain under {percent(LITTLE)}",
            f"{figure(gain)} times as fast",
            little(gain - 1),
            partial(_instructions_bind, software),
            value=gain,
        )

    for case in (*_CORNERS, _HASHING):
        yield claim(str(case), _gain(bench, CHIP, SOFTWARE, case), run_of(bench, SOFTWARE, case).result)
    for traffic in TRAFFIC:
        gain = rate_beside(bench, CHIP, traffic) / rate_beside(bench, SOFTWARE, traffic)
        yield claim(f"{traffic} beside 4 MEs", gain, bench[beside(bench, SOFTWARE, traffic)].result)


def _instructions_bind(software: Result) -> Cause:
    part = software.parts[0]
    working = sum(me.executing + me.aborted for me in software.mes if me.id in part.mes)
    return Cause(
        "Software spends far longer on a block's arithmetic than the buses take to move the block.",
        f"Its MEs are over {percent(_FULL)} busy.",
        working > _FULL * part.cycles * len(part.mes),
    )


def _crossings(bench: Bench) -> Iterator[Claim]:
    shared = run_of(bench, CHIP, WHOLE_CHIP).result
    crossings = 4 * sum(bus.words for bus in shared.buses) / shared.bytes
    yield Claim(
        "O2",
        "Crossings",
        "The text crosses the buses four times",
        f"The data buses carry four words for each of the text's, within {percent(TOLERANCE)}",
        f"{figure(crossings)}, with keys and tags",
        close(crossings, 4),
        value=crossings,
    )
    for engine in (CHIP, EACH_ME):
        result = run_of(bench, engine, WHOLE_CHIP).result
        yield Claim(
            "O2",
            f"Limit: {engine}",
            "The crossings hold a unit back",
            f"With 16 MEs, some bus is over {percent(_FULL)} busy",
            f"The busiest is {percent(busiest_bus(result))} busy",
            busiest_bus(result) > _FULL,
            partial(_something_else_binds, result),
            value=busiest_bus(result),
        )


def _something_else_binds(result: Result) -> Cause:
    shown = result.bottleneck.kind in ("crypto", "dram")
    return Cause("The units or RDRAM fill first.", result.bottleneck.evidence, shown)


def _no_kernel_gains(software: Result, extended: Result) -> Cause:
    if extended.cycles != software.cycles:
        return _instructions_bind(extended)
    return Cause(
        "The faster kernel is the stock chip's, so this row says nothing of what code tuned for the "
        "instructions could do.",
        "It takes exactly the cycles of software.",
        True,
    )


def _proposal(bench: Bench) -> Iterator[Claim]:
    software = run_of(bench, SOFTWARE, WHOLE_CHIP).result
    causes: dict[str, Callable[[Result], Cause]] = {
        INSTRUCTIONS: partial(_no_kernel_gains, software),
        EACH_ME: _something_else_binds,
    }
    for engine, cause in causes.items():
        gain = _gain(bench, engine, CHIP, WHOLE_CHIP)
        yield Claim(
            "O3",
            engine,
            "Hardware in each ME is the better way",
            f"With 16 MEs, it beats two shared units by {percent(LITTLE)} or more",
            f"{figure(gain)} times as fast",
            not little(gain - 1),
            partial(cause, run_of(bench, engine, WHOLE_CHIP).result),
            value=gain,
        )
