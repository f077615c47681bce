"""What the scripts that measure a table of the manual share: its Markdown, and putting it in its page."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from npemu.errors import NpemuError
from npemu.files import read_text, write_whole

DOCS = Path(__file__).parent.parent / "docs"
END = "<!-- to here -->"


def markdown(headings: Sequence[str], rows: Iterable[Sequence[str]], words: Sequence[str]) -> str:
    """The columns named in `words` are set left, and the rest, which hold figures, right."""
    rule = ["---" if heading in words else "--:" for heading in headings]
    return "\n".join(f"| {' | '.join(line)} |" for line in (headings, rule, *rows))


def rewrite(page: str, script: str, measure: Callable[[], Iterable[str]]) -> int:
    """Put the blocks that `measure` gives between the page's marks for `script`. Returns an exit status."""
    path, start = DOCS / page, f"<!-- tools/{script} writes from here -->"
    try:
        before, _, rest = read_text(path).partition(start)
        _, marker, after = rest.partition(END)
        if not marker:
            sys.exit(f"error: {path} must hold the line {start}, and then {END}")
        write_whole(path, "\n\n".join([before + start, *measure(), END + after]).encode())
    except NpemuError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_status
    print(f"wrote docs/{page}")
    return 0
