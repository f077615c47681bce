"""The warning about a `;` that was meant to part two statements, and starts a comment instead."""

from collections.abc import Container, Mapping

from npemu.asm.isa import BY_MNEMONIC
from npemu.asm.preprocess.lexer import OPENERS, Tokens, split, tokenize
from npemu.asm.report import SourceError

_DECLARATIONS = (".reg", ".sig", ".if", ".while", ".else", ".endif", ".endw", ".begin", ".end")


def statement_in_comment(comment: str, macros: Mapping[str, Container[int]]) -> SourceError | None:
    """`macros` has the numbers of arguments that each macro takes.

    `nop` or `add(x, y, 1)` may well be a remark, so these count only after a `;` that touches the code.
    """
    tokens = tokenize(comment.partition(";")[2])
    if not tokens:
        return None
    word = tokens[0].lower()
    count = _operand_count(tokens)
    form = BY_MNEMONIC.get("alu_shf" if (word, count) == ("alu", 5) else word)
    if form and count is not None and form.takes(count) and tokens[1:2] == ["["]:
        what = "a whole instruction"
    elif not comment.startswith(";"):
        return None
    elif form and len(tokens) == 1 and not form.operands:
        what = "a whole instruction"
    elif count in macros.get(tokens[0], ()) or word in _DECLARATIONS:
        what = "a whole statement"
    else:
        return None
    hint = "; starts a comment: give each statement its own line, or write // if a comment is meant"
    return SourceError(
        "commented-out", f"the comment on this line holds {what}, which is not assembled", hint
    )


def _operand_count(tokens: Tokens) -> int | None:
    """Of `name[a, b], token`. It is None if prose follows the bracket."""
    if len(tokens) == 1:
        return 0
    items, end = split(tokens, 1) if tokens[1] in OPENERS else ([], -1)
    return len(items) if end > 0 and tokens[end : end + 1] in ([], [","]) else None
