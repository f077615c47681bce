from pathlib import Path

import pytest

# Two reads in flight together, then one write. Lines 6, 7 and 10 make references.
PAIR = """.reg address, total, $a, $b, $sum
.sig first, second
    immed[address, 0]
    immed[total, 3]
again#:
    sram[read, $a, address, 0, 1], sig_done[first]
    scratch[read, $b, address, 4, 1], sig_done[second]
    ctx_arb[first, second]
    alu[$sum, $a, +, 1]
    sram[write, $sum, address, 8, 1], ctx_swap[first]
    alu[total, total, -, 1]
    bne[again#]
    ctx_arb[kill]
"""


@pytest.fixture
def pair(tmp_path, monkeypatch):
    """The name of that program, in an otherwise empty working folder."""
    monkeypatch.chdir(tmp_path)
    Path("pair.uc").write_text(PAIR)
    return "pair.uc"
