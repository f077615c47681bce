"""Algorithms in C. Every run is checked against Crypto++, or the module's own reference."""

import hashlib
import hmac
import math

import pytest

import npemu
from npemu.api.catalog import new_algorithm
from npemu.asm import AssemblyFailedError
from npemu.cli.app import execute
from npemu.errors import UsageError

TEN = ["des", "aes", "idea", "rc5", "rc6", "blowfish", "rc4", "seal", "md5", "sha1"]


def compiled(name, **options):
    result = npemu.run(name, **{"kernel": "compiled", "mes": 1, "bytes": 96, "strict": True} | options)
    assert result.verified and not result.warnings
    return result


def test_the_ten_are_nearly_as_fast_as_the_classic_kernels():
    ratios = [compiled(name, bytes=1024).cycles / npemu.run(name, mes=1).cycles for name in TEN]
    assert max(ratios) <= 1.6
    assert math.prod(ratios) ** 0.1 <= 1.25


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("aes", {"mode": "gcm", "decrypt": True, "opt": "all-unroll"}),
        ("aes", {"decrypt": True, "tables": "dram+K=dram", "opt": "all-unroll"}),
        ("blowfish", {"mode": "ctr", "parallel": "block", "mes": 2, "opt": "none", "optimize": 0}),
        ("rc4", {"tables": "sram", "opt": "none", "flows": 11}),
        ("rc4", {"threads": 2, "key_setup": "me", "opt": "all-unroll"}),
        ("rc5", {"decrypt": True, "rounds": 3, "mac": "md5", "machine": "ixp2800-crypto", "burst": 64}),
    ],
)
def test_modes_tiers_and_machines(name, options):
    compiled(name, **options)


@pytest.mark.parametrize(
    ("name", "switch"),
    [
        ("blowfish", "place"),
        ("rc6", "reduce"),
        ("md5", "preload"),
        ("blowfish", "unroll"),
        ("rc4", "align"),
        ("rc6", "burst"),
        ("blowfish", "async"),
    ],
)
def test_each_switch_gains(name, switch):
    with_it, without = (compiled(name, opt=opt, threads=1).cycles for opt in (f"none+{switch}", "none"))
    assert with_it < without


def test_sha512_at_the_edges_of_its_padding(tmp_path):
    lengths = [0, 111, 112, 128, 300]
    for length in lengths:
        (tmp_path / f"{length:03}").write_bytes(b"x" * length)
    result = npemu.run("sha512", inputs=tmp_path, mes=1, threads=2, strict=True)
    assert [each.data for each in result.outputs] == [hashlib.sha512(b"x" * n).digest() for n in lengths]
    keyed = npemu.run("sha512", inputs=tmp_path / "300", mode="hmac", key="ab" * 20, mes=1, strict=True)
    assert keyed.outputs[0].data == hmac.digest(b"\xab" * 20, b"x" * 300, "sha512")


@pytest.mark.parametrize("kind", ["block", "stream", "hash"])
def test_new_starts_an_algorithm_in_c(kind, tmp_path):
    module, source = new_algorithm(tmp_path / "mine", kind, "c")
    assert source.name == "mine.c" and ".uc" not in module.read_text()
    assert npemu.run(module, mes=1, bytes=64, opt="all-unroll", strict=True).verified


def test_the_arrays_of_the_c_are_placed_as_tables(tmp_path):
    module, _ = new_algorithm(tmp_path / "mine", "hash", "c")
    result = compiled(module, opt="none", tables="ORDER=sram", optimize=0)
    assert {row.table: row.tier for row in result.placement} == {
        "ORDER": "sram",
        "ROTATIONS": "local",
        "stack": "local",
    }


def test_cc_prints_the_macros_of_an_algorithm(capsys):
    assert execute(["cc", "rc5", "--mes", "1"]) == 0
    assert "#macro encrypt_block(_words)" in capsys.readouterr().out


def test_refusals(tmp_path):
    module, source = new_algorithm(tmp_path / "mine", "block", "c")
    source.write_text("void encrypt_block(uint32_t block[]) {\n    block[0] *= 1.5;\n}")
    with pytest.raises(
        AssemblyFailedError, match=r"mine.c:2:\d+: error: the microengine has no floating point"
    ):
        npemu.run(module)
    with pytest.raises(AssemblyFailedError, match="there is no function decrypt_block"):
        npemu.run(module, decrypt=True)
    with pytest.raises(UsageError, match="mars is written only in microcode. There is C for aes, "):
        npemu.run("mars", kernel="compiled")
    with pytest.raises(UsageError, match="-O is for C"):
        npemu.run("aes", optimize=1)
