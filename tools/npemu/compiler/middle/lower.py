"""One function of LLVM's IR, as operations on words."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from npemu.compiler.front.clang import c_name
from npemu.compiler.front.llvm import POINTER, Function, Instruction, Type, Value, round_up
from npemu.compiler.front.module import unsupported
from npemu.compiler.front.syntax import BINARY, CASTS, UnsupportedError
from npemu.compiler.graph import postorder
from npemu.compiler.middle.access import Access, NotInRegistersError, Reference
from npemu.compiler.middle.builder import Builder
from npemu.compiler.middle.homes import TIERS, Home, Tier, tag
from npemu.compiler.middle.integers import Integers, Words, value_of, words_of
from npemu.compiler.middle.ir import WORD, Block, Op, Routine, Word
from npemu.compiler.middle.pointers import VARIADIC, Pointers, object_name
from npemu.compiler.middle.whole import Whole
from npemu.compiler.places import refusal
from npemu.compiler.setting import Setting
from npemu.words import listed

ARGUMENT_WORDS = 8  # go in registers. If there are more, the last register points to the rest.
STACK_POINTER = "sp"
FAULTS = ("the program called abort", "division by zero", "an assertion failed")  # by __npemu_fault's number
_NO_EFFECT = ("assume", "experimental", "va_end", "invariant", "prefetch", "donothing", "fake")
_FIRST_ARGUMENT = ("expect", "threadlocal", "ptr", "annotation", "launder", "strip")


@dataclass(frozen=True)
class World:
    """The program, with a place for each of its objects."""

    whole: Whole
    pointers: Pointers
    homes: Mapping[str, Home]
    stack: Tier
    setting: Setting

    def tiers(self, objects: frozenset[str]) -> set[Tier]:
        found = {name: home.tier for name, home in self.homes.items()} | {tier: tier for tier in TIERS}
        return {found.get(name, self.stack) for name in objects}


def lower(function: Function, world: World) -> Routine:
    return _Lowering(function, world).run()


class _Lowering:
    def __init__(self, function: Function, world: World) -> None:
        self.function, self.world = function, world
        self.b = Builder(world.setting.has_rotates)
        self.integers = Integers(self.b, self._library, world.setting.reduce)
        self.access = Access(self.b, self.integers)
        self.routine = Routine(function.name, function.place)
        self.scalars = world.whole.scalars[function.name]
        self.values: dict[str, Words] = {}
        self.slots: dict[str, int] = {}
        self.heads = {label: Block(label[1:]) for label in function.blocks}
        self.tails: dict[Block, str] = {}  # the block of the IR that each of ours is part of
        self.phis: list[tuple[Instruction, Block]] = []
        self.unnamed: Word = 0  # a pointer to a variadic function's further arguments

    def run(self) -> Routine:
        blocks = self.function.blocks
        for self.label in reversed(postorder(list(blocks)[:1], lambda label: blocks[label][-1].labels)):
            self._enter(self.heads[self.label])
            if len(self.routine.blocks) == 1:
                self._receive()
            for instruction in blocks[self.label]:
                self._lower(instruction)
        for phi, head in self.phis:
            self._join(phi, head)
        return self.routine

    def _enter(self, block: Block) -> None:
        self.routine.blocks.append(block)
        self.tails[block] = self.label
        self.b.enter(block)

    def _lower(self, instruction: Instruction) -> None:
        self.b.place = place = instruction.place or self.function.place
        try:
            words = self._operation(instruction)
        except UnsupportedError as what:
            raise unsupported(str(what), place) from None
        except NotInRegistersError:
            raise refusal(
                "indexed-registers", "an array in registers needs constant indices", place
            ) from None
        if instruction.name and instruction.op != "alloca":
            self._define(instruction.name, words)

    def _define(self, name: str, words: Words) -> None:
        self.values[name] = words
        for word, part in zip(
            words, _part_names(self.function.variables.get(name, ""), len(words)), strict=True
        ):
            if isinstance(word, Op) and not word.variable:
                word.variable = part

    def words(self, value: Value) -> Words:
        what = value.what
        if isinstance(what, int):
            return words_of(what, 32 * value.type.words)
        if isinstance(what, Instruction):
            return self._operation(what)
        if isinstance(what, tuple):
            return [word for member in what for word in self.words(member)]
        if not isinstance(what, str):
            raise UnsupportedError("a constant of this kind")
        if what in self.values:
            return self.values[what]
        if what in self.slots:
            return [self._in_frame(self.slots[what])]
        if what in self.world.whole.functions:
            return [self.b.pure("label", name=what)]
        return [
            self.access.start(
                self.world.homes[what if what[0] == "@" else object_name(self.function.name, what)]
            )
        ]

    def _operation(self, instruction: Instruction) -> Words:
        op, kind, args = instruction.op, instruction.type, instruction.args
        match op:
            case _ if op in BINARY:
                return self.integers.binary(op, self.words(args[0]), self.words(args[1]), kind.bits)
            case "sext":
                extended = self.integers.extend(self.words(args[0]), args[0].type.bits, kind.words)
                return self.integers.resize(extended, kind.bits)
            case _ if op in CASTS or op == "freeze":
                return self.integers.resize(self.words(args[0]), kind.bits or 32 * kind.words)
            case "icmp":
                a, b = map(self.words, args)
                return [self.integers.compare(instruction.detail, a, b, args[0].type.bits)]
            case "select":
                (condition,), a, b = map(self.words, args)
                return self.integers.select(condition, a, b)
            case "extractvalue":
                first = sum(member.words for member in args[0].type.members[: instruction.numbers[0]])
                return self.words(args[0])[first : first + kind.words]
            case "insertvalue":
                first = sum(member.words for member in kind.members[: instruction.numbers[0]])
                whole, member = map(self.words, args)
                return [*whole[:first], *member, *whole[first + len(member) :]]
            case "address":
                return [self._address(instruction)]
            case "phi":
                self.phis.append((instruction, self.b.block))
                return [self.b.effect("phi", ones=mask) for mask in _masks(kind)]
            case "alloca":
                self._allocate(instruction)
            case "load":
                return self._load(instruction)
            case "store":
                self._store(instruction)
            case "va_arg":
                return self._next_argument(instruction)
            case "asm":
                return self._asm(instruction)
            case "call":
                return self._call(instruction)
            case _:
                self._leave(instruction)
        return []

    def _address(self, instruction: Instruction) -> Word:
        offset, *scales = instruction.numbers
        terms = [self.words(instruction.args[0])[0], offset & WORD]
        for index, scale in zip(instruction.args[1:], scales, strict=True):
            rest, constant = self.b.split(self.integers.extend(self.words(index), index.type.bits)[0])
            terms += [self.b.multiply(rest, scale), constant * scale & WORD]
        return self.b.sum(*terms)

    # ---- Memory

    def _allocate(self, alloca: Instruction) -> None:
        if (
            alloca.name not in self.scalars
            and object_name(self.function.name, alloca.name) not in self.world.homes
        ):
            self.slots[alloca.name] = self._reserve(alloca.held.size, alloca.align)
            if name := self.function.objects.get(alloca.name):
                self.routine.in_frame.setdefault(name, self.slots[alloca.name])

    def _reserve(self, size: int, align: int = 4) -> int:
        offset = round_up(self.routine.frame_bytes, min(align, 8))
        self.routine.frame_bytes = offset + round_up(size, 4)
        return offset

    def _in_frame(self, offset: int) -> Word:
        base = self.b.pure("register", name=STACK_POINTER, ones=~3 & WORD)
        return self.b.add(base, offset + tag(self.world.stack))

    def _reference(self, pointer: Value, align: int, volatile: bool = False) -> Reference:
        return self._reference_to(
            self.words(pointer)[0], self.world.pointers.objects(self.function.name, pointer), align, volatile
        )

    def _reference_to(
        self, pointer: Word, objects: frozenset[str], align: int = 4, volatile: bool = False
    ) -> Reference:
        tiers = self.world.tiers(objects)
        homes = [self.world.homes[name] for name in objects if name in self.world.homes]
        special = next((home for home in homes if home.stride or home.tier == "registers"), None)
        if special and len(objects) > 1:
            if special.tier == "registers":
                raise NotInRegistersError
            names = listed(sorted(map(c_name, objects)))
            raise UnsupportedError(f"with the switch `align`, a pointer that may be into {names}")
        anything = bool(objects & {*TIERS, VARIADIC})
        contended = self.world.setting.shares_local and (
            anything or any(not home.thread_bytes for home in homes)
        )
        tier: Tier | None = None if len(tiers) > 1 else min(tiers) if tiers else "local"
        return Reference(
            pointer, align, frozenset() if anything else objects, tier, special, volatile, contended
        )

    def _variable(self, alloca: object, kind: Type) -> list[str]:
        """The registers of a scalar: each is the alloca's name, a space, and its name in C."""
        return [
            f"{alloca}{at} {part}"
            for at, part in enumerate(_part_names(self.function.objects.get(str(alloca), ""), kind.words))
        ]

    def _load(self, load: Instruction) -> Words:
        if load.args[0].what in self.scalars:
            names = self._variable(load.args[0].what, load.type)
            return [
                self.b.effect("get", name=name, ones=mask)
                for name, mask in zip(names, _masks(load.type), strict=True)
            ]
        words = self.access.load(self._reference(load.args[0], load.align, load.volatile), _bytes(load.type))
        return self.integers.resize(words, load.type.bits)

    def _store(self, store: Instruction) -> None:
        value, pointer = store.args
        if pointer.what in self.scalars:
            for name, word in zip(self._variable(pointer.what, value.type), self.words(value), strict=True):
                self.b.effect("set", word, name=name)
        else:
            reference = self._reference(pointer, store.align, store.volatile)
            self.access.store(reference, _bytes(value.type), self.words(value))

    def _move(self, call: Instruction, fills: bool) -> None:
        """A short memcpy, memmove or memset. All is read before anything is written."""
        size, volatile = value_of(self.words(call.args[2])) or 0, bool(call.args[3].what)
        if fills:
            word = self.b.multiply(self.words(call.args[1])[0], 0x01010101)
            value = self.integers.resize([word] * size, 8 * size)
        else:
            value = self.access.load(self._reference(call.args[1], call.align, volatile), size)
        self.access.store(self._reference(call.args[0], call.align, volatile), size, value)

    # ---- Calls

    def _receive(self) -> None:
        self.b.place = self.function.place
        count = sum(parameter.type.words for parameter in self.function.parameters) + self.function.variadic
        entry = self.b.effect("entry", number=min(count, ARGUMENT_WORDS))
        words = self.b.parts(entry, entry.number)
        if count > ARGUMENT_WORDS:
            rest = words.pop()
            words += [self._passed(rest, at) for at in range(count - len(words))]
        for parameter in self.function.parameters:
            self._define(str(parameter.what), _trusted(words[: parameter.type.words], parameter.type))
            del words[: parameter.type.words]
        self.unnamed = words[0] if words else 0

    def _passed(self, pointer: Word, at: int) -> Word:
        return self.access.load(self._reference_to(self.b.add(pointer, 4 * at), frozenset([VARIADIC])), 4)[0]

    def _pass_in_memory(self, words: Words) -> Word:
        pointer = self._in_frame(self._reserve(4 * len(words)))
        for at, word in enumerate(words):
            self.access.store(
                self._reference_to(self.b.add(pointer, 4 * at), frozenset([VARIADIC])), 4, [word]
            )
        return pointer

    def _next_argument(self, instruction: Instruction) -> Words:
        cursor = self._reference(instruction.args[0], 4)
        (pointer,) = self.access.load(cursor, 4)
        self.access.store(cursor, 4, [self.b.add(pointer, 4 * instruction.type.words)])
        return [self._passed(pointer, at) for at in range(instruction.type.words)]

    def _call(self, call: Instruction) -> Words:
        if call.callee.startswith(("@llvm.", "@__npemu_")):
            return self._intrinsic(call)
        *arguments, target = call.args
        named = len(arguments) if call.fixed is None else call.fixed
        callee = self.world.whole.functions.get(call.callee)
        variadic = callee.variadic if callee else call.fixed is not None
        words = [
            word for argument in arguments[: named if variadic else None] for word in self.words(argument)
        ]
        if variadic:
            words.append(
                self._pass_in_memory([word for each in arguments[named:] for word in self.words(each)])
            )
        if len(words) > ARGUMENT_WORDS:
            words[ARGUMENT_WORDS - 1 :] = [self._pass_in_memory(words[ARGUMENT_WORDS - 1 :])]
        if not callee:
            words += self.words(target)
        op = self.b.effect("call", *words, name=call.callee if callee else "", number=call.type.words)
        return _trusted(self.b.parts(op, op.number), call.type)

    def _library(self, name: str, words: Words, results: int) -> Words:
        if added := self.world.whole.include(["@" + name]):
            self.world.pointers.add(added)
        return self.b.parts(self.b.effect("call", *words, name="@" + name, number=results), results)

    def _asm(self, asm: Instruction) -> Words:
        """Operands are numbered outputs first. An input may be tied to an output, or be a constant."""
        constraints = [each for each in asm.labels if each and each[0] != "~"]
        kinds = [*(asm.type.members or [asm.type] * bool(asm.type.bits)), *(arg.type for arg in asm.args)]
        if any(kind.words != 1 for kind in kinds) or any(
            each.strip("=&rni0123456789") for each in constraints
        ):
            raise UnsupportedError('an operand of inline microcode that is not one word, with "r" or "n"')
        words = [self.words(arg)[0] for arg in asm.args]
        volatile = asm.volatile or "~{memory}" in asm.labels
        text = f"{','.join(constraints)}|{asm.detail}"
        op = self.b.effect("asm", *words, name=text, number=asm.type.words, volatile=volatile)
        results = self.b.parts(op, op.number)
        return [
            self.integers.resize([word], kind.bits)[0] for word, kind in zip(results, kinds, strict=False)
        ]

    def _intrinsic(self, call: Instruction) -> Words:
        args = call.args[:-1]
        family, *more = call.callee.removeprefix("@llvm.").split(".")
        match family:
            case "memcpy" | "memmove" | "memset":
                self._move(call, family == "memset")
            case "va_start":
                self.access.store(self._reference(args[0], 4), 4, [self.unnamed])
            case "va_copy":
                self.access.store(
                    self._reference(args[0], 4), 4, self.access.load(self._reference(args[1], 4), 4)
                )
            case "trap" | "debugtrap" | "@__npemu_fault":
                self._fault(FAULTS[value_of(self.words(args[0])) or 0 if args else 0])
            case "@__npemu_multiply":
                return [self.b.multiply(self.words(args[0])[0], self.words(args[1])[0], reduce=False)]
            case "@__npemu_in_tier":
                return self.words(args[0])
            case "@__npemu_address":
                return [self._physical(args[0], value_of(self.words(args[1])) or 0)]
            case _ if family in _FIRST_ARGUMENT:
                return self.words(args[0])
            case _ if family not in _NO_EFFECT:
                name = ".".join([family, *(word for word in more if word.isalpha())])
                if not args:
                    raise UnsupportedError(f"the built-in function {name}")
                return self.integers.intrinsic(
                    name, list(map(self.words, args)), args[0].type.bits, call.type.bits
                )
        return [0] * call.type.words

    def _physical(self, pointer: Value, number: int) -> Word:
        """The address that a pointer has in one tier. Past the tiers' numbers, the pointer's own bits."""
        if number >= len(TIERS):
            return self.words(pointer)[0]
        tiers = self.world.tiers(
            self.world.pointers.objects(self.function.name, pointer._replace(type=POINTER))
        )
        if tiers and TIERS[number] not in tiers:
            message = f"this needs a pointer into {TIERS[number]}, and it points into {listed(sorted(tiers))}"
            assert self.b.place
            raise refusal("wrong-tier", message, self.b.place, f"declare the data __{TIERS[number]}")
        return self.b.add(self.words(pointer)[0], -tag(TIERS[number]) & WORD)

    # ---- Control

    def _new_block(self) -> Block:
        return Block(f"{self.label[1:]}.{len(self.heads) + len(self.routine.blocks)}")

    def _fault(self, message: str) -> None:
        self.b.effect("fault", name=message)
        self._enter(self._new_block())  # for what follows, which nothing reaches

    def _leave(self, instruction: Instruction) -> None:
        targets = [self.heads[label] for label in instruction.labels]
        words = [word for arg in instruction.args for word in self.words(arg)]
        if instruction.op == "ret":
            self.b.effect("return", *words)
        elif instruction.op == "unreachable":
            self.b.effect("fault", name="the program reached a place that C says it cannot")
        elif instruction.op == "switch":
            self._switch(words, sorted(zip(instruction.numbers, targets[1:], strict=True)), targets[0])
        else:
            self.b.effect("branch" if words else "jump", *words, blocks=tuple(targets))

    def _switch(self, words: Words, cases: list[tuple[int, Block]], default: Block) -> None:
        """A binary search, down to a few tests in a row."""
        if not cases:
            self.b.effect("jump", blocks=(default,))
            return
        middle = len(cases) // 2 if len(cases) > 4 else 0
        value, target = cases[middle]
        below, rest = replace(self._new_block(), name=f"{self._new_block().name}.below"), self._new_block()
        test = self.b.compare("ult" if middle else "eq", words, words_of(value, 32 * len(words)))
        self.b.effect("branch", test, blocks=(below if middle else target, rest))
        if middle:
            self._enter(below)
            self._switch(words, cases[:middle], default)
        self._enter(rest)
        self._switch(words, cases[middle or 1 :], default)

    def _join(self, phi: Instruction, head: Block) -> None:
        """Give a phi its arguments, now that every block has been made."""
        sources = [block for block in self.routine.blocks if head in block.successors]
        incoming = []
        for source in sources:
            self.b.enter(source)
            self.b.place = (last := source.ops.pop()).place
            incoming.append(self.words(phi.args[phi.labels.index(self.tails[source])]))
            source.ops.append(last)
        for at, word in enumerate(self.values[phi.name]):
            assert isinstance(word, Op)
            word.args, word.blocks = tuple(words[at] for words in incoming), tuple(sources)


def _masks(kind: Type) -> list[int]:
    return [word for word in words_of(-1, kind.bits or 32 * kind.words) if isinstance(word, int)]


def _trusted(words: Words, kind: Type) -> Words:
    """Words from another function, which has cleared the bits above their width."""
    for word, mask in zip(words, _masks(kind), strict=True):
        if isinstance(word, Op):
            word.ones = mask
    return words


def _bytes(kind: Type) -> int:
    if not kind.bits:
        raise UnsupportedError("a value of this type")
    return round_up(kind.bits, 8) // 8


def _part_names(variable: str, count: int) -> list[str]:
    if variable and count == 2:
        return [f"{variable}_low", f"{variable}_high"]
    return [variable if count == 1 else ""] * count
