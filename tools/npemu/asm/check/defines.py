"""The warnings about preprocessor names that are probably misspelt or missing.

An undefined name counts as 0, and `#if DEBUG` relies on that. So each warning needs a further sign of a slip.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from npemu.asm.preprocess.lexer import Tokens
from npemu.asm.report import Report, SourceError, suggest

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


def wrong_case(name: str, defined: str) -> SourceError:
    message = f"{name} is undefined, and differs from {defined} only in case"
    return SourceError(
        "undefined-name", message, f"preprocessor names keep their case: write {defined}", name
    )


def compared_with_each_other(condition: Tokens, undefined: Collection[str]) -> Iterator[SourceError]:
    """`#if MODE == FAST` holds whenever neither side is a number."""
    bare = [token for token in condition if token not in "()"]
    for left, sign, right in zip(bare, bare[1:], bare[2:], strict=False):
        if sign in _COMPARISONS and left in undefined and right in undefined:
            yield counted_as_zero([left, right])


def counted_as_zero(names: Sequence[str]) -> SourceError:
    *others, last = dict.fromkeys(names)
    message = f"{last} is undefined, and so counts as 0"
    if others:
        message = f"{', '.join(others)} and {last} are undefined, and so count as 0"
    hint = "give a name its value with #define or -D; compare words with streq(a, b)"
    return SourceError("undefined-name", message, hint, names[0])


def warn_of_unused(given: Iterable[str], mentioned: Collection[str], report: Report, file: str) -> None:
    for name in given:
        if name not in mentioned:
            hint = suggest(name, mentioned, "leave it out")()
            report.warn_of_file(file, "unused-define", f"-D gives {name}, but no source uses it", hint)
