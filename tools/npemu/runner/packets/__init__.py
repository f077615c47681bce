"""Runs with packets: the built-in applications, and bare programs that are given traffic."""

from importlib import import_module
from types import ModuleType

from npemu.options import OPTIONS

APPLICATIONS = {
    "forward": "an IPv4 router: header checks, longest-prefix match, TTL and checksum",
    "esp": "an IPsec gateway in tunnel mode: outbound, or inbound with --decrypt",
}
"""Each has a module of its name here, as application.py describes."""

TRAFFIC_OPTIONS = [name for name, option in OPTIONS.items() if option.scope == "traffic"]
GENERATOR_OPTIONS = ("bytes", "seed")  # an algorithm's options, which also shape generated packets


def module_of(application: str) -> ModuleType:
    return import_module(f"{__name__}.{application}")


def options_taken(application: str) -> set[str]:
    common = {name for name, option in OPTIONS.items() if option.scope == "any"}
    common -= {"spread", "optimize", "programs"}
    return {*common, *TRAFFIC_OPTIONS, *GENERATOR_OPTIONS, *module_of(application).OPTIONS}
