"""RC4 with a generator for each chain."""

import hashlib

import pytest

import npemu
from npemu.ciphers import cryptopp
from npemu.errors import UsageError

KEY = bytes.fromhex("0102030405")
MESSAGE = bytes(range(203))


@pytest.mark.parametrize(
    "options", [{"mes": 1, "threads": 1}, {"mes": 2, "threads": 4, "key_setup": "me", "decrypt": True}]
)
def test_each_chain_is_plain_rc4_under_the_documented_key(tmp_path, options):
    (tmp_path / "in").write_bytes(MESSAGE)
    result = npemu.run("rc4", mode="icbc", chains=3, iblock=16, key=KEY, inputs=tmp_path / "in", **options)
    output = result.outputs[0].data
    assert result.verified and len(output) == len(MESSAGE)
    keys = [KEY, *(hashlib.shake_256(KEY + bytes([0, 0, 0, j])).digest(5) for j in (1, 2))]
    for chain, key in enumerate(keys):
        mine = [at for at in range(len(MESSAGE)) if at // 16 % 3 == chain]
        expected = cryptopp.stream_cipher("rc4", key, bytes(MESSAGE[at] for at in mine))
        assert bytes(output[at] for at in mine) == expected
    assert result.key_setup.schedules == 3 * ("key_setup" in options)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("rc4", {"parallel": "block"}, "cannot spread one keystream of rc4. Use --mode icbc"),
        ("rc4", {"mode": "cbc"}, "--mode does not apply to rc4"),
        ("seal", {"mode": "icbc"}, "--mode does not apply to seal"),
    ],
)
def test_refusals(name, options, message):
    with pytest.raises(UsageError, match=message):
        npemu.run(name, **options)
