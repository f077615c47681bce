"""What commands do to memory and to transfer registers."""

import pytest
from rig import job_for, preset, run, unpack

from npemu.emulator import Session


@pytest.mark.parametrize(
    ("tier", "operation", "old", "operand", "new"),
    [
        *[
            (tier, *row)
            for tier in ("scratch", "sram")
            for row in [
                ("swap", 12, 10, 10),
                ("set", 12, 10, 14),
                ("clr", 12, 10, 4),
                ("add", 12, 10, 22),
                ("incr", 12, 0, 13),
                ("decr", 12, 0, 11),
                ("decr", 0, 0, 0),
            ]
        ],
        ("scratch", "sub", 12, 10, 2),
        ("scratch", "sub", 10, 12, 0),
        ("sram", "add", 12, -10, 2),
        ("sram", "add", 10, -12, 0),
    ],
)
def test_atomics(tier, operation, old, operand, new):
    if operation == "swap":
        plain = f"{tier}[swap, $x, address, 4], sig_done[pair]\nctx_arb[pair]"
    elif operation in ("incr", "decr"):
        plain = f"{tier}[{operation}, --, address, 4]"
    else:
        plain = f"{tier}[{operation}, $x, address, 4], ctx_swap[one]"
    tested = operation if operation == "swap" else f"test_and_{operation}"
    ran = run(
        f"""
        .reg address $x
        .sig one pair other
        immed[address, 64]
        immed[$x, {operand}]
        {plain}
        {tier}[{tested}, $x, address, 0], sig_done[other]
        ctx_arb[other]
        out($x)
        """,
        loads=[preset(tier, 64, old, old)],
        dumps=[(tier, 64, 2)],
        strict=True,
    )
    assert (ran.log, ran.dumps) == ([old], [[new, new]])


@pytest.mark.parametrize("tier", ["scratch", "sram"])
def test_atomics_from_every_thread_lose_no_update(tier):
    source = ".reg a $x\n.sig s\nimmed[a, 0]\nimmed[$x, 3]\n"
    source += f"{tier}[add, $x, a, 0], ctx_swap[s]\n{tier}[incr, --, a, 0]"
    assert run(dict.fromkeys(range(16), source), threads=8, dumps=[(tier, 0, 1)]).dumps == [[128 * 4]]


@pytest.mark.parametrize("tier", ["scratch", "sram", "dram"])
def test_a_read_after_a_writes_signal_sees_it_even_behind_a_backlog(tier):
    x = "$$" if tier == "dram" else "$"
    count = 4 if tier == "dram" else 8
    noise = f".reg a\n.reg volatile {x}x[8]\nimmed[a, 64]\n" + f"{tier}[write, {x}x[0], a, 0, {count}]\n" * 30
    checker = f"""
        .reg a {x}x[2]
        .sig s
        immed[a, 0]
        immed[{x}x[0], 99]
        immed[{x}x[1], 0]
        nops(60)
        {tier}[write, {x}x[0], a, 0, 1], sig_done[s]
        ctx_arb[s]
        {tier}[read, {x}x[0], a, 0, 1], sig_done[s]
        ctx_arb[s]
        out({x}x[0])
    """
    assert run({0: checker, 8: noise, 9: noise}).log == [99]


def test_an_access_across_two_rdram_channels_sends_a_signal_from_each():
    ran = run(
        """
        .reg a $$x[8]
        .sig s
        immed[a, 112]
        dram[read, $$x[0], a, 0, 4], sig_done[s]
        ctx_arb[s]
        #for N [0, 1, 2, 3, 4, 5, 6, 7]
            out($$x[N])
            alu[$$x[N], $$x[N], +, 10]
        #endloop
        dram[write, $$x[0], a, 8, 4], sig_done[s]
        ctx_arb[s]
        """,
        loads=[preset("dram", 112, *range(8))],
        dumps=[("dram", 112, 10)],
        strict=True,
    )
    assert (ran.log, ran.dumps) == ([*range(8)], [[0, 1, *range(10, 18)]])
    dram = ran.counters["memories"]["dram"]
    assert [channel["accesses"] for channel in dram["channels"]] == [2, 2, 0]
    assert (dram["reads"], dram["read_bytes"], dram["writes"], dram["write_bytes"]) == (1, 32, 1, 32)


def test_indirect_references_override_count_and_byte_mask():
    ran = run(
        """
        .reg a word $x[12] $y
        .sig s pair
        immed[a, 0]
        alu_shf[--, --, B, (16 + 11), <<21]
        sram[read, $x[0], a, 0, max_12], indirect_ref, ctx_swap[s]
        out($x[11])
        constant(word, 0xaabbccdd)
        alu[$y, --, B, word]
        constant(word, (1 << 20 | 0x9 << 12))
        alu[--, --, B, word]
        sram[write, $y, a, 4, 1], indirect_ref, ctx_swap[s]
        constant(word, (3 << 24 | 1 << 20 | 0xffe << 8))
        alu[--, --, B, word]
        sram[test_and_add, $y, a, 20], indirect_ref, sig_done[pair]
        ctx_arb[pair]
        out($y)
        """,
        loads=[preset("sram", 0, *range(100, 112))],
        dumps=[("sram", 4, 5)],
        strict=True,
    )
    assert (ran.log, ran.dumps) == ([111, 105], [[0xAA0000DD, 102, 103, 104, 103]])


def test_an_indirect_reference_can_deliver_to_another_thread():
    word = 1 << 31 | 0x11 << 26 | 1 << 4 | 37 << 5 | 1 << 3 | 2
    sender = f"""
        .reg a word $x
        .sig s
        .addr s 6
        br!=ctx[0, end#]
        immed[a, 0]
        constant(word, {word})
        alu[--, --, B, word]
        scratch[read, $x, a, 0, 1], indirect_ref, sig_done[s]
        end#:
    """
    receiver = ".reg $x\n.sig s\n.addr $x 5\n.addr s 6\n.set $x\n.set_sig s\n"
    receiver += "br!=ctx[2, end#]\nctx_arb[s]\nout($x)\nend#:"
    assert run({0: sender, 9: receiver}, threads=3, loads=[preset("scratch", 0, 42)]).logs[9] == [42]


def gf2_product(a, b, exponents):
    product = 0
    for place in range(b.bit_length()):
        product ^= a << place if b >> place & 1 else 0
    modulus = sum(1 << exponent for exponent in exponents)
    while product.bit_length() > exponents[0]:
        product ^= modulus << (product.bit_length() - 1 - exponents[0])
    return product


@pytest.mark.parametrize("exponents", [(48, 36, 25, 10, 0), (64, 54, 35, 17, 0), (128, 98, 69, 33, 0)])
def test_hash(exponents):
    size = exponents[0]
    words = 4 if size == 128 else 2
    multiplier, first, second = (pow(base, 200, 2**size) for base in (3, 5, 7))

    def split(value):
        return [value >> 32 * word & 0xFFFFFFFF for word in range(words)]

    body = f".reg r $m $x[{2 * words}]\n.sig s pair\n"
    for word, value in enumerate(split(multiplier)):
        body += f"constant(r, {value})\nalu[$m, --, B, r]\n"
        body += f"cap[write, $m, HASH_MULTIPLIER_{size}_{word}], ctx_swap[s]\n"
    for word, value in enumerate(split(first) + split(second)):
        body += f"constant(r, {value})\nalu[$x[{word}], --, B, r]\n"
    body += f"hash_{size}[$x[0], 2], sig_done[pair]\nctx_arb[pair]\n"
    body += "".join(f"out($x[{word}])\n" for word in range(2 * words))
    expected = [
        word for value in (first, second) for word in split(gf2_product(value, multiplier, exponents))
    ]
    assert run(body, strict=True).log == expected


RING = """
    .reg ring r $x[3]
    .sig s
    constant(r, {base})
    alu[$x[0], --, B, r]
    cap[write, $x[0], SCRATCH_RING_BASE_2], ctx_swap[s]
    immed[ring, 8]
    #macro status()
        nops(60)
        immed[r, 1]
        br_inp_state[SCR_RING2_STATUS, set#]
        immed[r, 0]
        set#: out(r)
    #endm
    #macro put(times)
        #repeat (times)
            scratch[put, $x[0], ring, 0, 3], ctx_swap[s]
        #endloop
    #endm
    immed[$x[0], 1]
    immed[$x[1], 2]
    immed[$x[2], 3]
"""


def test_a_ring_gives_its_words_in_order_or_nothing():
    get_two = "scratch[get, $x[0], ring, 0, 2], ctx_swap[s]\nout($x[0])\nout($x[1])\n"
    ran = run(
        RING.format(base=1 << 26 | 0x400) + "status()\nput(1)\nstatus()\n" + get_two * 2,
        dumps=[("scratch", 0x400, 3)],
        strict=True,
    )
    assert (ran.log, ran.dumps) == ([1, 0, 1, 2, 0, 2], [[1, 2, 3]])


def test_a_ring_reports_three_quarters_full_and_then_overflows():
    ran = run(RING.format(base=0) + "put(31)\nstatus()\nput(1)\nstatus()\nput(10)")
    assert (ran.log, ran.hazards) == ([0, 1], [])
    assert run(RING.format(base=0) + "put(43)").hazards == ["ring-overflow"]


def test_far_apart_rdram_and_odd_host_addresses():
    top = 2**31 - 8
    job = job_for("nop", loads=[preset("dram", top, 1, 2), preset("sram", 3 << 30 | 1, 0x0A0B0C0D)])
    with Session(job) as session:
        assert unpack(session.read("dram", top - 4, 12)) == [0, 1, 2]
        assert unpack(session.read("sram", 3 << 30, 8)) == [0x000A0B0C, 0x0D000000]
