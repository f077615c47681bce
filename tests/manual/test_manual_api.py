"""The manual, from Python."""

import pytest

import npemu


def test_help_gives_a_topics_text():
    assert "dram.bank_recovery" in npemu.help("DRAM.bank_recovery")
    with pytest.raises(npemu.NpemuError, match="arbiter"):
        npemu.help("arbitter")


def test_docs_leaves_other_files_alone(tmp_path):
    (tmp_path / "mine.txt").touch()
    with pytest.raises(npemu.NpemuError, match="holds other files"):
        npemu.docs(tmp_path)
