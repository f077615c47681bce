"""The contract between an algorithm's Python module and the rest of npemu."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from npemu.ciphers.foreign import foreign_code
from npemu.ciphers.forms import FORMS
from npemu.ciphers.kinds import KINDS, Kind
from npemu.ciphers.modes import modes_of
from npemu.ciphers.reference import Reference
from npemu.errors import UsageError

Scope = Literal["fixed", "key", "flow"]
Side = Literal["main", "partner", "both"]
RoundSwitch = Literal["reduce", "preload", "unroll"]
ROUND_KEYS = "K"
STACK = "stack"  # of an algorithm in C, as a table
RAW_KEY = "KEY"  # the key, as a table of a key set-up
MAX_KEYED_TABLES = 6  # with K and the IV, their addresses fill a flow's descriptor


@dataclass(frozen=True)
class Table:
    """A look-up table. Its scope says how many copies there are.

    A "fixed" table is the same for every key, and a "key" table comes from the key. A "flow" table is
    rewritten as the kernel runs, so each flow has its own. `side` is the ME that reads it in a pair mode.
    """

    name: str
    entries: int
    entry_bytes: Literal[1, 4] = 4
    scope: Scope = "fixed"
    side: Side = "main"

    def __post_init__(self) -> None:
        _require(re.fullmatch("[A-Za-z][A-Za-z0-9]*", self.name), f"{self.name!r} must be letters and digits")
        _require(self.name != ROUND_KEYS, "K is the round keys: return it from `schedule`, with no Table")
        fits = isinstance(self.entries, int) and 2 <= self.entries <= 65536
        _require(fits, f"table {self.name} must have 2 to 65,536 entries")
        _require(self.entry_bytes in (1, 4), f"entry_bytes of table {self.name} must be 1 or 4")
        _require(self.scope in get_args(Scope), f"scope of table {self.name} must be fixed, key or flow")
        _require(self.side in get_args(Side), f"side of table {self.name} must be main, partner or both")
        _require(self.side == "main" or self.scope == "fixed", f"the partner's {self.name} must be fixed")


@dataclass(frozen=True)
class Setup:
    """What a key schedule is made from. `decrypt` is true only where the inverse cipher runs: not in CTR."""

    key: bytes
    decrypt: bool
    rounds: int


@dataclass(frozen=True)
class Vector:
    """A published known answer, in hex. A block cipher's is in ECB, without padding."""

    input: str
    output: str
    key: str = ""
    iv: str = ""
    rounds: int | None = None
    aad: str = ""

    def __post_init__(self) -> None:
        for name in ("input", "output", "key", "iv", "aad"):
            text = getattr(self, name)
            is_hex = isinstance(text, str) and re.fullmatch(r"\s*([0-9a-fA-F]{2}\s*)*", text)
            _require(is_hex, f"the {name} of a Vector must be a string with two hex digits for each byte")


@dataclass(frozen=True)
class OwnData:
    """An array, or the stack, of an algorithm in C. It is `private` if the C writes to it."""

    name: str
    words: tuple[int, ...] = field(repr=False)
    private: bool
    tier: str | None = None  # from a qualifier


@dataclass(frozen=True)
class Hints:
    """What a tuned, compiled or offloaded kernel tells the planner. It is no part of the users' contract."""

    thread_keys: bool = False  # each thread can read K from SRAM into its own registers, once a flow
    data: tuple[OwnData, ...] = ()
    whole_program: tuple[tuple[str, int], ...] = ()  # its #defines, if it stands in for lib/flow.uc too


Schedule = Mapping[str, Sequence[int]]


def _no_schedule(_: Setup) -> Schedule:
    return {}


@dataclass(frozen=True)
class KeySetup:
    """Microcode that builds from the raw key what `schedule` gives; docs/key-setup.md has each field."""

    source: Path | None = None
    constants: Callable[[], Schedule] = dict
    work: Mapping[str, int] = field(default_factory=dict, hash=False)
    parts: int = 1

    def __post_init__(self) -> None:
        _require(self.parts in range(1, 129), "parts of a key set-up must be 1 to 128")
        for name, entries in self.work.items():
            _require(entries in range(1, 65537), f"work table {name} must have 1 to 65,536 entries")


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    """One cipher or hash. A module offers it as `ALGORITHM`; docs/library.md has each field."""

    name: str
    title: str = ""
    kind: str = "block"
    source: Path
    byte_order: Literal["big", "little"] = "big"
    block_bytes: int
    key_bytes: Sequence[int] = ()
    default_key_bytes: int | None = None
    iv_bytes: int = 0
    digest_bytes: int = 0
    rounds: int | Mapping[int, int] = 0
    round_choices: Sequence[int] = ()
    tables: Sequence[Table] = ()
    schedule: Callable[[Setup], Schedule] = _no_schedule
    reference: Reference | None = None
    vectors: Sequence[Vector] = ()
    switches: Sequence[RoundSwitch] | None = None
    pair_mode: str | None = None
    hints: Hints = Hints()
    key_setup: KeySetup | None = None

    def __post_init__(self) -> None:
        self._check_types()
        object.__setattr__(self, "source", Path(self.source))
        _require(isinstance(self.kind, str) and self.kind in KINDS, f"kind must be {either(list(KINDS))}")
        kind = self.traits
        if kind.iv_is_block:
            object.__setattr__(self, "iv_bytes", self.block_bytes)
        _require(self.byte_order in ("big", "little"), "byte_order must be big or little")
        fits = self.block_bytes in kind.block_bytes
        _require(fits, f"block_bytes must be {either(kind.block_bytes)} for kind {self.kind}")
        _require(self.iv_bytes in (0, 4, 8, 12, 16), "iv_bytes must be whole words, up to 16 bytes")
        if not kind.is_cipher:
            most = 64 if self.is_c else 32
            fits = self.digest_bytes in range(4, most + 1, 4)
            _require(fits, f"digest_bytes must be whole words, up to {most} bytes")
            _require(self.is_c or self.block_bytes == 64, "block_bytes must be 64 for a hash in microcode")
            _require(not self.key_bytes, "a hash has no key_bytes")
        else:
            _require(len(self.key_bytes), "key_bytes must list at least one size, such as (16,)")
            _require(self.usual_key_bytes in self.key_bytes, "default_key_bytes must be one of key_bytes")
        if isinstance(self.rounds, Mapping):
            _require(set(self.key_bytes) <= set(self.rounds), "rounds must have a count for each key size")
        _require(len({table.name for table in self.tables}) == len(self.tables), "two tables share a name")
        keyed = [table for table in self.tables if table.scope != "fixed"]
        _require(len(keyed) <= MAX_KEYED_TABLES, f"at most {MAX_KEYED_TABLES} tables may depend on the key")
        _require(kind.is_cipher or not keyed, "the tables of a hash must be fixed")
        _require(
            self.pair_mode in (None, kind.pair_form), f'pair_mode must be "{kind.pair_form}" for {kind.title}'
        )
        _require(not (self.pair_mode and self.is_c), "an algorithm in C has no pair_mode")

    def _check_types(self) -> None:
        """Nothing has type-checked a user's module, and a slip found later would be far from its line."""
        _require(isinstance(self.name, str) and self.name, "name must be a string")
        _require(isinstance(self.title, str), "title must be a string")
        for name in ("block_bytes", "iv_bytes", "digest_bytes"):
            _require(_are_counts([getattr(self, name)]), f"{name} must be a whole number")
        for name in ("key_bytes", "round_choices"):
            _require(_are_counts(getattr(self, name)), f"{name} must list whole numbers, such as (16,)")
        rounds = list(self.rounds.values()) if isinstance(self.rounds, Mapping) else [self.rounds]
        _require(_are_counts(rounds), "rounds must be a whole number, or a dict of them by key size")
        _require(_all_are(self.tables, Table), "tables must be a list of Table")
        _require(_all_are(self.vectors, Vector), "vectors must be a list of Vector")
        _require(callable(self.schedule), "schedule must be a function of a Setup")
        _require(
            self.reference is None or (callable(self.reference) and hasattr(self.reference, "title")),
            "reference must be a BlockFunctions, StreamFunction, HashFunction or CryptoPP",
        )
        known = get_args(RoundSwitch)
        _require(
            self.switches is None or (_all_are(self.switches, str) and set(self.switches) <= set(known)),
            f"switches must be a list that holds only {', '.join(known)}",
        )

    @property
    def is_c(self) -> bool:
        return self.source.suffix.lower() == ".c"

    @property
    def traits(self) -> Kind:
        return KINDS[self.kind]

    @property
    def modes(self) -> tuple[str, ...]:
        """The modes of a block cipher, default first. The default of another kind has no name to list."""
        names = [mode.name for mode in modes_of(self)]
        return tuple(filter(None, names)) if names[0] else ()

    @property
    def parallel_modes(self) -> tuple[str, ...]:
        """What `--parallel` accepts, default first."""
        return tuple(name for name, form in FORMS.items() if form.suits(self))

    @property
    def key_sizes(self) -> str:
        """The key sizes in bytes, as text."""
        return either(self.key_bytes)

    @property
    def round_counts(self) -> str:
        """What `--rounds` accepts, as text."""
        return either(self.round_choices)

    @property
    def usual_key_bytes(self) -> int:
        """The size of a generated key."""
        if self.default_key_bytes is not None:
            return self.default_key_bytes
        return 16 if 16 in self.key_bytes else next(iter(self.key_bytes), 0)

    def usual_rounds(self, key_bytes: int) -> int:
        return self.rounds[key_bytes] if isinstance(self.rounds, Mapping) else self.rounds

    def table_bytes(self) -> dict[str, int]:
        """The size of each table, with the round keys of a key of the usual size."""
        sizes = {table.name: table.entries * table.entry_bytes for table in self.tables}
        key = bytes(self.usual_key_bytes)
        round_keys = self.expand(Setup(key, False, self.usual_rounds(len(key)))).get(ROUND_KEYS)
        return {**sizes, ROUND_KEYS: 4 * len(round_keys)} if round_keys else sizes

    def check_setup_names(self, names: Iterable[str]) -> None:
        """The tables that a key set-up adds must not hide those that it reads and fills."""
        taken = {RAW_KEY, ROUND_KEYS}
        for name in (*(table.name for table in self.tables), *names):
            _require(re.fullmatch("[A-Za-z][A-Za-z0-9]*", name), f"{name!r} must be letters and digits")
            _require(name not in taken, f"two tables are called {name}")
            taken.add(name)

    def expand(self, setup: Setup) -> Schedule:
        """Run the key schedule, and see that it gave the tables that were declared."""
        with foreign_code(f"the schedule of {self.name}"):
            schedule = self.schedule(setup)
            _require(isinstance(schedule, Mapping), 'it must return a dict, such as {"K": [...]}')
            for table in self.tables:
                found = len(schedule.get(table.name, ()))
                _require(
                    found == table.entries, f"it gave {found} entries of {table.name}, not {table.entries}"
                )
            unknown = set(schedule) - {ROUND_KEYS, *(table.name for table in self.tables)}
            _require(not unknown, f"it gave {', '.join(sorted(unknown))}, which `tables` does not list")
            _require(len(schedule.get(ROUND_KEYS, ())) % 2 == 0, "K must have an even number of words")
        if schedule.get(ROUND_KEYS) and not self.traits.is_cipher:
            raise UsageError(f"{self.name} is {self.traits.title}, so its schedule may not return K")
        return schedule


def _require(condition: object, message: str) -> None:
    if not condition:
        raise ValueError(message)


def _all_are(items: object, kind: type) -> bool:
    return isinstance(items, Sequence) and all(isinstance(item, kind) for item in items)


def _are_counts(items: Sequence[int]) -> bool:
    return _all_are(items, int) and min(items, default=0) >= 0


def either(choices: Sequence[object]) -> str:
    """Such as "16, 24 or 32". A long range is given by its ends."""
    if isinstance(choices, range) and len(choices) > 3:
        steps = f" in steps of {choices.step}" if choices.step > 1 else ""
        return f"{choices[0]} to {choices[-1]:,}{steps}"
    words = [str(choice) for choice in choices]
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
