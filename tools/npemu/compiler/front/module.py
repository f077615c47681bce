"""Reading a module of LLVM's text. A function or a global is parsed only when it is asked for."""

import re

from npemu.asm.compiled import BY_VALUE, CType
from npemu.compiler.front.llvm import Function, Global, Instruction, Type
from npemu.compiler.front.metadata import Metadata, unescape
from npemu.compiler.front.syntax import Line, UnsupportedError
from npemu.compiler.places import Place, refusal

NAME = r'(?:"[^"]*"|[-\w.$]+)'
DEFINITION = re.compile(rf"^define [^@\n]*(@{NAME})\(.*?^}}$", re.MULTILINE | re.DOTALL)
GLOBAL = re.compile(rf"^(@{NAME}) = (.*)$", re.MULTILINE)
_TYPE = re.compile(rf"^(%{NAME}) = type (.*)$", re.MULTILINE)
_ANNOTATION = re.compile(rf"ptr }} {{ ptr (@{NAME}), ptr (@{NAME}),")
_VARIABLE = re.compile(rf"#dbg_(value|declare|assign)\(\w+ (%{NAME}), (![0-9]+), !DIExpression\((.*?)\)")


class Module:
    def __init__(self, text: str) -> None:
        self.metadata = Metadata(text)
        self.bodies = {match[1]: match[0] for match in DEFINITION.finditer(text)}
        self.globals: dict[str, str] = dict(GLOBAL.findall(text))
        self._type_texts: dict[str, str] = dict(_TYPE.findall(text))
        self._types: dict[str, Type] = {}

    def _line(self, text: str) -> Line:
        return Line(text, self._named_type)

    def _named_type(self, name: str) -> Type:
        if name not in self._types:
            self._types[name] = self._line(self._type_texts[name].replace("opaque", "{}")).type()
        return self._types[name]

    def string(self, name: object) -> str:
        """The text of an annotation."""
        return unescape(re.findall(r'c("[^"]*")', self.globals[str(name)])[0]).decode().rstrip("\0")

    def variable(self, name: str, user: Place) -> Global:
        line = self._line(self.globals[name])
        words: set[str] = set()
        while not words & {"global", "constant", "alias"}:
            words.add(line.take())
        place = self.metadata.place_in(self.globals[name]) or user
        try:
            kind = line.type()
            value = None if words & {"external", "extern_weak"} else line.value(kind)
        except UnsupportedError as what:
            raise unsupported(str(what), place) from None
        annotations = _ANNOTATION.findall(self.globals.get("@llvm.global.annotations", ""))
        written = [self.string(text) for owner, text in annotations if owner == name]
        record = line.after("!dbg")
        return Global(
            name,
            kind,
            value,
            constant="constant" in words,
            per_thread="thread_local" in words,
            exported=not words & {"internal", "private"},
            align=max(4, int(line.after("align") or 4)),
            qualifier=" ".join([*written, self.metadata.type_qualifier(record or "")]),
            place=place,
            declared=self.metadata.variable(record) if record else None,
        )

    def function(self, name: str) -> Function:
        # Only a switch takes several lines.
        head, *lines, _ = re.sub(r"\n(?:    (?=i[0-9])|  (?=\]))", " ", self.bodies[name]).split("\n")
        function = self._signature(name, head)
        block: list[Instruction] = []
        place = function.place
        for text in filter(None, lines):
            if text[0] != " ":
                block = function.blocks["%" + text.partition(":")[0]] = []
            elif text.startswith("    #"):
                self._note_variable(function, text)
            else:
                place = self.metadata.place_in(text) or place
                try:
                    block.append(self._line(text).instruction())
                except UnsupportedError as what:
                    raise unsupported(str(what), place) from None
                block[-1].place = place
        return function

    def _signature(self, name: str, head: str) -> Function:
        line = self._line(head)
        result, _, _ = line.type(), line.take(), line.take()
        function = Function(name, result, [], False, self.metadata.place_in(head) or Place("", 0))
        while not line.accept(")"):
            if line.accept("..."):
                function.variadic = True
            else:
                function.parameters.append(line.typed())
                line.accept(",")
        return function

    def _note_variable(self, function: Function, text: str) -> None:
        """Only a value that is the variable, with no arithmetic in between, takes its name."""
        if not (found := _VARIABLE.search(text)):
            return
        name, kind = self.metadata.variable(found[3])
        by_value = found[1] == "declare" and any(each.what == found[2] for each in function.parameters)
        function.types.setdefault(name, CType("pointer", 32, [(BY_VALUE, 0, kind)]) if by_value else kind)
        if found[1] == "declare" and not (found[4] or by_value):
            function.objects.setdefault(found[2], name)
        elif not found[4]:
            function.variables.setdefault(found[2], name)


def unsupported(what: str, place: Place) -> Exception:
    return refusal("unsupported", f"{what} cannot be compiled for the microengine", place)
