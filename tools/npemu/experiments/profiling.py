"""`profile`: where a run's cycles and references went, and the same kernel in every tier."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, cast

from npemu.analysis.attribution import LineCycles, MacroCycles, attribute
from npemu.analysis.statistics import MEMORIES, ratio
from npemu.analysis.traffic import Traffic, table_traffic, tier_traffic
from npemu.asm import MIX_CLASSES, mix_class
from npemu.emulator.job import Region, Tier
from npemu.experiments.tiers import TierRun
from npemu.result import SCHEMA, Result, plain
from npemu.runner import Prepared


@dataclass(frozen=True)
class MixShare:
    """One class of instruction: words in the control store, and instructions executed."""

    name: str
    static: int
    static_share: float
    dynamic: int
    dynamic_share: float


@dataclass(frozen=True, kw_only=True)
class Profile:
    """Its fields are the keys of `profile --json`, defined in docs/statistics.md."""

    schema: int = SCHEMA
    charged_cycles: int
    blocks: int
    lines: list[LineCycles] = field(repr=False)
    macros: list[MacroCycles] = field(repr=False)
    mix: list[MixShare] = field(repr=False)
    tables: list[Traffic] = field(repr=False)
    memories: list[Traffic] = field(repr=False)
    tiers: list[TierRun] = field(repr=False)
    run: Result = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        document: dict[str, Any] = plain(self)
        return document


def for_profile(prepared: Prepared) -> Prepared:
    """A bare program's named memory is counted apart, as an algorithm's tables always are."""
    if not prepared.is_bare:
        return prepared
    return replace(prepared, job=replace(prepared.job, regions=_named_memory(prepared)))


def profile_run(prepared: Prepared, run: Result, by_tier: list[TierRun], library: bool) -> Profile:
    source = attribute(prepared.images, run.counters["mes"], library)
    on_the_me = [Traffic(row.table, row.tier) for row in run.placement if row.tier not in MEMORIES]
    return Profile(
        charged_cycles=source.cycles,
        blocks=prepared.blocks,
        lines=source.lines,
        macros=source.macros,
        mix=_mix(prepared, run),
        tables=on_the_me + table_traffic(prepared.job, run.counters),
        memories=tier_traffic(run.counters),
        tiers=by_tier,
        run=run,
    )


def _named_memory(prepared: Prepared) -> tuple[Region, ...]:
    """A bare program's tables: the blocks that it declares, and the files loaded clear of them."""
    named = [
        (block.name, block.space, block.address, block.size)
        for image in prepared.images.values()
        for block in image.blocks
    ]
    options = prepared.workload["load"]
    for option, load in zip(reversed(options), reversed(prepared.job.loads), strict=False):
        named.append((Path(option.partition("=")[2]).name, load.space, load.address, len(load.data)))
    regions: list[Region] = []
    for name, space, start, size in named:
        taken = (
            r for r in regions if r.tier == space and r.address < start + size and start < r.address + r.size
        )
        if space in MEMORIES and size and not any(taken):
            regions.append(Region(name.encode(errors="replace").decode(), cast(Tier, space), start, size))
    return tuple(regions)


def _mix(prepared: Prepared, run: Result) -> list[MixShare]:
    programs = {image.words for image in prepared.images.values()}
    static = Counter(mix_class(word) for words in programs for word in words)
    return [
        MixShare(
            name,
            static[name],
            round(ratio(static[name], static.total()), 6),
            run.mix[name],
            round(ratio(run.mix[name], run.instructions), 6),
        )
        for name in MIX_CLASSES
    ]
