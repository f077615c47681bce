"""From the tokens of an instruction to a statement that can be encoded once registers are allocated."""

from collections.abc import Callable, Iterable
from itertools import chain

from npemu.asm.encode import alu, branch, command
from npemu.asm.encode.alu import Encoder
from npemu.asm.encode.operands import Operands
from npemu.asm.isa import BY_MNEMONIC, Form
from npemu.asm.parse.model import Statement
from npemu.asm.parse.symbols import Symbols
from npemu.asm.preprocess.lexer import Tokens, spell
from npemu.asm.report import Hint, SourceError, bracketed, suggest

SHAPES: dict[str, Callable[[Operands], Encoder]] = {
    "alu": alu.alu,
    "alu_shf": alu.alu_shf,
    "asr": alu.asr,
    "byte_align": alu.byte_align,
    "cam_lookup": alu.cam_lookup,
    "crc": alu.crc,
    "csr_read": alu.csr_read,
    "csr_write": alu.csr_write,
    "dbl_shf": alu.dbl_shf,
    "fixed": alu.fixed,
    "immed": alu.immed,
    "immed_part": alu.immed_part,
    "ld_field": alu.ld_field,
    "mul_step": alu.mul_step,
    "rotate_xor": alu.rotate_xor,
    "sbox": alu.sbox,
    "unit": alu.unit,
    "branch": branch.branch,
    "branch_bit": branch.branch_bit,
    "branch_byte": branch.branch_byte,
    "branch_context": branch.branch_context,
    "branch_signal": branch.branch_signal,
    "branch_state": branch.branch_state,
    "ctx_arb": branch.ctx_arb,
    "halt": branch.halt,
    "jump": branch.jump,
    "cap": command.cap,
    "command": command.command,
    "hash": command.hash_unit,
}
_OPTIMISER_TOKENS = ("optimize_mem", "guess_branch", "ind_targets")
_COMMON_TOKENS = ("defer", "sig_done", "ctx_swap", "indirect_ref", "targets")
_TOKENS_HINT = "see the instruction reference for the tokens that it takes"
_FOREIGN = {
    "mov": "alu[dest, --, B, src]",
    "move": "alu[dest, --, B, src]",
    "add": "alu[dest, a, +, b]",
    "sub": "alu[dest, a, -, b]",
    "xor": "alu[dest, a, XOR, b]",
    "and": "alu[dest, a, AND, b]",
    "or": "alu[dest, a, OR, b]",
    "cmp": "alu[--, a, -, b]",
    "jmp": "br[label#]",
    "call": "load_addr, br and rtn",
    "sdram": "dram[...]",
    "immed32": "immed_w0 and then immed_w1",
}
_STANDARD_MACROS = ("move", "add", "sub", "immed32")
_OLDER_BRANCHES = {
    "br=0": "beq",
    "br!=0": "bne",
    "br>0": "bgt",
    "br>=0": "bge",
    "br<0": "blt",
    "br<=0": "ble",
    "br=cout": "bcs",
    "br!=cout": "bcc",
}


def find_form(tokens: Tokens, switches: tuple[str, ...], macros: Iterable[str] = ()) -> Form:
    word = tokens[0]
    form = BY_MNEMONIC.get(word.lower())
    if form is None:
        hint: Hint = suggest(
            word, chain(BY_MNEMONIC, macros), "define or #include the macro before this line"
        )
        if word.lower() in _FOREIGN:
            hint = f"this chip has {_FOREIGN[word.lower()]}"
            hint += f"; or #include <stdmac.uc> for the macro {word}(...)" * (word in _STANDARD_MACROS)
        elif "#" in word and len(word) > 1:
            hint = f"to define a label, write {spell([word])}:"
        raise SourceError(
            "unknown-instruction", f"{spell([word])} is not an instruction or a macro", hint, word
        )
    if form.requires and form.requires not in switches:
        raise _lacking(form.requires, form.mnemonic, word)
    return form


def _lacking(switch: str, what: str, focus: str) -> SourceError:
    hint = f"turn it on in the machine file, or with --set {switch}=true"
    if switch == "crypto.units":
        hint = f"use --machine ixp2850, or --set {switch}=1"
    return SourceError("extension", f"{what} needs a machine with {switch}", hint, focus)


def build(
    form: Form,
    tokens: Tokens,
    statement: Statement,
    symbols: Symbols,
    contexts: int,
    switches: tuple[str, ...] | None = None,
) -> list[SourceError]:
    """Fill in the statement as far as its text allows, and return what is wrong with it.

    Without `switches`, the machine is taken to have everything.
    """
    statement.step = form.mnemonic
    operands = Operands(form, [], {}, statement, symbols, contexts)
    try:
        _split(operands, tokens)
        encoder = SHAPES[operands.form.shape](operands)
        for name in operands.options:
            if name not in _OPTIMISER_TOKENS:
                hint = suggest(name, () if name in _COMMON_TOKENS else _COMMON_TOKENS, _TOKENS_HINT)
                raise SourceError("token", f"this {form.mnemonic} does not take the token {name}", hint, name)
        for switch, what, focus in operands.needs:
            if switches is not None and switch not in switches:
                raise _lacking(switch, what, focus)
        if not operands.problems:
            statement.encode = encoder
    except SourceError as problem:
        operands.problems.append(problem)
    return operands.problems


def _usage(form: Form) -> str:
    operands = form.operands.replace("?", " (optional)")
    return f"write {form.mnemonic}[{operands}]" if operands else f"write just {form.mnemonic}"


def _split(o: Operands, tokens: Tokens) -> None:
    end = 1
    if tokens[1:2] == ["["]:
        o.items, end = bracketed(tokens, 1)
    elif (written := "".join(tokens[:3]).lower()) in _OLDER_BRANCHES:
        message = f"{written} is the IXP1200's spelling"
        raise SourceError("unknown-instruction", message, f"write {_OLDER_BRANCHES[written]}[label#]")
    elif o.form.operands:
        raise SourceError(
            "syntax", f"{o.form.mnemonic} takes its operands in square brackets", _usage(o.form)
        )
    if len(o.items) == 5 and o.form.mnemonic == "alu":
        o.form = BY_MNEMONIC["alu_shf"]
    form, given = o.form, len(o.items)
    if not form.takes(given):
        most = form.most_operands
        message = f"{form.mnemonic} takes {most} operand{'s' * (most != 1)}, not {given}"
        raise SourceError("operand-count", message, _usage(form))
    if not all(o.items):
        raise SourceError(
            "syntax", "an operand is empty", "remove the extra comma, or write -- for no operand"
        )
    while end < len(tokens):
        if tokens[end] != "," or end + 1 == len(tokens):
            hint = "tokens follow the ] with a comma before each, and an instruction needs a line of its own"
            raise SourceError("syntax", f"unexpected {spell(tokens[end : end + 1])}", hint, tokens[end])
        name = tokens[end + 1].lower()
        if name in o.options:
            raise SourceError("token", f"{name} is given twice", "remove one", name)
        o.options[name], end = (
            bracketed(tokens, end + 2) if tokens[end + 2 : end + 3] == ["["] else ([], end + 2)
        )
