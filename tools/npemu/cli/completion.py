"""What Tab offers. Typer adds commands and options. Where nothing is offered, the shell completes paths."""

from collections.abc import Callable

from npemu.ciphers.registry import builtin_names
from npemu.machine import presets
from npemu.machine.fields import fields
from npemu.options import OPTIONS
from npemu.runner.packets import APPLICATIONS

Offer = Callable[[], list[str]]


def targets() -> list[str]:
    return [*builtin_names(), *APPLICATIONS]


def machines() -> list[str]:
    return list(presets())


def suites() -> list[str]:
    from npemu.plan.packets.esp.suites import NAMES

    return list(NAMES)


def values_of(option: str) -> Offer | None:
    """For an option of `run`."""
    if choices := getattr(OPTIONS[option].parse, "choices", None):
        return lambda: list(choices)
    offers: dict[str, Offer] = {
        "machine": machines,
        "set": lambda: list(fields()),
        "suite": suites,
        "tables": lambda: ["auto", "best", "local", "scratch", "sram", "dram"],
    }
    return offers.get(option)
