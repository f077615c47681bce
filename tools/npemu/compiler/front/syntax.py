"""Parsing one line of LLVM's text: a type, a value or an instruction."""

import re
from collections.abc import Callable
from contextlib import suppress

from npemu.compiler.front.llvm import POINTER, VOID, Instruction, Type, Value, integer, round_up
from npemu.compiler.front.metadata import unescape

_TOKEN = re.compile(r'[%@c]?"[^"]*"|[-\w.$%@#!]+|<\{|\}>|\S')
_INTEGER_TYPE = re.compile(r"i[0-9]+")
_OPENERS = {"{": "}", "<{": "}>", "[": "]"}
_FLOATS = {"half": 2, "float": 4, "double": 8, "fp128": 16}  # they may be members that nothing uses
_CONSTANTS = {"true": 1, "false": 0, "null": 0, "undef": 0, "poison": 0, "zeroinitializer": 0}
CASTS = {"trunc", "zext", "sext", "ptrtoint", "ptrtoaddr", "inttoptr", "bitcast"}
BINARY = {"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"}
_EXPRESSIONS = {"getelementptr", *CASTS, *BINARY}


class UnsupportedError(Exception):
    """IR that plain C does not give. The argument says what it is."""


class Line:
    """A cursor on a line's tokens. Attributes and flags, which only advise the optimiser, are skipped."""

    def __init__(self, text: str, named_type: Callable[[str], Type]) -> None:
        self.tokens = [*_TOKEN.findall(text), ""]
        self.at = 0
        self.named_type = named_type
        self.by_value: Type | None = None  # these two are attributes of the last value read
        self.align = 1

    def peek(self) -> str:
        return self.tokens[self.at]

    def take(self) -> str:
        if not (token := self.peek()):
            raise UnsupportedError("this construct")
        self.at += 1
        return token

    def accept(self, token: str) -> bool:
        found = self.peek() == token
        self.at += found
        return found

    def after(self, token: str) -> str | None:
        """The token that follows `token` in the rest of the line."""
        with suppress(ValueError):
            return self.tokens[self.tokens.index(token, self.at) + 1]
        return None

    def skip_attribute(self) -> None:
        word = self.take()
        if word == "align":
            self.align = int(self.take())
        elif word == "byval" and self.accept("("):
            self.by_value = self.type()
            self.take()
        elif self.accept("("):
            depth = 1
            while depth:
                depth += {"(": 1, ")": -1}.get(self.take(), 0)

    def at_type(self) -> bool:
        token = self.peek()
        simple = token in _OPENERS or token in _FLOATS or token in ("ptr", "void", "<")
        return simple or token.startswith("%") or bool(_INTEGER_TYPE.fullmatch(token))

    def type(self) -> Type:
        while not self.at_type():
            self.skip_attribute()
        token = self.take()
        if token == "ptr":
            return POINTER
        if token[0] == "i":
            return integer(int(token[1:]))
        if token[0] == "%":
            return self.named_type(token)
        if token == "[":
            count, _, member, _ = int(self.take()), self.take(), self.type(), self.take()
            return Type(count * member.size, member.align, members=(member,))
        if token in _OPENERS:
            return self._struct(_OPENERS[token])
        if token == "<":
            raise UnsupportedError("a vector")
        return VOID if token == "void" else Type(_FLOATS[token], min(8, _FLOATS[token]))

    def _struct(self, closer: str) -> Type:
        members, offsets, size, align = [], [], 0, 1
        while not self.accept(closer):
            members.append(member := self.type())
            unit = 1 if closer == "}>" else member.align
            offsets.append(round_up(size, unit))
            size, align = offsets[-1] + member.size, max(align, unit)
            self.accept(",")
        return Type(round_up(size, align), align, members=tuple(members), offsets=tuple(offsets))

    def typed(self) -> Value:
        self.by_value, self.align = None, 1
        return self.value(self.type())

    def value(self, kind: Type) -> Value:
        while True:
            token = self.peek()
            if token[:1] in ("%", "@"):
                return Value(kind, self.take())
            if token in _CONSTANTS:
                return Value(kind, _CONSTANTS[self.take()])
            if token[:1].isdigit() or token[:1] == "-":
                number = self.take()
                if not kind.bits:
                    raise UnsupportedError("floating point")
                return Value(kind, int(number) % (1 << kind.bits))
            if token.startswith('c"'):
                return Value(kind, unescape(self.take()[1:]))
            if token in _OPENERS:
                return Value(kind, tuple(self._values(_OPENERS[self.take()])))
            if token in _EXPRESSIONS:
                return Value(kind, self._expression())
            if token == "blockaddress":
                raise UnsupportedError("the address of a label")
            self.skip_attribute()

    def _values(self, closer: str) -> list[Value]:
        values = []
        while not self.accept(closer):
            values.append(self.typed())
            self.accept(",")
        return values

    def _expression(self) -> Instruction:
        op = self.take()
        while not self.accept("("):
            self.take()
        if op in BINARY:
            args = self._values(")")
            return Instruction(op, args[0].type, args)
        found = self._address() if op == "getelementptr" else self._cast(op)
        self.take()
        return found

    def _more(self) -> bool:
        """Whether a comma and another operand follow."""
        following = self.tokens[self.at + 1] if self.peek() == "," else "!"
        return following[0] != "!" and following != "align" and self.accept(",")

    def _operands(self) -> list[Value]:
        values = [self.typed()]
        while self._more():
            values.append(self.typed())
        return values

    def _pair(self) -> list[Value]:
        first = self.typed()
        self.take()
        return [first, self.value(first.type)]

    def _cast(self, op: str) -> Instruction:
        source, _ = self.typed(), self.take()
        return Instruction(op, self.type(), [source])

    def _address(self) -> Instruction:
        """A getelementptr, as its base plus an offset plus scaled indices."""
        target, _ = self.type(), self.take()
        base, *indices = self._operands()
        found = Instruction("address", POINTER, [base], numbers=[0])
        target = Type(0, 1, members=(target,))
        for index in indices:
            if isinstance(index.what, int):
                target, offset = target.member(
                    index.what - (index.what >> index.type.bits - 1 << index.type.bits)
                )
                found.numbers[0] += offset
            else:
                target = target.members[0]
                found.args.append(index)
                found.numbers.append(target.size)
        return found

    def instruction(self) -> Instruction:
        name = self.take() if self.peek()[0] == "%" else ""
        while (op := self.take()) in ("=", "tail", "notail", "musttail"):
            pass
        if self.peek() == "atomic":
            raise UnsupportedError("an atomic access")
        volatile = self.accept("volatile")
        found = self._operation(op)
        found.name = name
        if op != "call":
            found.align = int(self.after("align") or 1)
        found.volatile |= volatile
        return found

    def _operation(self, op: str) -> Instruction:
        match op:
            case _ if op in BINARY:
                args = self._pair()
                return Instruction(op, args[0].type, args)
            case _ if op in CASTS:
                return self._cast(op)
            case "getelementptr":
                return self._address()
            case "icmp":
                self.accept("samesign")
                return Instruction(op, integer(1), detail=self.take(), args=self._pair())
            case "select" | "freeze":
                args = self._operands()
                return Instruction(op, args[-1].type, args)
            case "store":
                return Instruction(op, args=self._operands())
            case "load":
                kind, _ = self.type(), self.take()
                return Instruction(op, kind, [self.typed()])
            case "va_arg":
                source, _ = self.typed(), self.take()
                return Instruction(op, self.type(), [source])
            case "alloca":
                held = self.type()
                if self._more():
                    raise UnsupportedError("an array whose length is not a constant")
                return Instruction(op, POINTER, held=held)
            case "extractvalue":
                source, _, index = self.typed(), self.take(), int(self.take())
                return Instruction(op, source.type.members[index], [source], numbers=[index])
            case "insertvalue":
                whole, _, member, _, index = (
                    self.typed(),
                    self.take(),
                    self.typed(),
                    self.take(),
                    int(self.take()),
                )
                return Instruction(op, whole.type, [whole, member], numbers=[index])
            case "phi":
                return self._phi()
            case "call":
                return self._call()
            case "ret":
                return Instruction(op, args=[] if self.peek() == "void" else [self.typed()])
            case "br" | "switch" | "unreachable":
                return self._branch(op)
        raise UnsupportedError("an atomic operation" if op in ("atomicrmw", "cmpxchg", "fence") else op)

    def _phi(self) -> Instruction:
        found = Instruction("phi", self.type())
        while not found.args or self._more():
            _, value, _, label, _ = self.take(), self.value(found.type), self.take(), self.take(), self.take()
            found.args.append(value)
            found.labels.append(label)
        return found

    def _branch(self, op: str) -> Instruction:
        labels = [self.tokens[at + 1] for at, token in enumerate(self.tokens) if token == "label"]
        found = Instruction(op, labels=labels)
        if op == "switch" or len(labels) == 2:
            found.args.append(self.typed())
        if op == "switch":
            commas = [at for at, token in enumerate(self.tokens) if token == "label"][1:]
            found.numbers = [int(self.tokens[at - 2]) % (1 << found.args[0].type.bits) for at in commas]
        return found

    def _call(self) -> Instruction:
        found = Instruction("call", self.type())
        if self.accept("("):  # the whole signature, which only a variadic function's call gives
            found.fixed = 0
            while (token := self.take()) != ")":
                found.fixed += token == ","
        target, aligns = None, []
        if self.accept("asm"):
            found.op, found.volatile = "asm", self.accept("sideeffect")
            text, _, constraints = self.take(), self.take(), self.take()
            found.detail, found.labels = unescape(text).decode(), constraints[1:-1].split(",")
        else:
            target = self.value(POINTER)
        self.take()
        while not self.accept(")"):
            if self.accept("metadata"):
                self.take()
                continue
            found.args.append(self.typed())
            aligns += [self.align] * found.args[-1].type.pointer
            if self.by_value:
                found.by_value[len(found.args) - 1] = self.by_value
            self.accept(",")
        found.args += [target] if target else []
        found.align = min(aligns, default=1)
        return found
