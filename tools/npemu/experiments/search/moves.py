"""The neighbours of a point: for each knob, the points that differ from it in that alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations

from npemu.ciphers.algorithm import ROUND_KEYS
from npemu.experiments.search.bandwidth import Bandwidth, Sites
from npemu.experiments.search.points import Point, changed, decided
from npemu.plan.latitude import Latitude
from npemu.plan.placement import Demand, Site
from npemu.plan.spelling import spell_tables
from npemu.plan.workload import MAX_THREADS, SWITCHES, parse_switches

_REGISTERS = Site("registers")
_SHARED = (Site("scratch"), Site("sram"), Site("sram", channel="all"))


@dataclass(frozen=True)
class Moves:
    """From one point, for one part. A placement that cannot beat `cycles` goes to `on_pruned` instead."""

    point: Point
    part: int
    latitude: Latitude
    free: list[str]  # options
    tables: list[str]  # that may move
    bandwidth: Bandwidth
    cycles: float
    on_pruned: Callable[[Point], None]

    def knobs(self) -> list[Callable[[], Iterator[Point]]]:
        """Those that tend to gain most come first."""
        demands = [demand for demand in self.latitude.demands if demand.name in self.tables]
        each_table = (partial(self._one_table, demand) for demand in demands)
        return [
            self._bursts,
            self._threads,
            *each_table,
            self._groups,
            self._swaps,
            self._prefetches,
            self._switches,
        ]

    def probes(self) -> Iterator[Point]:
        """Only reads that leave the ME are counted, so these runs bring its tables out to SRAM."""
        keys = [name for name in self.tables if name == ROUND_KEYS]
        for names in (self._lookups, keys):
            if set(names) - self.bandwidth.reads.keys():
                yield self._placed(self._sites | dict.fromkeys(names, Site("sram")))

    def longest_burst(self) -> list[Point]:
        return list(self._bursts())[-1:]

    def promising(self) -> Iterator[Point]:
        """Round keys that are in registers cost nothing, so they stay."""
        free = [name for name in self.tables if self._sites[name] != _REGISTERS]
        held = {name: site for name, site in self._sites.items() if name not in free}
        return self._worth_a_run(self.bandwidth.promising(held, free))

    def least_cycles(self) -> float:
        """The lowest bound. It leaves out the threads' own tables, as fewer threads may hold them all."""
        shared = {each.name for each in self.latitude.demands if each.indexed and not each.private}
        held = {name: self._sites[name] for name in shared - set(self.tables)}
        return min(map(self.bandwidth.bound, self.bandwidth.promising(held, shared - set(held))), default=0)

    @property
    def _sites(self) -> dict[str, Site]:
        return {name: Site(site.tier, channel=site.channel) for name, site in self.latitude.sites.items()}

    @property
    def _lookups(self) -> list[str]:
        return [name for name in self.tables if name != ROUND_KEYS]

    def _placed(self, sites: Sites) -> Point:
        named = (each.name for each in self.latitude.demands if each.name not in self.latitude.fixed)
        return changed(self.point, self.part, tables=spell_tables({name: sites[name] for name in named}))

    def _worth_a_run(self, placements: list[Sites]) -> Iterator[Point]:
        for sites in placements:
            if sites != self._sites and self.bandwidth.fits(sites):
                if self.bandwidth.bound(sites) < self.cycles:
                    yield self._placed(sites)
                else:
                    self.on_pruned(self._placed(sites))

    def _one_table(self, demand: Demand) -> Iterator[Point]:
        places = self.bandwidth.places(demand, self._sites) + [_REGISTERS] * (demand.name == ROUND_KEYS)
        return self._worth_a_run([self._sites | {demand.name: site} for site in places])

    def _groups(self) -> Iterator[Point]:
        """All the look-up tables, or all those of one tier, to one place. Alone, each may gain nothing."""
        lookups = self._lookups
        tiers = dict.fromkeys(self._sites[name].tier for name in lookups)
        groups = [lookups, *([name for name in lookups if self._sites[name].tier == tier] for tier in tiers)]
        moved = [dict.fromkeys(group, site) for group in groups if len(group) > 1 for site in _SHARED]
        return self._worth_a_run([self._sites | each for each in moved])

    def _swaps(self) -> Iterator[Point]:
        """A full tier takes a table only if another leaves."""
        sites, swapped = self._sites, []
        for first, second in combinations(self.tables, 2):
            tiers = {sites[first].tier, sites[second].tier}
            blocked = not all(
                self.bandwidth.fits(sites | {name: sites[other]})
                for name, other in ((first, second), (second, first))
            )
            if blocked and "registers" not in tiers:
                swapped.append(sites | {first: sites[second], second: sites[first]})
        return self._worth_a_run(list(swapped))

    def _threads(self) -> Iterator[Point]:
        """Halving them doubles each one's registers and room, so the rule gets another go at the tables."""
        for threads in range(MAX_THREADS, 0, -1) if "threads" in self.free else ():
            if threads != self.latitude.chosen["threads"]:
                yield changed(self.point, self.part, threads=threads)
                if threads.bit_count() == 1:
                    yield changed(self.point, self.part, threads=threads, tables=None)

    def _bursts(self) -> Iterator[Point]:
        chosen, transfers = self.latitude.chosen, self.latitude.transfers
        for burst in sorted({size for size, _ in transfers}) if "burst" in self.free else ():
            if burst == chosen["burst"]:
                continue
            if (burst, chosen["prefetch"]) in transfers:
                yield changed(self.point, self.part, burst=burst)
            elif "prefetch" in self.free:
                yield changed(self.point, self.part, burst=burst, prefetch=None)

    def _prefetches(self) -> Iterator[Point]:
        """Each with the nearest burst that suits it."""
        chosen, may_resize = self.latitude.chosen, "burst" in self.free
        for prefetch in sorted({0, 1, 2} - {chosen["prefetch"]}) if "prefetch" in self.free else ():
            bursts = [size for size, depth in self.latitude.transfers if depth == prefetch]
            if may_resize and bursts:
                nearest = min(bursts, key=lambda size: abs(size - int(chosen["burst"])))
                yield changed(self.point, self.part, prefetch=prefetch, burst=nearest)
            elif chosen["burst"] in bursts:
                yield changed(self.point, self.part, prefetch=prefetch)

    def _switches(self) -> Iterator[Point]:
        on = parse_switches(str(decided(self.point, self.part).get("opt", "all")))
        for switch in SWITCHES if "opt" in self.free else ():
            off = [name for name in SWITCHES if name not in on ^ {switch}]
            yield changed(self.point, self.part, opt="-".join(["all", *off]) if off else None)
