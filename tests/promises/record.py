"""Pin a release: `.venv/bin/python tests/promises/record.py`, after filling its `stored` folder.

A release that is pinned is never recorded again. 0.1.0 also pins the cycles and code of 53 runs,
in which a figure that was wrong is corrected by hand.
"""

import contextlib
import json
import shutil
import tempfile
from pathlib import Path

import observe

import npemu

# What the release adds. The command lines of earlier ones are in their own folders.
LINES = [
    "run forward --routes routes.txt --rx frames.pcap --mes 3",
    "run esp --sa gateway.sa --packets 4 --bytes 64 --mes 4 --threads 2",
    "run aes --kernel offload --machine machine.toml --mes 1 --bytes 64",
    "run sum.c --dump total",
    "run rc5 --mes 1 --threads 1 --bytes 8 --uncertainty",
    "run --program 0=rc5 --program 1=md5 --bytes 64",
    "run aes --mode gcm --mes 1 --threads 1 --bytes 16",
    "tune rc5 --mes 1 --bytes 16 --budget 4",
    "cc sum.c",
    "lab grade lab submission",
]


def record():
    answers = {line: observe.answer(line) for line in LINES}
    return {
        "flags": observe.flags(),
        "imports": observe.imports(),
        "answers": {
            line: {"status": status, "keys": observe.keys(document)}
            for line, (status, document) in answers.items()
        },
    }


def one_line_each(entries):
    return "{\n" + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in entries.items()) + "\n}\n"


if __name__ == "__main__":
    release = Path(__file__).resolve().with_name(npemu.__version__)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(release / "stored", folder, dirs_exist_ok=True)
        for name, entries in record().items():
            with open(release / f"{name}.json", "x") as file:
                file.write(one_line_each(entries))
