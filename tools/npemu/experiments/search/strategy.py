"""The order in which points are tried. docs/tuning.md describes it."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice

from npemu.experiments.search.bandwidth import Bandwidth
from npemu.experiments.search.bench import Bench
from npemu.experiments.search.moves import Moves
from npemu.experiments.search.points import DEFAULT, SEARCHED, Decision, Point, changed, decided
from npemu.experiments.search.trials import Reads, Trial

_GAIN = 1.001  # a smaller one is an accident of which references collide, and leads nowhere
_SEEDS = 6  # placements that are run on the word of the bandwidth model
_SAVING = 0.85  # other options seldom leave a kernel less than this share of its instructions
_FINALISTS, _FINAL_MARGIN = 6, 1.05
_WORTH_CONFIRMING = 1.05
_FEWEST_FOR_SHORT_RUNS = 8


class Search:
    """Points are ranked by short runs if the work is long, and else by full ones."""

    def __init__(self, bench: Bench) -> None:
        self._bench, self._work, self._machine = bench, bench.work, bench.machine
        self._short = self._work.is_long and bench.budget.runs >= _FEWEST_FOR_SHORT_RUNS
        self._confirmed = math.inf  # the score of the last leader that was also run in full
        self._ranked: dict[Point, Trial] = {}

    def run(self) -> None:
        """It leaves its findings on the bench, so that an interrupted search has them too."""
        bench, budget = self._bench, self._bench.budget
        bench.run_rules(self._rules())
        last_runs = len(SEARCHED) * len(self._work.parts) + _FINALISTS * self._short
        with budget.keeping(min(budget.runs // 4, last_runs)):
            if self._work.parts:
                self._improve(self._start())
        if self._short:
            bench.run(self._finalists())
        self._drop_idle_decisions()

    def survey(self) -> Point:
        """A short search: only the placements that the bandwidth model favours."""
        point, self._confirmed = self._start(), 0  # the caller runs the answer in full
        for part in self._in_equal_shares():
            point = self._seeded(self._probed(point, part), part)
        return point

    def _start(self) -> Point:
        """The best of the rules. If it will not run on less work, there are no short runs."""
        point, _ = self._bench.best()
        if self._best_of([point]) is None:
            self._short = False
            self._best_of([point])
        return point

    def _rules(self) -> list[Point]:
        """Each other kernel, for all the parts that may have it."""
        points: dict[str, Point] = {}
        for part in self._work.parts:
            for kernel in filter(None, self._kernels(part)):
                points[kernel] = changed(points.get(kernel, DEFAULT), part, kernel=kernel)
        return list(points.values())

    def _kernels(self, part: int) -> list[str | None]:
        """None is the default's."""
        _, latitude = self._bench.default.part(part)
        others = [kernel for kernel in latitude.kernels if kernel != latitude.chosen["kernel"]]
        return [None, *others] if "kernel" in self._work.free(part) else [None]

    def _in_equal_shares(self) -> Iterator[int]:
        """Each part in turn, with a share of the runs that are left."""
        parts, budget = self._work.parts, self._bench.budget
        for done, part in enumerate(parts):
            with budget.keeping(budget.left - budget.left // (len(parts) - done)):
                yield part

    def _improve(self, point: Point) -> None:
        for part in self._in_equal_shares():
            point = self._best_kernel(point, part)
        # One part's gain changes what the others compete with.
        before = None
        while len(self._work.parts) > 1 and point != before:
            before = point
            for part in self._work.parts:
                point = self._climb(point, part)

    def _best_kernel(self, leader: Point, part: int) -> Point:
        """Each kernel has tables and habits of its own, so each is searched from where its rule puts it."""
        first = decided(leader, part).get("kernel")
        for kernel in sorted(self._kernels(part), key=lambda each: each != first):
            if kernel == "tuned" and part in self._bench.falls_back:
                continue
            afresh = changed(leader, part, **dict.fromkeys(SEARCHED) | {"kernel": kernel})
            if (point := self._best_of([afresh])) is None:
                continue
            point = self._probed(point, part)
            if kernel == first or self._could_beat(leader, point, part):
                leader = self._better(leader, [self._climb(self._seeded(point, part), part)])
        return leader

    def _probed(self, point: Point, part: int) -> Point:
        moves = self._moves(point, part)
        return self._better(point, [*moves.longest_burst(), *moves.probes()])

    def _seeded(self, point: Point, part: int) -> Point:
        return self._better(point, list(self._moves(point, part).promising())[:_SEEDS])

    def _could_beat(self, leader: Point, point: Point, part: int) -> bool:
        """Not if the kernel's instructions, or its look-ups however placed, outlast the leader."""
        instructions = min(trial.parts[part].instruction_cycles for trial in self._alike(point, part))
        least = max(_SAVING * instructions, self._moves(point, part).least_cycles())
        return least < self._ranked[leader].parts[part].result.cycles

    def _climb(self, point: Point, part: int) -> Point:
        """Turn one knob at a time, and go round them until none gains."""
        knob = unchanged = 0
        while unchanged < len(knobs := self._moves(point, part).knobs()):
            better = self._better(point, knobs[knob % len(knobs)]())
            point, knob, unchanged = better, knob + 1, (unchanged + 1) * (better == point)
        return point

    def _better(self, point: Point, others: Iterable[Point]) -> Point:
        best = self._best_of(others)
        if best is None or self._score(best) * _GAIN >= self._score(point):
            return point
        if self._short and self._score(best) * _WORTH_CONFIRMING < self._confirmed:
            self._confirmed = self._score(best)
            self._bench.run([best])  # Ctrl-C may come at any time, and only full runs are reported
        return best

    def _best_of(self, points: Iterable[Point]) -> Point | None:
        found = self._bench.run(points, self._short)
        self._ranked |= found
        return min(found, key=self._score, default=None)

    def _score(self, point: Point) -> float:
        """Cycles. In a mix, nearly the last part's; but a gain counts even if another part ends as late."""
        trial, total = self._ranked[point], 0.0
        if trial.packets:
            return 1 / trial.speed if trial.speed else math.inf
        for number, part in enumerate(trial.parts):
            # A short run has all of the key set-up, and only a share of the rest.
            setup = part.result.key_setup.setup_cycles + part.result.key_setup.barrier_cycles
            total += (part.result.cycles - setup * (1 - self._work.share(number, trial))) ** 8
        return float(total ** (1 / 8))

    def _alike(self, point: Point, part: int) -> list[Trial]:
        """The trials in which the part ran the same code as at this point."""

        def code(each: Point) -> object:
            return self._ranked[each].parts[part].result.tuned, decided(each, part).get("kernel") or "classic"

        return [trial for each, trial in self._ranked.items() if code(each) == code(point)]

    def _moves(self, point: Point, part: int) -> Moves:
        trial, free = self._ranked[point], self._work.free(part)
        found, latitude = trial.part(part)
        reads: dict[str, Reads] = {}
        # What a table costs with the S-box cache depends on which others are in it.
        for each in () if self._machine.extensions.sbox_cache else self._alike(point, part):
            for name, seen in each.parts[part].reads.items():
                reads[name] = Reads(*map(min, seen, reads.get(name, seen)))
        held = self._work.held_tables(part, trial) if "tables" in free else latitude.sites.keys()
        threads = len(found.result.mes) * int(latitude.chosen["threads"])
        return Moves(
            point,
            part,
            latitude,
            free,
            [demand.name for demand in latitude.demands if demand.name not in held],
            Bandwidth(self._machine, latitude, reads, trial.clusters, threads),
            trial.cycles,
            self._bench.pruned.add,
        )

    def _finalists(self) -> list[Point]:
        """Points with the very same score are the same code, spelled differently."""
        by_score: dict[float, Point] = {}
        for point in sorted(self._ranked, key=lambda each: (self._score(each), len(each))):
            by_score.setdefault(self._score(point), point)
        close = (point for score, point in by_score.items() if score <= _FINAL_MARGIN * min(by_score))
        return list(islice(close, _FINALISTS))

    def _drop_idle_decisions(self) -> None:
        """Run the winner without each of its decisions. That measures them, and may find a simpler winner."""
        winner = None
        while winner != (winner := self._bench.best()[0]):
            self._bench.run(without(winner, decision) for decision in winner)


def without(point: Point, decision: Decision) -> Point:
    """Another kernel has other tables, so their placement goes with it."""
    dropped = {decision.option: None} | ({"tables": None} if decision.option == "kernel" else {})
    return changed(point, decision.part, **dropped)
