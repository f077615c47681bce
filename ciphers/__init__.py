"""What the chip's XScale core does for each algorithm: key schedules, tables and padding."""

from npemu.ciphers.algorithm import Algorithm, KeySetup, Setup, Table, Vector
from npemu.ciphers.reference import BlockFunctions, CryptoPP, HashFunction, StreamFunction
from npemu.ciphers.registry import builtin_names, find_algorithm

__all__ = [
    "Algorithm",
    "BlockFunctions",
    "CryptoPP",
    "HashFunction",
    "KeySetup",
    "Setup",
    "StreamFunction",
    "Table",
    "Vector",
    "builtin_names",
    "find_algorithm",
]
