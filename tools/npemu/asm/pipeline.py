"""The assembler's stages, in order: read, link, trace the flow, allocate, check and encode."""

from collections.abc import Mapping, Sequence

from npemu.asm.allocate.allocator import allocate
from npemu.asm.allocate.flow import Flow
from npemu.asm.allocate.link import link
from npemu.asm.check.defines import warn_of_unused
from npemu.asm.check.pointers import check_pointers
from npemu.asm.check.sequences import check_sequences
from npemu.asm.diagnostics import AssemblyFailedError, Diagnostic
from npemu.asm.encode.emit import emit
from npemu.asm.image import Block, Image
from npemu.asm.parse.directives import DIRECTIVES, check_scopes_closed
from npemu.asm.parse.memory import Layout
from npemu.asm.parse.program import Program
from npemu.asm.parse.structured import WORDS, Structure
from npemu.asm.preprocess.includes import Includes
from npemu.asm.preprocess.lexer import Line, SourceFile, Tokens
from npemu.asm.preprocess.preprocessor import Preprocessor
from npemu.asm.report import Report, Site, SourceError, suggest
from npemu.asm.sources import Sources
from npemu.asm.target import Target


def translate(
    texts: Sequence[tuple[str, str]],
    defines: Mapping[str, str],
    sources: Sources,
    target: Target,
    known: Mapping[str, int],
    taken: Sequence[Block],
) -> list[Image]:
    """Assemble programs, given as names and texts, that may share memory, registers and signals."""
    layout, includes = Layout(target, taken), Includes(sources)
    programs, files, images = [], [], []
    mentioned: set[str] = set()
    for name, text in texts:
        layout.next_program()
        includes.read.clear()
        report = Report()
        preprocessor = Preprocessor(includes, report, defines)
        programs.append(_read(SourceFile(name, text), preprocessor, report, target, layout))
        files.append([name, *includes.read])
        if defines:
            mentioned |= preprocessor.mentioned()
    if programs:
        warn_of_unused(defines, mentioned, programs[0].report, texts[0][0])
    link(programs, known)
    diagnostics: list[Diagnostic] = []
    for program, read in zip(programs, files, strict=True):
        try:
            flow = Flow(program)
            webs = allocate(program, flow)
            check_pointers(program, flow)
            check_sequences(program)
            images.append(emit(program, flow, webs, read[0], read))
        except AssemblyFailedError as failure:
            diagnostics += failure.diagnostics
    if diagnostics:
        raise AssemblyFailedError(dict.fromkeys(diagnostics))
    return images


def _read(
    file: SourceFile, preprocessor: Preprocessor, report: Report, target: Target, layout: Layout
) -> Program:
    start = Line(file)
    start.tokens, start.offsets = [""], [0]
    program = Program(Site(start), preprocessor, report, target, layout)
    structure = Structure(program)

    def statement(tokens: Tokens, site: Site) -> None:
        if tokens[-1] == ":":
            program.label(tokens, site)
        elif tokens[0][0] != ".":
            program.instruction(tokens, site)
        elif (word := tokens[0].lower()) in DIRECTIVES:
            DIRECTIVES[word](program, tokens, site)
        elif word in WORDS:
            structure.directive(tokens, site)
        else:
            hint = suggest(
                word, [*DIRECTIVES, *sorted(WORDS)], "note that preprocessor directives start with #"
            )
            raise SourceError("unknown-directive", f"there is no directive {tokens[0]}", hint)

    try:
        preprocessor.run(file, statement, program.symbols)
    except SourceError as problem:
        report.error(Site(start), problem)
    structure.finish()
    check_scopes_closed(program)
    program.finish()
    return program
