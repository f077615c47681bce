"""Numbers for the names that programs share: declared `visible` in one and `remote` in another."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from npemu.asm.allocate.webs import FAMILY
from npemu.asm.parse.model import NN, SIGNAL, Name
from npemu.asm.parse.program import Program
from npemu.asm.report import SourceError, declared_spelling

_STAND_IN = 2  # after an error, a number that suits any register or signal lets the later stages go on


def link(programs: Sequence[Program], known: Mapping[str, int]) -> None:
    """A shared name has one number in all of these programs. Those in `known` already have theirs."""
    numbers = dict(known)
    for program in programs:
        _expose_whole_orders(program)
        numbers.update(
            {n.text: n.number for n in program.symbols.declared if n.visible and n.number is not None}
        )
    _respell_remote_names(programs, known)
    for program in programs:
        for name in program.symbols.declared:
            if name.visible and name.text not in numbers:
                _choose(name, program, programs, numbers)
    for program in programs:
        for name in program.symbols.declared:
            if (name.visible or name.remote) and name.number is None:
                name.number = numbers.get(name.text)
                name.always_held = True
            if name.remote and name.number is None:
                name.number = _STAND_IN
                hint = (
                    "assemble this with the program that declares it visible, or give its number with .addr"
                )
                problem = SourceError(
                    "unresolved", f"remote {name.text} is not visible anywhere", hint, name.text
                )
                program.report.error(name.site, problem)


def _respell_remote_names(programs: Sequence[Program], known: Mapping[str, int]) -> None:
    """A remote name that is visible only in another case takes that spelling."""
    visible = defaultdict(set)
    for text in (*known, *(n.text for program in programs for n in program.symbols.declared if n.visible)):
        visible[text.lower()].add(text)
    for program in programs:
        for name in program.symbols.declared:
            try:
                if name.remote and name.number is None:
                    name.text = declared_spelling(name.text, visible[name.text.lower()])
            except SourceError as problem:
                name.number = _STAND_IN
                program.report.error(name.site, problem)


def _expose_whole_orders(program: Program) -> None:
    """If one register of an `.xfer_order` has a fixed or shared number, so must all the others."""
    done: set[Name] = set()
    for name in program.symbols.declared:
        if name.exposed and name not in done:
            run = name.xfer_order()
            done.update(run)
            pins = [member.number - at for at, member in enumerate(run) if member.number is not None]
            for at, member in enumerate(run):
                member.exposed = True
                if pins and member.number is None:
                    member.number = pins[0] + at


def _choose(name: Name, owner: Program, programs: Sequence[Program], numbers: dict[str, int]) -> None:
    """Take the highest numbers that are free in every program that has this name."""
    run, family = name.xfer_order(), FAMILY[name.kind]
    texts = {member.text for member in run}
    taken, paired, top = set(), False, 16 if family == SIGNAL else owner.per_context
    for program in programs:
        local = [n for n in program.symbols.declared if FAMILY[n.kind] == family]
        local = [n for n in local if not n.remote or family in (SIGNAL, NN)]
        if same := [n for n in local if n.text in texts and (n.visible or n.remote)]:
            paired |= any(n.paired for n in same)
            top = min(top, 16 if family == SIGNAL else program.per_context)
            for other in local:
                number = numbers.get(other.text) if other.visible or other.remote else None
                number = number if other.number is None else other.number
                taken |= set() if number is None else {number, number + other.paired}
    width = len(run) + paired
    for first in range(top - width, -1 if family != SIGNAL else 0, -1):
        if taken.isdisjoint(range(first, first + width)) and not (paired and first % 2):
            numbers.update({member.text: first + at for at, member in enumerate(run)})
            return
    numbers.update(dict.fromkeys(texts, _STAND_IN))
    code = "out-of-signals" if family == SIGNAL else "out-of-registers"
    hint = "a visible name keeps its number throughout, in every program that has it; share fewer"
    owner.report.error(
        name.site, SourceError(code, f"no number is left for visible {name.text}", hint, name.text)
    )
