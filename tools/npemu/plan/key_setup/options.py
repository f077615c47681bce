"""Which algorithms can take `--key-setup` and `--barrier`."""

from collections.abc import Callable
from typing import Literal, get_args

from npemu.ciphers import Algorithm, KeySetup, builtin_names, find_algorithm
from npemu.errors import UsageError

Where = Literal["host", "me", "me-parallel"]
Barrier = Literal["software", "hardware"]


def resolve_barrier(
    algorithm: Algorithm, where: Where, barrier: Barrier | None, parallel: str | None
) -> Barrier | None:
    """Refuse what cannot be done. Set-up on the host has no barrier."""
    if where not in get_args(Where):
        raise UsageError(f"--key-setup must be one of {', '.join(get_args(Where))}, not {where!r}")
    if barrier not in (None, *get_args(Barrier)):
        raise UsageError(f"--barrier must be software or hardware, not {barrier!r}")
    if where == "host":
        return None
    if algorithm.key_setup is None:
        raise UsageError(
            f"--key-setup {where}: this kernel of {algorithm.name} has no key set-up in microcode. "
            f"There is one for {_those(lambda _: True)}; docs/key-setup.md shows how to write another."
        )
    if where == "me-parallel" and algorithm.key_setup.parts == 1:
        raise UsageError(
            f"--key-setup me-parallel: the key set-up of {algorithm.name} runs on one thread, so use "
            f"--key-setup me. Threads can share that of {_those(lambda setup: setup.parts > 1)}."
        )
    if parallel not in ("flow", "block"):
        raise UsageError(
            f"--key-setup {where} needs every ME to run the same program, so --parallel must be flow or "
            f"block, not {parallel}"
        )
    return barrier or "software"


def _those(qualifies: Callable[[KeySetup], bool]) -> str:
    setups = {name: find_algorithm(name).key_setup for name in builtin_names()}
    return ", ".join(name for name, setup in setups.items() if setup and qualifies(setup))
