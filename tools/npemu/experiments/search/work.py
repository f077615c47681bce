"""The options that a point stands for: the user's own and the same work, with the point's decisions."""

from collections.abc import Mapping
from dataclasses import replace

from npemu.experiments.search.points import SEARCHED, Point, decided
from npemu.experiments.search.trials import Trial
from npemu.options import Settings
from npemu.plan.memory import round_up
from npemu.plan.spelling import asks_for_best, parse_tables, without_best
from npemu.plan.workload import MAX_THREADS
from npemu.result import Part
from npemu.runner.parts import Assignment, assignments, with_assignments

SHORT_EFFORT = 25_000_000  # about as long as assembling a kernel takes, so a shorter run saves little
_SHORTEST = 256  # bytes for a thread. With fewer, start-up hides the differences.
_FEWEST_PACKETS = 1000  # several times what the chip's buffers hold
_WHOLE_BLOCKS = 64


def searches_tables(settings: Settings) -> bool:
    everyones = [settings, *(each.options for each in assignments(None, settings))]
    return any(asks_for_best(options.get("tables", "")) for options in everyones)


def by_the_rules(settings: Settings) -> Settings:
    """The options without `--tables best`."""

    def cleared(options: Settings) -> Settings:
        return options | ({"tables": without_best(options["tables"])} if "tables" in options else {})

    return with_assignments(cleared(settings), lambda each: replace(each, options=cleared(each.options)))


def with_change(settings: Settings, part: Part, change: Settings) -> Settings:
    """The options with one part's changed. None removes an option."""

    def merged(options: Settings) -> Settings:
        return {name: value for name, value in (options | change).items() if value is not None}

    def changed(each: Assignment) -> Assignment:
        return replace(each, options=merged(each.options)) if each.key == part.program else each

    return with_assignments(settings, changed) if part.program else merged(settings)


class Work:
    """What is `given` is held. `default` is the run of the options that the search is to `start` from."""

    def __init__(self, given: Settings, start: Settings, default: Trial) -> None:
        self._given, self._start, self._default = given, start, default
        self._own = {each.key: each.options for each in assignments(None, given)}
        self._parts = {number: each.result for number, each in enumerate(default.parts) if each.latitude}
        self._short = self._shortened()

    @property
    def is_long(self) -> bool:
        """Whether short runs are worth making."""
        return bool(self._short)

    @property
    def parts(self) -> list[int]:
        """Those that have something to search, the slowest first."""
        return sorted(filter(self.free, self._parts), key=lambda number: -self._parts[number].cycles)

    def free(self, part: int) -> list[str]:
        """The options that may be searched. `--tables best` asks for placement alone."""
        given, (_, latitude) = self._given_to(part), self._default.part(part)
        if searches_tables(self._given):
            return ["tables"] * asks_for_best(given.get("tables", ""))
        held = set(given)
        if self._parts[part].program is None and len(self._parts) < len(self._default.parts):
            held.add("threads")  # it would reach the bare programs too, and multiply their work
        return [option for option in SEARCHED if option in latitude.chosen and option not in held]

    def held_tables(self, part: int, trial: Trial) -> set[str]:
        """Those that are named beside `best`, or that the trial's code cannot move."""
        _, latitude = trial.part(part)
        text = without_best(self._given_to(part).get("tables", "auto"))
        return {*parse_tables(text, latitude.demands, latitude.room.channels), *latitude.fixed}

    def settings(self, point: Point, short: bool = False) -> Settings:
        settings = {name: value for name, value in self._start.items() if not (short and name == "inputs")}
        # The main target's options are for every part that has none of its own.
        main = next((number for number, part in self._parts.items() if part.program is None), None)
        shared = {} if main is None else decided(point, main)
        for number, part in self._parts.items():
            as_it_was = self._default.part(number)[1].chosen
            change: Settings = {
                name: as_it_was[name] for name in ("kernel", "opt", "tables") if name in shared
            }
            change |= decided(point, number)
            if "threads" in shared | change and part.flows and not part.workload["inputs"]:
                change["flows"] = part.flows  # or there would be one for each thread
            settings = with_change(settings, part, change | (self._short[number] if short else {}))
        return settings

    def share(self, part: int, trial: Trial) -> float:
        """How much of a part's work a trial did."""
        whole = self._default.parts[part].result.bytes
        return trial.parts[part].result.bytes / whole if whole else 1

    def _given_to(self, part: int) -> Settings:
        return self._given | self._own.get(self._parts[part].program, {})

    def _shortened(self) -> Mapping[int, Settings]:
        """Every part loses the same share of its work, so that they still end in the same order."""
        parts, share = self._parts, SHORT_EFFORT / self._default.effort
        if offered := self._default.packets:
            fewer = max(_FEWEST_PACKETS, int(share * offered))
            return {0: {"packets": fewer}} if 2 * fewer <= offered else {}
        if len(parts) < len(self._default.parts) or not all(part.flows for part in parts.values()):
            return {}
        short = {number: _less_work(part, share) for number, part in parts.items()}
        left = sum(each["bytes"] * each["flows"] for each in short.values())
        return short if 0 < 2 * left <= sum(part.bytes for part in parts.values()) else {}


def _less_work(part: Part, share: float) -> Settings:
    """Shorter flows, and only then fewer. Generated ones stand in for files: data hardly affects timing."""
    threads, mean = len(part.mes) * MAX_THREADS, part.bytes // part.flows
    wanted = max(int(share * part.bytes), _SHORTEST * threads * (part.workload["parallel"] != "flow"))
    size = round_up(min(mean, max(_SHORTEST, wanted // part.flows)), _WHOLE_BLOCKS)
    flows = round_up(max(wanted // max(1, size), 2 * threads), threads)
    return {"bytes": size, "flows": min(flows, part.flows), "inputs": None}
