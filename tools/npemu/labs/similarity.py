"""Finding programs that are nearly the same, once names, numbers, comments and the starter are set aside."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

WINDOW = 12  # tokens: about two instructions
LEAST_SHARE, FEWEST_WINDOWS = 0.85, 32
_LARGE_CLASS = 10  # in which what most students wrote is simply the answer
_TOKEN = re.compile(
    r"//.*|/\*[\s\S]*?(?:\*/|\Z)|(?P<number>\b\d\w*)"
    r"|(?P<opcode>^[ \t]*\w+(?=\[[^\]\n]*,))|(?P<name>\w+)|[^\s,()\[\]]",
    re.MULTILINE,
)
_OPERATIONS = {"and", "or", "xor", "b", "defer", "for", "while", "if", "else", "return"}

Windows = frozenset[int]


@dataclass(frozen=True)
class Similar:
    """Students whose `file` is much the same. `share` is that of the closest two."""

    file: str
    students: list[str]
    submissions: list[str]
    share: float


def windows_of(text: str) -> Windows:
    """Every stretch of tokens, hashed. A name counts only by where in the stretch it first appears."""
    tokens: list[tuple[bool, str]] = []
    for found in _TOKEN.finditer(text.lower()):
        if not (token := found[0].strip()).startswith(("//", "/*")):
            is_name = found.lastgroup == "name" and token not in _OPERATIONS
            tokens.append((is_name, "0" if found.lastgroup == "number" else token))
    stretches = (tokens[at : at + WINDOW] for at in range(len(tokens) - WINDOW + 1))
    return frozenset(
        hash(tuple(each.index(token) if token[0] else token for token in each)) for each in stretches
    )


def alike(programs: Mapping[int, Windows]) -> list[tuple[list[int], float]]:
    """Groups of programs, by key, each with the share of windows that its closest two have in common."""
    uses = Counter(window for windows in programs.values() for window in windows)
    common = {
        window
        for window, count in uses.items()
        if len(programs) >= _LARGE_CLASS and 2 * count > len(programs)
    }
    telling = {
        key: own for key, windows in programs.items() if len(own := windows - common) >= FEWEST_WINDOWS
    }
    groups = {key: frozenset([key]) for key in telling}
    closest = dict.fromkeys(telling, 0.0)
    for (one, its), (other, theirs) in combinations(telling.items(), 2):
        if (share := 2 * len(its & theirs) / (len(its) + len(theirs))) >= LEAST_SHARE:
            closest[one] = max(closest[one], share)
            if other not in groups[one]:
                joined = groups[one] | groups[other]
                groups |= dict.fromkeys(joined, joined)
    found = [sorted(group) for group in dict.fromkeys(groups.values()) if len(group) > 1]
    return [(group, max(closest[key] for key in group)) for group in found]
