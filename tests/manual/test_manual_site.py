"""`npemu docs`: every page is reachable, every link leads somewhere, and the search works from disk."""

import html
import re
import shutil
from collections import Counter
from pathlib import Path
from urllib.parse import urldefrag

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

from npemu.cli.app import execute
from npemu.manual import pages, site

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache") / "npemu" / "manual"
    folder.parent.mkdir()
    assert execute(["docs", "--out", str(folder)]) == 0
    return folder


def test_every_page_is_in_the_contents():
    listed = [page for part in pages.contents().values() for page in part]
    assert sorted([*listed, pages.INDEX]) == sorted(path.name for path in pages.FOLDER.glob("*.md"))


def test_every_link_of_the_markdown_leads_somewhere():
    broken = []
    for path in (ROOT / "README.md", *pages.FOLDER.glob("*.md")):
        for _, link in pages.LINK.findall(re.sub(r"(?s)```.*?```", "", path.read_text())):
            name, anchor = urldefrag(link)
            target = path.parent / name if name else path
            if "://" not in link and not (
                target.exists() and (not anchor or anchor in [s.anchor for s in pages.sections(target.name)])
            ):
                broken.append(f"{path.name}: {link}")
    assert not broken, "\n".join(broken)


def test_the_site_needs_only_its_own_files(built):
    texts = {path.name: path.read_text() for path in built.glob("*.html") if path.name != "404.html"}
    assert "ctx_swap[done]" in texts["source-microcode-examples-sum.uc.html"]
    wanted = {
        (tag, html.unescape(link) if link[0] != "#" else name + link)
        for name, text in texts.items()
        for tag, link in re.findall(r'<(\w+) [^>]*?(?:href|src)="([^"]+)"', text)
    }
    for tag, link in wanted:
        name, anchor = urldefrag(link)
        if "://" in link:
            assert tag == "a", link
        else:
            assert (built / name).exists() and (not anchor or f'id="{anchor}"' in texts[name]), link


def test_the_site_has_the_lists_tables_and_code_that_github_shows(built):
    """MkDocs reads an older Markdown, which loses a fenced block inside a list, for example."""

    def shape(text):
        return Counter(re.findall(r"<(pre|li|tr|ol)\b", text))

    for path in pages.FOLDER.glob("*.md"):
        made = (built / site.address(pages.sections(path.name)[0]).partition("#")[0]).read_text()
        body = made.partition('itemprop="articleBody"')[2].partition("<footer>")[0]
        assert shape(body) == shape(MarkdownIt().enable("table").render(path.read_text())), path.name


def test_a_search_leads_to_the_row_that_defines_a_word(built):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        page.goto((built / "tutorial.html").as_uri())
        page.fill("input[name=q]", "arbiter")
        page.keyboard.press("Enter")
        page.click("#results a")
        assert "which ME of a cluster" in page.inner_text("tr:has(:target)")
        page.go_back()
        page.fill("#query", "least-squares slope")
        assert "The steady rate" in page.inner_text("#results a")
        page.fill("#query", "<b>(no such thing")
        assert page.inner_text("#count") == "Nothing found."


@pytest.mark.parametrize("has_browser", [True, False])
def test_the_site_is_built_once_and_its_address_printed(npemu, built, monkeypatch, has_browser):
    opened = []
    monkeypatch.setenv("XDG_CACHE_HOME", str(built.parents[1]))
    monkeypatch.setattr(site, "_build", None)
    monkeypatch.setattr("webbrowser.open", lambda url: opened.append(url) or has_browser)
    status, text = npemu("docs", "tutorial")
    assert status == 0 and opened == [f"{built.as_uri()}/tutorial.html#tutorial"] and opened[0] in text
    assert ("No browser" in text) != has_browser


def test_the_site_replaces_no_file_of_the_users(npemu, monkeypatch):
    Path("index.html").write_text("mine")
    assert npemu("docs", "--out", ".") == (
        2,
        "error: --out: . holds other files; name a new or empty folder\n",
    )
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("index.html").absolute()))
    status, text = npemu("docs")
    assert status == 2 and "--out" in text and Path("index.html").read_text() == "mine"
