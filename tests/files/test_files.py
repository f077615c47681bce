import errno
import os

import pytest

from npemu import files
from npemu.errors import UsageError

TEXT = "; café “x”\nnop\n"


@pytest.fixture
def disk_fills(monkeypatch):
    """Makes the disk full after a number of files."""

    def after(count):
        room = iter(range(count))

        def fsync(_):
            if next(room, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", fsync)

    return after


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_text_reads_the_same_however_saved(tmp_path, encoding, ending):
    (tmp_path / "a").write_bytes(TEXT.replace("\n", ending).encode(encoding))
    assert files.read_text(tmp_path / "a") == TEXT


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
@pytest.mark.parametrize("form", ["{}", "{}\n", 'name = "{}"\n', "; {}\nnop\n", "nop\n" * 2000 + "// {}\n"])
@pytest.mark.parametrize("words", ["Première", "2 µs", "Größe"])
def test_a_few_accented_letters_load_unchanged(tmp_path, words, form, encoding):
    (tmp_path / "a").write_bytes(form.format(words).encode(encoding))
    assert files.read_text(tmp_path / "a") == form.format(words)


@pytest.mark.parametrize(
    "data", [b"\x7fELF\x02\x01\x01" + bytes(9), b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\4", bytes(64)]
)
def test_binary_is_not_text(tmp_path, data):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(UsageError, match="not a text file"):
        files.read_text(tmp_path / "a")


@pytest.mark.parametrize("text", ["20 °C", "x → y\n", "a,\u200bb,\u200bc\n", "; привет\nnop\n"])
def test_valid_utf_8_is_never_taken_for_anything_else(tmp_path, text):
    (tmp_path / "a").write_bytes(text.encode())
    assert files.read_text(tmp_path / "a") == text


@pytest.mark.parametrize(("name", "reason"), [("gone", "no such file"), (".", "a folder"), ("\0", "null")])
def test_an_unreadable_path_is_explained(tmp_path, name, reason):
    with pytest.raises(UsageError, match=f"cannot read .*{reason}"):
        files.read_bytes(tmp_path / name)


def test_a_limit_refuses_a_larger_file_and_an_endless_device(tmp_path):
    (tmp_path / "a").write_bytes(b"12345")
    assert files.read_bytes(tmp_path / "a", most=5) == b"12345"
    for path in (tmp_path / "a", "/dev/zero"):
        with pytest.raises(UsageError, match="larger than 4 bytes"):
            files.read_bytes(path, most=4)


def test_replacing_keeps_the_mode_and_the_link(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_bytes(b"old")
    real.chmod(0o600)
    link.symlink_to("real")
    files.write_whole(link, b"new")
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o600
    assert contents(tmp_path) == {"real": b"new", "link": b"new"}


def test_a_failed_write_leaves_the_old_file(tmp_path, disk_fills):
    (tmp_path / "a").write_bytes(b"old")
    disk_fills(0)
    with pytest.raises(UsageError, match="no space left"):
        files.write_whole(tmp_path / "a", b"new")
    assert contents(tmp_path) == {"a": b"old"}


def test_a_fifo_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        files.write_whole(tmp_path / "pipe", b"data")
        assert reader.read() == b"data"


def test_standard_output_is_appended_to(capfdbinary):
    os.write(1, b"before ")
    files.write_whole("/dev/stdout", b"data")
    assert capfdbinary.readouterr().out == b"before data"


@pytest.mark.parametrize("write", [files.check_writable, lambda path: files.write_whole(path, b"")])
@pytest.mark.parametrize(
    ("name", "reason"),
    [("no/a", "there is no folder"), (".", "it is a folder"), ("new/", "folder"), ("loop", "symbolic links")],
)
def test_an_unwritable_path_is_explained(tmp_path, write, name, reason):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(UsageError, match=f"cannot write .*{reason}"):
        write(f"{tmp_path}/{name}")
    assert os.listdir(tmp_path) == ["loop"]


def test_a_folder_is_created_and_then_updated(tmp_path):
    files.write_folder(tmp_path / "out", {"a": b"1", "sub/b": b"2"})
    files.write_folder(tmp_path / "out", {"a": b"3", "c": b"4"})
    assert contents(tmp_path) == {"out/a": b"3", "out/sub/b": b"2", "out/c": b"4"}
    with pytest.raises(UsageError, match="a folder is needed"):
        files.check_writable(tmp_path / "out/a", folder=True)


@pytest.mark.parametrize("name", ["new", "."])
def test_a_folder_gets_all_its_files_or_none(tmp_path, disk_fills, name):
    (tmp_path / "a").write_bytes(b"old")
    disk_fills(1)
    with pytest.raises(UsageError, match="no space left"):
        files.write_folder(tmp_path / name, {"a": b"1", "b": b"2"})
    assert os.listdir(tmp_path) == ["a"]
    assert contents(tmp_path) == {"a": b"old"}
