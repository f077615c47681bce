"""The corners of DES and IDEA that random keys and data seldom reach."""

from itertools import product

import pytest
from chip import run

EDGES = (b"\x00\x00", b"\x00\x01", b"\x80\x00", b"\xff\xff")


@pytest.mark.parametrize("decrypt", [False, True])
@pytest.mark.parametrize("opt", ["all", "none"])
@pytest.mark.parametrize("key", [bytes(16), b"".join(EDGES * 2)])
def test_idea_takes_zero_as_65536_in_either_factor(key, opt, decrypt):
    data = b"".join(part for block in product(EDGES, repeat=4) for part in block)
    result = run("idea", mes=1, mode="ecb", pad=False, key=key, inputs=(data,), opt=opt, decrypt=decrypt)
    assert result.outcome.verified


def test_3des_with_one_key_three_times_is_des():
    key = bytes.fromhex("0123456789abcdef")
    options = {"mes": 1, "iv": bytes(8), "inputs": (bytes(range(256)),), "opt": "none"}
    assert (
        run("3des", key=key * 3, **options).outcome.outputs == run("des", key=key, **options).outcome.outputs
    )
