import pytest

from npemu.cli.app import execute


@pytest.fixture
def npemu(capsys, tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder. It gives the status, and all that was printed."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status = execute([str(word) for word in words])
        return status, "".join(capsys.readouterr())

    return run
