"""Which of the switches that a user named did nothing."""

from dataclasses import replace
from typing import get_args

from npemu.ciphers.algorithm import ROUND_KEYS, RoundSwitch
from npemu.plan.builder import Plan, build, lay_out
from npemu.plan.classic import asked_tiers
from npemu.plan.contents import contents_for
from npemu.plan.layout import Layout
from npemu.plan.placement import SIDES, TIERS, place, shapes
from npemu.plan.refusals import Refusal
from npemu.plan.request import Request
from npemu.plan.source import base_needs_loading
from npemu.plan.workload import DRAM_UNIT, SWITCHES


def idle_switches(request: Request, made: Plan) -> list[str]:
    """A group, such as `all`, names none of its switches."""
    named = [name for name in SWITCHES if name in request.switches and name in request.workload.opt.lower()]
    layout = lay_out(request, made.choices) if named else None
    return [
        name
        for name in named
        if layout and not (_helps_library(name, made, layout) or _helps_rounds(name, made))
    ]


def _helps_library(switch: str, made: Plan, layout: Layout) -> bool:
    keys = next((placed.tier for placed in layout.placement if placed.table == ROUND_KEYS), None)
    tables = ((placed, side) for side in SIDES for placed in layout.tables_of(side))
    match switch:
        case "place":
            return keys == "registers" or _moves_tables(switch, layout)
        case "align":
            return _moves_tables(switch, layout)
        case "unroll":
            return keys == "registers"
        case "burst":
            return keys in TIERS[1:] or made.choices.burst > DRAM_UNIT
        case "preload":
            held = made.choices.budgets["main"].hold_bases
            return held and any(base_needs_loading(placed, layout, side) for placed, side in tables)
    return switch == "async"


def _moves_tables(switch: str, layout: Layout) -> bool:
    request, room = layout.request, layout.buffers.room
    demands, asked = contents_for(request, request.algorithm).demands, asked_tiers(request, request.algorithm)
    try:
        on, off = (
            place(demands, asked, room, each) for each in (request.switches, request.switches - {switch})
        )
    except Refusal:
        return True
    return shapes(demands, on, room) != shapes(demands, off, room)


def _helps_rounds(switch: str, made: Plan) -> bool:
    """An algorithm that does not list its switches is assembled without this one, to see."""
    listed = None if made.request.mode.mac else made.choices.kernel.switches
    if listed is not None or switch not in get_args(RoundSwitch):
        return switch in (listed or ())
    without = build(made.request, replace(made.choices, switches=made.choices.switches - {switch}))
    return isinstance(without, Refusal) or without.job.programs != made.job.programs
