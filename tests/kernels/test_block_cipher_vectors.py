"""Published known answers for RC5, RC6, Blowfish, Twofish and MARS, at every key size, on the chip.

They are the designers' own (Eric Young's for Blowfish). All but Blowfish's are taken from the TestData
folder of Crypto++.
"""

from random import Random

import pytest
from chip import run

ZEROS = "00" * 16
RC6_KEY = "0123456789abcdef0112233445566778899aabbccddeeff01032547698badcfe"
RC6_PLAIN = "02132435465768798a9bacbdcedfe0f1"
BLOWFISH_KEY = "f0e1d2c3b4a5968778695a4b3c2d1e0f0011223344556677"

VECTORS = [  # name, key, plaintext, ciphertext
    ("rc5", ZEROS, "0000000000000000", "21a5dbee154b8f6d"),
    ("rc5", "5269f149d41ba0152497574d7f153125", "65c178b284d197cc", "eb44e415da319824"),
    ("rc6", ZEROS, ZEROS, "8fc3a53656b1f778c129df4e9848a41e"),
    ("rc6", RC6_KEY[:48], RC6_PLAIN, "688329d019e505041e52e92af95291d4"),
    ("rc6", RC6_KEY, RC6_PLAIN, "c8241816f0d7e48920ad16a1674e5d48"),
    ("blowfish", BLOWFISH_KEY[:8], "fedcba9876543210", "be1e639408640f05"),
    ("blowfish", BLOWFISH_KEY[:10], "fedcba9876543210", "b39e44481bdb1e6e"),
    ("blowfish", BLOWFISH_KEY, "fedcba9876543210", "05044b62fa52d080"),
    ("twofish", ZEROS, ZEROS, "9f589f5cf6122c32b6bfec2f2ae8c35a"),
    (
        "twofish",
        "88b2b2706b105e36b446bb6d731a1e88efa71f788965bd44",
        "39da69d6ba4997d585b6dc073ca341b2",
        "182b02d81497ea45f9daacdc29193a65",
    ),
    (
        "twofish",
        "d43bb7556ea32e46f2a282b7d45b4e0d57ff739d4dc92c1bd7fc01700cc8216f",
        "90afe91bb288544f2c32dc239b2635e6",
        "6cb4561c40bf0a9705931cb6d408e7fa",
    ),
    ("mars", ZEROS, ZEROS, "dcc07b8dfb0738d6e30a22dfcf27e886"),
    (
        "mars",
        "791739a58b04581a93a953a82c10411dd158860838874d95",
        "6761c42d3e6142d2a84fbfadb383158f",
        "f706bc0fd97e28b6f1af4e17d8755fff",
    ),
    (
        "mars",
        "fba167983e7aef22317ce28c02aae1a3e8e5cc3cedbea82a99dbc39ad65e7227",
        "1344aba4d3c44708a8a72116d4f49384",
        "458335d95ea42a9f4dccd41aecc2390d",
    ),
]


@pytest.mark.parametrize(
    ("name", "key", "plain", "cipher"), VECTORS, ids=[f"{name}-{len(key) // 2}" for name, key, *_ in VECTORS]
)
def test_known_answer_in_both_directions(name, key, plain, cipher):
    options = {"mes": 1, "threads": 1, "mode": "ecb", "pad": False, "key": bytes.fromhex(key)}
    if name == "rc5":
        options["rounds"] = 12
    for decrypt, given, expected in ((False, plain, cipher), (True, cipher, plain)):
        result = run(name, decrypt=decrypt, inputs=(bytes.fromhex(given),), **options)
        assert result.outcome.outputs[0].hex() == expected


@pytest.mark.parametrize(
    ("name", "key_bytes", "rounds"),
    [("rc5", 1, 255), ("rc5", 255, 1), ("rc6", 16, 2), ("blowfish", 55, None), ("blowfish", 56, None)],
)
def test_extreme_keys_and_round_counts_match_the_reference(name, key_bytes, rounds):
    run(name, mes=1, threads=1, size=20, key=Random(key_bytes).randbytes(key_bytes), rounds=rounds)
