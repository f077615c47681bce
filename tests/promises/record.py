"""Pin a release: `.venv/bin/python tests/promises/record.py`, after filling its `stored` folder.

A release that is pinned is never recorded again. A figure that was wrong is corrected by hand.
"""

import contextlib
import json
import shutil
import tempfile
from pathlib import Path

import observe

import npemu

ONE_ME = {"mes": 1, "bytes": 128}
SMALL = {"mes": 4, "bytes": 128}
RUNS = [
    *((each.name, {"bytes": 128}) for each in npemu.algorithms()),
    *((each.name, {"kernel": "tuned", "mes": 6, "bytes": 320}) for each in npemu.algorithms()),
    ("aes", {}),
    ("aes", SMALL | {"opt": "none"}),
    ("aes", SMALL | {"decrypt": True, "key": "00" * 32}),
    ("aes", SMALL | {"mode": "ctr", "bytes": 101, "parallel": "block", "flows": 3}),
    ("aes", SMALL | {"mode": "ecb", "no_pad": True, "tables": "T4=sram+K=dram", "spread": True}),
    ("aes", SMALL | {"parallel": "fork-join"}),
    ("aes", SMALL | {"kernel": "tuned", "parallel": "fork-join"}),
    ("aes", SMALL | {"kernel": "tuned", "tables": "K=scratch", "threads": 4}),
    ("aes", SMALL | {"key_setup": "me", "machine": "ixp2800-2004"}),
    ("aes", ONE_ME | {"machine": "ixp2800-crypto"}),
    ("des", {"mode": "icbc", "bytes": 4096, "chains": 32}),
    ("des", {"mode": "icbc", "bytes": 2048, "parallel": "pipeline", "wait": "poll", "mes": 6}),
    ("des", SMALL | {"parallel": "pipeline", "opt": "all-unroll"}),
    ("3des", ONE_ME | {"threads": 1, "prefetch": 2, "tables": "sram"}),
    ("blowfish", ONE_ME | {"tables": "dram", "keys": "shared", "burst": 32}),
    ("idea", ONE_ME | {"machine": "ixp2800-crypto", "decrypt": True}),
    ("mars", ONE_ME | {"set": {"extensions.stock_rotates": False}}),
    ("md5", {"bytes": 0, "flows": 5}),
    ("md5", {"bytes": 55, "flows": 300, "set": {"bus.clusters": 4, "dram.channels": 1}}),
    ("rc4", SMALL | {"mode": "icbc", "chains": 16, "iblock": "chunk", "bytes": 1000}),
    ("rc4", ONE_ME | {"opt": "generic", "key_setup": "me"}),
    ("rc5", ONE_ME | {"rounds": 20, "threads": 4, "set": {"sram.clock_mhz": 233}}),
    ("sha1", SMALL | {"parallel": "helper"}),
    ("twofish", SMALL | {"mode": "icbc", "bytes": 1024, "key_setup": "me-parallel", "barrier": "hardware"}),
    ("xtea.py", SMALL | {"machine": "faster.toml"}),
    ("sum.uc", {"mes": 3, "threads": 2, "dump": ["scratch:0:64"]}),
    ("sum.img", {"dump": ["scratch:0:64"]}),
]
LINES = [
    "run aes --mes 2 --bytes 64",
    "run des --parallel pipeline --mes 4 --bytes 64 --key-setup host",
    "run sum.uc --dump scratch:0:4",
    "run sum.uc --max-cycles 10",
    "run nothing",
    "run broken.uc",
    "profile aes --mes 1 --bytes 64 --tiers",
    "explain rc5 --mes 1 --threads 1 --bytes 64",
    "compare result.json profile.json",
    "sweep rc5 --mes 1,2 --bytes 64",
    "study",
    "study pipeline --quick --out study",
    "lab list",
    "lab start lab begun",
    "lab grade lab submission",
    "list",
    "machine",
    "new mine",
    "asm sum.uc",
    "disasm sum.img",
]


def record():
    runs = [(target, options, *observe.run(target, options)) for target, options in RUNS]
    answers = {line: observe.answer(line) for line in LINES}
    return {
        "flags": observe.flags(),
        "imports": observe.imports(),
        "answers": {
            line: {"status": status, "keys": observe.keys(document)}
            for line, (status, document) in answers.items()
        },
        "statistics": sorted(set().union(*(keys for *_, keys in runs))),
        "runs": [
            {"target": target, "options": options, "figures": found} for target, options, found, _ in runs
        ],
    }


def one_line_each(entries):
    if isinstance(entries, dict):
        return "{\n" + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in entries.items()) + "\n}\n"
    return "[\n" + ",\n".join(map(json.dumps, entries)) + "\n]\n"


if __name__ == "__main__":
    release = Path(__file__).resolve().with_name(npemu.__version__)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(release / "stored", folder, dirs_exist_ok=True)
        for name, entries in record().items():
            with open(release / f"{name}.json", "x") as file:
                file.write(one_line_each(entries))
