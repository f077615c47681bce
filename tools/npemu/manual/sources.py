"""Pages for the source files that the manual links to, so that those links work on the site too."""

import posixpath
import re
from pathlib import Path

from npemu.manual import pages

_PACKAGE = Path(__file__).resolve().parent.parent


def with_source_links(markdown: str, sources: dict[str, str]) -> str:
    """Point each link that leaves docs/ at a page of its own, and add that page to `sources`."""

    def relink(link: re.Match[str]) -> str:
        text, target = link.groups()
        if not target.startswith("../"):
            return link[0]
        name = posixpath.normpath(target.removeprefix("../").partition("#")[0])
        if not _find(name).exists():  # the emulator's C++ and the tests are not installed
            return f"{text} (`{name}` in npemu's repository)"
        return f"[{text}]({_add(name, sources)})"

    return pages.LINK.sub(relink, markdown)


def _find(name: str) -> Path:
    """A checkout and an installed package both have microcode/ and ciphers/ beside docs/."""
    inside = name.removeprefix("tools/npemu/")
    return _PACKAGE / inside if inside != name else pages.FOLDER.parent / name


def _add(name: str, sources: dict[str, str]) -> str:
    path, page = _find(name), f"source-{name.replace('/', '-')}.md"
    if path.is_dir():
        children = sorted(child.name for child in path.iterdir() if not child.name.startswith((".", "_")))
        body = "\n".join(f"- [`{child}`]({_add(f'{name}/{child}', sources)})" for child in children)
    else:
        body = f"``````\n{path.read_text(encoding='utf-8', errors='replace').rstrip()}\n``````"
    sources[page] = f"# `{name}`\n\n{body}\n"
    return page
