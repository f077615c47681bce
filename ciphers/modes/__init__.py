"""The modes: what surrounds an algorithm's rounds. Each has a class here, and a file in microcode/lib."""

from typing import TYPE_CHECKING

from npemu.ciphers.modes.base import Flaw, Flow, Mode, Piece
from npemu.ciphers.modes.hmac import WITH_MAC, Hmac
from npemu.ciphers.modes.interleaved import InterleavedCbc, InterleavedStream
from npemu.ciphers.modes.plain import Cbc, Ctr, Ecb, Hash, Stream
from npemu.ciphers.modes.tagged import Gcm, Poly1305

if TYPE_CHECKING:
    from npemu.ciphers.algorithm import Algorithm

__all__ = ["MODES", "MODE_NAMES", "WITH_MAC", "Flaw", "Flow", "Mode", "Piece", "modes_of"]

MODES: tuple[type[Mode], ...] = (
    Cbc,
    Ecb,
    Ctr,
    InterleavedCbc,
    Gcm,
    Stream,
    InterleavedStream,
    Poly1305,
    Hash,
    Hmac,
)
MODE_NAMES = tuple(dict.fromkeys(mode.name for mode in MODES if mode.name))


def modes_of(algorithm: "Algorithm") -> list[type[Mode]]:
    """The default comes first."""
    return [mode for mode in MODES if mode.suits(algorithm)]
