"""From an allocated program to its image."""

from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate

from npemu.asm.allocate.flow import Flow, intervals
from npemu.asm.image import Data, Image, SourceMap, Symbol
from npemu.asm.parse.model import ABSOLUTE, GPR, SIGNAL, Web
from npemu.asm.parse.program import Initial, Program
from npemu.asm.preprocess.expression import MASK, resolve
from npemu.asm.preprocess.lexer import Line
from npemu.asm.report import Call, SourceError


def emit(program: Program, flow: Flow, webs: list[Web], name: str, files: list[str]) -> Image:
    words, data = [], []
    for statement in program.instructions:
        try:
            words.append(statement.encode() if statement.encode else 0)
        except SourceError as problem:
            program.report.error(statement.site, problem)
    initialised = {ref.variable: ref.web for ref in program.statements[0].defs}
    for initial in program.initials:
        try:
            places = [[initialised[side] for side in name.sides] for name in initial.names]
            data += _data(initial, places, program)
        except SourceError as problem:
            program.report.error(initial.site, problem)
    program.report.check()
    symbols = _symbols(flow, webs)
    labels = program.symbols.labels.items()
    return Image(
        words=tuple(words),
        name=name,
        contexts=program.contexts,
        nn_self=program.nn_self,
        labels={text: label.pc for (text, expansion), label in labels if not expansion and text[0] != "@"},
        registers=tuple(symbol for symbol in symbols if symbol.space != SIGNAL),
        signals=tuple(symbol for symbol in symbols if symbol.space == SIGNAL),
        blocks=tuple(program.symbols.blocks.values()),
        data=tuple(data),
        warnings=tuple(program.report.ordered()),
        files=tuple(files),
        source_map=_source_map(program),
    )


def _space(web: Web) -> str:
    return ("gpr_a", "gpr_b")[web.bank] if web.variable.kind in (GPR, ABSOLUTE) else web.variable.kind


def _data(initial: Initial, places: list[list[Web]], program: Program) -> list[Data]:
    values = tuple(resolve(value) & MASK for value in initial.values)
    if not places:
        return [Data(initial.space, initial.address, values)]
    return [
        Data(_space(web), 4 * (base + web.number), (value,))
        for value, webs in zip(values, places, strict=True)
        for web in webs
        for base in ((0,) if web.variable.kind == ABSOLUTE else range(0, 128, program.per_context))
    ]


def _symbols(flow: Flow, webs: list[Web]) -> list[Symbol]:
    points: dict[tuple[str, str, int, bool, bool], int] = defaultdict(int)
    for web in webs:
        name = web.variable.name
        points[name.text, _space(web), web.number, web.variable.kind == ABSOLUTE, name.visible] |= web.points
        if web.paired:
            points[name.text + "+1", SIGNAL, web.number + 1, False, False] |= web.points
    # Turn points into pcs. `passed` counts the words before each point, and `breaks` has the places where
    # the flow graph's order jumps, as at a copy of a subroutine.
    pcs = [node.pc for node in flow.nodes if node.encode]
    passed = [*accumulate(bool(node.encode) for node in flow.nodes), len(pcs)]
    breaks = [at for at in range(1, len(pcs)) if pcs[at] != pcs[at - 1] + 1] + [len(pcs)]
    symbols = []
    for (text, space, number, absolute, visible), live in points.items():
        words = 0  # a bit for each pc
        # A signal is live only after its command, but the command's own word should show its name too.
        for start, end in intervals(live | live >> 1 if space == SIGNAL else live):
            at, last = passed[start], passed[end]
            while at < last:
                stop = min(last, breaks[bisect_right(breaks, at)])
                words |= (1 << stop - at) - 1 << pcs[at]
                at = stop
        symbols.append(Symbol(text, space, number, tuple(intervals(words)), absolute, visible))
    return sorted(symbols, key=lambda symbol: (symbol.ranges[:1], symbol.name))


def _source_map(program: Program) -> SourceMap:
    lines: dict[Line, int] = {}
    rows: dict[int, int] = {}
    calls: list[tuple[str, int, int]] = []

    def row_of(call: Call | None) -> int:
        if call is None:
            return -1
        if call.number not in rows:
            calls.append((call.macro, lines.setdefault(call.site.line, len(lines)), row_of(call.site.call)))
            rows[call.number] = len(calls) - 1
        return rows[call.number]

    words = [(lines.setdefault(s.site.line, len(lines)), row_of(s.site.call)) for s in program.instructions]
    return SourceMap(tuple(line.file.place(line.offsets[0]) for line in lines), tuple(calls), tuple(words))
