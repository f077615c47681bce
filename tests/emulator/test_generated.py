"""What follows from a declaration is checked in, and must be current."""

import hashlib
import subprocess

import pytest

import generate
from npemu.native import emulator_path


@pytest.mark.parametrize("name", generate.PARTS)
def test_a_generated_part_is_current(name):
    assert (generate.ROOT / name).read_text() == generate.current(name), "run tools/generate.py"


def test_the_emulator_names_the_sources_that_it_was_built_from():
    folder = generate.ROOT / "emulator"
    names = sorted(
        str(path.relative_to(folder)) for path in folder.rglob("*") if path.suffix in (".cpp", ".hpp", ".inc")
    )
    listing = "".join(
        f"{hashlib.sha256((folder / name).read_bytes()).hexdigest()}  {name}\n" for name in names
    )
    printed = subprocess.run(
        [emulator_path(), "--sources"], capture_output=True, text=True, check=True
    ).stdout
    assert printed == hashlib.sha256(listing.encode()).hexdigest() + "\n"
