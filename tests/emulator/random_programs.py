"""Seeded random jobs, as raw words: MEs and threads that race on registers, memory and signals."""

import random
from dataclasses import replace
from itertools import accumulate

from npemu.emulator import Frame, Job, Load, Media, Program, Region
from npemu.machine import Machine, load_machine

NOP, KILL = 0xF0000C0300, 0xE000010000
ALU_OPS = [0, 1, 3, 4, 5, 6, 8, 9, 11, 12, 13, 14, 15, 16, 17, 19, 20, 21, 23, 24, 25, 27, 31]
CSRS = [
    *(0x010, 0x014, 0x020, 0x048, 0x04C, 0x070, 0x074, 0x080, 0x084, 0x0C0, 0x0F4),
    *(0x100, 0x104, 0x108, 0x140, 0x144, 0x148, 0x058, 0x05C, 0x07C),
]
EXTENSIONS = {
    f"extensions.{name}": True for name in ("rotate", "rotate_xor", "mulmod", "sbox", "sbox_cache", "xbox")
}
EXTENDED = load_machine("ixp2800", EXTENSIONS)
REGIONS = [(name, tier) for name in ("input", "table") for tier in ("scratch", "sram", "dram")]
SETTINGS = {
    "extensions.sbox_cache_tables": [1],
    "extensions.rotate_latency": [3],
    "extensions.sbox_latency": [1],
    "me.command_fifo_depth": [1, 2, 8],
    "me.command_delay": [1, 5],
    "me.swap_penalty": [0, 5],
    "me.csr_delay": [0, 1, 6],
    "me.flag_branch_penalty": [0, 1],
    "me.local_memory_words": [16384],
    "links.nn_latency": [1, 30],
    "links.neighbor_signal_latency": [1, 40],
    "links.same_me_signal_latency": [1],
    "links.nn_full_level": [3],
    "bus.clusters": [1, 4],
    "bus.clock_divider": [1, 3],
    "bus.commands_per_cycle": [3],
    "bus.command_cycles": [3],
    "bus.command_latency": [1, 20],
    "bus.push_latency": [1],
    "bus.pull_latency": [1],
    "bus.s_words_per_cycle": [3],
    "bus.s_push_queue_words": [1],
    "bus.d_push_queue_words": [2],
    "scratch.latency": [0],
    "scratch.pull_delay": [0],
    "scratch.queue_depth": [1, 3],
    "scratch.words_per_cycle": [4],
    "scratch.ring_status_latency": [1],
    "scratch.ring_full_percent": [5],
    "sram.clock_mhz": [233, 3000],
    "sram.words_per_clock": [3],
    "sram.latency": [0, 400],
    "sram.queue_depth": [1],
    "dram.clock_mhz": [533, 9000],
    "dram.channels": [1, 2],
    "dram.bytes_per_clock": [3],
    "dram.banks": [3],
    "dram.pull_delay": [0],
    "dram.bank_recovery": [0],
    "dram.queue_depth": [1],
    "dram.bank_queue_depth": [1],
}
POLICIES = ["round-robin", "fixed-priority", "oldest-first"]
UNIT_SETTINGS = {
    "sram.channels": [8],
    "msf.mode": ["pos-phy"],
    "msf.line_mbps": [900, 400_000],
    "msf.interface_mbps": [2000, 400_000],
    "msf.rx_fifo_bytes": [150],
    "msf.tx_fifo_bytes": [1],
    "msf.words_per_cycle": [3],
    "msf.latency": [0],
    "msf.pull_delay": [0],
    "msf.queue_depth": [1],
    "crypto.scope": ["cluster", "me"],
    "crypto.clock_mhz": [333, 50_000],
    "crypto.aes_cores": [3],
    "crypto.sha_cores": [1],
    "crypto.key_cycles": [0],
    "crypto.latency": [0],
    "crypto.pull_delay": [0],
    "crypto.queue_depth": [1],
}


class Dice(random.Random):
    """Three times as quick to choose, for a bias of one part in 2**53."""

    def choice(self, items):
        return items[int(self.random() * len(items))]

    def below(self, limit):
        return int(self.random() * limit)


def restricted_immediate(value):
    return 0x20 | value & 0x1F | (value >> 5 & 3) << 6


def alu(op, dest, sources):
    return 0b101 << 37 | op << 31 | dest << 20 | sources


def immed(register, value, bank_b=False):
    low = 0x300 + (value & 0xFF)
    return 0b11110 << 35 | value >> 8 << 20 | (register << 10 | low if bank_b else low << 10 | register)


def write_csr(address, source):
    return 0b1111110 << 33 | address // 4 << 22 | 1 << 21 | 0x300 << 10 | source


class Loop(list):
    """Words of which the one at `branch` goes back to the second."""

    def __init__(self, words, branch):
        super().__init__(words)
        self.branch = branch


class Call(list):
    """Words of which the first loads the address of their end."""


class Writer:
    """Each maker in `program` returns a few words, with legal addresses but nothing else in order."""

    def __init__(self, rng, contexts, features):
        self.rng, self.features = rng, features
        self.registers = [0, 1, 2, 3] + ([16, 17] if contexts == 4 else [])

    def operand(self, written=False):
        n = self.rng.choice(self.registers)
        plain = [n, n, n, 0x300 + self.rng.below(256), 0x180 + n, 0x1C0 + n, 0x200 + n % 16, 0x220]
        rare = [0x080 + 17 * (n % 4), 0x140, 0x142, 0x104, 0x280 + n, 0x243, 0x243 if written else 0x241]
        return self.rng.choice(plain if self.rng.random() < 0.85 else rare)

    def narrow_operand(self):
        n = self.rng.choice(self.registers)
        return self.rng.choice(
            [n, n, n, 0x80 + n, 0xC0 + n, 0x50 + n % 8, restricted_immediate(self.rng.below(128))]
        )

    def wide_sources(self):
        return self.operand() << 10 | self.operand()

    def narrow_sources(self):
        """With the amount of a shift."""
        bits = self.rng.getrandbits
        amount = bits(1) * bits(5)
        return amount << 28 | bits(2) << 18 | self.narrow_operand() << 10 | self.narrow_operand()

    def data(self):
        rng, bits = self.rng, self.rng.getrandbits
        match rng.below(6):
            case 0:
                op = rng.choice(ALU_OPS)
                sources = 0x300 << 10 | self.operand() if op == 23 else bits(1) << 30 | self.wide_sources()
                return alu(op, self.operand(True), sources) | bits(1) << 36
            case 1:
                usual = (rng.below(6), rng.below(3))
                op, kind = rng.choice([usual] * 4 + [(0, 3), (6, 1), (7, 1), (7, 2)])
                fields = op << 33 | self.narrow_operand() << 20 | self.narrow_sources() | kind << 8
                return 0b100 << 37 | bits(1) << 36 | fields
            case 2:
                fields = bits(1) << 34 | bits(4) << 24 | bits(1) << 20 | rng.below(3) << 8
                return 0b11000 << 35 | fields | self.narrow_sources()
            case 3:
                fields = bits(2) << 33 | rng.below(3) << 29 | bits(8) << 20 | (0x300 + bits(8)) << 10
                return 0b11110 << 35 | fields | self.operand(True)
            case 4:
                return 0b1111100 << 33 | bits(2) << 31 | bits(2) << 20 | self.wide_sources()
        return 0b1111100 << 33 | 3 << 31 | rng.choice([4, 5]) << 20 | 0x300 << 10 | self.operand(True)

    def some_data(self, count):
        return [self.data() for _ in range(count)]

    def compute(self):
        return self.some_data(self.rng.choice([1, 3, 30]))

    def extension(self):
        """Sometimes in a defer slot."""
        rng, bits = self.rng, self.rng.getrandbits
        dest = self.narrow_operand() << 20
        table = restricted_immediate(bits(1))
        word = rng.choice(
            [
                0b101 << 37
                | rng.choice([2, 10, 22, 26, 28]) << 31
                | self.operand(True) << 20
                | self.operand() << 10
                | self.operand(),
                0b11000 << 35 | bits(5) << 28 | self.narrow_operand() << 10 | 3 << 8 | self.narrow_operand(),
                0b1111101 << 33
                | bits(5) << 28
                | dest
                | self.narrow_operand() << 10
                | rng.choice([0, 0, 0, 1, 2]) << 8
                | table,
            ]
        )
        return rng.choice([[word], [word], [0xE000100001, word]])

    def pointer(self):
        address = 0x300 + self.rng.randrange(64, 256)
        write = (
            0b1111110 << 33 | self.rng.choice([0x064, 0x06C]) // 4 << 22 | 1 << 21 | address << 10 | address
        )
        step = 0b101 << 37 | 1 << 31 | self.rng.choice([0x210, 0x211, 0x230]) << 20 | 0x301 << 10 | 0x210
        return [write, *self.some_data(self.rng.below(5)), *[step] * self.rng.below(2)]

    def csr(self):
        csr = self.rng.choice(CSRS)
        if self.rng.random() < 0.4:
            return [
                0b1111110 << 33 | csr // 4 << 22 | 0x300 << 10,
                0b11110 << 35 | 0x300 << 10 | self.rng.below(4),
            ]
        return [write_csr(csr, self.operand())]

    def flags_off_and_on(self):
        return [write_csr(0x01C, 0x300), *self.compute(), *self.set_address(1 << 13), write_csr(0x01C, 5)]

    def set_address(self, value):
        """Into register A5, which nothing else writes."""
        low = 0b11110 << 35 | (value >> 8 & 0xFF) << 20 | (0x300 + (value & 0xFF)) << 10 | 5
        high = (
            0b11110 << 35 | 2 << 33 | 2 << 29 | (value >> 24) << 20 | (0x300 + (value >> 16 & 0xFF)) << 10 | 5
        )
        return [low, high]

    def command(self, opcode, token=0, count=None, fields=None, signals_itself=True):
        rng = self.rng
        signal = rng.choice([0, 2, 4, 6])
        swap = rng.choice([0, 1, 2, 3, 3, 3]) if signal and signals_itself else 3
        count = rng.choice([0, 0, 1, 7]) if count is None else count
        fields = restricted_immediate(0) << 10 | 5 if fields is None else fields
        xfer = rng.choice([0, 1, 2, 16, 17])
        word = opcode << 32 | signal << 28 | count << 25 | xfer << 20 | token << 18 | swap << 8 | fields
        return [word, *self.some_data(swap % 3)]

    def memory(self):
        rng = self.rng
        opcode = rng.choice(
            [0x00, 0x01, 0x10, 0x11, 0x28, 0x29] * 3 + [0x02, 0x03, 0x05, 0x07, 0x12, 0x15, 0x16, 0x17]
        )
        address = rng.choice([0, 4, 16, 120, 384]) | (rng.below(2) << 30 if opcode < 0x10 else 0)
        words = self.command(opcode, token=1)
        if rng.random() < 0.9:
            return self.set_address(address) + words
        override = (
            0b100 << 37 | 11 << 28 | 0x20 << 20 | restricted_immediate(16 + rng.below(16)) << 10 | 2 << 8
        )
        if "redirect" in self.features and opcode == 0x10:
            override = 0b11110 << 35 | 2 << 33 | (0x80 | rng.below(3) << 2) << 20 | 0x300 << 10 | 0x300
            words = self.command(opcode, signals_itself=False)
        return [*self.set_address(address), override, words[0] | 1 << 38, *words[1:]]

    def ring_or_hash(self):
        if self.rng.random() < 0.2:
            return self.command(0x36, token=self.rng.below(3), count=self.rng.randint(1, 3))
        return self.set_address(4 * self.rng.below(2)) + self.command(self.rng.choice([0x19, 0x1A]))

    def cap(self):
        rng = self.rng
        me = rng.choice([0, 1, 2, 0x10])
        if "reflector" not in self.features or rng.random() < 0.3:
            address, data = rng.choice(
                [
                    (0x4B10, 3 << 4 | 4),
                    (0x4B00, me << 7 | rng.below(8) << 4 | 2),
                    (0x4A04, rng.choice([0, 0x80])),
                ]
            )
            return [0x33 << 32 | data << 18 | address >> 8 << 10 | 3 << 8 | address & 0xFF]
        token = rng.below(3)
        address = (
            0x8000 | me << 10 | rng.getrandbits(1) << 9 | rng.choice([0, 1, 18]) << 2 | rng.getrandbits(1)
        )
        if "computed" not in self.features:
            fields = address >> 8 << 10 | address & 0xFF
            return self.command(rng.choice([0x30, 0x31]), token, fields=fields, signals_itself=token != 1)
        address = rng.choice([address, 0x18000 | me << 10 | rng.choice([*CSRS, 0x044])])
        return self.set_address(address) + self.command(
            rng.choice([0x3E, 0x3F]), token, 0, signals_itself=token != 1
        )

    def indirect(self, word, address, command):
        """The word waits in register A11, and so is not a constant that the emulator can see."""
        keep, fetch = alu(20, 11, 0x300 << 10 | 5), alu(20, 0x300, 0x300 << 10 | 11)
        return [
            *self.set_address(word),
            keep,
            *self.set_address(address),
            fetch,
            command[0] | 1 << 38,
            *command[1:],
        ]

    def masked_indirect(self):
        """An indirect_ref word of which only the last instruction shows that it names no ME."""
        last = self.rng.choice(
            [alu(8, 0x300, 0x30F << 10 | 1), 0b100 << 37 | 28 << 28 | 0x20 << 20 | 1 << 10 | 1 << 8]
        )
        words = self.command(0x10, signals_itself=False)
        return [*self.set_address(16), last, words[0] | 1 << 38]

    def receive(self):
        rng = self.rng
        enrolment = (
            rng.choice([2, 4, 6]) << 12 | rng.below(2) << 7 | rng.below(4) << 4 | rng.choice([0, 1, 2, 15])
        )
        csr, data = rng.choice(
            [(0x30, enrolment)] * 4
            + [(0x44, 2 * rng.below(4))] * 2
            + [(0x50, rng.choice([0, 1, 90])), (0, 4)]
        )
        return self.set_address(data << 16 | csr) + self.command(0x3D, 1, signals_itself=False)

    def buffers(self):
        rng = self.rng
        address = 0x2000 + 8 * rng.below(40)
        if rng.random() < 0.5:
            word = rng.getrandbits(5) << 21 | address << 5 | 16 | rng.choice([0, 0, 9])
            return self.indirect(word, rng.choice([0, 16, 120]), self.command(rng.choice([0x2A, 0x2B])))
        opcode, address = rng.choice([(0x3C, address), (0x3D, address), (0x3C, 0x60)])
        return self.set_address(address) + self.command(opcode, rng.choice([0, 2]))

    def transmit(self):
        """Its registers are its own, so that no race makes a control word that is a fault."""
        rng = self.rng
        flags = rng.choice([3, 3, 3, 2, 1, 0, 7, 8]) << 8 | rng.below(2)
        control = rng.choice([1, 16, 33]) << 24 | rng.choice([0, 0x48]) << 16 | flags
        fill = alu(20, 0x18E, 0x300 << 10 | 5)
        write = self.command(0x3D, count=1)
        write[0] = write[0] & ~(31 << 20) | 14 << 20
        return [*self.set_address(control), fill, *self.set_address(0x1800 + 8 * rng.below(4)), *write]

    def crypto(self):
        """A key first, and a hash state that is whole, so that most commands are carried out."""
        rng = self.rng
        slot, operation = rng.below(3) << 8, rng.choice([1, 2, 3, 3, 3, 4, 5, 6, 7])
        count = {1: 1, 2: 0, 3: rng.choice([1, 7]), 4: rng.below(8)}.get(operation, 2)
        words = self.command(0x20 + operation, count=count)
        if operation in (5, 7):
            words = [immed(0x18D, 64), words[0] & ~(31 << 20) | 8 << 20, *words[1:]]
        key = self.set_address(slot | rng.below(2)) + self.command(0x20, count=2)
        return key + self.set_address(slot | rng.getrandbits(4)) + words

    def branch(self):
        """The target is filled in later."""
        condition = self.rng.choice([*range(12), 16, 17, 18, 19, 18, 19, 20, 21, 20, 21])
        number = self.rng.choice([2, 4, 6]) if condition in (18, 19) else self.rng.below(4)
        defer = self.rng.below(3)
        return [0b11011 << 35 | defer << 20 | number << 14 | condition, *self.some_data(defer)]

    def swap(self):
        defer = self.rng.below(3)
        return [
            0b11100 << 35 | defer << 20 | self.rng.choice([1, 1, 1, 1, 0x10055, 0x100FC]),
            *self.some_data(defer),
        ]

    def prologue(self):
        return [self.pointer()[0] & ~(1 << 23), NOP, NOP, NOP]

    def makers(self):
        makers = [self.compute] * 4 + [self.memory] * 4 + [self.branch, self.swap, self.csr] * 2
        makers += [self.pointer, self.ring_or_hash, self.cap, self.cap]
        makers += [self.receive, self.receive, self.buffers, self.transmit] * 2 * ("media" in self.features)
        makers += [self.crypto] * 4 * ("crypto" in self.features) + [self.masked_indirect]
        return makers + [self.extension] * 3 * ("extensions" in self.features)

    def program(self):
        makers = self.makers()
        pieces = [self.prologue()]
        pieces += [self.rng.choice(makers)() for _ in range(self.rng.randint(10, 50))]
        if self.rng.random() < 0.2:
            pieces.insert(self.rng.below(len(pieces)), self.flags_off_and_on())
        pieces.append(self.rng.choice([[KILL], [0xE000000001, 0b11011 << 35 | 24]]))
        starts = [0, *accumulate(map(len, pieces[:-1]))]
        for index, piece in enumerate(pieces[:-1]):
            if isinstance(piece, Loop):
                piece[piece.branch] |= starts[index] + 1 << 22
            elif isinstance(piece, Call):
                piece[0] = immed(10, starts[index + 1])
            elif piece[0] >> 35 == 0b11011:
                piece[0] |= self.rng.choice(starts[index + 1 : index + 4]) << 22
        return tuple(word for piece in pieces for word in piece)


class StretchWriter(Writer):
    """Long straight runs of what the fast path resolves, fuses or assumes, with little to break them up.

    A6 and A7 are for pointers, A9 and B9 keep them in range, A8 counts a loop's turns, and A10 is for jumps.
    """

    def __init__(self, rng, contexts, features):
        super().__init__(rng, contexts, features)
        self.share_of_local = rng.choice([0.1, 0.4])
        self.share_of_neighbor = 0.15 * ("neighbors" in features)
        self.pointer_bits = rng.choice([0x1C0, 0x1C0, 0x1FC, 0x1FF])
        self.last = 0

    def operand(self, written=False):
        rng = self.rng
        n, luck = rng.choice(self.registers), rng.random()
        if luck < self.share_of_local:
            return 0x200 | rng.getrandbits(1) << 5 | rng.choice([0, 0, 0, 1, 2, 15, 0x10, 0x10, 0x11])
        if luck < self.share_of_local + self.share_of_neighbor and not (written and rng.random() < 0.8):
            return 0x280 + n
        if written:
            self.last = n
            return rng.choice([n] * 9 + [0x080 + 16 * rng.below(2) + n % 4])
        return rng.choice([n, n, self.last, self.last, 0x080 + 17 * (n % 4), 0x300 + rng.below(256)])

    def narrow_operand(self):
        if self.rng.random() < self.share_of_local:
            return 0x50 | self.rng.getrandbits(1) << 3 | self.rng.choice([0, 0, 1, 7])
        return self.rng.choice([self.last, self.last, self.rng.choice(self.registers)])

    def data(self):
        """Mostly the few everyday instructions, so that each pair of them turns up."""
        rng, bits = self.rng, self.rng.getrandbits
        luck = rng.random()
        if luck < 0.15:
            return super().data()
        if luck < 0.6:
            sources = bits(1) << 30 | self.wide_sources()
            return alu(rng.choice([0, 1, 1, 8, 20, 21, 24, 24]), self.operand(True), sources) | bits(1) << 36
        sources = bits(1) << 19 | self.narrow_operand() << 10 | self.narrow_operand()
        dest = self.narrow_operand()
        shift = rng.choice([0, 0, 2, 5]) << 33 | rng.randint(1, 31) << 28 | rng.below(3) << 8
        self.last = dest if dest < 0x50 else self.last
        return 0b100 << 37 | bits(1) << 36 | shift | dest << 20 | sources

    def pointer(self):
        """Writes in a pipeline, from registers that may change before the writes land."""
        rng, words = self.rng, []
        for _ in range(rng.choice([1, 2, 4, 9])):
            register = rng.choice([6, 7])
            if rng.random() < 0.6:
                words += self.new_pointer(register)
            words += [write_csr(rng.choice([0x064, 0x064, 0x06C]), register)]
            words += self.some_data(rng.choice([0, 0, 0, 1, 4]))
        return words

    def new_pointer(self, register):
        """Far enough above 0 that stepping down seldom leaves local memory."""
        source = self.rng.choice(self.registers) << 10
        return [alu(8, register, source | 9), alu(1, register, 9 << 10 | register)]

    def loop(self):
        rng = self.rng
        body = rng.choice([self.compute, self.pointer, self.pointer])()
        slots = [rng.choice([self.data(), write_csr(0x064, 6)]) for _ in range(rng.below(4))]
        count_down = alu(21, 8, 0x301 << 10 | 8)
        again = 0b11011 << 35 | len(slots) << 20 | 1
        return Loop([immed(8, rng.randint(1, 6)), *body, count_down, again, *slots], len(body) + 2)

    def call(self):
        """A jump over a few words, by a register."""
        slots, skipped = self.some_data(self.rng.below(4)), self.some_data(self.rng.below(3))
        jump = 0b11101 << 35 | len(slots) << 20 | 0x300 << 10 | 10
        return Call([immed(10, 0), jump, *slots, *skipped])

    def change_modes(self):
        """Global pointers, NN_MODE and the number of contexts: a stretch cannot take them for granted."""
        rng = self.rng
        four = len(self.registers) > 4 or rng.random() < 0.2
        enables = (
            four << 31
            | rng.getrandbits(1) << 20
            | rng.getrandbits(2) << 16
            | 0x1100
            | rng.getrandbits(8) << 8
        )
        return [*self.set_address(enables), write_csr(0x018, 5)]

    def prologue(self):
        constants = [immed(9, self.pointer_bits), immed(9, 0x300, bank_b=True)]
        pointers = [*self.new_pointer(6), *self.new_pointer(7), write_csr(0x064, 6), write_csr(0x06C, 7)]
        return [*constants, *pointers, *[NOP] * 6]

    def makers(self):
        makers = [self.compute] * 3 + [self.pointer] * 5 + [self.branch, self.swap, self.memory, self.call]
        makers += [self.change_modes] * ("modes" in self.features)
        makers += [self.receive, self.buffers] * ("media" in self.features)
        return makers + [self.loop] * 5 * ("loops" in self.features) + [self.rng.choice(super().makers())]


def machine_with(settings):
    """What load_machine() would give, in a fraction of the time."""
    sections = EXTENDED.model_dump()
    for name, value in settings.items():
        section, field = name.split(".")
        sections[section][field] = value
    return Machine.model_validate(sections)


def random_job(seed):
    """Every other seed writes for the fast path."""
    rng = Dice(seed)
    changed = rng.sample(sorted(SETTINGS), rng.choice([0, 3, 12]))
    writer = StretchWriter if seed % 2 else Writer
    if writer is StretchWriter and rng.random() < 0.3:
        changed.append("me.csr_delay")
    units = rng.choice([set(), set(), {"media"}, {"media"}, {"crypto"}, {"media", "crypto"}])
    settings = {name: rng.choice(SETTINGS[name]) for name in changed}
    settings |= {
        name: rng.choice(UNIT_SETTINGS[name]) for name in rng.sample(sorted(UNIT_SETTINGS), rng.below(9))
    }
    machine = machine_with(
        settings | {"bus.policy": rng.choice(POLICIES), "crypto.units": int("crypto" in units)}
    )
    features = rng.choice(
        [set(), set(), {"reflector"}, {"reflector"}, {"redirect"}, {"reflector", "computed"}]
    )
    features |= {name for name in ("extensions", "neighbors", "loops", "modes") if rng.random() < 0.5}
    features |= units
    programs = []
    loads = [Load(tier, 0, rng.randbytes(512)) for tier in ("scratch", "sram", "dram")]
    for me in rng.choice([[0, 1], [0, 1, 2, 8], [0, 1, 2, 3, 7, 8, 15]]):
        contexts = rng.choice([8, 8, 4])
        words = writer(rng, contexts, features).program()
        programs.append(Program(me, words, rng.randint(1, contexts), contexts, nn_self=rng.random() < 0.3))
        loads.append(Load("local", 0, rng.randbytes(2560), me))
        loads += [Load(space, 0, rng.randbytes(512), me) for space in ("gpr_a", "gpr_b", "nn", "s_out")]
    return Job(
        machine,
        tuple(programs),
        tuple(loads),
        tuple(Region(name, tier, rng.randrange(0, 400, 4), rng.choice([4, 200])) for name, tier in REGIONS),
        max_cycles=rng.randint(3000, 12000),
        strict=rng.random() < 0.05,
        media=random_media(rng) if "media" in units else None,
    )


def random_media(rng):
    times = accumulate(rng.choice([0, 30_000, 400_000]) for _ in range(rng.choice([0, 5, 40])))
    frames = (
        Frame(time, rng.randbytes(rng.choice([1, 61, 300])), rng.below(3), rng.random() < 0.1)
        for time in times
    )
    return Media(tuple(frames), rng.choice([None, (0, 1)]))


def garbage_job(seed):
    """A good job with a few bits flipped, or with words of pure noise."""
    rng = Dice(seed)
    job = random_job(seed)
    programs = []
    for program in job.programs:
        words = list(program.words)
        for _ in range(rng.choice([1, 4, 40])):
            place = rng.below(len(words))
            words[place] ^= rng.choice([1 << rng.below(40), rng.getrandbits(40)])
        programs.append(Program(program.me, tuple(words), program.threads, program.contexts, program.nn_self))
    return replace(job, programs=tuple(programs), strict=False)
