"""Runs clang-tidy on all cores, skipping each file that has passed before with the very same inputs.

Usage: tidy.py CLANG_TIDY BUILD_FOLDER SOURCE...   The build must be Ninja's, and up to date.
"""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@cache
def content_hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else "missing"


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
            if paths := [build / line.strip() for line in paragraph.splitlines() if line.startswith(" ")]:
                self.inputs[paths[0].resolve()] = paths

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
        result = subprocess.run([*self.command, source], check=False, capture_output=True, text=True)
        if result.returncode:
            print(result.stdout + result.stderr, flush=True)
            return False
        mark.touch()
        return True


def main(program: str, build: str, *sources: str) -> int:
    linter = Linter(program, Path(build))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(linter.check, [Path(source).resolve() for source in sources]))
    print(f"{sum(verdicts)} of {len(verdicts)} files are clean")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
