"""The user's files that a point needs. They are read once, go into its key, and are sent with it."""

import ast
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from npemu.ciphers import Algorithm, find_algorithm
from npemu.errors import UsageError
from npemu.experiments.executor.fingerprint import PACKAGE
from npemu.experiments.sweeps.axes import names_files
from npemu.files import read_bytes, read_text
from npemu.guard import guarded
from npemu.native import microcode_path
from npemu.options import OPTIONS, Settings
from npemu.runner.parts import Assignment, assignments, with_assignments

_MOST_BYTES = 1 << 31
_INCLUDE = re.compile(r'include\b[^\n"<]*["<]([^\n">]+)', re.IGNORECASE)


@dataclass(frozen=True)
class Bundle:
    """Files by absolute path, and the folders that relative paths pass through, the working one first."""

    files: Mapping[str, bytes]
    folders: Sequence[str]
    digest: str


def pack(target: str | None, settings: Settings) -> Bundle:
    """Raises if the target, or a file that an option names, cannot be read."""
    folders, given = list(settings.get("include_dirs", [])), assignments(target, settings)
    everyones = [settings, *(each.options for each in given)]
    named = [path for options in everyones for path in _paths(options) if path not in folders]
    programs = [each for each in given if not (each.is_algorithm or each.is_application)]
    sources = [each.target for each in programs] + settings.get("sources", [])
    algorithms = [each.target for each in given if each.is_algorithm]
    for name in algorithms + [options["mac"] for options in everyones if _is_module(options.get("mac"))]:
        with guarded() as opened:
            algorithm = find_algorithm(name)
        if _is_module(name):
            home = Path(name).absolute().parent
            named += [*_modules(Path(name), home, set()), *(path for path in opened if _is_own(path, home))]
            if own := _own_sources(algorithm, home):
                sources += map(str, own)
                folders += [*(str(source.parent) for source in own), str(home)]
    named += with_includes(sources, folders)
    files = {os.path.abspath(path): read_bytes(path, most=_MOST_BYTES) for path in dict.fromkeys(named)}
    contents = sorted((os.path.relpath(path), sha256(data).hexdigest()) for path, data in files.items())
    passed = [os.curdir, *filter(os.path.isdir, folders), *map(os.path.dirname, named)]
    steps = [os.path.abspath(step) for path in passed for step in (path, *Path(path).parents)]
    return Bundle(files, [*dict.fromkeys(steps)], sha256(ascii(contents).encode()).hexdigest())


def _is_module(name: str | None) -> bool:
    return (name or "").lower().endswith(".py")


def _own_sources(algorithm: Algorithm, home: Path) -> list[Path]:
    """The module's microcode. Every worker has the built-in kernels, unless they lie beside the module."""
    sources = (algorithm.source, algorithm.key_setup and algorithm.key_setup.source)
    return [
        source
        for source in sources
        if source
        and source.is_file()
        and (source.is_relative_to(home) or not source.resolve().is_relative_to(microcode_path()))
    ]


@contextmanager
def unpacked(bundle: Bundle) -> Iterator[str]:
    """Work in a copy of the user's folders, under the root that is yielded. For a worker process only."""
    if not bundle.files:
        yield ""
        return
    with tempfile.TemporaryDirectory(prefix="npemu-") as temporary:
        root = os.path.realpath(temporary)
        for folder in bundle.folders:
            os.makedirs(root + folder, exist_ok=True)
        for path, data in bundle.files.items():
            Path(root + path).write_bytes(data)
        # The neighbours of a user's module must come from the copy, even if the caller's path has them.
        search = sys.path[:]
        sys.path[:0] = [root + folder for folder in search if folder in bundle.folders]
        try:
            with chdir(root + bundle.folders[0]):
                yield root
        finally:
            sys.path[:] = search
            for name, module in list(sys.modules.items()):
                if str(getattr(module, "__file__", "")).startswith(root):
                    del sys.modules[name]


def moved(path: str, root: str) -> str:
    return root + path if os.path.isabs(path) else path


def with_paths_moved(settings: Settings, root: str) -> Settings:
    def move(name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [move(name, item) for item in value]
        head, path = _split(name, value)
        return head + moved(path, root)

    def move_part(each: Assignment) -> Assignment:
        return replace(each, target=moved(each.target, root), options=with_paths_moved(each.options, root))

    shifted = {
        name: move(name, value) for name, value in settings.items() if _has_paths(name) or name == "mac"
    }
    return with_assignments(settings, move_part) | shifted


def _has_paths(name: str) -> bool:
    """A machine travels as its fields, and a `--program` holds more than a path."""
    return name not in ("machine", "programs") and names_files(OPTIONS[name])


def _split(name: str, item: str) -> tuple[str, str]:
    """What comes before the path, as in TIER:ADDR=FILE, and the path."""
    cut = item.find("=") + 1 if "=" in (OPTIONS[name].metavar or "") else 0
    return item[:cut], item[cut:]


def _paths(settings: Settings) -> Iterator[str]:
    for name in filter(_has_paths, settings):
        value = settings[name]
        yield from (_split(name, item)[1] for item in (value if isinstance(value, list) else [value]))


def with_includes(sources: Sequence[str], folders: Sequence[str], inside: Path = Path("/")) -> list[str]:
    """Read every file `inside` a folder that an #include could mean, whichever way the conditions fall."""
    found = {os.path.abspath(path): path for path in sources}
    waiting = list(sources)
    while waiting:
        includer = waiting.pop()
        with suppress(UsageError):  # an image, or a file that `pack` will complain of
            for name in _INCLUDE.findall(read_text(includer)):
                for folder in (os.path.dirname(includer), *folders):
                    path = os.path.join(folder, name.replace("\\", "/"))
                    new = os.path.isfile(path) and os.path.abspath(path) not in found
                    if new and Path(path).resolve().is_relative_to(inside):
                        found[os.path.abspath(path)] = path
                        waiting.append(path)
    return list(found.values())


def _modules(path: Path, home: Path, seen: set[Path]) -> Iterator[str]:
    """A user's module, the neighbours that it imports, and the files beside it that it names."""
    if path in seen or not os.path.isfile(path):
        return
    seen.add(path)
    yield str(path)
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(read_text(path))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                parent = [getattr(node, "module", None) or ""]
                for name in parent + [alias.name for alias in node.names]:
                    stem = home / name.partition(".")[0]
                    package = stem.rglob("*.py") if name and (stem / "__init__.py").is_file() else ()
                    for module in (Path(f"{stem}.py"), *package):
                        yield from _modules(module, home, seen)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield from filter(os.path.isfile, [os.path.join(path.parent, node.value)])


def _is_own(path: str, home: Path) -> bool:
    """Whether a file that a module opened as it loaded is the user's data, such as a table."""
    file = Path(path).absolute()
    installed = any(map(file.is_relative_to, (PACKAGE, Path(os.__file__).parent)))
    installed |= "site-packages" in file.parts or "__pycache__" in file.parts
    return file.is_relative_to(home) and file.suffix != ".py" and file.is_file() and not installed
