# shellcheck shell=bash
# Finds which system packages are missing, and installs or names them. Sourced by tools/setup and tools/check.
# Each is looked for by what it provides, so a copy that the package manager does not know counts too.

# One release of LLVM, so that every machine formats and lints alike.
LLVM_VERSION=19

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

# Prints a Python that is new enough, can make environments, and has its headers.
find_python() {
    local python probe='
import ensurepip, os, sys, sysconfig, venv
assert sys.version_info >= (3, 11) and os.path.exists(sysconfig.get_path("include") + "/Python.h")'
    for python in python3 python3.{14,13,12,11}; do
        "$python" -Ic "$probe" 2>/dev/null && command -v "$python" && return
    done
    return 1
}

# Prints the Debian names of what is missing. With "true", that includes what tools/check needs.
missing_packages() {
    compiler --version >/dev/null || echo g++
    has_command cmake || echo cmake
    has_command ninja || echo ninja-build
    find_python >/dev/null || printf '%s\n' python3 python3-venv python3-dev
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

install_system_packages() {
    local missing sudo=()
    missing=$(missing_packages "$1")
    missing=${missing//$'\n'/ }
    [[ -n $missing ]] || return 0
    has_command apt-get ||
        fail "install this system's equivalents of these Debian packages, then run this again: $missing"

    local advice="have an administrator run this, then try again: apt-get install $missing"
    if [[ $(id -u) == 0 ]]; then
        say "installing system packages: $missing"
    else
        has_command sudo || fail "system packages are missing; $advice"
        say "installing system packages, with sudo: $missing"
        sudo=(sudo)
        sudo true || fail "sudo was refused; $advice"
    fi
    local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    "${apt[@]}" update || say "apt-get update failed; trying the package lists as they are"
    # shellcheck disable=SC2086 # one word for each package
    "${apt[@]}" install -y --no-install-recommends $missing || fail "apt-get failed; $advice"

    hash -r
    missing=$(missing_packages "$1")
    [[ $missing != *python3* ]] || fail "Python 3.11 or later is needed on the PATH, with venv and its headers"
    [[ -z $missing ]] || fail "still not found after installing: ${missing//$'\n'/ }"
}
