"""Inline microcode, as lines whose registers the later passes can see."""

import re
from collections.abc import Iterable
from dataclasses import replace

from npemu.compiler.back.code import Line, Reg
from npemu.compiler.front.llvm import Instruction
from npemu.compiler.setting import Setting

_OPERAND = re.compile(r"\$(\$|\d+|\{:uid\})")
DECLARATION = re.compile(r"\s*\.(reg|sig|addr|xfer_order|init_nn_mode)\b")  # these move to the program's top


def beside(setting: Setting, statements: Iterable[Instruction]) -> Setting:
    """What inline microcode leaves to the compiler, of the registers and signals that it may hold."""
    statements = list(statements)
    text = "\n".join(statement.detail for statement in statements)
    if "n$" in text:
        setting = replace(setting, neighbours=0)
    if held := {
        each.args[0].what if each.args else each.detail
        for each in statements
        if ".sig volatile" in each.detail
    }:
        setting = replace(
            setting, reads=min(setting.reads, 4), burst=False, signals=setting.signals - 2 * len(held)
        )
    return setting


def lines_of(text: str, operands: list[Reg | int], outputs: list[Reg], tied: list[Reg]) -> list[Line]:
    """`operands` are as the text numbers them. The `tied` outputs hold a value already."""
    lines, written = [], set(tied)
    for statement in filter(None, map(str.strip, text.split("\n"))):
        lines.append(line := _line(statement, operands, outputs, written))
        written.update(line.writes())
    # The text may loop, so no input's register is free until its end.
    inputs = tuple(each for each in operands if isinstance(each, Reg) and each not in outputs)
    return [*lines, Line("", words=0, also_reads=inputs * (len(lines) > 1))]


def _line(statement: str, operands: list[Reg | int], outputs: list[Reg], written: set[Reg]) -> Line:
    dest: list[Reg] = []
    sources: list[Reg] = []

    def substitute(match: re.Match[str]) -> str:
        if not match[1].isdigit():
            return "$" if match[1] == "$" else "\0L\1"
        operand = operands[int(match[1])]
        if isinstance(operand, int):
            return str(operand)
        first = statement[: match.start()].rstrip().endswith("[")
        if operand in outputs and not dest and (first or operand not in written):
            dest.append(operand)
            return "\0d\1"
        sources.append(operand)
        return f"\0{len(sources) - 1}\1"

    text = _OPERAND.sub(substitute, statement).translate({123: "{{", 125: "}}", 0: "{", 1: "}"})
    is_word = not re.fullmatch(r"\..*|//.*|\S+#:", text)
    merges = bool(dest) and dest[0] in written
    return Line(text, dest[0] if dest else None, tuple(sources), narrow=True, merges=merges, words=is_word)
