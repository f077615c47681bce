"""Columns line up on the screen, whatever the script of their text."""

import io

from npemu.render.terminal.columns import show_columns
from npemu.render.terminal.page import Page


def shown(align, headings, rows):
    show_columns(Page(stream := io.StringIO()), align, headings, rows)
    return stream.getvalue().splitlines()


def test_a_wide_character_takes_two_cells_and_an_accent_none():
    rows = [["王小明", "4"], ["Zoe\u0308", "10"]]
    assert shown("<>", ["Name", "n"], rows) == ["Name     n", "王小明   4", "Zoe\u0308     10"]


def test_wide_text_is_cut_to_the_page():
    assert shown("<<", ["a", "b"], [["x", "明" * 50]])[1] == f"x  {'明' * 37}..."
