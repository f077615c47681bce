"""What a placement asks of each memory and bus: a bound on its speed, which takes no run to find."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from npemu.experiments.search.trials import Reads
from npemu.machine import Machine
from npemu.machine.topology import QUEUES
from npemu.plan.latitude import Latitude
from npemu.plan.placement import TIERS, Demand, Site, shortage

Sites = Mapping[str, Site]
_BEAM = 48  # placements that are kept as each further table is added
_NO_READS = Reads(0, 0)


@dataclass(frozen=True)
class Bandwidth:
    """A table is read as often wherever it lies. One whose `reads` are not known counts for nothing."""

    machine: Machine
    latitude: Latitude
    reads: Mapping[str, Reads]
    clusters: int
    threads: int  # on all MEs

    def bound(self, sites: Sites) -> float:
        """No run with these sites takes fewer ME cycles."""
        return max(self._loads(sites).values(), default=0)

    def fits(self, sites: Sites) -> bool:
        return shortage(self.latitude.demands, sites, self.latitude.room) is None

    def places(self, demand: Demand, others: Sites) -> list[Site]:
        """Where a table could go beside the others. A channel is named only if it is quieter than its own."""
        places = [Site(tier) for tier in TIERS]
        if self._is_dealt(demand) or self.latitude.room.channels == 1:
            return places
        loads = self._loads({name: site for name, site in others.items() if name != demand.name})
        by_channel = [loads[f"sram {channel}"] for channel in range(self.latitude.room.channels)]
        if min(by_channel) < by_channel[self._channels(demand, Site("sram"))[0]]:
            places.append(Site("sram", channel=by_channel.index(min(by_channel))))
        return [*places, Site("sram", channel="all")]

    def promising(self, held: Sites, free: Collection[str]) -> list[Sites]:
        """Placements of the free tables, least strained first. The busiest table chooses first."""
        beam = [held]
        demands = (demand for demand in self.latitude.demands if demand.name in free)
        for demand in sorted(demands, key=lambda each: -self.reads.get(each.name, _NO_READS).commands):
            grown = ({**sites, demand.name: site} for sites in beam for site in self.places(demand, sites))
            unlike: dict[object, Sites] = {}
            for sites in sorted(filter(self.fits, grown), key=self._strain):
                unlike.setdefault(self._likeness(sites), sites)
            beam = list(unlike.values())[:_BEAM]
        return beam

    def _likeness(self, sites: Sites) -> object:
        """Tables of the same size and traffic can change places, and so can SRAM's channels."""
        return tuple(
            sorted(
                (sites[each.name].tier, each.entries, each.private, self.reads.get(each.name, _NO_READS))
                for each in self.latitude.demands
                if each.name in sites
            )
        )

    def _strain(self, sites: Sites) -> float:
        """Mostly the bound. But a second resource that is nearly as busy costs time too, as does waiting."""
        waiting = sum(self.reads.get(name, _NO_READS).commands * self._latency(sites[name]) for name in sites)
        return sum(load**4 for load in (*self._loads(sites).values(), waiting / self.threads / 2))

    def _latency(self, site: Site) -> float:
        machine = self.machine
        return {
            "scratch": machine.scratch.latency * machine.bus.clock_divider,
            "sram": machine.sram.latency * machine.me.clock_mhz / machine.sram.clock_mhz,
            "dram": machine.dram.latency * machine.me.clock_mhz / machine.dram.clock_mhz,
        }.get(site.tier, 0)

    def _loads(self, sites: Sites) -> dict[str, float]:
        """The ME cycles for which each resource is busy, if the clusters and the channels share evenly."""
        loads: dict[str, float] = defaultdict(float)
        for demand in self.latitude.demands:
            site = sites.get(demand.name)
            if site and site.tier in QUEUES:
                for resource, cycles in self._cost(demand, site):
                    loads[resource] += cycles
        return loads

    def _cost(self, demand: Demand, site: Site) -> Iterator[tuple[str, float]]:
        me, bus, sram, dram = self.machine.me, self.machine.bus, self.machine.sram, self.machine.dram
        commands, words = self.reads.get(demand.name, _NO_READS)
        grant = bus.clock_divider * bus.command_cycles / bus.commands_per_cycle
        yield f"{QUEUES[site.tier].command_bus} command bus", commands * grant / self.clusters
        if site.tier == "dram":
            clock, shortest = me.clock_mhz / dram.clock_mhz / dram.channels, commands * dram.min_access_bytes
            access = max(4 * words, shortest) / dram.bytes_per_clock
            yield "D push", max(words, 2 * commands) * bus.clock_divider / bus.d_words_per_cycle
            yield "dram", access * clock
            yield "banks", (access + commands * dram.bank_recovery) * clock / dram.banks
            return
        yield "S push", words * bus.clock_divider / bus.s_words_per_cycle / self.clusters
        if site.tier == "scratch":
            yield "scratch", words * bus.clock_divider / self.machine.scratch.words_per_cycle
            return
        channels, word = self._channels(demand, site), me.clock_mhz / sram.clock_mhz / sram.words_per_clock
        yield from ((f"sram {channel}", words * word / len(channels)) for channel in channels)

    def _channels(self, demand: Demand, site: Site) -> list[int]:
        count = self.latitude.room.channels
        if isinstance(site.channel, int):
            return [site.channel]
        if site.channel == "all" or self._is_dealt(demand):
            return list(range(count))
        return [self.latitude.demands.index(demand) % count]

    def _is_dealt(self, demand: Demand) -> bool:
        return demand.private or demand.name in self.latitude.spread
