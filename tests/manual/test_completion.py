"""What Tab offers, asked for as bash asks."""

import pytest


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("pro", ["profile"]),
        ("lab gr", ["grade"]),
        ("run sha", ["sha1", "sha256", "sha512"]),
        ("explain aes --mes 1 --mes 2 --thr", ["--threads"]),
        ("run aes --set sram.clo", ["sram.clock_mhz"]),
        ("run aes --machine ixp285", ["ixp2850"]),
        ("run aes --kernel t", ["tuned"]),
        ("run esp --suite aes-g", ["aes-gcm"]),
        ("sweep aes for", ["forward"]),
        ("help early-r", ["early-read"]),
        ("run aes --in RE", []),  # so bash completes a path
    ],
)
def test_tab(npemu, monkeypatch, line, offered):
    monkeypatch.setenv("_NPEMU_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"./npemu {line}")
    monkeypatch.setenv("COMP_CWORD", str(len(line.split())))
    status, text = npemu()
    assert (status, text.split()) == (0, offered)
