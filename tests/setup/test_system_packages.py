"""What set-up does about missing system packages, on a mock system with a PATH of its own."""

import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "tools" / "system-packages.sh"
RUN_PACKAGES = [
    *("g++", "cmake", "ninja-build", "python3", "python3-pip-whl", "libpython3-dev"),
    *("libsystemc-dev", "libboost-program-options-dev", "nlohmann-json3-dev", "libcrypto++-dev"),
]
PYTHON = 'case "$2" in *print*) echo "${0%/*}";; esac'  # its headers are beside it
PROGRAMS = {"c++": "echo /usr/lib/found.so", "cmake": "", "ninja": "", "python3": PYTHON}


class System:
    def __init__(self, root):
        self.root = root
        for folder in ("bin", "archive"):
            (root / folder).mkdir()
        for name in ("env", "true"):
            (root / "bin" / name).symlink_to(shutil.which(name))
        (root / "bin" / "Python.h").touch()
        for name, body in PROGRAMS.items():
            self.add(name, body, "archive")
        copy = f'{shutil.which("cp")} "{root}"/archive/* "{root}/bin"'
        self.add("apt-get", f'echo "apt-get $*"; case "$*" in *install*) {copy};; esac')
        self.add("sudo", '[ "$1" = -n ] && exit; echo sudo; exec "$@"')
        self.add("id", "echo 0")

    def add(self, name, body="", folder="bin"):
        path = self.root / folder / name
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)

    def remove(self, name, folder="bin"):
        (self.root / folder / name).unlink()

    def set_up(self, dev="false"):
        script = f'set -euo pipefail; source "$0"; install_system_packages {dev} 2>&1'
        command = [shutil.which("bash"), "-c", script, SCRIPT]
        path = {"PATH": str(self.root / "bin")}
        result = subprocess.run(command, env=path, cwd=self.root, capture_output=True, text=True)
        return result.returncode, result.stdout.splitlines()


@pytest.fixture
def system(tmp_path):
    return System(tmp_path)


def test_root_says_so_and_then_installs_only_what_a_run_needs(system):
    status, lines = system.set_up()
    assert status == 0
    assert lines[0] == "npemu: installing system packages: " + " ".join(RUN_PACKAGES)
    assert lines[1].endswith(" update")
    assert lines[2].endswith("--no-install-recommends " + " ".join(RUN_PACKAGES))
    assert system.set_up() == (0, [])


def test_only_what_is_missing_is_installed(system):
    system.set_up()
    system.remove("ninja")
    assert system.set_up()[1][0] == "npemu: installing system packages: ninja-build"
    assert "clang-tidy-19" in system.set_up(dev="true")[1][0]


def test_a_user_goes_through_sudo_only_when_something_is_missing(system):
    system.add("id", "echo 1000")
    status, lines = system.set_up()
    assert status == 0
    assert "with sudo" in lines[0]
    assert lines[-2] == "sudo"
    assert system.set_up() == (0, [])


@pytest.mark.parametrize("hindrance", ["no sudo", "sudo refuses", "no apt", "apt fails"])
def test_packages_that_cannot_be_installed_are_named(system, hindrance):
    system.add("id", "echo 1000")
    {
        "no sudo": lambda: system.remove("sudo"),
        "sudo refuses": lambda: system.add("sudo", "exit 1"),
        "no apt": lambda: system.remove("apt-get"),
        "apt fails": lambda: system.add("apt-get", "exit 100"),
    }[hindrance]()
    status, lines = system.set_up()
    assert status == 70
    assert lines[-1].endswith(" ".join(RUN_PACKAGES))


def test_a_user_without_root_gets_the_packages_unpacked_in_the_checkout(system, tmp_path):
    system.set_up()
    system.remove("ninja")
    system.add("id", "echo 1000")
    system.add("sudo", '[ "$1" = -n ] || echo password:; exit 1')
    tools = (
        "bash",
        "chmod",
        "cp",
        "dirname",
        "dpkg-deb",
        "dpkg-query",
        "find",
        "ln",
        "mkdir",
        "mv",
        "readlink",
    )
    for name in (*tools, "realpath", "rm", "tar", "uname"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    package = tmp_path / "package"
    for folder in ("DEBIAN", "usr/bin", "usr/lib"):
        (package / folder).mkdir(parents=True)
    (package / "DEBIAN/control").write_text(
        "Package: mock-ninja\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: a mock\n"
    )
    system.add("real", folder="package/usr/lib")
    (package / "usr/bin/ninja").symlink_to("/usr/lib/real")
    (package / "usr/bin/beside").symlink_to("env")
    subprocess.run(["dpkg-deb", "--build", package], check=True, capture_output=True)
    system.add("apt-get", 'case "$*" in *--download-only*) cp package.deb .build/apt/archives;; esac')

    status, lines = system.set_up()
    assert (status, lines) == (
        0,
        ["npemu: there is no root here, so fetching into .build/packages: ninja-build"],
    )
    own = tmp_path / ".build/packages"
    assert (own / "usr/bin/ninja").resolve() == own / "usr/lib/real"
    assert (own / "usr/bin/beside").readlink() == Path("/usr/bin/env")
    assert system.set_up() == (0, [])


def test_a_system_whose_python_is_too_old_says_so(system):
    system.add("python3", "exit 1", "archive")
    status, lines = system.set_up()
    assert status == 70
    assert "Python 3.11 or later" in lines[-1]
