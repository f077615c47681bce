"""Every decision about how a request is run, as one value. A rule proposes it, and `build` carries it out."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from npemu.ciphers import Algorithm
from npemu.ciphers.algorithm import Side
from npemu.plan.placement import Site

UNLIMITED = 65536
MOST_READS = 8  # half of the S transfer registers; round keys have the other half


@dataclass(frozen=True)
class Budget:
    """How much of an ME's control store and registers the optimisations may spend."""

    unroll: int = UNLIMITED  # copies of a round
    preloads: int = 128  # absolute registers for constants
    hold_bases: bool = True  # keep the tables' addresses in registers
    lookups: int = MOST_READS  # in flight or queued


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Round keys are in absolute registers if their site says so, and in a thread's with `thread_keys`."""

    kernel: Algorithm = field(repr=False)  # the request's algorithm, or its tuned variant
    threads: int
    burst: int
    prefetch: int
    switches: frozenset[str]
    sites: Mapping[str, Site]  # by table
    thread_keys: bool = False  # each thread reads K from SRAM into its own registers, once a flow
    contexts: int = 8
    budgets: Mapping[Side, Budget] = field(default_factory=lambda: {"main": Budget(), "partner": Budget()})
    notes: tuple[str, ...] = field(default=(), compare=False)  # the rule's reasons, for the report
