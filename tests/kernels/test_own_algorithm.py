"""A user's algorithm, outside the checkout."""

from dataclasses import replace
from pathlib import Path

import pytest
from chip import STOCK, XTEA, planned, run

import npemu
from npemu.ciphers import Algorithm, StreamFunction, Table, Vector, find_algorithm
from npemu.errors import AssemblyError, CheckError, UsageError
from npemu.plan import Workload, resolve
from npemu.result import KnownAnswers
from npemu.runner.known_answers import wrong_answers

SMALL = {"mes": 1, "threads": 2, "size": 20, "rounds": 2}


def copy_xtea(folder, python=("", ""), microcode=("", "")):
    for suffix, (old, new) in {".py": python, ".uc": microcode}.items():
        text = Path(XTEA).with_suffix(suffix).read_text()
        assert old in text
        (folder / f"mine{suffix}").write_text(text.replace(old, new), newline="\r\n", encoding="utf-8-sig")
    return folder / "mine.py"


def test_it_runs_from_any_folder_and_leaves_nothing_behind(tmp_path):
    folder = tmp_path / "my \u201cwork\u201d; it's here"
    folder.mkdir()
    run(find_algorithm(copy_xtea(folder)), mode="ctr", tables="K=scratch", **SMALL)
    assert sorted(path.name for path in folder.iterdir()) == ["mine.py", "mine.uc"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ALGORITHM =", "CIPHER =", "must set ALGORITHM"),
        ("import struct", "import struct)", "SyntaxError.*mine.py"),
        ("block_bytes=8", "block_bytes=7", r"mine.py:\d+.*block_bytes must be 8 or 16"),
        ("key[before & 3]", "key[before + 4]", r"schedule of xtea failed at .*mine.py:\d+: IndexError"),
        ("before + key[before & 3] & MASK", "-1", "unsigned integer"),
        ('{"K": words', '{"Q": words', "Q, which `tables` does not list"),
        ('".uc"', '".missing"', "mine.missing, is not a file"),
        ("k = struct", "k = structs", "the reference of xtea failed at"),
    ],
)
def test_mistakes_in_the_module_are_named(tmp_path, old, new, message):
    with pytest.raises(UsageError, match=message):
        run(find_algorithm(copy_xtea(tmp_path, python=(old, new))), **SMALL)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("key_fetch(2)", "", "no key_fetch asked for"),
        ("key_fetch(2)", "key_fetch(4)", "must use every key word"),
        ("encrypt_block", "encrypt", "encrypt_block"),
    ],
)
def test_mistakes_in_the_microcode_are_named(tmp_path, old, new, message):
    with pytest.raises(AssemblyError, match=message):
        planned(find_algorithm(copy_xtea(tmp_path, microcode=(old, new))), **SMALL)


NO_REFERENCE = ("reference=BlockFunctions(encrypt, decrypt)", "reference=None")
OTHER_DELTA = ("0x9E3779B9", "0x9E3779B8")


def test_vectors_alone_cannot_verify_a_run(tmp_path):
    result = npemu.run(copy_xtea(tmp_path, python=NO_REFERENCE), mes=1, bytes=16)
    assert (result.verified, result.known_answers) == (None, KnownAnswers(run=1, passed=1))


@pytest.mark.parametrize(("edits", "culprit"), [([], "its Python reference"), ([NO_REFERENCE], "the chip")])
def test_a_constant_that_is_wrong_everywhere_fails_the_known_answers(tmp_path, edits, culprit):
    module = copy_xtea(tmp_path, python=OTHER_DELTA)
    for old, new in edits:
        module.write_bytes(module.read_bytes().replace(old.encode(), new.encode()))
    with pytest.raises(CheckError, match=f"known answer 1 of xtea is .*, but {culprit} gave") as failure:
        npemu.run(module, mes=1, bytes=16)
    assert failure.value.result.known_answers == KnownAnswers(run=1, passed=0)


def test_a_wrong_cipher_is_blamed_before_the_padding_that_it_spoils(tmp_path):
    npemu.run(XTEA, flows=1, bytes=20, key="00" * 16, mode="ecb", out=tmp_path / "secret")
    with pytest.raises(CheckError, match="known answer 1"):
        wrong = copy_xtea(tmp_path, python=OTHER_DELTA)
        npemu.run(wrong, inputs=tmp_path / "secret", key="00" * 16, mode="ecb", decrypt=True)


def test_a_vector_that_cannot_be_tried_is_named():
    xtea = replace(find_algorithm(XTEA), vectors=[Vector("00" * 8, "00" * 8)])
    with pytest.raises(UsageError, match="known answer 1 of xtea cannot be tried: --key has 0 bytes"):
        list(wrong_answers(resolve(xtea, Workload(), STOCK)))


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(UsageError, match="Did you mean twofish"):
        find_algorithm("2fish")


# A stream "cipher" that uses each library macro, with sums and differences to show the order of look-ups.
WORDS = [(index + 1) * 0x9E3779B9 & 0xFFFFFFFF for index in range(64)]
BYTES = [index * 7 + 3 & 0xFF for index in range(32)]
PROBE = """
.reg x
#macro stream_start(iv)
    move(x, iv[0])
#endm
#macro stream_block(out)
.begin
    .reg y z
    constant_alu(x, x, +, 0x12345679)
    lookup(out[0], B, W, x, 26)
    lookup(out[0], -, Y, x, 3)
    lookup(out[0], XOR, V, x, 0, 4, 48)
    lookup(out[0], +, W, x, 9)
    lookup(out[0], byte2, V, x, 5)
    constant_register(mask, 0x00ff0f0f)
    alu_shf[y, mask, AND, x, >>3]
    times(z, y, 4)
    rotl_by(out[1], z, x)
    rotr_xor(out[1], x, 7)
    move(y, x)
    mul32(z, out[1], y)
    rotr_by(out[1], z, y)
.end
#endm
"""


def probe_keystream(key, iv, length):
    def rotr(word, amount):
        return (word >> amount % 32 | word << -amount % 32) & 0xFFFFFFFF

    keyed, x, stream = [word ^ key[0] for word in WORDS], int.from_bytes(iv, "little"), b""
    while len(stream) < length:
        x = x + 0x12345679 & 0xFFFFFFFF
        first = (WORDS[x >> 26] - BYTES[x >> 3 & 31] ^ keyed[48 + (x & 15)]) + WORDS[x >> 9 & 63]
        first = first & 0xFF00FFFF | keyed[x >> 5 & 63] & 0xFF0000
        second = (rotr(4 * (x >> 3 & 0xFF0F0F), -x) ^ rotr(x, 7)) * x & 0xFFFFFFFF
        stream += first.to_bytes(4, "little") + rotr(second, x).to_bytes(4, "little")
    return stream


@pytest.mark.parametrize("opt", ["none", "all", "all-align"])
@pytest.mark.parametrize("tables", ["local", "dram", "W=local+Y=sram+V=scratch", "W=scratch+Y=local+V=local"])
def test_the_library_in_every_tier(tmp_path, tables, opt):
    (tmp_path / "probe.uc").write_text(PROBE)
    probe = Algorithm(
        name="probe",
        kind="stream",
        source=tmp_path / "probe.uc",
        byte_order="little",
        block_bytes=8,
        key_bytes=(1,),
        iv_bytes=4,
        tables=[Table("W", 64), Table("Y", 32, entry_bytes=1), Table("V", 64, scope="key")],
        schedule=lambda setup: {"W": WORDS, "Y": BYTES, "V": [word ^ setup.key[0] for word in WORDS]},
        reference=StreamFunction(probe_keystream),
        switches=["reduce", "preload"],
    )
    run(probe, mes=1, threads=2, flows=3, size=200, keys="per-flow", tables=tables, opt=opt)


@pytest.mark.parametrize(("threads", "contexts", "short"), [(4, 4, False), (8, 8, True)])
def test_when_registers_run_short_the_planner_spends_less(tmp_path, threads, contexts, short):
    """Sixteen live registers and 120 constants, which cancel out: too many for eight contexts."""
    fill = "".join(f"load_constant(held[{n}], 0)\n" for n in range(16))
    constants = "".join(f"constant_alu(held[{n % 2}], held[{n % 2}], AND, {1000 + n})\n" for n in range(120))
    use = "".join(f"alu[block[{n % 2}], block[{n % 2}], XOR, held[{n}]]\n" for n in range(16))
    head = "#macro encrypt_block(block)\n"
    greedy = copy_xtea(tmp_path, microcode=(head, f"{head}.reg held[16]\n{fill}{constants}{use}"))
    made = run(find_algorithm(greedy), **SMALL | {"threads": threads}).plan
    assert made.images[0].contexts == contexts
    assert ("Registers ran short, so not every constant is preloaded." in made.notes) == short


@pytest.mark.parametrize("kind", ["block", "stream", "hash"])
def test_a_new_algorithm_of_each_kind_runs_as_it_is(tmp_path, kind):
    module, _ = npemu.new_algorithm(tmp_path / "mine", kind)
    result = npemu.run(module, mes=1, bytes=130, strict=True)
    assert (find_algorithm(module).kind, result.verified, result.warnings) == (kind, True, [])
    assert result.title.startswith("MINE")
    assert result.known_answers.passed >= 1


def test_a_missing_macro_is_blamed_on_the_users_file(tmp_path):
    npemu.new_algorithm(str(tmp_path / "mine"))
    (tmp_path / "mine.uc").write_text("// nothing yet\n")
    with pytest.raises(npemu.NpemuError, match=r"mine.uc must define #macro decrypt_block\(block\)"):
        npemu.run(str(tmp_path / "mine.py"), decrypt=True, mes=1, bytes=16)
