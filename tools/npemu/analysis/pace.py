"""How the ME that sets the pace spent its time."""

from collections.abc import Mapping
from dataclasses import dataclass

from npemu.analysis.roles import Polling
from npemu.analysis.statistics import Engine, Statistics, ratio
from npemu.machine import Machine

END_TO_END = 0.8  # a thread's reads set its pace only if, laid end to end, they span this much of the run


@dataclass(frozen=True)
class Pace:
    """One ME's cycles by what they were for, as shares of the run."""

    engine: Engine
    computing: float
    shadowed: float  # the part of computing that is done while the thread's own prefetch is under way
    missing: float  # stalled on the S-box cache
    polling: float
    stalled: dict[str, float]  # by cause
    waiting: dict[str, float]  # idle, by the memory that ended the wait
    timer: float
    asleep: float  # idle until another thread's signal
    done: float

    @property
    def weight_of_computing(self) -> float:
        """The share of a thread's time that faster instructions could save.

        With one thread that is the time spent computing. With more, they compute in the shadow of each
        other's waits, so it is only the time for which a thread holds the ME or queues for it. This is
        Schweitzer's estimate of that for a closed queue.
        """
        return self._weighted(self.computing - self.shadowed)

    @property
    def weight_of_missing(self) -> float:
        """A miss holds the whole ME as an instruction does, so it counts in the same way."""
        return self._weighted(self.missing)

    def _weighted(self, share: float) -> float:
        threads = self.engine.live_threads
        return share / (threads - (self.computing + self.missing) * (threads - 1))


def find_pace(statistics: Statistics, machine: Machine, workers: Mapping[int, Polling]) -> Pace:
    """The ME that waited least for others: the rest follow it, or finished before it.

    In a pipeline it is one of the `workers`, as all that the other stages do is hand data over.
    """
    engines = [engine for engine in statistics.mes if engine.id in workers] or statistics.mes
    paces = [_pace(engine, statistics, machine, workers.get(engine.id)) for engine in engines]
    return min(paces, key=lambda pace: pace.asleep + pace.done + (pace.polling if statistics.linked else 0))


def _pace(engine: Engine, statistics: Statistics, machine: Machine, polled: Polling | None) -> Pace:
    """Where the time in polling loops was not counted, it is estimated from the number of polls."""

    def share(cycles: float) -> float:
        return ratio(cycles, statistics.cycles)

    busy = engine.executing + engine.aborted + engine.stalled_by["extension"]
    spinning = polled.busy if polled else min(busy, engine.polling * (1 + machine.me.signal_branch_penalty))
    empty_gets = min(
        engine.idle_by["sync"], polled.idle if polled else _time_in_empty_gets(engine, statistics)
    )
    return Pace(
        engine=engine,
        computing=share(busy - spinning),
        shadowed=share(min(busy - spinning, _time_in_a_shadow(engine, statistics))),
        missing=share(engine.stalled_by["sbox-miss"]),
        polling=share(spinning + empty_gets),
        stalled={cause: share(cycles) for cause, cycles in engine.stalled_by.items()},
        waiting={name: share(engine.idle_by[name]) for name in statistics.memories},
        timer=share(engine.idle_by["timer"]),
        asleep=share(engine.idle_by["sync"] - empty_gets),
        done=share(engine.idle_by["done"]),
    )


def _time_in_a_shadow(engine: Engine, statistics: Statistics) -> float:
    """Cycles in which a lone thread computes while its prefetch is under way.

    If it still has to wait for the data afterwards, faster instructions would only lengthen that wait.
    """
    idle, waits = statistics.main_waits[engine.id]
    memory = statistics.memories[max(statistics.memories, key=lambda name: engine.idle_by[name])]
    under_way = waits * memory.read_latency.min
    may_be_a_write = idle <= waits * memory.write_latency.mean
    if (
        engine.live_threads > 1
        or may_be_a_write
        or not END_TO_END <= ratio(under_way, statistics.cycles) <= 1
    ):
        return 0
    return max(0, under_way - engine.idle - engine.stalled)


def _time_in_empty_gets(engine: Engine, statistics: Statistics) -> float:
    """The emulator counts the wait for a get that finds its ring empty as sync, along with real sleep."""
    if not any(other.links["ring_words"] for other in statistics.mes):
        return 0
    return engine.polling * statistics.memories["scratch"].read_latency.mean
