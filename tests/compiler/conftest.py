import pytest

import npemu


@pytest.fixture
def c_file(tmp_path):
    def write(text, name="prog.c"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.fixture
def run_c(c_file):
    """Runs some C, with every hazard an error."""
    return lambda text, **options: npemu.run(c_file(text), strict=True, **options)
