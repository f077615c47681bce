# shellcheck shell=bash
# Debian packages for a user without root: apt fetches them, and they are unpacked in the checkout.
# Sourced by tools/system-packages.sh, from the top of the checkout.

OWN=$PWD/.build/packages

# Lets the compiler, CMake and pip find what has been unpacked. What the system has comes first, if it can.
use_own_packages() {
    [[ -d $OWN && :$PATH: != *":$OWN/usr/bin:"* ]] || return 0
    local lib triplet flags
    triplet=$(uname -m)-linux-gnu
    lib=$OWN/usr/lib/$triplet
    export PATH=$PATH:$OWN/usr/bin
    export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$lib
    export CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$OWN/usr
    # A wrapper, unlike CXXFLAGS, takes any path. The C library's headers must follow those of C++.
    flags=(-idirafter "$OWN/usr/include/$triplet" -idirafter "$OWN/usr/include" "-B$lib" "-Wl,-rpath,$lib")
    printf '#!/usr/bin/env bash\nexec %s %s "$@"\n' "${CXX:-$(has_command c++ && echo c++ || echo g++)}" \
        "${flags[*]@Q}" >"$OWN/usr/bin/npemu-c++"
    chmod +x "$OWN/usr/bin/npemu-c++"
    export CXX=npemu-c++
    # CMake would read this from the linker's command, which it cannot if the checkout's path has a space.
    echo "set(CMAKE_LIBRARY_ARCHITECTURE $triplet)" >"$OWN/toolchain.cmake"
    export CMAKE_TOOLCHAIN_FILE=${CMAKE_TOOLCHAIN_FILE:-$OWN/toolchain.cmake}
}

# The arguments, with whatever they need that the system lacks. Nothing outside .build is written.
fetch_own_packages() {
    local work=$PWD/.build/apt package
    rm -rf "$work"
    mkdir -p "$work"/{lists/partial,archives/partial,root/usr/{bin,lib}}
    local apt=(apt-get -qq -o "Dir::State::lists=$work/lists" -o "Dir::Cache=$work" -o Debug::NoLocking=true)
    # The system's hooks would tidy its own cache, which is not ours to touch.
    echo '#clear APT::Update::Post-Invoke; #clear APT::Update::Post-Invoke-Success;' >"$work/no-hooks"
    apt+=(-c "$work/no-hooks")
    "${apt[@]}" update || say "apt-get update failed in part; trying the lists that it did fetch"
    "${apt[@]}" install -y --download-only --no-install-recommends "$@" || return
    ln -s usr/bin usr/lib "$work/root"
    [[ ! -d $OWN ]] || cp -a "$OWN/usr" "$work/root" || return
    for package in "$work"/archives/*.deb; do
        is_installed "$package" && continue # a newer C library must not hide the system's
        dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$work/root" || return
    done
    relocate "$work/root" || return
    rm -rf "$OWN" && mv "$work/root" "$OWN" && rm -rf "$work"
}

is_installed() { [[ $(dpkg-query -Wf '${db:Status-Status}' "$(dpkg-deb -f "$1" Package)" 2>/dev/null) == installed* ]]; }

# A package expects to be at /, beside those that it needs. Each link is pointed at our copy or the system's.
relocate() {
    local root=$1 link target script
    while IFS= read -rd '' link; do
        target=$(readlink -- "$link")
        [[ $target == /* ]] || target=$(realpath -ms -- "/$(dirname -- "${link#"$root"}")/$target")
        if [[ -e $root$target || -L $root$target ]]; then
            ln -sfn -- "$(realpath -ms --relative-to="$(dirname -- "$link")" -- "$root$target")" "$link"
        else
            ln -sfn -- "$target" "$link"
        fi
    done < <(find "$root" -type l -print0)
    # libc.so is a script for the linker, which finds a bare name on its path.
    for script in "$root"/usr/lib/*/libc.so; do
        [[ ! -f $script ]] || sed -i 's|/usr/lib/[^ ]*/\(libc_nonshared\.a\)|\1|' "$script"
    done
}
