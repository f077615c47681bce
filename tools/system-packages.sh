# shellcheck shell=bash
# Finds which system packages are missing, and installs or names them. Sourced by tools/setup and tools/check.
# Each is looked for by what it provides, so a copy that the package manager does not know counts too.

# One release of LLVM, so that every machine formats and lints alike.
LLVM_VERSION=19

source "${BASH_SOURCE[0]%/*}/own-packages.sh"

say() { printf 'npemu: %s\n' "$*" >&2; }

fail() {
    say "$@"
    exit 70
}

has_command() { command -v "$1" >/dev/null; }

compiler() { ${CXX:-c++} "$@" 2>/dev/null; }

# Whether a file is under one of the prefixes that the user has named for CMake.
in_prefixes() {
    local prefix prefixes
    IFS=: read -ra prefixes <<<"${SYSTEMC_HOME:-}:${CMAKE_PREFIX_PATH:-}"
    for prefix in "${prefixes[@]}"; do
        [[ -n $prefix ]] && compgen -G "$prefix/$1" >/dev/null && return
    done
    return 1
}

has_header() {
    in_prefixes "include/$1" ||
        compiler -E -x c++ - >/dev/null <<<"#if !__has_include(<$1>)"$'\n#error\n#endif'
}

has_library() { in_prefixes "lib*/lib$1.*" || [[ $(compiler "-print-file-name=lib$1.so") == /* ]]; }

# Prints a Python that is new enough. One with its headers and pip is preferred.
find_python() {
    local python wanted probe='
import importlib.util, os, sys, sysconfig, venv
assert sys.version_info >= (3, 11)
if sys.argv[1] == "whole":
    assert importlib.util.find_spec("ensurepip") and os.path.exists(sysconfig.get_path("include") + "/Python.h")'
    for wanted in whole any; do
        for python in python3 python3.{14,13,12,11}; do
            "$python" -Ic "$probe" $wanted 2>/dev/null && command -v "$python" && return
        done
    done
    return 1
}

# Prints the folder that holds Python.h: the given Python's own, or else our copy of it.
python_headers() {
    local folder
    folder=$("$1" -Ic 'import sysconfig; print(sysconfig.get_path("include"))') || return
    for folder in "$folder" "$OWN$folder"; do
        [[ -f $folder/Python.h ]] && echo "$folder" && return
    done
    return 1
}

# python_of FOLDER VERSION...: one with its headers, from the PATH or pyenv, or else fetched into the folder.
python_of() {
    local version python
    for version in "${@:2}"; do
        for python in "python$version" "${PYENV_ROOT:-$HOME/.pyenv}/versions/$version".*/bin/python; do
            python_headers "$python" >/dev/null 2>&1 && command -v "$python" && return
        done
    done
    has_command micromamba && micromamba create -qy -p "$1/python$2" -c conda-forge "python=$2" >&2 &&
        echo "$1/python$2/bin/python"
}

# Debian's Python comes without ensurepip. Then pip is installed from its own wheel, which this prints.
pip_wheel() { compgen -G "$OWN/usr/share/python-wheels/pip-*.whl" || compgen -G "/usr/share/python-wheels/pip-*.whl"; }

make_venv() {
    "$1" -Ic 'import ensurepip' 2>/dev/null && { "$1" -m venv "$2"; return; }
    local wheel
    wheel=$(pip_wheel | tail -n 1)
    "$1" -m venv --without-pip "$2" && "$2/bin/python" -I "$wheel/pip" install --quiet --no-index "$wheel"
}

missing_python() {
    local python
    python=$(find_python) || { printf '%s\n' python3 python3-pip-whl libpython3-dev && return; }
    "$python" -Ic 'import ensurepip' 2>/dev/null || pip_wheel >/dev/null || echo python3-pip-whl
    python_headers "$python" >/dev/null || echo libpython3-dev
}

# Prints the Debian names of what is missing. With "true", that includes what tools/check needs.
missing_packages() {
    compiler --version >/dev/null || echo g++
    has_command cmake || echo cmake
    has_command ninja || echo ninja-build
    missing_python
    has_header systemc.h || echo libsystemc-dev
    has_library boost_program_options || echo libboost-program-options-dev
    has_header nlohmann/json.hpp || echo nlohmann-json3-dev
    has_header cryptopp/cryptlib.h || echo libcrypto++-dev
    $1 || return 0
    has_library boost_unit_test_framework || echo libboost-test-dev
    has_command "clang-format-$LLVM_VERSION" || echo "clang-format-$LLVM_VERSION"
    has_command "clang-tidy-$LLVM_VERSION" || echo "clang-tidy-$LLVM_VERSION"
    has_command csmith || echo csmith
    has_header csmith/safe_math.h || echo libcsmith-dev
    has_command git || echo git
    has_command openssl || echo openssl
    has_command chromium || has_command chromium-browser || has_command google-chrome || echo chromium
}

# The arguments are the packages, and `sudo` is empty or holds that word.
install_as_root() {
    local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    "${apt[@]}" update || say "apt-get update failed; trying the package lists as they are"
    "${apt[@]}" install -y --no-install-recommends "$@"
}

# With "true", also what tools/check needs. Only that asks for a password, as a browser must be installed.
# shellcheck disable=SC2086 # one word for each package
install_system_packages() {
    local missing sudo=()
    use_own_packages
    missing=$(missing_packages "$1")
    missing=${missing//$'\n'/ }
    [[ -n $missing ]] || return 0
    has_command apt-get ||
        fail "install this system's equivalents of these Debian packages, then run this again: $missing"

    local advice="have an administrator run this, then try again: apt-get install $missing"
    if [[ $(id -u) == 0 ]]; then
        say "installing system packages: $missing"
        install_as_root $missing || fail "apt-get failed; $advice"
    elif has_command sudo && { sudo -n true 2>/dev/null || { $1 && sudo true; }; }; then
        say "installing system packages, with sudo: $missing"
        sudo=(sudo)
        install_as_root $missing || fail "apt-get failed; $advice"
    elif $1 || ! find_python >/dev/null; then
        fail "system packages are missing; $advice"
    else
        say "there is no root here, so fetching into .build/packages: $missing"
        fetch_own_packages $missing || fail "they could not be fetched; $advice"
        use_own_packages
    fi

    hash -r
    find_python >/dev/null || fail "Python 3.11 or later is needed on the PATH"
    missing=$(missing_packages "$1")
    [[ -z $missing ]] || fail "still not found after installing: ${missing//$'\n'/ }"
}
