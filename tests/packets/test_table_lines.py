"""What the files of routes and of associations have in common."""

import pytest

from npemu.errors import UsageError
from npemu.plan.packets.esp.sa_file import read_associations
from npemu.plan.packets.routes_file import read_routes

KEYS = f"{'ab' * 16},{'cd' * 20}"


@pytest.mark.parametrize(
    ("read", "text", "cell"),
    [
        (read_routes, "10.0.0.0/8,1\n#N/A,2\n", "#N/A"),
        (read_routes, "10.0.0.0/8,1\n11.0.0.0/8,#VALUE!\n", "#VALUE!"),
        (read_associations, f'1,{KEYS}\n"#REF!",{KEYS}\n', "#REF!"),
    ],
)
def test_a_spreadsheets_error_is_no_comment(tmp_path, read, text, cell):
    (path := tmp_path / "table.csv").write_text(text)
    with pytest.raises(UsageError, match=f"table.csv:2: it has {cell}, which a spreadsheet"):
        read(path)


def test_a_comment_may_speak_of_one(tmp_path):
    (path := tmp_path / "routes.txt").write_text("#NAME PORT\n10.0.0.0/8 1  # was #N/A\n")
    assert read_routes(path).ports == {8: {10: 1}}
