"""Which options a run has no use for. `run` refuses them, and a sweep leaves them out of that point."""

from collections.abc import Iterator, Mapping
from typing import Any

from npemu.ciphers import Algorithm


def inapplicable(algorithm: Algorithm, options: Mapping[str, Any]) -> dict[str, str]:
    """The given options that mean nothing to this algorithm beside the others, each with its refusal."""
    return {name: why for name, why in _unused(algorithm, options) if _is_given(options.get(name))}


def _is_given(value: object) -> bool:
    return value is not None and value is not False


def _unused(algorithm: Algorithm, options: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    kind = "a hash" if algorithm.kind == "hash" else f"a {algorithm.kind} cipher"
    alien = f"does not apply to {algorithm.name}, which is {kind}"
    interleaved = options.get("mode") == "icbc" and algorithm.interleaves
    if algorithm.kind != "block" and not interleaved:
        yield "mode", f"--mode {alien}"
    if algorithm.kind == "hash":
        for name in ("decrypt", "key", "keys", "no_pad"):
            yield name, f"--{name.replace('_', '-')} {alien}"
    if not algorithm.iv_bytes:
        yield "iv", f"--iv {alien}"
    if not interleaved:
        suits = "add --mode icbc" if algorithm.interleaves else f"{algorithm.name} is not a block cipher"
        for name in ("chains", "iblock"):
            yield name, f"--chains and --iblock are for interleaved CBC; {suits}"
    if options.get("parallel") != "pipeline":
        yield "wait", "--wait is for the workers of --parallel pipeline"
    on_chip = options.get("key_setup", "host") != "host"
    if on_chip and algorithm.kind == "hash":
        yield "key_setup", f"--key-setup {options['key_setup']} {alien}"
    if not on_chip or algorithm.kind == "hash":
        yield "barrier", "--barrier ends a key set-up on the chip: add --key-setup me or me-parallel"
