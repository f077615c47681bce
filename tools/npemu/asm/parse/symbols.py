"""The names of a program: registers and signals by scope, labels by macro expansion, memory blocks."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from npemu.asm import limits
from npemu.asm.image import Block
from npemu.asm.parse.model import ABSOLUTE, D_IN, D_OUT, GPR, NN, S_IN, S_OUT, SIGNAL, Name, Scope, Variable
from npemu.asm.preprocess.expression import Names, Number, Value, constant
from npemu.asm.preprocess.lexer import Tokens, is_name, spell, split, untagged
from npemu.asm.report import Site, SourceError, declared_spelling, limit, suggest


class Label(NamedTuple):
    pc: int
    statement: int
    site: Site


@dataclass(slots=True)
class LabelUse:
    """A reference to a label. Calling it gives the address, once the whole source has been read."""

    symbols: "Symbols"
    token: str

    def find(self) -> Label:
        """The exact spelling wins, even from further out, over a label in another case."""
        labels = self.symbols.labels
        name, _, tag = self.token.partition("#")
        for expansion in self.symbols.enclosing(int(tag or 0)):
            if (name, expansion) in labels:
                return labels[name, expansion]
        alike = self.symbols.spellings.get(f"{name.lower()}#", set())
        for expansion in self.symbols.enclosing(int(tag or 0)):
            if found := [label for label in alike if (label[:-1], expansion) in labels]:
                return labels[declared_spelling(f"{name}#", found)[:-1], expansion]
        hint = "a label inside a macro is private to that expansion; pass one in as an argument instead"
        known = (f"{label}#" for label, _ in labels)
        misspelt = suggest(f"{name}#", known, f"define it with {name}#: at the start of a line")
        raise SourceError(
            "undefined-label", f"label {name}# is not defined", hint if alike else misspelt, self.token
        )

    def __call__(self) -> int:
        return self.find().pc


class Symbols(Names):
    def __init__(self, parents: list[int], imported: set[str]) -> None:
        self.parents, self.imported = parents, imported
        self.scopes = [Scope("", None)]
        self.visible: dict[str, Name | list[Name]] = {}
        self.declared: list[Name] = []
        self.labels: dict[tuple[str, int], Label] = {}
        self.blocks: dict[str, Block] = {}
        self.spellings: dict[str, set[str]] = defaultdict(set)
        """Every name, label and block ever declared, by its lower case."""

    def enclosing(self, expansion: int) -> Iterator[int]:
        """A macro expansion, and those round it out to the top level."""
        yield expansion
        while expansion:
            yield (expansion := self.parents[expansion])

    def alike(self, text: str) -> list[str]:
        """The registers, signals and blocks in scope that are spelt like this, in any case."""
        return [s for s in self.spellings.get(text.lower(), ()) if s in self.visible or s in self.blocks]

    def spelling(self, text: str) -> str:
        """A register, signal or block as it was declared."""
        return (
            text
            if text in self.visible or text in self.imported
            else declared_spelling(text, self.alike(text))
        )

    def is_register(self, tokens: Tokens) -> bool:
        """Whether an operand names a register or signal, declared or not, rather than a constant."""
        first = tokens[0]
        if first in self.visible or first == "*":
            return True
        return is_name(first) and tokens[1:2] in ([], ["["]) and self.spelling(first) not in self.blocks

    def add_block(self, block: Block) -> None:
        self.blocks[block.name] = block
        self.spellings[block.name.lower()].add(block.name)

    def open(self, opener: str, site: Site, statement: int) -> None:
        if len(self.scopes) > limits.NESTING:
            raise limit(f"scopes nest more than {limits.NESTING} deep", "is a .end missing?")
        self.scopes.append(Scope(opener, site, statement))

    def close(self, statement: int) -> None:
        scope = self.scopes.pop()
        scope.end = statement
        for text, outer in scope.hidden.items():
            if outer is None:
                del self.visible[text]
            else:
                self.visible[text] = outer

    def declare(self, text: str, length: int | None, signal: bool, keywords: set[str], site: Site) -> None:
        """Declare a name, or an array of `length` names."""
        outermost = bool(keywords & {"global", "visible", "remote", "extern"})
        scope = self.scopes[0 if outermost else -1]
        if text in scope.hidden or text in self.blocks:
            if outermost and text not in self.blocks:
                return  # a macro that declares a global may be expanded many times
            earlier = self.visible.get(text)
            first = earlier[0] if isinstance(earlier, list) else earlier
            where = f", at {first.site.where()}" if first else ", as memory"
            hint = "rename it, or put .begin and .end round the code that needs its own"
            raise SourceError("redeclared", f"{text} is already declared{where}", hint, text)
        if len(self.declared) > limits.NAMES:
            raise limit(f"more than {limits.NAMES:,} registers and signals are declared", "declare fewer")
        texts = [text] if length is None else [f"{text}[{n}]" for n in range(length)]
        names = [_name(element, signal, keywords, site, scope) for element in texts]
        self.declared += names
        self.spellings[text.lower()].add(text)
        if length and names[0].kind in (S_IN, S_OUT, D_IN, D_OUT):
            for first, second in zip(names, names[1:], strict=False):
                first.after, second.before = second, first
        entry = names[0] if length is None else names
        hiding = (
            next((inner for inner in self.scopes[1:] if text in inner.hidden), None) if outermost else None
        )
        scope.hidden[text] = None if hiding else self.visible.get(text)
        (hiding.hidden if hiding else self.visible)[text] = entry

    def lookup_all(self, tokens: Tokens, what: str = "register") -> list[Name]:
        """The name, or all the elements of an array that is named without an index."""
        text = tokens[0] if tokens else ""
        entry = self.visible.get(text) or self.visible.get(self.spelling(text))
        if entry is None:
            raise self._undeclared(tokens, what)
        if len(tokens) == 1:
            return entry if isinstance(entry, list) else [entry]
        items, end = split(tokens, 1) if tokens[1] == "[" else ([], 1)
        if end != len(tokens) or len(items) != 1:
            hint = "an operand is one register or one constant; is a comma missing, or an alu needed?"
            raise SourceError("syntax", f"{spell(tokens)} is not a {what}", hint, text)
        if not isinstance(entry, list):
            raise SourceError("operand", f"{text} is not an array", f"declare it as {text}[n]", text)
        index = constant(items[0], self)
        if not 0 <= index < len(entry):
            hint = f"its elements are {text}[0] to {text}[{len(entry) - 1}]"
            raise SourceError("out-of-range", f"{text} has no element {index}", hint, text)
        return [entry[index]]

    def lookup(self, tokens: Tokens, what: str = "register") -> Name:
        """One register or signal. An array without an index means its first element."""
        name = self.lookup_all(tokens, what)[0]
        if what in ("register", "signal") and (name.kind == SIGNAL) != (what == "signal"):
            other = "signal" if what == "register" else "register"
            hint = "a signal's number is &name" if other == "signal" else "declare signals with .sig"
            raise SourceError("operand", f"{name.text} is a {other}, not a {what}", hint, tokens[0])
        return name

    def _undeclared(self, tokens: Tokens, what: str) -> SourceError:
        text = tokens[0] if tokens else ""
        if not text or not is_name(text):
            message = f"expected a {what}" + (f", not {spell(tokens)}" if text else "")
            return SourceError("operand", message, f"give the name of a declared {what}", text)
        return SourceError("undeclared", f"{text} is not declared", lambda: self._advice(text, what), text)

    def _advice(self, text: str, what: str) -> str:
        if text in self.imported:
            return f"it comes from .import_var: give its value with -D {text}=VALUE"
        if (text, 0) in self.labels:
            return f"a label is written {text}#"
        alike = self.spellings.get(text.lower())
        if alike and (gone := [name for name in self.declared if name.text in alike]):
            return f"the scope of the {gone[-1].text} declared at {gone[-1].site.where()} has ended"
        advice = f"declare it with {'.sig' if what == 'signal' else '.reg'} {text}"
        if text.isupper():
            advice = f"#define it if it is a constant, or {advice}"
        return suggest(text, [*self.visible, *self.blocks], advice)()

    def define_label(self, token: str, label: Label) -> None:
        name, _, tag = token.partition("#")
        self.spellings[f"{name.lower()}#"].add(f"{name}#")
        earlier = self.labels.setdefault((name, int(tag or 0)), label)
        if earlier is not label:
            hint = "rename one; in a preprocessor loop, paste the counter in: name/**/N#"
            message = f"label {name}# is already defined, at {earlier.site.where()}"
            raise SourceError("redeclared", message, hint, token)

    def value(self, name: str) -> Value:
        if "#" in name:
            return LabelUse(self, name)
        declared = self.spelling(name)
        if declared in self.blocks:
            return self.blocks[declared].address
        if declared in self.visible:
            hint = (
                "only the ALU computes with registers; for the number of a signal or transfer register, use &"
            )
            raise SourceError("operand", f"{untagged(name)} is not a constant", hint, name)
        raise self._undeclared([name], "constant")

    def number_of(self, name: Tokens) -> Number:
        found = self.lookup(name, "register or signal")
        found.exposed = True
        return lambda: place_of(found)

    def mask_of(self, name: Tokens) -> Number:
        found = self.lookup(name, "signal")
        return lambda: 3 if found.paired else 1


def place_of(name: Name) -> int:
    """The number of an exposed or remote name, after allocation."""
    if name.number is not None:
        return name.number
    return next((side.only_web.root().number for side in name.sides if side.only_web), 0)


def _name(text: str, signal: bool, keywords: set[str], site: Site, scope: Scope) -> Name:
    name = Name(text, site, scope)
    if keywords:
        name.volatile = "volatile" in keywords
        name.visible = name.exposed = name.always_held = "visible" in keywords
        name.remote = "remote" in keywords
    if text[0] == "$" and not signal:
        inward, outward = (D_IN, D_OUT) if text[1:2] == "$" else (S_IN, S_OUT)
        if "read" in keywords or "write" not in keywords:
            name.read = Variable(name, inward)
        if "write" in keywords or "read" not in keywords:
            name.write = Variable(name, outward)
    else:
        kind = SIGNAL if signal else ABSOLUTE if text[0] == "@" else NN if text.startswith("n$") else GPR
        name.read = name.write = Variable(name, kind)
    return name
