"""A program as it is read: statements arrive from the preprocessor, and are added in order."""

from dataclasses import dataclass, field

from npemu.asm import limits
from npemu.asm.encode.shapes import build, find_form
from npemu.asm.parse.memory import Layout
from npemu.asm.parse.model import Name, Statement
from npemu.asm.parse.symbols import Label, Symbols
from npemu.asm.preprocess.expression import Number
from npemu.asm.preprocess.lexer import Tokens, spell
from npemu.asm.preprocess.preprocessor import Preprocessor
from npemu.asm.report import FatalError, Report, Site, SourceError, limit
from npemu.asm.target import Target


@dataclass
class Initial:
    """One `.init`: of memory at `space` and `address`, or of registers."""

    site: Site
    values: list[Number]
    space: str = ""
    address: int = 0
    names: list[Name] = field(default_factory=list)


class Program:
    """All that has been read. `statements[0]` stands for the loader, which writes each `.init` register."""

    def __init__(
        self, start: Site, preprocessor: Preprocessor, report: Report, target: Target, layout: Layout
    ):
        self.report, self.target, self.layout = report, target, layout
        self.symbols = Symbols(preprocessor.parents, preprocessor.imported)
        self.statements = [Statement(start)]
        self.instructions: list[Statement] = []
        self.initials: list[Initial] = []
        self.modes: dict[str, str] = {}
        self.contexts = 8
        self._macros = preprocessor.macros
        self._deferring: Statement | None = None
        self._slots = self._hints = 0

    @property
    def nn_self(self) -> bool:
        return self.modes.get(".init_nn_mode") == "self"

    @property
    def per_context(self) -> int:
        """How many registers a context has in each bank and file."""
        return 128 // self.contexts

    def label(self, tokens: Tokens, site: Site) -> None:
        if len(tokens) != 2 or "#" not in tokens[0]:
            name = spell(tokens[:-1]).rstrip("#") or "name"
            raise SourceError("syntax", "a label is a name followed by #:", f"write {name}#:")
        self.symbols.define_label(tokens[0], Label(len(self.instructions), len(self.statements), site))
        if self._deferring and self._deferring.control:
            self._deferring.control.slot_has_label = True

    def instruction(self, tokens: Tokens, site: Site) -> None:
        statement = Statement(site)
        try:
            form = find_form(tokens, self.target.switches, self._macros)
            problems = build(form, tokens, statement, self.symbols, self.contexts, self.target.switches)
        except SourceError as problem:
            problems = [problem]
        for found in problems:
            self.report.error(site, found)
        self.append(statement)

    def append(self, statement: Statement) -> None:
        """Add an instruction. One that failed still takes its word, so later errors stay true."""
        statement.encode = statement.encode or int
        statement.pc = len(self.instructions)
        self.instructions.append(statement)
        self.statements.append(statement)
        if statement.pc == limits.WORDS:
            self._refuse_size("more than ")
        if self._deferring:
            self._slots -= 1
            if statement.control:
                message = f"a branch or swap cannot be in a defer slot of {self._deferring.site.where()}"
                hint = "lower that defer count, or fill the slot with a nop"
                self.report.error(statement.site, SourceError("defer-slot", message, hint))
                self._slots = 0
            if not self._slots:
                self._take_effect(self._deferring)
        if statement.control:
            self._deferring, self._slots = statement, statement.control.defer
            if not self._slots:
                self._take_effect(statement)

    def hint(self, site: Site) -> Statement:
        """Add a statement that informs the analysis and makes no word."""
        self._hints += 1
        if self._hints > limits.HINTS:
            raise limit(f"more than {limits.HINTS:,} .set, .use and .io_completed directives", "use fewer")
        self.statements.append(Statement(site))
        return self.statements[-1]

    def _take_effect(self, branch: Statement) -> None:
        """Mark where control really moves, which is after the branch's defer slots."""
        effect = Statement(branch.site)
        control = effect.control = branch.control
        assert control
        effect.uses = [wait.ref for wait in control.waits if wait.ref]
        if branch.transfer and control.defer:
            # The pull comes after the slots, so they may still fill the transfer registers.
            effect.uses += branch.transfer.pulled
            branch.uses = [ref for ref in branch.uses if ref not in branch.transfer.pulled]
        if control.ends:
            control.scopes = tuple(self.symbols.scopes)
        self.statements.append(effect)
        self._deferring = None

    def finish(self) -> None:
        if self._deferring:
            message = "the program ends inside this instruction's defer slots"
            problem = SourceError("defer-slot", message, "fill them, or lower the count", "defer")
            self.report.error(self._deferring.site, problem)
            self._take_effect(self._deferring)
        if len(self.instructions) > self.target.control_store_words:
            self._refuse_size("")
        self.statements.append(Statement(self.statements[-1].site))

    def _refuse_size(self, about: str) -> None:
        size = self.target.control_store_words
        needed = min(len(self.instructions), limits.WORDS)
        message = (
            f"the control store is full here: it holds {size} words, and the program has {about}{needed}"
        )
        hint = "unroll less, or turn a macro that is used often into a subroutine"
        site = self.instructions[min(size, needed)].site
        self.report.error(site, FatalError("control-store-full", message, hint))
        self.report.check()
