"""Sources as people save them, image files, listings and the cache."""

import json
import os
import random
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from npemu.asm import (
    AssemblyFailedError,
    assemble,
    assemble_file,
    cache,
    disassemble_file,
    is_image,
    load_image,
    pipeline,
    save_image,
)
from npemu.asm.container import seal, to_record
from npemu.errors import UsageError
from npemu.machine import Machine
from npemu.plan.loading import loads_of

SOURCE = """; caf\xe9
#macro add(d, v)
#if (streq('v', '3'))
    alu[d, d, +, v]
#endif
#endm
.reg total unset
.local_mem table SRAM 8
.init table 1 2
top#:
    immed[total, 0x1f]
    add(total, 3)
    alu[--, --, B, unset]
    br[top#]
"""
SHOUTED = SOURCE
for word in ("alu", "immed", "br[", ".reg", "#macro", "#endm", "0x1f"):
    SHOUTED = SHOUTED.replace(word, word.upper())
VARIANTS = {
    "bom": SOURCE.encode("utf-8-sig"),
    "crlf": SOURCE.replace("\n", "\r\n").encode(),
    "cr": SOURCE.replace("\n", "\r").encode(),
    "utf-16": SOURCE.replace("\n", "\r\n").encode("utf-16"),
    "latin-1": SOURCE.encode("latin-1"),
    "tabs": SOURCE.replace(" ", "\t").encode(),
    "upper-case": SHOUTED.encode(),
    "no-final-newline": SOURCE.rstrip().encode(),
    "no-break-spaces": SOURCE.replace(" ", "\xa0").encode(),
    "zero-width-spaces": SOURCE.replace(",", ",\u200b").encode(),
    "curly-quotes": SOURCE.replace("'v'", "\u2018v\u2019").encode("cp1252"),
}


@pytest.fixture
def source(tmp_path):
    (tmp_path / "p.uc").write_text(SOURCE, encoding="utf-8")
    return tmp_path / "p.uc"


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_source_as_people_save_it(source, variant):
    clean = assemble(source)
    source.write_bytes(VARIANTS[variant])
    image = assemble(source)
    assert (image.words, image.data, image.source(1).line) == (clean.words, clean.data, 4)


def test_image_listing_and_disassembly(source, tmp_path):
    image = assemble_file(source, output=tmp_path / "p.img", listing_path=tmp_path / "p.lst")
    assert image.warnings and load_image(tmp_path / "p.img") == image
    assert is_image(tmp_path / "p.img") and not is_image(source)
    rows = [" ".join(line.split()) for line in (tmp_path / "p.lst").read_text().split("\n")]
    assert "p.uc:12 add(total, 3)" in rows and "table sram 0x00000000 8" in rows
    assert f"1 {image.words[1]:010x} alu[a1, a1, +, 3] p.uc:4 | alu[d, d, +, v]" in rows
    assemble_file(source, output=tmp_path / "p.raw", raw=True)
    assert (tmp_path / "p.raw").read_bytes()[-5:].hex() == "d800000018"
    for name, raw in (("p.img", False), ("p.raw", True)):
        (tmp_path / "again.uc").write_text(disassemble_file(tmp_path / name, raw))
        assert assemble(tmp_path / "again.uc").words == image.words


def test_nothing_is_written_on_a_failure_or_over_a_source(source, tmp_path):
    output = tmp_path / "p.img"
    for listing_path in (source, output, tmp_path / "absent" / "p.lst"):
        with pytest.raises(UsageError):
            assemble_file(source, output=output, listing_path=listing_path)
    assert not output.exists() and source.read_text(encoding="utf-8") == SOURCE


@pytest.mark.parametrize(
    ("damage", "raw", "cause"),
    [
        (lambda data: data[:-9], False, "checksum"),
        (lambda data: data.replace(b"image 1", b"image 2"), False, "format 2"),
        (lambda data: b"", False, "not an npemu image"),
        (lambda data: data, True, "leave out --raw"),
        (lambda data: bytes(7), True, "whole number"),
        (lambda data: bytes(5 * 8193), True, "8193 words"),
    ],
)
def test_a_bad_image_is_explained(source, tmp_path, damage, raw, cause):
    (tmp_path / "bad").write_bytes(damage(seal(to_record(assemble(source)))))
    with pytest.raises(UsageError, match=cause):
        load_image(tmp_path / "bad", raw)


def test_an_image_with_a_good_checksum_is_still_checked(source, tmp_path):
    text, rng, refused = json.dumps(to_record(assemble(source))), random.Random(2), 0
    for _ in range(200):
        parent = record = json.loads(text)
        key = rng.choice(list(record))
        while isinstance(parent[key], list) and parent[key] and rng.random() < 0.85:
            parent, key = parent[key], rng.randrange(len(parent[key]))
        parent[key] = rng.choice([None, -1, 0, 5, 1 << 50, 0.5, True, "x", "\ud800", [], [[]], {}])
        (tmp_path / "bad").write_bytes(seal(record))
        try:
            image = load_image(tmp_path / "bad")
        except UsageError:
            refused += 1
        else:
            assert all(image.source(pc) for pc in range(len(image.words))) and loads_of(image, 0) is not None
            disassemble_file(tmp_path / "bad").encode()
    assert 100 < refused < 200


@pytest.fixture
def translations(monkeypatch):
    calls, translate = [], pipeline.translate
    monkeypatch.setattr(pipeline, "translate", lambda *args: calls.append(1) or translate(*args))
    return calls


def test_the_cache_answers_only_while_every_input_is_unchanged(source, tmp_path, translations):
    folders = [tmp_path / "first", tmp_path / "second"]
    for folder in folders:
        folder.mkdir()
    source.write_text("#include <v.uc>\nimmed[--, V]\nimmed[--, D]")

    def values(d=1, **options):
        return [
            word >> 10 & 0xFF
            for word in assemble(source, include_dirs=folders, defines={"D": d}, **options).words
        ]

    (folders[1] / "v.uc").write_text("#define V 1")
    assert values() == values() == [1, 1] and len(translations) == 1
    (folders[1] / "v.uc").write_text("#define V 2")
    assert values() == [2, 1]
    (folders[0] / "v.uc").write_text("#define V 3")
    assert values() == [3, 1] and values(4) == [3, 4]
    values(machine=Machine.model_validate({"me": {"control_store_words": 16}}))
    assert len(translations) == 5
    with pytest.raises(AssemblyFailedError):
        values(sandbox=[])


def test_the_cache_gives_back_images_and_failures_whole(source, translations):
    assert assemble(source) == assemble(source)
    source.write_text("#macro m()\njunk\n#endm\nm()")
    failures = [pytest.raises(AssemblyFailedError, assemble, source).value.diagnostics for _ in range(2)]
    assert failures[0] == failures[1] and len(translations) == 2


def test_a_damaged_or_unwritable_cache_is_harmless(source, cache_folder, monkeypatch):
    image = assemble(source)
    (entry,) = cache_folder.iterdir()
    for junk in (
        b"",
        entry.read_bytes()[:-20],
        seal([1]),
        seal({"probes": {}, "errors": [], "images": [{}]}),
    ):
        entry.write_bytes(junk)
        assert assemble(source) == image
    monkeypatch.setenv("XDG_CACHE_HOME", str(source))
    assert assemble(source) == image


def test_the_cache_is_bounded(source, cache_folder, monkeypatch):
    monkeypatch.setattr(cache, "MOST_ENTRIES", 3)
    for n in range(6):
        assemble(source, defines={"N": n})
    assert len(list(cache_folder.iterdir())) == 3


def test_a_change_to_any_module_of_the_assembler_empties_the_cache(tmp_path):
    copy = shutil.copytree(Path(cache.__file__).parent, tmp_path / "asm", ignore=lambda *_: ["__pycache__"])
    modules = [Path(folder, name) for folder, _, names in os.walk(copy) for name in names]
    digests = set()
    for module in modules:
        module.write_text("# changed")
        digests.add(cache.digest_of.__wrapped__(str(copy)))
    assert len(digests) == len(modules) > 40


def test_a_cache_hit_neither_decodes_an_include_nor_imports_a_stage():
    program = "import sys, npemu.asm; npemu.asm.assemble_text('#include <stdmac.uc>'); print(*sys.modules)"
    run = partial(
        subprocess.check_output,
        [sys.executable, "-c", program],
        cwd=Path(cache.__file__).parents[2],
        text=True,
    )
    heavy = {"charset_normalizer", "npemu.asm.preprocess", "npemu.asm.pipeline"}
    assert heavy <= set(run().split()) and heavy.isdisjoint(run().split())


def test_an_image_whose_file_name_is_not_utf_8_loads(source, tmp_path):
    image = replace(assemble(source), name="caf\udce9.uc")
    save_image(image, tmp_path / "p.img")
    assert load_image(tmp_path / "p.img") == image
