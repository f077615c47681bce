"""Choosing a bank for every GPR.

The two GPRs that an instruction reads must be in different banks. That splits the webs into groups with two
sides each, and leaves one choice a group: which side is bank A. The choices must keep both banks within
their size at every point.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from random import Random

from npemu.asm.allocate.flow import intervals
from npemu.asm.parse.model import ABSOLUTE, Web
from npemu.asm.parse.program import Program
from npemu.asm.report import SourceError

# A point is "crowded" unless one bank could hold all that is live there, with this many registers to spare.
_ROOM_TO_SPARE = 4
_Node = Web | None  # None stands for bank A itself, to which pinned registers are tied


@dataclass(eq=False)
class Group:
    """Webs whose banks depend on each other. With `sign` 1, side 0 is bank A; with -1, it is bank B."""

    sides: dict[Web, int] = field(default_factory=dict)
    pinned: bool = False
    sign: int = 1
    imbalance: dict[int, int] = field(default_factory=dict)
    """Webs on side 0 less webs on side 1, at each crowded point where they differ, in order."""
    extent: int = 0
    """How many crowded points it spans, which is the effort counted for considering its flip."""

    def bank(self, web: Web) -> int:
        return self.sides[web] ^ (self.sign < 0)


def two_colour(program: Program, webs: list[Web]) -> tuple[list[Group], list[tuple[int, SourceError]]]:
    """The groups, and the pc and error of each instruction that contradicts those before it."""
    groups: dict[_Node, Group] = {web: Group({web: 0}) for web in webs}
    groups[None] = Group(pinned=True)
    neighbours: dict[_Node, dict[_Node, int]] = defaultdict(dict)
    for web in webs:
        if (bank := web.variable.name.bank) is not None:
            groups[web] = groups[None]
            groups[None].sides[web] = bank
            neighbours[web][None] = neighbours[None][web] = -1
    conflicts: list[tuple[int, SourceError]] = []
    for statement in program.instructions:
        if not statement.gpr_pair:
            continue
        a, b = (ref.web for ref in statement.gpr_pair)
        kept, merged = sorted((groups[a], groups[b]), key=lambda g: (not g.pinned, -len(g.sides)))
        clash = groups[a].sides[a] == groups[b].sides[b]
        if kept is not merged:
            for web, side in merged.sides.items():
                kept.sides[web], groups[web] = side ^ clash, kept
        elif clash:
            if len(conflicts) < 200:
                conflicts.append((statement.pc, _conflict(program, a, b, neighbours)))
            continue
        neighbours[a].setdefault(b, statement.pc)
        neighbours[b].setdefault(a, statement.pc)
    return list(dict.fromkeys(groups.values())), conflicts


def _conflict(program: Program, a: Web, b: Web, neighbours: dict[_Node, dict[_Node, int]]) -> SourceError:
    first, second = a.variable.name.text, b.variable.name.text
    hint = f"an instruction reads one GPR from each bank; copy one first, as in alu[copy, --, B, {second}]"
    if a is b:
        return SourceError("bank-conflict", f"bank conflict: {first} cannot be both sources", hint, second)
    came_from: dict[_Node, _Node] = {b: b}
    queue: list[_Node] = [b]
    for node in queue:
        unseen = [neighbour for neighbour in neighbours[node] if neighbour not in came_from]
        came_from.update(dict.fromkeys(unseen, node))
        queue += unseen
    reasons, node = [], a
    while node is not b:
        following = came_from[node]
        if node and following:
            where = program.instructions[neighbours[node][following]].site.where()
            reasons.append(f"{node.variable.name.text} meets {following.variable.name.text} at {where}")
        elif pinned := node or following:
            name = pinned.variable.name
            reasons.append(f"{name.text} is pinned to bank {'AB'[name.bank or 0]}")
        node = following
    if len(reasons) > 6:
        reasons[4:-1] = ["..."]
    message = f"bank conflict: {first} and {second} must be in different banks here, but share one because "
    return SourceError("bank-conflict", message + ", and ".join(reasons), hint, second)


def pressure(webs: list[Web], size: int) -> list[int]:
    """How many of these webs are live at each point."""
    steps = [0] * (size + 1)
    for web in webs:
        for start, end in intervals(web.points):
            steps[start] += 1
            steps[end] -= 1
    return list(accumulate(steps))


class Balancer:
    """Sets the groups' signs, so that neither bank overflows.

    Only crowded points matter, and of those only where some web ends, as the counts peak there. They are
    renumbered from 0. One extra point at the end counts the absolute registers, which have rows of their own.
    """

    def __init__(self, groups: list[Group], totals: list[int], smallest_bank: int) -> None:
        runs = {
            web: intervals(web.points)
            for group in groups
            for web in group.sides
            if web.variable.kind != ABSOLUTE
        }
        last_points = {end - 1 for found in runs.values() for _, end in found}
        crowded = [
            point in last_points and total > smallest_bank - _ROOM_TO_SPARE
            for point, total in enumerate(totals)
        ]
        rank = [0, *accumulate(crowded)]
        self._totals = [total for total, keep in zip(totals, crowded, strict=True) if keep]
        self._totals.append(sum(len(group.sides) for group in groups) - len(runs))
        for group in groups:
            steps: dict[int, int] = defaultdict(int)
            for web, side in group.sides.items():
                ranked = (
                    [(rank[s], rank[e]) for s, e in runs[web]] if web in runs else [(rank[-1], rank[-1] + 1)]
                )
                for start, end in ranked:
                    if start < end:
                        steps[start] += 1 - 2 * side
                        steps[end] -= 1 - 2 * side
            edges = sorted(steps)
            group.extent = edges[-1] - edges[0] if edges else 0
            for (start, end), imbalance in zip(
                pairwise(edges), accumulate(map(steps.__getitem__, edges)), strict=False
            ):
                if imbalance:
                    group.imbalance.update(dict.fromkeys(range(start, end), imbalance))
        self._groups = sorted(
            (group for group in groups if group.imbalance),
            key=lambda group: (not group.pinned, -sum(map(abs, group.imbalance.values()))),
        )

    def balance(
        self, sizes: tuple[int, int], absolutes: tuple[int, int], effort: int, random: Random
    ) -> bool:
        """Whether signs were found that fit banks of these sizes, within about `effort` steps."""
        rooms = [*[sizes] * (len(self._totals) - 1), absolutes]
        # The excess is how many more registers are free in bank B than in bank A, and the slack is how many
        # are free in all. Both banks fit where abs(excess) <= slack. The largest groups choose first, each to
        # even out the points that have least slack.
        excess = self._excess = [b - a for a, b in rooms]
        self._slack = [a + b - total for (a, b), total in zip(rooms, self._totals, strict=True)]
        weights = [1 / (1 + max(0, slack)) ** 2 for slack in self._slack]
        for group in self._groups:
            if not group.pinned:
                worsening = sum(
                    [imbalance * excess[at] * weights[at] for at, imbalance in group.imbalance.items()]
                )
                group.sign = -1 if worsening > 0 else 1 if worsening < 0 else random.choice((1, -1))
            for at, imbalance in group.imbalance.items():
                excess[at] += group.sign * imbalance
        return self._repair(effort, random)

    def _repair(self, effort: int, random: Random) -> bool:
        """Flip groups at overfull points. Each visit raises a point's weight, to get out of local minima."""
        excess, slack = self._excess, self._slack
        weights = [1] * len(excess)
        free = [group for group in reversed(self._groups) if not group.pinned]
        overfull = {at for at, room in enumerate(slack) if abs(excess[at]) > room}
        while overfull and effort > 0:
            at = random.choice(sorted(overfull))
            weights[at] += 1
            candidates = [group for group in free if group.imbalance.get(at, 0) * group.sign * excess[at] > 0]
            if not candidates:
                return False
            effort -= len(free) // 4 + 50
            best = (1 << 60, candidates[0])
            for group in candidates:
                effort -= group.extent
                best = min(best, (self._cost_of_flip(group, weights), group), key=lambda pair: pair[0])
                if best[0] < 0:
                    break
            group = best[1] if best[0] < 0 or random.random() < 0.8 else random.choice(candidates)
            for at, imbalance in group.imbalance.items():
                excess[at] -= 2 * group.sign * imbalance
                (overfull.add if abs(excess[at]) > slack[at] else overfull.discard)(at)
            group.sign = -group.sign
        return not overfull

    def _cost_of_flip(self, group: Group, weights: list[int]) -> int:
        cost, step = 0, 2 * group.sign
        for at, imbalance in group.imbalance.items():
            now, room = self._excess[at], self._slack[at]
            cost += weights[at] * (max(abs(now - step * imbalance), room) - max(abs(now), room))
        return cost
