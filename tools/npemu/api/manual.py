"""The manual, by topic and as a site."""

from pathlib import Path

from npemu.asm.cache import cache_folder
from npemu.errors import UsageError
from npemu.files import StrPath, check_writable
from npemu.manual import site, topics
from npemu.render.terminal.topics import markdown_of


def help(topic: str) -> str:
    """What the manual says of a term, instruction, option, machine field, figure or warning, as Markdown."""
    return "\n\n".join(map(markdown_of, topics.look_up(topic)))


def docs(out: StrPath | None = None) -> Path:
    """Write the manual as a site, in the user's cache or in `out`. The folder's index.html starts it."""
    folder = _cached_folder() if out is None else _own_folder(out)
    site.write_site(folder)
    return folder


def _own_folder(folder: StrPath) -> Path:
    check_writable(folder, folder=True)
    if not site.may_replace(Path(folder)):
        raise UsageError(f"--out: {folder} holds other files; name a new or empty folder")
    return Path(folder)


def _cached_folder() -> Path:
    advice = "name a folder for the site with --out"
    if (cache := cache_folder()) is None:
        raise UsageError(f"there is no home folder; {advice}")
    try:
        (cache / "manual").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write {cache}: {error.strerror}; {advice}") from None
    return cache / "manual"
