"""What the scripts that measure the manual's tables share: the Markdown, and putting it in its page."""

import sys
from collections.abc import Callable, Container, Iterable, Sequence
from pathlib import Path

from npemu.errors import NpemuError
from npemu.files import read_text, write_whole

DOCS = Path(__file__).parent.parent / "docs"
END = "<!-- to here -->"


def markdown(headings: Sequence[str], rows: Iterable[Sequence[str]], figures: Container[str] = ()) -> str:
    """The columns that `figures` names are set right."""
    rule = ["--:" if heading in figures else "---" for heading in headings]
    lines = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in (headings, rule, *rows))
    return "\n".join(f"| {line} |" for line in lines)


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
