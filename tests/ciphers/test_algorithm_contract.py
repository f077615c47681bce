"""Slips in a user's `Algorithm` are caught where it is made."""

from dataclasses import replace

import pytest

import npemu
from npemu.ciphers import BlockFunctions, Table, Vector, find_algorithm
from npemu.ciphers.reference import Parameters


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("name", 3),
        ("title", None),
        ("block_bytes", 8.0),
        ("key_bytes", 16),
        ("key_bytes", ("16",)),
        ("rounds", "32"),
        ("rounds", -1),
        ("round_choices", 64),
        ("tables", ["T"]),
        ("vectors", [("00", "11")]),
        ("schedule", None),
        ("reference", "aes"),
        ("reference", len),
        ("switches", "unroll"),
        ("switches", ["unrol"]),
    ],
)
def test_a_field_of_the_wrong_type_is_named(field, value):
    with pytest.raises(ValueError, match=f"^{field} must"):
        replace(find_algorithm("rc5"), **{field: value})


@pytest.mark.parametrize("output", ["zz", "123", b"\x12"])
def test_a_vector_is_hex(output):
    with pytest.raises(ValueError, match="the output of a Vector"):
        Vector("00 11", output)


def test_a_table_has_a_whole_number_of_entries():
    with pytest.raises(ValueError, match="table T must have"):
        Table("T", 1024 / 4)


def test_a_block_function_returns_bytes():
    reference = BlockFunctions(lambda *_: (1, 2), lambda *_: (1, 2))
    with pytest.raises(TypeError, match="must return bytes, not tuple"):
        reference(Parameters(b"", b"", "ecb", False, 1, 8), bytes(8))


@pytest.mark.parametrize(
    ("name", "title"),
    [("3des", "3DES-CBC encryption"), ("blowfish", "Blowfish-CBC encryption"), ("sha1", "SHA-1 hash")],
)
def test_a_run_is_titled_as_the_algorithm_is_known(name, title):
    assert npemu.run(name, mes=1, threads=1, bytes=8, opt="none").title == title
