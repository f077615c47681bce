"""The kinds of algorithm. `Algorithm.kind` names one, and each mode in modes.py serves one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    """What an algorithm of this kind declares, and what its microcode defines."""

    name: str
    title: str
    block_bytes: tuple[int, ...]
    macros: tuple[str, ...]
    is_cipher: bool = True  # it has a key, and an output as long as its input
    iv_is_block: bool = False
    vector_mode: str | None = None  # the mode of its known answers, if not the default
    pair_form: str = "fork-join"  # how two MEs can share one block


BLOCK = Kind(
    "block",
    "a block cipher",
    (8, 16),
    ("encrypt_block(block)", "decrypt_block(block)"),
    iv_is_block=True,
    vector_mode="ecb",
)
STREAM = Kind("stream", "a stream cipher", (8, 16, 32, 64), ("stream_start(iv)", "stream_block(block)"))
AEAD = Kind("aead", "an authenticated cipher", (64,), STREAM.macros)
HASH = Kind(
    "hash",
    "a hash",
    (64, 128),
    ("hash_start(state)", "hash_block(state)"),
    is_cipher=False,
    pair_form="helper",
)
KINDS = {kind.name: kind for kind in (BLOCK, STREAM, AEAD, HASH)}
