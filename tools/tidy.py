"""Runs clang-tidy on all cores, skipping each file that has passed before with the very same inputs.

Usage: tidy.py CLANG_TIDY BUILD_FOLDER SOURCE...   The build must be Ninja's, and up to date.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@cache
def resolved(folder: Path, name: str) -> Path:
    return (folder / name).resolve()


@cache
def content_hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else "missing"


def for_analyzer(unit: Path) -> Path:
    """Clang's analyzer follows a unity file into its sources only if its name has this word in it."""
    return (
        Path(shutil.copy(unit, unit.with_stem(f"UnifiedSource_{unit.stem}")))
        if unit.parent.name == "Unity"
        else unit
    )


class Linter:
    def __init__(self, program: str, build: Path) -> None:
        self.command = [program, "-p", str(build), "--quiet"]
        self.version = output_of(program, "--version")
        self.passes = build / "tidy-passes"
        self.passes.mkdir(exist_ok=True)
        database = json.loads((build / "compile_commands.json").read_text())
        self.flags = {Path(entry["file"]).resolve(): entry["command"] for entry in database}
        # Ninja prints a paragraph for each object file: its name, its source, then every header it read.
        self.inputs: dict[Path, list[Path]] = {}
        for paragraph in output_of("ninja", "-C", build, "-t", "deps").split("\n\n"):
            if paths := [resolved(build, line.strip()) for line in paragraph.splitlines() if line[:1] == " "]:
                self.inputs[paths[0]] = paths

    def unit_of(self, source: Path) -> Path:
        """The file that the compiler is given for a source: itself, or a unity file that includes it."""
        return next((unit for unit, paths in self.inputs.items() if source in paths), source)

    def pass_mark(self, source: Path) -> Path:
        """A file named for everything that the verdict depends on."""
        settings = [folder / ".clang-tidy" for folder in source.parents]
        contents = [content_hash(path) for path in [*self.inputs.get(source, [source]), *settings]]
        key = repr((self.command, self.version, self.flags.get(source), contents))
        return self.passes / hashlib.sha256(key.encode()).hexdigest()

    def check(self, source: Path) -> bool:
        mark = self.pass_mark(source)
        if mark.exists():
            return True
        result = subprocess.run(
            [*self.command, for_analyzer(source)], check=False, capture_output=True, text=True
        )
        if result.returncode:
            print(result.stdout + result.stderr, flush=True)
            return False
        mark.touch()
        return True


def main(program: str, build: str, *sources: str) -> int:
    linter = Linter(program, Path(build))
    units = sorted({linter.unit_of(Path(source).resolve()) for source in sources})
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(linter.check, units))
    print(f"{sum(verdicts)} of {len(verdicts)} translation units are clean")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
