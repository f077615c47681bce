"""Every size, clock, latency and depth of the chip. The defaults are the `ixp2800` preset.

A field's source is "documented" (printed for the real chip), "fitted" (chosen so that a printed
figure comes out) or "assumed". The last two have a `Plausible` range, which comes from what is known of the
hardware, not from its effect, and errs wide.

`tools/generate.py` makes the emulator's struct and parser from this file.
C++ users may fill that struct by position, so a new field goes last in its table, and a new table last.
"""

from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.fields import FieldInfo

Source = Literal["documented", "fitted", "assumed"]
LONG = 100_000  # the longest delay, in any clock
DEEP = 4096  # the deepest queue
MOST_CRYPTO_UNITS = 16


class Plausible(NamedTuple):
    """The values that the real chip may have had, and why those."""

    low: int
    high: int
    reason: str


_UNPRINTED_DEPTH = "its depth is not printed; a quarter to twice our guess"
_ONE_STAGE = "only the whole latency is printed, and not this stage's part"
_THE_REST = "the rest of the printed latency, once the buses have had their part"
_LIKE_A_JUMP = "at least its three defer slots, and at most the five stages before the pipeline's last"
_LIKE_A_BRANCH = "at least its two defer slots, and at most what a jump loses"
_RECALLED = "recalled, not confirmed; half to twice that"
_FITS_THE_CLAIM = "not printed; half to twice a figure that lets two units reach the advertised 10 Gbit/s"
_ON_THE_BOARD = "it belongs to the board, not the chip"
_LIKE_LOGIC = "no such hardware was built; a shifter or a few gates, in one or two stages"


def _field(
    default: int,
    low: int,
    high: int,
    unit: str,
    source: Source,
    description: str,
    plausible: Plausible | None = None,
    power_of_two: bool = False,
) -> Any:
    assert (plausible is None) == (source == "documented"), description
    extra: dict[str, Any] = {
        "unit": unit,
        "source": source,
        "power_of_two": power_of_two,
        "plausible": plausible,
    }
    return Field(default, ge=low, le=high, description=description, json_schema_extra=extra)


def _switch(default: bool, description: str) -> Any:
    extra: dict[str, Any] = {"unit": "true or false", "source": "documented"}
    return Field(default, description=description, json_schema_extra=extra)


def _choice(default: str, description: str) -> Any:
    return Field(default, description=description, json_schema_extra={"unit": "", "source": "documented"})


def is_power_of_two_field(field: FieldInfo) -> bool:
    return isinstance(field.json_schema_extra, dict) and bool(field.json_schema_extra.get("power_of_two"))


class Section(BaseModel):
    """One table of a machine file."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, defer_build=True)

    @model_validator(mode="after")
    def _check_powers_of_two(self) -> Self:
        for name, field in type(self).model_fields.items():
            value = getattr(self, name)
            if is_power_of_two_field(field) and value & (value - 1):
                raise ValueError(f"{name} must be a power of two, not {value}")
        return self


# fmt: off
class Microengine(Section):
    """Each of the 16 microengines."""

    clock_mhz: int = _field(1400, 1, 100_000, "MHz", "documented", "ME clock")
    control_store_words: int = _field(4096, 16, 8192, "words", "documented", "control store")
    local_memory_words: int = _field(640, 16, 16384, "words", "documented", "local memory")
    command_fifo_depth: int = _field(
        4, 1, DEEP, "commands", "assumed", "the ME stalls when it is full",
        Plausible(2, 8, _RECALLED))
    command_delay: int = _field(
        2, 1, LONG, "ME cycles", "fitted", "from issue until an arbiter sees it",
        Plausible(2, 6, _ONE_STAGE))
    branch_penalty: int = _field(
        2, 0, 64, "ME cycles", "assumed", "lost by a taken br or br=ctx",
        Plausible(2, 4, _LIKE_A_BRANCH))
    flag_branch_penalty: int = _field(3, 0, 64, "ME cycles", "documented", "lost by a taken flag branch")
    signal_branch_penalty: int = _field(
        4, 0, 64, "ME cycles", "assumed", "lost by br_signal, br_inp_state",
        Plausible(3, 5, _LIKE_A_JUMP))
    register_branch_penalty: int = _field(
        4, 0, 64, "ME cycles", "assumed", "lost by br_bset, br=byte",
        Plausible(3, 5, _LIKE_A_JUMP))
    jump_penalty: int = _field(
        4, 0, 64, "ME cycles", "assumed", "lost by jump and rtn",
        Plausible(3, 5, _LIKE_A_JUMP))
    swap_penalty: int = _field(
        2, 0, 64, "ME cycles", "assumed", "lost by a context swap",
        Plausible(2, 4, _LIKE_A_BRANCH))
    csr_delay: int = _field(3, 0, 6, "ME cycles", "documented", "between a local CSR write and its use")


class Links(Section):
    """The direct paths between threads."""

    nn_latency: int = _field(
        6, 1, LONG, "ME cycles", "assumed", "next-neighbour write to first read",
        Plausible(3, 12, _RECALLED))
    nn_full_level: int = _field(
        96, 1, 127, "words", "assumed", "NN_FULL is true above this",
        Plausible(32, 120, "the level is programmable, and the ring holds 128 words"))
    same_me_signal_latency: int = _field(
        8, 1, LONG, "ME cycles", "assumed", "signal within an ME",
        Plausible(4, 16, _RECALLED))
    neighbor_signal_latency: int = _field(
        12, 1, LONG, "ME cycles", "assumed", "signal to an adjacent ME",
        Plausible(6, 24, _RECALLED))
    barrier_latency: int = _field(
        100, 0, LONG, "ME cycles", "assumed", "hardware barrier, last in to all out",
        Plausible(25, 200, "no such hardware was built; from one signal to two scratch reads"))


class Bus(Section):
    """The command, push and pull buses. Scratch, CAP and the hash unit share their clock."""

    clusters: int = _field(
        2, 1, 4, "clusters", "documented", "each has its own command and S buses", power_of_two=True
    )
    clock_divider: int = _field(2, 1, 256, "ME cycles", "documented", "length of a bus cycle")
    commands_per_cycle: int = _field(
        1, 1, 16, "commands", "assumed", "granted by one arbiter",
        Plausible(1, 2, "one bus carries one command, but may be clocked on both edges"))
    command_cycles: int = _field(
        1, 1, 16, "bus cycles", "assumed", "for which a grant holds the bus",
        Plausible(1, 4, "the bus's width is not printed; a command may cross in up to four parts"))
    command_latency: int = _field(
        5, 1, LONG, "bus cycles", "fitted", "from grant to the target's queue",
        Plausible(2, 8, _ONE_STAGE))
    s_words_per_cycle: int = _field(1, 1, 256, "words", "documented", "width of each S push and pull bus")
    d_words_per_cycle: int = _field(1, 1, 256, "words", "documented", "width of the D push and pull bus")
    push_latency: int = _field(
        7, 1, LONG, "bus cycles", "fitted", "from the last word pushed to the signal",
        Plausible(2, 14, _ONE_STAGE))
    pull_latency: int = _field(
        8, 1, LONG, "bus cycles", "fitted", "from the last word pulled to the signal",
        Plausible(2, 12, _ONE_STAGE))
    s_push_queue_words: int = _field(
        32, 1, 65536, "words", "assumed", "waiting data that stops an S unit",
        Plausible(16, 128, "from one longest burst to the D bus's printed queue"))
    d_push_queue_words: int = _field(80, 1, 65536, "words", "documented", "waiting data that stops a channel")
    policy: Literal["round-robin", "fixed-priority", "oldest-first"] = _choice(
        "round-robin", "how every bus chooses among those who ask")


class Scratch(Section):
    """The scratchpad, and the CAP and hash unit that share its queue."""

    size_kb: int = _field(16, 1, 16384, "KB", "documented", "capacity")
    words_per_cycle: int = _field(1, 1, 256, "words", "documented", "read or written in a bus cycle")
    latency: int = _field(
        35, 0, LONG, "bus cycles", "fitted", "from the array to the push bus",
        Plausible(23, 43, _THE_REST))
    pull_delay: int = _field(
        5, 0, LONG, "bus cycles", "fitted", "from a write's arrival to its pull",
        Plausible(0, 14, _THE_REST))
    queue_depth: int = _field(
        24, 1, DEEP, "commands", "assumed", "per cluster, with those on their way",
        Plausible(6, 48, _UNPRINTED_DEPTH))
    ring_status_latency: int = _field(
        8, 1, LONG, "bus cycles", "assumed", "lag of a ring's status input",
        Plausible(2, 16, "a wire across the chip; at most what a command and its push take"))
    ring_full_percent: int = _field(
        75, 1, 100, "percent", "assumed", "level at which a ring reports full",
        Plausible(50, 90, "it must leave room for the puts that are under way"))
    cap_latency: int = _field(
        10, 0, LONG, "bus cycles", "assumed", "from CAP to the push bus",
        Plausible(3, 35, "from a register read to as long as scratch takes"))
    hash_latency: int = _field(
        35, 0, LONG, "bus cycles", "assumed", "from the hash array to the push bus",
        Plausible(10, 70, "the array's cycles are printed, but not the path; up to twice scratch's"))


class Sram(Section):
    """The QDR SRAM channels."""

    channels: int = _field(
        4, 1, 8, "channels", "documented", "picked by address bits 31:30, or 31:29 with more than four")
    channel_mb: int = _field(64, 1, 1024, "MB", "documented", "capacity of one channel")
    clock_mhz: int = _field(200, 1, 100_000, "MHz", "documented", "SRAM clock")
    words_per_clock: int = _field(1, 1, 256, "words", "documented", "read, and as many written")
    latency: int = _field(
        13, 0, LONG, "SRAM clocks", "fitted", "from the read port to the push bus",
        Plausible(9, 16, _THE_REST))
    pull_delay: int = _field(
        11, 0, LONG, "bus cycles", "fitted", "from a write's arrival to its pull",
        Plausible(2, 20, _THE_REST))
    queue_depth: int = _field(
        12, 1, DEEP, "commands", "assumed", "per channel and cluster",
        Plausible(3, 24, _UNPRINTED_DEPTH))

    @property
    def channel_shift(self) -> int:
        """Channel n starts at address n << this."""
        return 30 if self.channels <= 4 else 29

    @model_validator(mode="after")
    def _check_channels_fit(self) -> Self:
        if self.channel_mb << 20 > 1 << self.channel_shift:
            raise ValueError(f"channel_mb must be at most 512 with over four channels, not {self.channel_mb}")
        return self


class Dram(Section):
    """The RDRAM channels."""

    channels: int = _field(3, 1, 8, "channels", "documented", "interleaved")
    size_mb: int = _field(2048, 1, 4096, "MB", "documented", "capacity of all channels")
    clock_mhz: int = _field(400, 1, 100_000, "MHz", "documented", "Rambus clock")
    bytes_per_clock: int = _field(4, 1, 1024, "bytes", "documented", "width of one channel")
    min_access_bytes: int = _field(
        16, 8, 128, "bytes", "documented", "shorter accesses cost as much", power_of_two=True
    )
    interleave_bytes: int = _field(
        128, 128, 65536, "bytes", "documented", "block dealt to each channel", power_of_two=True
    )
    banks: int = _field(4, 1, 32, "banks", "documented", "per channel; blocks go to them in turn")
    latency: int = _field(
        71, 0, LONG, "Rambus clocks", "fitted", "from the channel to the push bus",
        Plausible(64, 76, _THE_REST))
    bank_recovery: int = _field(
        24, 0, LONG, "Rambus clocks", "assumed", "a bank's rest after an access",
        Plausible(6, 48, "a row cycle takes about 28 clocks, which the controller may hide or add to"))
    turnaround: int = _field(
        4, 0, LONG, "Rambus clocks", "assumed", "lost between a read and a write",
        Plausible(1, 12, "from the wire's round trip to a whole access, with its write recovery"))
    turnaround_skips: int = _field(2, 0, 64, "times", "documented", "a bank is passed over to avoid one")
    pull_delay: int = _field(
        10, 0, LONG, "bus cycles", "fitted", "from a write's arrival to its pull",
        Plausible(1, 19, _THE_REST))
    queue_depth: int = _field(
        8, 1, DEEP, "commands", "assumed", "inlet FIFO, per channel and cluster",
        Plausible(2, 16, _UNPRINTED_DEPTH))
    bank_queue_depth: int = _field(
        4, 1, DEEP, "commands", "assumed", "each bank's FIFO",
        Plausible(1, 8, _UNPRINTED_DEPTH))


class Extensions(Section):
    """Cryptographic instructions that the real chip lacks. One of latency n holds up its ME for n cycles."""

    rotate: bool = _switch(False, "rol and ror, by a register")
    rotate_xor: bool = _switch(False, "rolx and rorx")
    mulmod: bool = _switch(False, "multiply modulo 65537")
    sbox: bool = _switch(False, "sbox and sbox_sync, on local memory")
    sbox_cache: bool = _switch(False, "sbox on other tiers too, through a cache")
    xbox: bool = _switch(False, "gather six bits")
    stock_rotates: bool = _switch(True, "the chip's own rotates, and dbl_shf")
    rotate_latency: int = _field(
        1, 1, 64, "ME cycles", "assumed", "of rol and ror",
        Plausible(1, 2, _LIKE_LOGIC))
    rotate_xor_latency: int = _field(
        1, 1, 64, "ME cycles", "assumed", "of rolx and rorx",
        Plausible(1, 2, _LIKE_LOGIC))
    mulmod_latency: int = _field(
        4, 1, 64, "ME cycles", "assumed", "of mulmod",
        Plausible(2, 8, "no such hardware was built; half to twice the stock 16-bit multiply"))
    sbox_latency: int = _field(
        2, 1, 64, "ME cycles", "assumed", "of sbox on local memory",
        Plausible(1, 5, "no such hardware was built; at most what a look-up takes without it"))
    sbox_cache_latency: int = _field(
        1, 1, 64, "ME cycles", "assumed", "of sbox that hits the cache",
        Plausible(1, 3, "no such hardware was built; a small cache, with or without stages for its tags"))
    xbox_latency: int = _field(
        1, 1, 64, "ME cycles", "assumed", "of xbox",
        Plausible(1, 2, _LIKE_LOGIC))
    sbox_cache_tables: int = _field(
        4, 1, 64, "tables", "assumed", "of 1 KB each, in each ME's cache",
        Plausible(2, 8, "no such hardware was built; half to twice a cipher's usual four tables"))


class Msf(Section):
    """The media interface, with RBUF and TBUF, and the Ethernet MAC that it is wired to."""

    mode: Literal["spi4", "pos-phy"] = _choice(
        "spi4", "the IXP2800's status and freelist words, or the IXP2400's")
    line_mbps: int = _field(10_000, 1, 400_000, "Mbit/s", "documented", "of the wire, each way")
    interface_mbps: int = _field(
        12_800, 1, 400_000, "Mbit/s", "assumed", "between the MAC and the buffers, each way",
        Plausible(11_200, 16_000, "16 bits on both edges of a recalled 350 to 500 MHz"))
    rx_fifo_bytes: int = _field(
        32_768, 64, 1 << 24, "bytes", "assumed", "the MAC drops a frame that does not fit",
        Plausible(16_384, 131_072, _ON_THE_BOARD))
    tx_fifo_bytes: int = _field(
        4096, 1, 1 << 24, "bytes", "assumed", "whole frames waiting for the wire that stop TBUF",
        Plausible(2048, 16_384, _ON_THE_BOARD))
    words_per_cycle: int = _field(1, 1, 256, "words", "documented", "read in a bus cycle, and written")
    latency: int = _field(
        45, 0, LONG, "bus cycles", "assumed", "from the read port to the push bus",
        Plausible(20, 70, "a read is recalled to take about 120 ME cycles"))
    pull_delay: int = _field(
        9, 0, LONG, "bus cycles", "assumed", "from a write's arrival to its pull",
        Plausible(2, 20, "a write is recalled to take about 48 ME cycles"))
    queue_depth: int = _field(
        16, 1, DEEP, "commands", "assumed", "per cluster, with those on their way",
        Plausible(4, 32, _UNPRINTED_DEPTH))


class Crypto(Section):
    """Shared units for AES, 3DES and SHA-1, after the IXP2850's. None of their timing was printed."""

    units: int = _field(0, 0, MOST_CRYPTO_UNITS, "units", "documented", "in each scope; the IXP2850 has two")
    scope: Literal["chip", "cluster", "me"] = _choice("chip", "what has units of its own")
    slots: int = _field(
        6, 1, 128, "slots", "assumed", "in a unit, each with a key, an IV and a hash",
        Plausible(6, 12, "recalled as six; programs count on those, so no fewer are tried"))
    clock_mhz: int = _field(
        700, 1, 100_000, "MHz", "assumed", "of the cores",
        Plausible(350, 1400, _RECALLED))
    aes_cores: int = _field(
        1, 1, 128, "cores", "assumed", "in a unit",
        Plausible(1, 2, _RECALLED))
    des_cores: int = _field(
        2, 1, 128, "cores", "assumed", "in a unit, for 3DES",
        Plausible(1, 4, _RECALLED))
    sha_cores: int = _field(
        2, 1, 128, "cores", "assumed", "in a unit, for SHA-1",
        Plausible(1, 4, _RECALLED))
    aes_cycles: int = _field(
        12, 1, LONG, "core clocks", "assumed", "a block under a 128-bit key; longer keys add 2 or 4",
        Plausible(6, 24, _FITS_THE_CLAIM))
    des_cycles: int = _field(
        16, 1, LONG, "core clocks", "assumed", "a block of 3DES",
        Plausible(8, 32, _FITS_THE_CLAIM))
    sha_cycles: int = _field(
        88, 1, LONG, "core clocks", "assumed", "a block of SHA-1",
        Plausible(44, 176, _FITS_THE_CLAIM))
    key_cycles: int = _field(
        16, 0, LONG, "core clocks", "assumed", "for which a new key holds its slot",
        Plausible(4, 64, "not printed; from storing the key to expanding it a word at a time"))
    latency: int = _field(
        20, 0, LONG, "bus cycles", "assumed", "from a core to the push bus",
        Plausible(5, 45, "not printed; from a register read to as long as the media interface takes"))
    pull_delay: int = _field(
        9, 0, LONG, "bus cycles", "assumed", "from a command's arrival to its pull",
        Plausible(2, 20, "not printed; the range of the other targets"))
    queue_depth: int = _field(
        16, 1, DEEP, "commands", "assumed", "per unit and cluster",
        Plausible(4, 32, _UNPRINTED_DEPTH))


class Energy(Section):
    """What each thing that is counted costs. These change no cycle, and give only an estimate."""

    me_busy_pj: int = _field(
        750, 0, LONG, "pJ", "assumed", "an ME's cycle that executes or aborts",
        Plausible(400, 1200, "16 busy MEs take a third of a recalled 25 W, or all of it"))
    me_waiting_pj: int = _field(
        250, 0, LONG, "pJ", "assumed", "any other cycle of an ME, in use or not",
        Plausible(50, 400, "not known; from a stopped clock to the least that a busy cycle may cost"))
    command_pj: int = _field(
        120, 0, LONG, "pJ", "assumed", "a command on its bus",
        Plausible(40, 400, "some 64 wires of 3 to 30 mm, at 1.3 V"))
    bus_word_pj: int = _field(
        60, 0, LONG, "pJ", "assumed", "a word on a push or pull bus",
        Plausible(20, 200, "32 wires of 3 to 30 mm, at 1.3 V"))
    buffer_word_pj: int = _field(
        50, 0, LONG, "pJ", "assumed", "a word of scratch, RBUF or TBUF",
        Plausible(20, 200, "not known; a small array on the chip costs about as much as a bus"))
    sram_word_pj: int = _field(
        600, 0, LONG, "pJ", "assumed", "a word of SRAM",
        Plausible(300, 1500, "a data sheet's maximum is 600, without the pins' drivers"))
    dram_byte_pj: int = _field(
        580, 0, LONG, "pJ", "assumed", "a byte on an RDRAM channel",
        Plausible(300, 1200, "a data sheet's maximum is about 580, without the pins' drivers"))
    crypto_cycle_pj: int = _field(
        400, 0, LONG, "pJ", "assumed", "a clock of a busy crypto core",
        Plausible(100, 1000, "the ten cores of the IXP2850 are recalled to add some 2 W"))
    sram_channel_mw: int = _field(
        400, 0, LONG, "mW", "assumed", "an SRAM channel, busy or not",
        Plausible(300, 1600, "one to four devices, at a data sheet's 400 each"))
    dram_channel_mw: int = _field(
        1000, 0, LONG, "mW", "assumed", "an RDRAM channel, busy or not",
        Plausible(190, 4600, "1 to 16 devices, at a data sheet's 190 to 290 each"))
    crypto_unit_mw: int = _field(
        250, 0, LONG, "mW", "assumed", "a crypto unit, busy or not",
        Plausible(50, 600, "not known; a small part to most of the watt that each unit adds"))
    rest_mw: int = _field(
        6000, 0, LONG, "mW", "assumed", "the XScale core, clocks and pins",
        Plausible(3000, 10000, "what the MEs leave of a recalled 21 to 26 W"))
# fmt: on


class Machine(Section):
    """A whole chip."""

    name: str = "ixp2800"
    me: Microengine = Field(default_factory=Microengine)
    links: Links = Field(default_factory=Links)
    bus: Bus = Field(default_factory=Bus)
    scratch: Scratch = Field(default_factory=Scratch)
    sram: Sram = Field(default_factory=Sram)
    dram: Dram = Field(default_factory=Dram)
    extensions: Extensions = Field(default_factory=Extensions)
    msf: Msf = Field(default_factory=Msf)
    crypto: Crypto = Field(default_factory=Crypto)
    energy: Energy = Field(default_factory=Energy)

    @property
    def crypto_units(self) -> int:
        """On the whole chip."""
        return self.crypto.units * {"chip": 1, "cluster": self.bus.clusters, "me": 16}[self.crypto.scope]

    @model_validator(mode="after")
    def _check_crypto_units(self) -> Self:
        if self.crypto_units > MOST_CRYPTO_UNITS:
            most = MOST_CRYPTO_UNITS * self.crypto.units // self.crypto_units
            raise ValueError(
                f"crypto.units of {self.crypto.units} for each {self.crypto.scope} "
                f"makes {self.crypto_units}, and a chip has at most {MOST_CRYPTO_UNITS}; "
                f"add --set crypto.units={most}"
            )
        return self
