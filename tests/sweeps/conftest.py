import pytest

COUNTER = """\
#include "parts/step.uc"
.reg n
immed[n, N]
again#:
alu[n, n, -, STEP]
bgt[again#]
ctx_arb[kill]
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A user's folder, with a program that counts down from N."""
    folder = tmp_path / "home"
    (folder / "parts").mkdir(parents=True)
    (folder / "count.uc").write_text(COUNTER)
    (folder / "parts/step.uc").write_text("#define STEP 1\n")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return folder
