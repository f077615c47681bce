"""No command writes over a file that it has read, or twice to one file."""

import hashlib
import os
import shutil
import sys
from pathlib import Path

import pytest

import npemu
from npemu.emulator import Session
from npemu.native import microcode_path

FILES = {
    "a.txt": "first",
    "b.txt": "second",
    "p.uc": '#include "inner.uc"\nctx_arb[kill]\n',
    "inner.uc": "nop\n",
    "m.toml": 'base = "base.toml"\n',
    "base.toml": "sram.latency = 9\n",
    "script": "continue\n",
    "lost_work_helper.py": "",
    "table.dat": "1",
}
REFUSED = [
    "run xtea.py --flows 1 --out xtea.uc",
    "run xtea.py --flows 1 --out xtea.py",
    "run xtea.py --flows 1 --out lost_work_helper.py",
    "run xtea.py --flows 1 --out table.dat",
    "run xtea.py --in xtea.uc --out xtea.uc",
    "run xtea.py --in xtea.uc --in a.txt --out .",
    "run md5 --in a.txt --in b.txt --out .",
    "run md5 --in a.txt --out .",
    "run md5 --in . --out .",
    "run aes --in a.txt --in b.txt --out crossed",
    "run aes --flows 1 --machine m.toml --out base.toml",
    "run aes --in a.txt --in b.txt --out crossed/.. --html a.txt",
    "run aes --flows 2 --out crossed --html crossed/flow-1.bin",
    "run aes --flows 2 --out new --html new",
    "run aes --flows 1 --out new --trace dangling",
    "run aes --in a.txt --html symbolic",
    "run aes --in a.txt --vcd hard",
    "run p.uc --machine m.toml --html base.toml",
    "profile p.uc --html inner.uc",
    "explain p.uc --machine m.toml --trace m.toml",
    "debug p.uc --script script --html script",
    "asm p.uc --machine m.toml -o m.toml",
    "asm p.uc --machine m.toml -l base.toml",
    "asm p.uc -o inner.uc",
    "asm p.uc -o new -l dangling",
]


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and path.suffix != ".pyc"}


@pytest.fixture
def home(cli):
    for name, text in FILES.items():
        Path(name).write_text(text)
    for name in ("xtea.py", "xtea.uc"):
        shutil.copy(microcode_path() / "examples" / name, name)
    with open("xtea.py", "a") as module:
        module.write("\nimport lost_work_helper\nPath('table.dat').read_text()\n")
    os.symlink("a.txt", "symbolic")
    os.symlink("new", "dangling")
    os.link("a.txt", "hard")
    os.mkdir("crossed")
    os.symlink("../b.txt", "crossed/a.txt")
    yield
    sys.modules.pop("lost_work_helper", None)


@pytest.mark.parametrize("line", REFUSED)
def test_it_is_refused_before_anything_runs(cli, home, monkeypatch, line):
    monkeypatch.setattr(Session, "run", lambda *_, **__: pytest.fail("it ran"))
    before = snapshot()
    for _ in range(2):  # the second time, modules and the assembler's results are cached
        ran = cli(line)
        assert ran.status == 2 and "cannot write" in ran.err
    assert snapshot() == before


def test_python_is_guarded_too(home):
    with pytest.raises(npemu.NpemuError, match="this command reads it"):
        npemu.run("xtea.py", flows=1, out="xtea.uc")


def test_a_file_first_read_during_the_run_is_kept(cli, home):
    module = Path("xtea.py")
    late = "lambda key, block, rounds: Path('b.txt').read_text() and encrypt(key, block, rounds)"
    module.write_text(module.read_text().replace("BlockFunctions(encrypt", f"BlockFunctions({late}"))
    assert cli("run xtea.py --flows 1 --bytes 8 --out b.txt").status == 2
    assert Path("b.txt").read_text() == "second"


def test_a_hash_warns_as_it_replaces_its_one_input(cli, home):
    assert [each["kind"] for each in cli("run md5 --in b.txt --out b.txt --json").json["warnings"]] == [
        "input-replaced"
    ]
    assert Path("b.txt").read_bytes() == hashlib.md5(b"second").digest()


def test_a_cipher_may_work_in_place_on_a_folder(cli):
    os.mkdir("in")
    files = {Path("in/x"): b"one", Path("in/y"): b"two"}
    for path, data in files.items():
        path.write_bytes(data)
    line = f"run aes --key {'00' * 16} --iv {'00' * 16} --in in --out in"
    assert (cli(line).err, Path("in/x").stat().st_size) == ("", 16)
    assert cli(line, "--decrypt").status == 0
    assert snapshot() == files
