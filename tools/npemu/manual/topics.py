"""What the manual says about a word.

A table's row that starts with a name in `code` or **bold** is about each such name in its first cell.
A section is about its heading, and a page about its file's name too.
"""

import difflib
import re
from collections.abc import Iterator
from functools import cache

from npemu.errors import UsageError
from npemu.manual import pages
from npemu.manual.pages import Row, Section

Passage = Row | Section

# Where a word has several meanings, these pages' come first.
_FIRST = ("glossary.md", "errors.md", "instructions.md", "commands.md", "fields.md", "statistics.md")
_NAME = re.compile(r"`([^`]+)`|\*\*([^*]+)\*\*")


def look_up(topic: str) -> list[Passage]:
    """The passages about a topic, the best first."""
    key = _key(topic)
    if topic.startswith("-") and (options := [row for row in _rows() if topic in _names(row.cells[0])]):
        return list(options)
    # Failing its own row: the singular, the last part of a JSON path, or a row that mentions it.
    for name in (key, key.removesuffix("s"), key.removesuffix("es"), key.rpartition(".")[2]):
        if name in by_name():
            return by_name()[name]
    if mentions := [row for row in _rows() if key in map(_key, _names(" ".join(row.cells)))]:
        return list(mentions)
    raise UsageError(f"the manual has no topic {topic!r}; {_advice(key)}")


def has_topic(topic: str) -> bool:
    return _key(topic) in by_name()


def spellings() -> list[str]:
    """Each topic of one word, as the manual writes it."""
    return sorted({name for name in _spelt().values() if " " not in name})


@cache
def by_name() -> dict[str, list[Passage]]:
    found: dict[str, list[Passage]] = {}
    for name, passage in _named():
        if passage not in found.setdefault(_key(name), []):
            found[_key(name)].append(passage)
    return found


def page_names() -> list[str]:
    rest = sorted(path.name for path in pages.FOLDER.glob("*.md") if path.name not in _FIRST)
    return [*(page for page in _FIRST if (pages.FOLDER / page).is_file()), *rest]


def _named() -> Iterator[tuple[str, Passage]]:
    for row in _rows():
        if row.cells[0].startswith(("`", "**", "[`")):
            yield from ((name, row) for name in _names(row.cells[0]))
    for page in page_names():
        yield from ((name, pages.sections(page)[0]) for name in (page, page.removesuffix(".md")))
    for page in page_names():
        yield from ((section.title, section) for section in pages.sections(page))


@cache
def _rows() -> list[Row]:
    """The studies' tables hold results, and define nothing."""
    defining = (page for page in page_names() if not page.startswith(("study-", "validation", pages.INDEX)))
    return [row for page in defining for row in pages.rows(page)]


def _names(cell: str) -> Iterator[str]:
    """`alu[d, a, op, b]` is about alu, `--mes N` about --mes, and `info queues [ME]` about info queues."""
    for code, term in _NAME.findall(cell):
        if name := term or re.split(r"[\[(]| [^a-z]", code)[0].strip():
            yield name
        if " " in name and code:
            yield name.split()[0]


def _key(name: str) -> str:
    """Case and leading dashes make no difference. Spaces, hyphens and underscores are alike."""
    return re.sub(r"[\s_-]+", "-", name.strip().lower()).lstrip("-") or name


def _spelt() -> dict[str, str]:
    return {_key(name): name if isinstance(passage, Row) else name.lower() for name, passage in _named()}


def _advice(key: str) -> str:
    spelt = _spelt()
    longer = [name for name in spelt if len(key) > 2 and key in name]
    near = [*difflib.get_close_matches(key, spelt, n=3, cutoff=0.75), *sorted(longer, key=len)]
    if names := [spelt[name] for name in dict.fromkeys(near)][:5]:
        return f"did you mean {', '.join(names)}?"
    return "`npemu docs` searches all of its text"
