"""RC6 with 32-bit words. Its key schedule is RC5's, two words longer."""

from npemu.ciphers import Algorithm, CryptoPP, KeySetup, Setup, Vector
from npemu.ciphers.rc5 import expand_key
from npemu.native import microcode_path


def schedule(setup: Setup) -> dict[str, list[int]]:
    words = expand_key(setup.key, 2 * setup.rounds + 4)
    return {"K": words[::-1] if setup.decrypt else words}


ALGORITHM = Algorithm(
    name="rc6",
    title="RC6",
    source=microcode_path() / "rc6.uc",
    byte_order="little",
    block_bytes=16,
    key_bytes=(16, 24, 32),
    rounds=20,
    round_choices=range(2, 256, 2),  # the kernel takes rounds in pairs
    schedule=schedule,
    key_setup=KeySetup(microcode_path() / "setup" / "rc6.uc"),
    reference=CryptoPP("rc6"),
    vectors=[  # from the AES submission, as in Crypto++'s rc6val.dat
        Vector(
            key="0123456789abcdef0112233445566778",
            input="02132435465768798a9bacbdcedfe0f1",
            output="524e192f4715c6231f51f6367ea43f18",
        ),
    ],
    switches=["reduce", "unroll"],
)
