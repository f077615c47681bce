"""Choosing the instructions for each operation, with as many registers as it likes.

Shifts, masks and comparisons wait until something uses them, since their user can often do them for nothing.
"""

from collections import Counter, defaultdict

from npemu.compiler.back import fields, inline
from npemu.compiler.back.code import (
    LARGEST_IMMEDIATE,
    Block,
    Cell,
    Code,
    Instr,
    Line,
    Operand,
    Reg,
    Role,
    move,
)
from npemu.compiler.back.convention import ARGUMENTS, LINK, STACK, label_of
from npemu.compiler.back.fields import alu
from npemu.compiler.graph import loop_depths
from npemu.compiler.microcode import FAULT
from npemu.compiler.middle import ir
from npemu.compiler.middle.homes import MESSAGE
from npemu.compiler.middle.ir import WORD, Op, Routine, Word, ones
from npemu.compiler.places import Place
from npemu.compiler.setting import Setting

BRANCHES = {"eq": "beq", "ne": "bne", "ult": "blo", "uge": "bhs", "slt": "blt", "sge": "bge"}
_LARGEST_OFFSET = 127  # in a command
_MULTIPLIES = {8: ("24x8", 1), 16: ("16x16", 2), 32: ("32x32", 4)}
_Shifted = tuple[Reg | int, str, list[Line]]  # a register, its shift, and the line that sets an indirect one


class Outsiders(dict[str, Reg]):
    """The registers that others own, by name. They take the banks in turn."""

    def __init__(self) -> None:
        super().__init__({STACK.outside: STACK})

    def __missing__(self, name: str) -> Reg:
        self[name] = Reg(outside=name, bank=len(self) % 2)
        return self[name]


def select(routine: Routine, setting: Setting, outsiders: Outsiders, is_macro: bool) -> Code:
    """A macro is not called, so it has nowhere to return to."""
    return _Selection(routine, setting, outsiders, is_macro).run()


def _inverted(word: Word) -> Word | None:
    return word.args[0] if isinstance(word, Op) and word.kind == "xor" and word.args[1] == WORD else None


class _Selection:
    def __init__(self, routine: Routine, setting: Setting, outsiders: Outsiders, is_macro: bool) -> None:
        self.routine, self.setting, self.outsiders = routine, setting, outsiders
        self.link = None if is_macro else Reg(LINK.variable)
        self.regs: dict[Op, Reg] = {}
        self.results: dict[Op, list[Reg]] = {}
        self.variables: dict[str, Reg] = {}
        self.arriving: dict[Op, Reg] = defaultdict(Reg)  # what each edge to a phi writes
        self.uses: Counter[Word] = Counter()
        self.used_in: dict[Word, set[ir.Block]] = defaultdict(set)
        self.place: Place | None = None
        for block in routine.blocks:
            for op in block.ops:
                self.uses.update(op.args)
                for at, arg in enumerate(op.args):
                    self.used_in[arg].add(op.blocks[at] if op.kind == "phi" else block)

    def run(self) -> Code:
        depths = loop_depths(self.routine.blocks[0], lambda block: block.successors)
        blocks = {block: Block(block.name, depths[block]) for block in self.routine.blocks}
        for self.source, self.block in blocks.items():
            self.block.targets = tuple(blocks[target] for target in self.source.successors)
            self.accesses = Counter(op.args[0] for op in self.source.ops if op.kind in ("load", "store"))
            for op in self.source.ops:
                if not self._may_wait(op):
                    self._make(op)
        return Code(self.routine.name, self.routine.place, list(blocks.values()), self.routine.frame_bytes)

    def _may_wait(self, op: Op) -> bool:
        address = op.kind == "add" and self.uses[op] == self.accesses[op] == 1
        negation = op.kind == "sub" and op.args[0] == 0  # which `rol` can do without
        cheap = (
            op.kind in ("field", "compare", "shl", "shr", "register", "label") or _inverted(op) is not None
        )
        return (cheap or address or negation) and self.used_in[op] == {self.source}

    def _make(self, op: Op) -> None:
        outer, self.place = self.place, op.place
        if reg := getattr(self, "_" + op.kind)(op):
            reg.variable = reg.variable or op.variable
            self.regs[op] = reg
        self.place = outer

    def _emit(self, *lines: Line, role: Role = "plain", detail: str = "") -> None:
        self.block.instrs.append(Instr(lines, self.place, role, detail))

    def _compute(self, text: str, *sources: Operand, before: list[Line] | None = None) -> Reg:
        self._emit(*before or [], Line(text, dest := Reg(), sources, narrow=not text.startswith("alu[")))
        return dest

    def _copy(self, dest: Operand, word: Word | Operand) -> None:
        self.block.instrs.append(move(dest, self._reg(word) if isinstance(word, Op) else word, self.place))

    def _fresh(self, word: Word | Operand) -> Reg:
        self._copy(dest := Reg(), word)
        return dest

    # ---- Operands

    def _reg(self, word: Word) -> Reg:
        if isinstance(word, int):
            return self._fresh(word)
        if word not in self.regs:
            self._make(word)
        return self.regs[word]

    def _operand(self, word: Word) -> Reg | int:
        return word if isinstance(word, int) and word <= LARGEST_IMMEDIATE else self._reg(word)

    def _pair(self, a: Word, b: Word) -> tuple[Operand, Operand]:
        first = self._operand(a)
        return first, self._reg(b) if isinstance(first, int) else self._operand(b)

    def _waiting(self, word: Word, *kinds: str) -> Op | None:
        """The operation, if it is of such a kind and its one user may still do its work."""
        fits = isinstance(word, Op) and word.kind in kinds and word not in self.regs and self.uses[word] == 1
        return word if fits and isinstance(word, Op) else None

    def _shape(self, op: Op, ignored: int = 0) -> tuple[int, int, int, bool]:
        needed = op.needed & ~ignored
        return op.number, op.mask & needed, ~op.mask & needed, self.setting.has_rotates

    def _shifted(self, word: Word) -> _Shifted | None:
        """The word as the shifter can supply it, if that saves an instruction."""
        if op := self._waiting(word, "shl", "shr"):
            return self._operand(op.args[0]), *self._indirect(op)
        if not isinstance(word, Op) or word.kind != "field" or word in self.regs:
            return None
        if (shift := fields.by_shifter(*self._shape(word))) is not None:
            return self._reg(word.args[0]), shift, []
        takes_two = self.uses[word] == 1 and not fields.in_one(*self._shape(word))
        if takes_two and (plan := fields.in_one_and_a_shift(*self._shape(word))):
            return self._compute(plan[0], self._reg(word.args[0])), plan[1], []
        return None

    def _indirect(self, op: Op) -> tuple[str, list[Line]]:
        """A shift by a register takes its amount from the A operand of the instruction before."""
        amount = Line("alu[--, {0}, OR, 0]", None, (self._reg(op.args[1]),))
        return "<<indirect" if op.kind == "shl" else ">>indirect", [amount]

    # ---- Shifts and logic

    def _field(self, op: Op, ignored: int = 0) -> Reg:
        right, keep, clear, has_rotates = shape = self._shape(op, ignored)
        if not right and keep <= LARGEST_IMMEDIATE and self._waiting(op.args[0], "shl", "shr"):
            return self._logic("AND", keep, op.args[0])
        source = self._reg(op.args[0])
        if not right and not clear:
            return source
        if text := fields.in_one(*shape):
            return self._compute(text, source)
        if plan := fields.in_one_and_a_shift(*shape):
            return self._compute(alu("--", "B", "{0}", plan[1]), self._compute(plan[0], source))
        if self.setting.has_ror and not has_rotates:
            source, right = self._compute(f"ror[{{d}}, {{0}}, {right}]", source), 0
        elif not any(fields.shifts(right, keep, has_rotates)):  # a rotate, on a machine that has none
            low = self._compute(alu("--", "B", "{0}", f">>{right}"), source)
            source, right = self._compute(alu("{0}", "OR", "{1}", f"<<{32 - right}"), low, source), 0
        shift, _ = next(fields.shifts(right, keep, has_rotates))
        return self._compute(alu("{0}", "AND", "{1}", shift), self._reg(op.mask), source) if clear else source

    def _logic(self, name: str, a: Word, b: Word, mirrored: str = "") -> Reg:
        """`mirrored` is the operator with its operands exchanged."""
        for operator, first, second in ((name, a, b), (mirrored or name, b, a)):
            if shifted := self._shifted(second):
                source, shift, before = shifted
                left = self._reg(first) if isinstance(source, int) else self._operand(first)
                return self._compute(alu("{0}", operator, "{1}", shift), left, source, before=before)
        return self._compute(alu("{0}", name, "{1}"), *self._pair(a, b))

    def _and(self, op: Op) -> Reg:
        return self._logic("AND", op.args[0], op.args[1])

    def _andn(self, op: Op) -> Reg:
        return self._logic("AND~", op.args[0], op.args[1], "~AND")

    def _or(self, op: Op) -> Reg:
        for rest, part in (op.args, op.args[::-1]):
            if (field := self._waiting(part, "field")) and (
                merged := self._merge_lanes(rest, field, op.needed)
            ):
                return merged
        return self._logic("OR", op.args[0], op.args[1])

    def _merge_lanes(self, rest: Word, field: Op, needed: int) -> Reg | None:
        """`ld_field` masks, shifts and merges whole bytes at once."""
        shape = self._shape(field)
        lanes, operands, other = fields.lanes(shape[1]), fields.by_lanes(*shape), self._waiting(rest, "field")
        if not operands or isinstance(rest, int) or ones(rest) & lanes & needed:
            return None
        other_is_free = other and fields.by_shifter(*self._shape(other, lanes)) == ""
        if fields.by_shifter(*shape) is not None and not other_is_free:
            return None
        source = self._reg(field.args[0])
        dest = self._fresh(
            self._field(other, lanes) if other and other.mask & other.needed & ~lanes else rest
        )
        self._emit(Line(f"ld_field[{{d}}, {operands}]", dest, (source,), narrow=True, merges=True))
        return dest

    def _xor(self, op: Op) -> Reg:
        if (inverted := _inverted(op)) is None:
            return self._compute(alu("{0}", "XOR", "{1}"), *self._pair(op.args[0], op.args[1]))
        source, shift, before = self._shifted(inverted) or (self._reg(inverted), "", [])
        return self._compute(alu("--", "~B", "{0}", shift), source, before=before)

    def _shl(self, op: Op) -> Reg:
        source, (shift, before) = self._operand(op.args[0]), self._indirect(op)
        return self._compute(alu("--", "B", "{0}", shift), source, before=before)

    _shr = _shl

    def _sar(self, op: Op) -> Reg:
        """`asr` fills with the sign of the instruction before."""
        value, amount = op.args
        if isinstance(amount, Op):
            sign = Line("alu[--, {0}, B, {1}]", None, (self._reg(amount), source := self._reg(value)))
            return self._compute("asr[{d}, {0}, >>indirect]", source, before=[sign])
        if (field := self._waiting(value, "field")) and (text := fields.in_one(*self._shape(field))):
            sign = Line(text, source := Reg(), (self._reg(field.args[0]),), narrow=True)
        else:
            sign = Line("alu[--, --, B, {0}]", None, (source := self._reg(value),))
        return self._compute(f"asr[{{d}}, {{0}}, >>{amount}]", source, before=[sign])

    def _ror(self, op: Op) -> Reg:
        value, amount = self._reg(op.args[0]), op.args[1]
        if self.setting.has_ror:
            left = isinstance(amount, Op) and amount.kind == "sub" and amount.args[0] == 0
            amount = amount.args[1] if left and isinstance(amount, Op) else amount
            return self._compute(f"{'rol' if left else 'ror'}[{{d}}, {{0}}, {{1}}]", value, self._reg(amount))
        if self.setting.has_rotates:  # shift a double word that has the value in both halves
            twin = Line(alu("{0}", "B", "{1}"), copy := Reg(), (self._reg(amount), value))
            return self._compute("dbl_shf[{d}, {0}, {1}, >>indirect]", value, copy, before=[twin])
        negate = Line(alu("{0}", "B-A", "0"), negated := Reg(), (self._reg(amount),))
        right = Line(alu("{0}", "B", "{1}", ">>indirect"), part := Reg(), (negated, value), narrow=True)
        return self._compute(alu("{0}", "OR", "{1}", "<<indirect"), part, value, before=[negate, right])

    def _funnel(self, op: Op) -> Reg:
        return self._compute(
            f"dbl_shf[{{d}}, {{0}}, {{1}}, >>{op.number}]", *self._pair(op.args[0], op.args[1])
        )

    # ---- Arithmetic

    def _add(self, op: Op) -> Reg:
        a, b = op.args
        if isinstance(b, int) and -b & WORD <= LARGEST_IMMEDIATE:
            return self._compute(alu("{0}", "-", "{1}"), self._reg(a), -b & WORD)
        for whole, part in ((a, b), (b, a)):
            if (field := self._waiting(part, "field")) and not field.number and field.mask in (0xFF, 0xFFFF):
                operator = "+8" if field.mask == 0xFF else "+16"
                return self._compute(alu("{0}", operator, "{1}"), *self._pair(whole, field.args[0]))
            if (test := self._waiting(part, "compare")) and (carry := self._as_carry(test)):
                return self._compute(alu("{0}", "+carry", "0"), self._reg(whole), before=carry)
        return self._compute(alu("{0}", "+", "{1}"), *self._pair(a, b))

    def _as_carry(self, test: Op) -> list[Line]:
        """Lines that leave a comparison's result in the carry flag, if there are such."""
        if test.name == "ult" and len(test.args) == 2:  # b + ~a carries just if b is the greater
            inverted = self._compute(alu("--", "~B", "{0}"), self._operand(test.args[0]))
            return [Line("alu[--, {0}, +, {1}]", None, (self._operand(test.args[1]), inverted))]
        return self._flags(test)[0] if test.name == "uge" else []

    def _sub(self, op: Op) -> Reg:
        if (test := self._waiting(op.args[1], "compare")) and test.name == "ult":
            return self._compute(
                alu("{0}", "-carry", "0"), self._reg(op.args[0]), before=self._flags(test)[0]
            )
        return self._compute(alu("{0}", "-", "{1}"), *self._pair(op.args[0], op.args[1]))

    def _chain(self, operator: str, words: tuple[Word, ...], dests: list[Reg] | None) -> list[Line]:
        """Add or subtract numbers of several words, with the carry passed along."""
        count = len(words) // 2
        lines = []
        for at in range(count):
            text = alu("{0}", operator + "carry" * bool(at), "{1}")
            text = text if dests else text.replace("{d}", "--")
            lines.append(Line(text, dests[at] if dests else None, self._pair(words[at], words[count + at])))
        return lines

    def _addn(self, op: Op) -> None:
        self.results[op] = [Reg() for _ in op.args[::2]]
        self._emit(*self._chain("+" if op.kind == "addn" else "-", op.args, self.results[op]))

    _subn = _addn

    def _part(self, op: Op) -> Reg:
        assert isinstance(op.args[0], Op)
        return self.results[op.args[0]][op.number]

    def _mul(self, op: Op) -> Reg:
        kind, steps = _MULTIPLIES[op.number or 32]
        pair = self._pair(op.args[0], op.args[1])
        names = ["start", *(f"step{step + 1}" for step in range(steps))]
        lines = [Line(f"mul_step[{{0}}, {{1}}], {kind}_{name}", None, pair) for name in names]
        if op.kind == "mulhi":
            lines.append(Line("mul_step[{d}, --], 32x32_last", Reg()))
        last = "last2" if op.kind == "mulhi" else "last"
        return self._compute(f"mul_step[{{d}}, --], {kind}_{last}", before=lines)

    _mulhi = _mul

    def _popcount(self, op: Op) -> Reg:
        source = self._reg(op.args[0])
        before = [Line(f"pop_count{step}[{{0}}]", None, (source,)) for step in (1, 2)]
        return self._compute("pop_count3[{d}, {0}]", source, before=before)

    # ---- Conditions

    def _flags(self, condition: Word) -> tuple[list[Line], str]:
        """Lines that set the flags, and the condition under which the word is not 0."""
        if isinstance(condition, Op) and condition.kind == "compare" and condition not in self.regs:
            return self._chain("-", condition.args, None), condition.name
        return [Line("alu[--, --, B, {0}]", None, (self._reg(condition),))], "ne"

    def _choose(self, condition: Word, yes: Word, no: Word) -> Reg:
        """There is no conditional move, so a branch skips the second of two moves."""
        first, second = self._operand(yes), self._operand(no)
        (lines, test), dest = self._flags(condition), Reg()
        lines += [
            Line(f"{BRANCHES[test]}[{{L}}#], defer[1]"),
            Line(alu("--", "B", "{0}"), dest, (first,)),
            Line(alu("--", "B", "{0}") + "\n{L}#:", dest, (second,), merges=True),
        ]
        self._emit(*lines, role="choice")
        return dest

    def _compare(self, op: Op) -> Reg:
        return self._choose(op, 1, 0)

    def _select(self, op: Op) -> Reg:
        return self._choose(*op.args)

    # ---- Registers and memory

    def _register(self, op: Op) -> Reg:
        return self._read_csr("ACTIVE_LM_ADDR_1") if op.name == MESSAGE else self.outsiders[op.name]

    def _status(self, op: Op) -> Reg:
        return self._read_csr("ACTIVE_CTX_STS")

    def _read_csr(self, name: str) -> Reg:
        return self._compute("immed[{d}, 0]", before=[Line(f"local_csr_rd[{name}]")])

    def _label(self, op: Op) -> Reg:
        return self._compute(f"load_addr[{{d}}, {label_of(op.name)}]")

    def _named(self, name: str) -> Reg:
        if not name.startswith("%"):
            return self.outsiders[name]
        return self.variables.setdefault(name, Reg(name.rpartition(" ")[2]))

    def _get(self, op: Op) -> Reg:
        return self._fresh(self._named(op.name))

    def _set(self, op: Op) -> None:
        self._copy(self._named(op.name), op.args[0])

    def _cell(self, op: Op) -> Cell:
        at, offset = op.args[0], op.number
        base = index = None
        if isinstance(at, int):
            offset = offset + at & WORD
        elif at.kind == "register":
            base = self.outsiders[at.name]
        elif op.name != "local" and not offset and (total := self._waiting(at, "add")):
            base, index = map(self._reg, total.args)  # a command adds two operands
        else:
            base = self._reg(at)
            if self.accesses[at] == 1 and offset > _LARGEST_OFFSET:  # a table's address: a constant to share
                index, offset = self._reg(offset), 0
        if index and op.name == "local":
            base, index = self._compute(alu("{0}", "+", "{1}"), base or 0, index), None
        aligned = isinstance(at, int) or (at.kind == "register" and not at.ones & 63)
        ragged = bool(op.mask) and isinstance(at, Op) and at.kind != "register"
        return Cell(op.name, base, offset, op.objects, index, aligned, op.volatile, ragged, op.place)

    def _load(self, op: Op) -> Reg:
        return self._fresh(self._cell(op))

    def _store(self, op: Op) -> None:
        cell = self._cell(op)
        self._copy(cell, self._reg(op.args[1]))

    # ---- Calls and control

    def _entry(self, op: Op) -> None:
        self._emit(Line("", words=0, also_writes=(*ARGUMENTS[: op.number], LINK)), role="barrier")
        self.results[op] = [self._fresh(reg) for reg in ARGUMENTS[: op.number]]
        if self.link:
            self._copy(self.link, LINK)

    def _pass(self, words: tuple[Word, ...]) -> tuple[Reg, ...]:
        values = [word if isinstance(word, int) else self._reg(word) for word in words]
        for reg, value in zip(ARGUMENTS, values, strict=False):
            self._copy(reg, value)
        return tuple(ARGUMENTS[: len(words)])

    def _call(self, op: Op) -> None:
        target = () if op.name else (self._reg(op.args[-1]),)
        passed, results = self._pass(op.args[: len(op.args) - len(target)]), tuple(ARGUMENTS[: op.number])
        go = Line(f"br[{label_of(op.name)}], defer[1]" if op.name else "rtn[{0}], defer[1]", None, target)
        back = Line("load_addr[{d}, {L}#]\n{L}#:", LINK, also_reads=passed, also_writes=results)
        self._emit(go, back, role="call", detail=op.name)
        self.results[op] = [self._fresh(reg) for reg in results]

    def _asm(self, op: Op) -> None:
        constraints, _, text = op.name.partition("|")
        outputs = self.results[op] = [Reg() for _ in range(op.number)]
        operands: list[Reg | int] = [*outputs]
        tied = []
        for constraint, word in zip(constraints.split(",")[op.number :], op.args, strict=False):
            if constraint.isdigit():
                tied.append(outputs[int(constraint)])
                self._copy(tied[-1], word)
                operands.append(tied[-1])
            else:
                operands.append(word if isinstance(word, int) and "r" not in constraint else self._reg(word))
        self._emit(
            *inline.lines_of(text, operands, outputs, tied),
            role="barrier" if op.volatile else "choice",
            detail="asm",
        )

    def _phi(self, op: Op) -> Reg:
        return self._fresh(self.arriving[op])

    def _leave(self, *lines: Line) -> None:
        """Each phi that may come next has a register of its own to write, so no edge needs a block."""
        phis = [
            op for target in dict.fromkeys(self.source.successors) for op in target.ops if op.kind == "phi"
        ]
        words = [phi.args[phi.blocks.index(self.source)] for phi in phis]
        for phi, value in zip(phis, [w if isinstance(w, int) else self._reg(w) for w in words], strict=True):
            self._copy(self.arriving[phi], value)
        self._emit(*lines, role="exit")

    def _jump(self, op: Op) -> None:
        self._leave()

    def _branch(self, op: Op) -> None:
        lines, self.block.condition = self._flags(op.args[0])
        self._leave(*lines)

    def _return(self, op: Op) -> None:
        results = self._pass(op.args)
        self._leave(*[Line("rtn[{0}]", None, (self.link,), also_reads=results)] if self.link else [])

    def _fault(self, op: Op) -> None:
        self._emit(Line(f"{FAULT}{op.name}\nctx_arb[kill]", words=2), role="exit", detail="fault")
