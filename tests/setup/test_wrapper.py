"""When ./npemu sets up and when it does not, in a mock checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

WRAPPER = Path(__file__).parents[2] / "npemu"
FILES = {
    "tools/setup": 'echo set-up >&2; cd "$(dirname "$0")/.."; pwd -P >.build/ready',
    ".venv/bin/python": 'shift; printf "%s|" "$(pwd -P)" "$@"; exit 3',
    **dict.fromkeys([".build/ready", "tools/npemu/bin/npemu-emulator", "ciphers/_cryptopp.abi.so"], ""),
    **dict.fromkeys(["emulator/isa/a.cpp", "cmake/a.cmake", "ciphers/binding.cpp", "CMakeLists.txt"], ""),
    **dict.fromkeys(["pyproject.toml", "ciphers/aes.py", "microcode/aes.uc"], ""),
}


@pytest.fixture
def checkout(tmp_path):
    root = tmp_path.resolve() / "a checkout"
    for name, body in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"#!/bin/sh\n{body}\n")
        (root / name).chmod(0o755)
    shutil.copy(WRAPPER, root)
    (root / ".build/ready").write_text(f"{root}\n")
    for path in root.rglob("*"):
        os.utime(path, (1e9, 1e9))
    return root


def sets_up(root):
    return subprocess.run([root / "npemu"], capture_output=True, text=True).stderr == "set-up\n"


def test_arguments_status_and_directory_pass_through_a_link(checkout):
    (checkout.parent / "link").symlink_to(checkout / "npemu")
    result = subprocess.run(["./link", "a b", ""], cwd=checkout.parent, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (3, f"{checkout.parent}|a b||", "")


@pytest.mark.parametrize(
    "name", ["emulator/isa/a.cpp", "emulator/new.hpp", "ciphers/binding.cpp", "pyproject.toml"]
)
def test_a_changed_source_is_built_once(checkout, name):
    (checkout / name).touch()
    assert [sets_up(checkout), sets_up(checkout)] == [True, False]


@pytest.mark.parametrize("name", ["ciphers/aes.py", "ciphers/new.py", "microcode/aes.uc"])
def test_python_and_microcode_need_no_build(checkout, name):
    (checkout / name).touch()
    assert not sets_up(checkout)


@pytest.mark.parametrize(
    "name",
    [".build/ready", "emulator/isa/a.cpp", "tools/npemu/bin/npemu-emulator", "ciphers/_cryptopp.abi.so"],
)
def test_a_deleted_file_is_noticed(checkout, name):
    (checkout / name).unlink()
    assert sets_up(checkout)


def test_a_moved_checkout_is_set_up_again(checkout):
    assert sets_up(checkout.rename(checkout.with_name("moved")))


@pytest.mark.skipif(sys.platform != "linux", reason="needs GNU env")
def test_python_starts_with_ctrl_c_held(checkout):
    code = "import signal; print(signal.SIGINT in signal.pthread_sigmask(signal.SIG_BLOCK, []))"
    (checkout / ".venv/bin/python").write_text(f"#!{sys.executable}\n{code}\n")
    assert subprocess.check_output([checkout / "npemu"]) == b"True\n"
