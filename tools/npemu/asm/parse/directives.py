"""The dot directives that declare things: names, scopes, places, memory and modes."""

from collections.abc import Callable
from itertools import pairwise

from npemu.asm import limits
from npemu.asm.parse.model import ABSOLUTE, GPR, NN, SIGNAL, Name, Ref, Statement
from npemu.asm.parse.program import Initial, Program
from npemu.asm.preprocess.expression import constant, literal, number
from npemu.asm.preprocess.lexer import CLOSERS, OPENERS, Tokens, is_name, is_word, spell
from npemu.asm.report import Site, SourceError

_KEYWORDS = frozenset(["read", "write", "volatile", "global", "visible", "remote", "extern"])
_SCOPE_OPENERS = {".end": ".begin", ".endlocal": ".local", ".endsub": ".subroutine"}
_MODES = {".num_contexts": ("8", "4"), ".init_nn_mode": ("neighbor", "self"), ".final_values": ("on", "off")}


def items_of(tokens: Tokens) -> list[Tokens]:
    """A directive's arguments, which commas or spaces may separate."""
    items: list[Tokens] = []
    depth, complete = 0, True
    for token in tokens[1:]:
        if not depth and token == ",":
            complete = True
            continue
        last = items[-1][-1] if items else ","
        starts = is_word(token) or token == "~" or (token == "(" and last.lower() not in ("log2", "mask"))
        if complete or (not depth and starts and (is_word(last) or last in CLOSERS)):
            items.append([])
        complete = False
        items[-1].append(token)
        depth += (token in OPENERS) - (token in CLOSERS)
    return items


def _arguments(tokens: Tokens, usage: str, least: int, most: int | None = None) -> list[Tokens]:
    items = items_of(tokens)
    if len(items) < least or (most is not None and len(items) > most):
        message = f"{tokens[0]} has too {'few' if len(items) < least else 'many'} arguments"
        raise SourceError("syntax", message, f"write {tokens[0]} {usage}".strip())
    return items


def _declare(program: Program, tokens: Tokens, site: Site) -> None:
    items = _arguments(tokens, "name, name, ...", tokens[0].lower() != ".local")
    keywords = set()
    while len(items) > 1 and len(items[0]) == 1 and items[0][0].lower() in _KEYWORDS:
        keywords.add(items.pop(0)[0].lower())
    for item in items:
        try:
            _declare_one(program, item, tokens[0].lower() == ".sig", keywords, site)
        except SourceError as problem:
            program.report.error(site, problem)


def _declare_one(program: Program, item: Tokens, signal: bool, keywords: set[str], site: Site) -> None:
    text, length = item[0], None
    stem = text.lstrip("$@") if not signal else text
    if not is_name(text) or not stem or stem[0] in "$@" or (item[1:] and (item[1], item[-1]) != ("[", "]")):
        hint = "a name starts with a letter or _, after any prefix; is a #define or an argument replacing it?"
        raise SourceError("syntax", f"{spell(item)} cannot be declared", hint, text)
    if item[1:]:
        length = constant(item[2:-1], program.symbols)
        if not 1 <= length <= limits.ARRAY_LENGTH:
            message = f"an array has 1 to {limits.ARRAY_LENGTH} elements, not {length}"
            raise SourceError("out-of-range", message, "larger tables belong in local memory", text)
    if keywords & {"visible", "remote"} and not signal and not text.startswith(("$", "n$")):
        hint = "only transfer registers, next-neighbour registers and signals can be visible or remote"
        program.report.error(site, SourceError("operand", f"another ME cannot reach {text}", hint, text))
        keywords = set()
    if site.call and program.symbols.alike(text) and text in site.line.tokens:
        _warn_of_capture(program, text, site)
    program.symbols.declare(text, length, signal, keywords, site)


def _warn_of_capture(program: Program, text: str, site: Site) -> None:
    """The macro is about to declare `text`, which an argument may have meant as the caller's register."""
    assert site.call
    symbols = program.symbols
    if text in site.call.arguments or text in symbols.scopes[-1].hidden:
        return
    alike = symbols.alike(text)
    for parameter, value in site.call.arguments.items():
        if text in value or (
            text in alike and any(t.lower() == text.lower() and t not in alike for t in value)
        ):
            message = f"this {text} hides the caller's {text}, which was passed as {parameter}"
            hint = (
                f"give the macro's own registers names that callers do not use, such as _{text.lstrip('$@')}"
            )
            program.report.warning(site, SourceError("hidden-argument", message, hint, text))


def _open(program: Program, tokens: Tokens, site: Site) -> None:
    opener = tokens[0].lower()
    program.symbols.open(opener, site, len(program.statements))
    if opener == ".local":
        _declare(program, tokens, site)
    elif opener == ".begin":
        _arguments(tokens, "", 0, 0)


def _close(program: Program, tokens: Tokens, site: Site) -> None:
    word, scopes = tokens[0].lower(), program.symbols.scopes
    scope = scopes[-1]
    if scope.site is None:
        raise SourceError("unbalanced", f"this {word} has no {_SCOPE_OPENERS[word]}", "remove it, or add one")
    program.symbols.close(len(program.statements))
    if scope.opener != _SCOPE_OPENERS[word]:
        message = f"{word} cannot close the {scope.opener} at {scope.site.where()}"
        raise SourceError("unbalanced", message, f"write {_closer(scope.opener)}")
    _arguments(tokens, "", 0, 0)


def _closer(opener: str) -> str:
    return next(closer for closer, word in _SCOPE_OPENERS.items() if word == opener)


def check_scopes_closed(program: Program) -> None:
    for scope in program.symbols.scopes:
        if scope.site:
            closer = _closer(scope.opener)
            problem = SourceError("unbalanced", f"this {scope.opener} has no {closer}", f"add {closer}")
            program.report.error(scope.site, problem)


def _names(program: Program, tokens: Tokens, least: int = 1) -> list[Name]:
    items = [
        item for item in _arguments(tokens, "name, name, ...", least) if item not in (["read"], ["write"])
    ]
    what = "signal" if tokens[0].lower() == ".set_sig" else "register"
    return [name for item in items for name in program.symbols.lookup_all(item, what)]


def _xfer_order(program: Program, tokens: Tokens, site: Site) -> None:
    names = _names(program, tokens)
    for name in names:
        if name.text[0] != "$" or name.kind[0] != names[0].kind[0] or name.kind == SIGNAL:
            hint = "order $ registers among themselves, and $$ registers among themselves"
            raise SourceError("xfer-order", f"{name.text} cannot be in this order", hint, name.text)
    for first, second in pairwise(names):
        if first.after is second:
            continue
        if first.after or second.before or second in first.xfer_order():
            message = f"{second.text} cannot follow {first.text}: an earlier order says otherwise"
            raise SourceError("xfer-order", message, "a register has only one successor", second.text)
        first.after, second.before = second, first
        if len(first.xfer_order()) > limits.ARRAY_LENGTH:
            first.after = second.before = None
            raise SourceError(
                "xfer-order", "this order is too long", "a context has 16 or 32 registers a file"
            )


def _set_or_use(program: Program, tokens: Tokens, site: Site) -> None:
    word = tokens[0].lower()
    sides = []
    for name in _names(program, tokens):
        chosen = [name.read] if word.endswith("_rd") else [name.write] if word.endswith("_wr") else name.sides
        sides += [Ref(side, may_be_unset=True) for side in chosen if side and not name.remote]
    statement = program.hint(site)
    (statement.uses if word.startswith(".use") else statement.defs).extend(sides)


def _io_completed(program: Program, tokens: Tokens, site: Site) -> None:
    program.hint(site).completes = _names(program, tokens, 0)


def _pin(program: Program, tokens: Tokens, site: Site) -> None:
    word = tokens[0].lower()
    items = _arguments(tokens, "name number" + " A|B" * (word == ".reg_addr"), 2, 2 + (word == ".reg_addr"))
    names = program.symbols.lookup_all(items[0])
    kind, text = names[0].kind, items[0][0]
    letter = (
        spell(items[2]).upper() if len(items) > 2 else word[1].upper() if word in (".areg", ".breg") else ""
    )
    if (kind in (GPR, ABSOLUTE)) != (letter in ("A", "B")):
        hint = "write .reg_addr name number A (or B) for a GPR, and .addr name number for anything else"
        raise SourceError("syntax", f"{text} cannot be placed like this", hint, text)
    first = constant(items[1], program.symbols)
    low, high = (1, 15) if kind == SIGNAL else (0, 127 if kind == ABSOLUTE else program.per_context - 1)
    if not low <= first <= high - len(names) + 1:
        message = f"{text} does not fit at {first}: the numbers are {low} to {high}"
        raise SourceError("out-of-range", message, "numbers are relative to the context", items[1][0])
    for place, name in enumerate(names, first):
        bank = "AB".index(letter) if letter else None
        if name.number is not None and (name.number, name.bank) != (place, bank):
            raise SourceError("redeclared", f"{name.text} is already at {name.number}", "keep one", text)
        name.number, name.bank = place, bank
        name.exposed |= kind not in (GPR, ABSOLUTE, NN)


def _reserve(program: Program, tokens: Tokens, site: Site) -> None:
    items = _arguments(tokens, "name region bytes [alignment]", 3, 4)
    name, symbols, shared = spell(items[0]), program.symbols, tokens[0].lower() == ".global_mem"
    if len(items[0]) > 1 or not is_name(name):
        raise SourceError("syntax", f"{name} is not a name", "a name starts with a letter or _", items[0][0])
    if name in symbols.visible or (name in symbols.blocks and not shared):
        raise SourceError("redeclared", f"{name} is already declared", "rename it", name)
    size, alignment = (constant(item, symbols) for item in [*items[2:], ["4"]][:2])
    if size < 1 or alignment < 1 or alignment & (alignment - 1):
        message = "the size must be positive, and the alignment a power of two"
        raise SourceError("out-of-range", message, "both are in bytes", items[-1][0])
    if len(symbols.blocks) > limits.NAMES:
        raise SourceError("limit", f"more than {limits.NAMES:,} memory blocks", "declare fewer")
    symbols.add_block(program.layout.reserve(name, spell(items[1]), size, alignment, shared))


def _init(program: Program, tokens: Tokens, site: Site) -> None:
    place, *rest = _arguments(tokens, "name[+offset] value, value, ...", 1 if "-" in tokens else 2)
    if "-" in place:  # `.init x -1` is not a subtraction
        place, rest = place[: place.index("-")], [place[place.index("-") :], *rest]
    if not rest or ("," not in tokens and any(item[0][0].isdigit() and item[1:2] == ["-"] for item in rest)):
        hint = "put commas between the values, and parentheses round a subtraction"
        raise SourceError("syntax", "it is not clear which values these are", hint, "-")
    initial = Initial(site, [number(item, program.symbols) for item in rest])
    block = program.symbols.blocks.get(program.symbols.spelling(place[0])) if place else None
    if block:
        initial.space, initial.address = block.space, constant(place, program.symbols)
        room = (block.address + block.size - initial.address + 3) // 4
        if initial.address % 4 or initial.address < block.address:
            raise SourceError(
                "out-of-range", "the offset must be a multiple of 4", "it is in bytes", place[0]
            )
    else:
        initial.names = program.symbols.lookup_all(place)
        room = len(initial.names)
        if initial.names[0].kind == SIGNAL or initial.names[0].remote:
            raise SourceError(
                "operand", f"{place[0]} cannot be initialised", "name a register or memory", place[0]
            )
    if len(rest) > room:
        message = f"{spell(place)} has room for {max(room, 0)} words, not {len(rest)}"
        raise SourceError("out-of-range", message, "each value is one 32-bit word", place[0])
    del initial.names[len(rest) :]
    program.statements[0].defs += [Ref(side) for name in initial.names for side in name.sides]
    program.initials.append(initial)


def _mode(program: Program, tokens: Tokens, site: Site) -> None:
    word = tokens[0].lower()
    usage = " or ".join(_MODES[word])
    value = spell(_arguments(tokens, usage, 1, 1)[0]).lower().replace("neighbour", "neighbor").strip("()")
    if value not in _MODES[word]:
        raise SourceError("operand", f"{word} cannot be {value}", f"write {usage}", tokens[1])
    if program.modes.setdefault(word, value) != value:
        raise SourceError("redeclared", f"{word} is already {program.modes[word]}", "an ME has one mode")
    if word == ".num_contexts":
        program.contexts = int(value)
        for statement in program.instructions:
            if value == "4" and statement.transfer:
                raise SourceError("syntax", ".num_contexts 4 comes after a command", "move it to the top")


def _word(program: Program, tokens: Tokens, site: Site) -> None:
    for item in _arguments(tokens, "0x0123456789", 1):
        word = literal(spell(item), 40) if item[0][0].isdigit() else literal("?" + spell(item))
        statement = Statement(site)
        statement.encode = word.__int__
        program.append(statement)


DIRECTIVES: dict[str, Callable[[Program, Tokens, Site], None]] = {
    **dict.fromkeys((".reg", ".sig"), _declare),
    **dict.fromkeys(_SCOPE_OPENERS.values(), _open),
    **dict.fromkeys(_SCOPE_OPENERS, _close),
    **dict.fromkeys((".set", ".set_rd", ".set_wr", ".set_sig", ".use", ".use_rd", ".use_wr"), _set_or_use),
    **dict.fromkeys((".addr", ".reg_addr", ".areg", ".breg"), _pin),
    **dict.fromkeys((".local_mem", ".global_mem"), _reserve),
    **dict.fromkeys(_MODES, _mode),
    **dict.fromkeys((".xfer_order", ".xfer_order_rd", ".xfer_order_wr"), _xfer_order),
    ".io_completed": _io_completed,
    ".init": _init,
    ".word": _word,
}
