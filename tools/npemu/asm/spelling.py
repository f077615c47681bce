"""Names that are not spelt quite as they were declared."""

import string
from collections.abc import Container, Iterable

_MOST_COMPARED = 200  # difflib takes a twentieth of a millisecond for each
_LONGEST = 80
_CHARACTERS = string.ascii_lowercase + string.digits + "_$@#"


def in_any_case(name: str, known: Iterable[str]) -> list[str]:
    """What a name may mean: itself if it is known, or else those that differ from it only in case."""
    lower = name.lower()
    found = sorted({each for each in known if each.lower() == lower})
    return [name] if name in found else found


def closest(word: str, choices: Iterable[str], cutoff: float = 0.65) -> str | None:
    """The choice that `word` may be a misspelling of."""
    from difflib import get_close_matches

    word = word.lower()
    if len(word) >= _LONGEST:
        return None
    by_lower = {choice.lower(): choice for choice in choices if abs(len(choice) - len(word)) < 5}
    compared = _one_slip_away(word, by_lower) if len(by_lower) > _MOST_COMPARED else by_lower
    near = get_close_matches(word, compared, 1, cutoff)
    return by_lower[near[0]] if near else None


def _one_slip_away(word: str, choices: Container[str]) -> set[str]:
    """Those with a character added, dropped or changed, or with two neighbours exchanged."""
    slips = set()
    for at in range(len(word) + 1):
        start, rest = word[:at], word[at:]
        slips |= {start + middle + end for middle in ("", *_CHARACTERS) for end in (rest, rest[1:])}
        slips.add(start + rest[1::-1] + rest[2:])
    return {slip for slip in slips if slip in choices}
