"""The ciphers, machines and workloads of the study."""

from collections.abc import Iterable
from dataclasses import replace

from npemu.experiments.limits import LIMITS, ME_SPEED, idealise_all_but
from npemu.machine import Machine
from npemu.machine.fields import values_of
from npemu.runner import Prepared
from npemu.studies import Point

CIPHERS = {
    "3des": "3DES",
    "blowfish": "Blowfish",
    "idea": "IDEA",
    "mars": "MARS",
    "rc4": "RC4",
    "rc6": "RC6",
    "aes": "AES",
    "twofish": "Twofish",
}
SESSION, SHORT_SESSION = 4096, 512

Fields = dict[str, int]


def switched_on(*names: str) -> Fields:
    return {f"extensions.{name}": True for name in names}


STOCK, NO_ROTATES, NO_CACHE, ALL = "stock", "no rotates", "all but the cache", "all"
ROL = "rol, ror"
ALONE = {
    ROL: switched_on("rotate"),
    "rolx, rorx": switched_on("rotate_xor"),
    "mulmod": switched_on("mulmod"),
    "sbox": switched_on("sbox"),
    "sbox and cache": switched_on("sbox", "sbox_cache"),
    "xbox": switched_on("xbox"),
}
MACHINES: dict[str, Fields] = {
    STOCK: {},
    NO_ROTATES: {"extensions.stock_rotates": False},
    **ALONE,
    NO_CACHE: switched_on("rotate", "rotate_xor", "mulmod", "sbox", "xbox"),
    ALL: switched_on("rotate", "rotate_xor", "mulmod", "sbox", "sbox_cache", "xbox"),
}

NO_LIMIT, COMPUTE = "none", "ME speed"
KEPT = {
    NO_LIMIT: [],
    COMPUTE: [ME_SPEED],
    "buses": ["command-bus", "data-buses", "bus-latency"],
    **{
        title: [name for name in LIMITS if name.startswith(f"{memory}-")]
        for memory, title in (("scratch", "scratch"), ("sram", "SRAM"), ("dram", "RDRAM"))
    },
}


def only(limits: Iterable[str]) -> Fields:
    """The fields that leave the stock chip with these limits and no others."""
    stock, ideal = values_of(Machine()), values_of(idealise_all_but(Machine(), limits))
    return {key: value for key, value in ideal.items() if "." in key and value != stock[key]}


def with_probe(prepared: Prepared) -> Prepared:
    return replace(prepared, job=replace(prepared.job, probe_values=True))


class Points:
    """The quick form leaves the rounds as loops, which assemble sooner, and has shorter sessions."""

    def __init__(self, quick: bool) -> None:
        self._shortened = {"opt": "all-unroll", "bytes": SHORT_SESSION} if quick else {}
        self.lengths = (SESSION,) if quick else (256, 1024, SESSION, 16384, 65536)

    def one_me(self, cipher: str, machine: str = STOCK) -> Point:
        options = {"mes": 1, "threads": 8, "bytes": SESSION, "set": MACHINES[machine]}
        return Point(cipher, options | self._shortened)

    def one_thread(self, cipher: str, machine: str = STOCK) -> Point:
        return self.one_me(cipher, machine).but(threads=1)

    def sixteen(self, cipher: str, machine: str = STOCK) -> Point:
        return self.one_me(cipher, machine).but(mes=16, bytes=1024)

    def limited(self, cipher: str, kept: str) -> Point:
        return self.one_me(cipher).but(bytes=SHORT_SESSION, set=only(KEPT[kept]))

    def counted(self, cipher: str) -> Point:
        return replace(self.one_me(cipher), counters=True)

    def probed(self, cipher: str) -> Point:
        return replace(self.one_thread(cipher), alter=with_probe, counters=True)

    def keyed(self, cipher: str, length: int = SESSION) -> Point:
        return self.one_thread(cipher).but(bytes=length, key_setup="me")
