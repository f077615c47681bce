"""D2: workers that poll for their data, against workers that sleep until it comes."""

from collections.abc import Callable

from npemu.analysis.roles import RoleTime
from npemu.result import Result
from npemu.rows import Row
from npemu.studies import Bench, Cause, Chart, Claim, Findings, Point, Section, Table
from npemu.studies.catalog.pipeline.forms import PIPELINE, gain, largest, lighter, sizes
from npemu.studies.criteria import TOLERANCE, little
from npemu.words import figure, percent

_PUBLISHED_GAIN = 1.20
_WAITS = ("sleep", "poll")


def _workers(result: Result) -> RoleTime:
    return next(role for role in result.roles if role.role == "worker")


def _time(result: Result) -> int:
    return result.cycles


def _instructions(result: Result) -> int:
    """The workers' alone, as the reader and the writer always poll."""
    return sum(me.executing for me in result.mes if me.id in _workers(result).mes)


def _scratch_reads(result: Result) -> int:
    return result.memories["scratch"].reads


_Measure = Callable[[Result], int]
_MEASURES = {"Time": _time, "Workers' instructions": _instructions, "Scratch reads": _scratch_reads}


def evaluate(bench: Bench) -> Findings:
    cases = _cases(bench)
    bench.run("Polling against sleeping", (case.but(wait=w) for case in cases.values() for w in _WAITS))
    sleeping = gain(bench, PIPELINE, sizes(bench)[-1])
    claims = [
        Claim(
            "D2",
            "Sleeping workers",
            f"They gain {_PUBLISHED_GAIN:.2f} on the largest file",
            "They gain at least as much over serial CBC on the largest input",
            f"{figure(sleeping)} times",
            sleeping >= _PUBLISHED_GAIN,
        ),
        _wasteful(bench, "time", "The AES pipeline takes", _time),
        _wasteful(bench, "instructions", "Its workers execute", _instructions),
    ]
    extra = _extra(bench, cases["AES"], _time)
    return Findings(claims, [_section(bench)], [f"Polling changes the pipeline's time by {extra:+.2%}."])


def _cases(bench: Bench) -> dict[str, Point]:
    aes = largest(bench, PIPELINE)
    if bench.quick:
        return {"AES": aes}
    return {
        "AES": aes,
        "AES, starved": _starved(bench),
        "RC5": lighter(PIPELINE),
    }


def _starved(bench: Bench) -> Point:
    """With one thread on each ME, the reader cannot keep up."""
    return PIPELINE.but(bytes=sizes(bench)[-2], threads=1, chains=14, prefetch=0)


def _extra(bench: Bench, case: Point, measure: _Measure) -> float:
    """What polling adds."""
    sleep, poll = (measure(bench[case.but(wait=wait)].result) for wait in _WAITS)
    return poll / sleep - 1


def _wasteful(bench: Bench, noun: str, lead: str, measure: _Measure) -> Claim:
    extra = _extra(bench, largest(bench, PIPELINE), measure)
    return Claim(
        "D2",
        f"Polling wastes {noun}",
        "Polling is wasteful (not measured)",
        f"{lead} at least {percent(TOLERANCE)} more {noun} when polling",
        f"{extra:+.2%}",
        extra >= TOLERANCE,
        lambda: _seldom_waiting(bench),
    )


def _seldom_waiting(bench: Bench) -> Cause:
    fed, starved = largest(bench, PIPELINE), _starved(bench)
    polls = [_extra(bench, case, _scratch_reads) for case in (fed, starved)]
    return Cause(
        "The reader keeps ahead of the workers, so they seldom find their ring empty.",
        f"Polling adds {percent(polls[0])} to the reads of scratch, against {percent(polls[1])} when the "
        "workers are starved.",
        polls[0] < 0.01 and not little(polls[1]),
    )


def _row(bench: Bench, name: str, case: Point) -> Row:
    sleep, poll = (bench[case.but(wait=wait)].result for wait in _WAITS)
    return {
        "Case": name,
        "Sleeping, Mbit/s": sleep.throughput_mbps,
        "Polling, Mbit/s": poll.throughput_mbps,
        "Workers wait": _workers(sleep).waiting_on_partner,
        **{heading: _extra(bench, case, measure) for heading, measure in _MEASURES.items()},
    }


def _section(bench: Bench) -> Section:
    cases = _cases(bench)
    ratios = {
        heading: [1 + _extra(bench, case, measure) for case in cases.values()]
        for heading, measure in _MEASURES.items()
    }
    rows = [_row(bench, name, case) for name, case in cases.items()]
    formats = {"Workers wait": ".0%"} | dict.fromkeys(_MEASURES, "+.1%")
    return Section(
        "Polling against sleeping",
        [
            "A sleeping worker thread is signalled when its data is on the ring. A polling one reads the "
            "ring until it gets some. Only the first in line on each ME polls, and it gives up the ME during "
            "each read, so a poll costs few instructions.",
            "The full study has two more cases, whose workers do wait. Starved AES has one thread on every "
            "ME, the reader's too, and no read ahead. RC5 outruns the reader. "
            '"Workers wait" is the share of the sleeping run in which a worker ME waits on another ME.',
        ],
        [
            Chart(
                "polling",
                "bar",
                "Polling, with sleeping as 1",
                list(cases),
                {"": ratios},
                y="Times as much",
                findings=["D2"],
            )
        ],
        [Table("waiting", "Rates, and what polling adds", rows, formats, main=True)],
    )
