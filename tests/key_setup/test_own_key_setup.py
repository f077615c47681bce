"""The contract for a user's algorithm, on the manual's example."""

from pathlib import Path

import pytest

import npemu
from npemu.errors import AssemblyError, CheckError, FaultError, UsageError
from npemu.native import microcode_path

EXAMPLE = (Path(__file__).parents[2] / "docs" / "key-setup.md").read_text().split("```")[-2]
SMALL = {"key_setup": "me", "mes": 1, "threads": 1, "bytes": 16, "rounds": 5, "strict": True}


def write_xtea(folder, fields="", microcode=EXAMPLE, setup_file="xtea.uc"):
    folder = folder / "my \u201cwork\u201d; it's here"
    folder.mkdir()
    module = (microcode_path() / "examples" / "xtea.py").read_text()
    module = module.replace("Setup, Vector", "KeySetup, Setup, Vector")
    (folder / "xtea.py").write_text(module.replace("rounds=32,", f"rounds=32, key_setup=KeySetup({fields}),"))
    (folder / "xtea.uc").write_text((microcode_path() / "examples" / "xtea.uc").read_text())
    with (folder / setup_file).open("a") as file:
        file.write(microcode)
    return folder / "xtea.py"


def test_the_manuals_example_works(tmp_path):
    assert npemu.run(write_xtea(tmp_path), **SMALL).key_setup.verified


def test_it_may_have_a_file_of_its_own(tmp_path):
    module = write_xtea(tmp_path, 'Path(__file__).with_name("keys.uc")', setup_file="keys.uc")
    assert npemu.run(module, **SMALL, decrypt=True).key_setup.verified


@pytest.mark.parametrize(
    ("fields", "old", "new", "error", "message"),
    [
        ("", "total, 11", "total, 12", CheckError, "in the host's schedule"),
        ("", "KEY, total", "KY, total", AssemblyError, "no such table"),
        ("", "write(K,", "write(KEY,", AssemblyError, "only K, a table that depends on the key"),
        ("", "key_setup(", "other(", AssemblyError, "key_setup"),
        ("", "immed[total, 0]", "ctx_arb[kill]", FaultError, "never reached the barrier"),
        ('"absent.uc"', "", "", UsageError, "absent.uc, is not a file"),
        ('work={"K": 4}', "", "", UsageError, "two tables are called K"),
        ('constants=lambda: {"C": [-1]}', "", "", UsageError, "the key set-up of xtea failed"),
    ],
)
def test_mistakes_are_named(tmp_path, fields, old, new, error, message):
    with pytest.raises(error, match=message):
        npemu.run(write_xtea(tmp_path, fields, EXAMPLE.replace(old, new)), **SMALL)
