"""The runs that the experiments share."""

from collections.abc import Iterable
from dataclasses import dataclass

from npemu.ciphers import find_algorithm
from npemu.studies import Point

KB = 1024
IBLOCK = 32
FEW, MANY = 4, 16  # the MEs that the paper compares
NAMES = {
    "idea": "IDEA",
    "rc6": "RC6",
    "rc4": "RC4",
    "3des": "3DES",
    "mars": "MARS",
    "aes": "AES",
    "blowfish": "Blowfish",
    "twofish": "Twofish",
}


@dataclass(frozen=True)
class Scope:
    """What is run. The findings are about the last two sizes."""

    ciphers: tuple[str, ...]
    mes: tuple[int, ...]
    sizes: tuple[int, ...]
    probed: tuple[str, ...]  # the ciphers tried at every clock and prefetch depth, and with both barriers
    clock_factors: tuple[int, ...]

    @property
    def usual(self) -> int:
        return self.sizes[-2]

    @property
    def large(self) -> int:
        return self.sizes[-1]


FULL = Scope(
    tuple(NAMES), (1, FEW, 8, MANY), (4 * KB, 16 * KB, 64 * KB), ("idea", "rc6", "rc4", "aes"), (1, 2, 4, 8)
)
QUICK = Scope(("rc6", "rc4"), (1, FEW, MANY), (16 * KB, 64 * KB), ("rc6",), (1, 4))


def bulk(cipher: str, mes: int, size: int) -> Point:
    """Without a key set-up. One command moves a whole Iblock."""
    chains = {"mode": "icbc", "chains": mes, "iblock": IBLOCK, "burst": IBLOCK}
    return Point(cipher, {"mes": mes, "threads": 1, "bytes": size, "no_pad": True, **chains})


def session(cipher: str, mes: int, size: int) -> Point:
    """From the raw key."""
    setup = find_algorithm(cipher).key_setup
    where = "me-parallel" if setup and setup.parts > 1 else "me"
    return bulk(cipher, mes, size).but(key_setup=where, barrier="hardware")


def listed(ciphers: Iterable[str]) -> str:
    return ", ".join(NAMES[cipher] for cipher in ciphers) or "none"
