"""The manual as a folder of HTML, made by MkDocs. It is read from disk, with no server and no network."""

import io
import json
import re
import tempfile
from hashlib import sha256
from pathlib import Path
from typing import Any

from npemu.files import write_folder
from npemu.manual import pages, topics
from npemu.manual.pages import Row, Section
from npemu.manual.sources import with_source_links
from npemu.version import __version__

_THEME = Path(__file__).parent / "theme"
_STAMP = "made-from.txt"


def write_site(folder: Path) -> None:
    """Nothing is done if the folder already has this version of the manual."""
    inputs = _inputs()
    theme = [path.read_bytes() for path in sorted(_THEME.iterdir())]
    stamp = sha256(repr((__version__, inputs, theme)).encode()).hexdigest().encode()
    made = folder / _STAMP
    if not (made.is_file() and made.read_bytes() == stamp and (folder / "index.html").is_file()):
        write_folder(folder, _build(inputs) | {_STAMP: stamp})


def may_replace(folder: Path) -> bool:
    """Whether the folder is new, empty, or an earlier site, so that writing there loses nothing."""
    return (folder / _STAMP).is_file() or not any(folder.glob("*"))


def address(passage: Row | Section) -> str:
    """Within the site."""
    page = passage.section.page if isinstance(passage, Row) else passage.page
    return f"{'index' if page == pages.INDEX else page.removesuffix('.md')}.html#{passage.anchor}"


def _inputs() -> dict[str, bytes]:
    """The files that MkDocs is given, by name."""
    texts: dict[str, str] = {}
    for page in topics.page_names():
        texts[page] = with_source_links(_with_row_anchors(page), texts)
    # A browser will run a script from disk, but not fetch JSON, as MkDocs's own search does.
    texts["passages.js"] = f"const passages = {json.dumps(_search_index())};"
    images = {f"images/{path.name}": path.read_bytes() for path in sorted(pages.FOLDER.glob("images/*"))}
    return {name: text.encode() for name, text in texts.items()} | images


def _with_row_anchors(page: str) -> str:
    lines = pages.read(page).split("\n")
    for row in pages.rows(page):
        line = lines[row.line - 1].removeprefix("|")
        # Python-Markdown would show the backslash that GitHub needs before a bar in code.
        line = re.sub(r"`[^`]*`", lambda code: code[0].replace("\\|", "|"), line)
        lines[row.line - 1] = f'| <span id="{row.anchor}"></span>{line}'
    return "\n".join(lines)


def _search_index() -> list[dict[str, object]]:
    """Each passage's address, title and text, and the topics that it is about."""
    about: dict[Row | Section, list[str]] = {}
    for name, passages in topics.by_name().items():
        for passage in passages:
            about.setdefault(passage, []).append(name)

    def entry(passage: Row | Section, section: Section, text: str) -> dict[str, object]:
        title = " › ".join(dict.fromkeys([pages.sections(section.page)[0].title, section.title]))
        text = " ".join(pages.plain(text).split())
        return {"address": address(passage), "title": title, "text": text, "about": about.get(passage, [])}

    index = []
    for page in topics.page_names():
        index += [entry(row, row.section, " · ".join(filter(None, row.cells))) for row in pages.rows(page)]
        for section in pages.sections(page):
            index.append(entry(section, section, re.sub(r"(?m)^(\||```).*", "", section.markdown)))
    return index


def _build(inputs: dict[str, bytes]) -> dict[str, bytes]:
    from mkdocs.commands.build import build
    from mkdocs.config import load_config

    with tempfile.TemporaryDirectory(prefix="npemu-docs-") as scratch:
        given, made = Path(scratch, "docs"), Path(scratch, "site")
        (given / "images").mkdir(parents=True)
        for name, data in inputs.items():
            (given / name).write_bytes(data)
        build(load_config(io.StringIO(), docs_dir=str(given), site_dir=str(made), **_settings()))
        return {str(path.relative_to(made)): path.read_bytes() for path in made.rglob("*") if path.is_file()}


def _settings() -> dict[str, Any]:
    return {
        "site_name": "npemu",
        "nav": [{"Contents": pages.INDEX}, *({part: found} for part, found in pages.contents().items())],
        "use_directory_urls": False,
        "theme": {
            "name": "readthedocs",
            "custom_dir": str(_THEME),
            "static_templates": ["search.html"],
            "highlightjs": False,  # it would come from the network
            "navigation_depth": 2,
        },
        "plugins": [],
        "extra": {"version": __version__},
        "extra_css": ["manual.css"],
        "markdown_extensions": [{"toc": {"slugify": pages.slug, "permalink": True}}],
    }
