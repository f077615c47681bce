"""Running clang: each file to IR, the files to one module, and that module through the optimiser."""

import os
import re
import tempfile
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from npemu.asm import AssemblyFailedError, Diagnostic
from npemu.compiler.confinement import only_permitted_files
from npemu.compiler.front import toolchain
from npemu.compiler.front.metadata import unescape
from npemu.compiler.front.module import NAME
from npemu.compiler.places import Place, Texts
from npemu.errors import UsageError
from npemu.files import read_text
from npemu.native import microcode_path

_TO_IR = ["-S", "-emit-llvm", "-fno-discard-value-names", "-o", "-"]
_TO_BITCODE = ["-c", "-emit-llvm", "-fno-discard-value-names", "-o"]
_UNOPTIMISED = ["-Xclang", "-disable-llvm-passes"]
_OLD_HABITS = (
    "implicit-int",
    "implicit-function-declaration",
    "int-conversion",
    "incompatible-pointer-types",
    "return-mismatch",
)
_LANGUAGE = [
    *("-fno-builtin", "-U__STDC_HOSTED__", "-D__STDC_HOSTED__=0"),  # freestanding, but main still returns 0
    *("-std=gnu11", "-nostdinc", "-fsigned-char", "-D__NPEMU__", "-D__BIG_ENDIAN__"),
    *("-U__sparc__", "-U__sparc", "-Usparc", "-U__sparcv8", "-U__sparcv8__"),
    *("-fno-strict-aliasing", "-fwrapv"),  # old reference code puns types, and lets sums overflow
    *(
        "-fno-jump-tables",
        "-g",
        "-fdebug-compilation-dir=.",
        "-Xclang",
        "-fexperimental-assignment-tracking=disabled",
    ),
    *(f"-Wno-error={habit}" for habit in _OLD_HABITS),
    *(
        "-Wno-deprecated-non-prototype",
        "-Wno-builtin-macro-redefined",
        "-Wno-ignored-attributes",
        "-fno-caret-diagnostics",
        "-fno-color-diagnostics",
    ),
]
_DIAGNOSTIC = re.compile(
    r"^(?:(.+?):(\d+):(\d+): )?(?:fatal )?(error|warning): (.*?)(?: \[-W([^\]]*)\])?$", re.M
)


class Unit(NamedTuple):
    """C in LLVM's words, not yet optimised."""

    text: str
    warnings: tuple[Diagnostic, ...]
    files: tuple[str, ...]
    """Every file that was read."""


def library_path() -> Path:
    return microcode_path() / "c"


def _header_folders() -> list[Path]:
    return [library_path() / "include", toolchain.home() / "lib" / "include"]


def translate(
    paths: Sequence[str],
    level: int,
    defines: Mapping[str, object],
    include_dirs: Sequence[str] = (),
    before: str = "",
    after: str = "",
) -> Unit:
    """Compile and link. `before` and `after` are C to put round the first file."""
    for name in defines:
        if not re.fullmatch(r"[A-Za-z_]\w*(\(.*\))?", name):
            raise UsageError(f"cannot define {name!r}: a name has letters, digits and _, and no digit first")
    flags = [f"-O{2 * bool(level)}", *(f"-D{name}={value}" for name, value in defines.items())]
    flags += [word for folder in include_dirs for word in ("-I", folder)]
    flags += [word for folder in _header_folders() for word in ("-isystem", str(folder))]
    flags += ["-include", str(library_path() / "include" / "npemu" / "qualifiers.h")]
    units = [_translate(paths[0], flags, before, after), *(_translate(path, flags) for path in paths[1:])]
    return Unit(
        _link([unit.text for unit in units], paths[0]),
        tuple(warning for unit in units for warning in unit.warnings),
        tuple(dict.fromkeys(file for unit in units for file in unit.files)),
    )


def _translate(path: str, flags: list[str], before: str = "", after: str = "") -> Unit:
    quoted = "".join(f"\\{byte:03o}" for byte in os.fsencode(path))
    text = f'{before}\n#line 1 "{quoted}"\n{read_text(path)}\n\n{after}'
    beside = ["-iquote", os.path.dirname(path) or "."]
    with tempfile.TemporaryDirectory() as folder:
        # As a file in an empty folder, so that `#include "x"` finds nothing before the source's own folder.
        (copy := Path(folder, "unit.c")).write_text(text, encoding="utf-8")
        rule = Path(folder, "rule")
        hidden = [f"-ffile-prefix-map={folder}=.", *only_permitted_files(Path(folder), _header_folders())]
        arguments = [*_LANGUAGE, *beside, *flags, *hidden, *_UNOPTIMISED, *_TO_IR, str(copy)]
        done = toolchain.clang(*arguments, "-MMD", "-MT", "unit", "-MF", str(rule))
        if not (done.returncode or rule.exists()):  # with -MMD, clang says nothing of a missing #embed
            done = toolchain.clang(*arguments)
        warnings = _diagnostics(done.stderr, done.returncode, path)
        words = re.findall(r"(?:\\[ #]|\S)+", os.fsdecode(rule.read_bytes()).replace("\\\n", " "))
    headers = [re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words[2:]]
    ir = re.sub(r"^(; ModuleID|source_filename) = .*\n", "", done.stdout, flags=re.M)
    return Unit(ir, warnings, (path, *headers))


def _link(texts: list[str], first: str) -> str:
    if len(texts) == 1:
        return texts[0]
    with tempfile.TemporaryDirectory() as folder:
        others = []
        for number, text in enumerate(texts[1:]):
            path = os.path.join(folder, f"{number}.bc")
            toolchain.clang("-x", "ir", "-", *_UNOPTIMISED, *_TO_BITCODE, path, text=text)
            others += ["-Xclang", "-mlink-bitcode-file", "-Xclang", path]
        done = toolchain.clang("-x", "ir", "-", *others, *_UNOPTIMISED, *_TO_IR, text=texts[0])
    messages = re.sub(
        r"Linking globals named ('.*'): symbol multiply defined!", r"\1 is defined twice", done.stderr
    )
    _diagnostics(messages, done.returncode, first)
    return done.stdout


def _diagnostics(messages: str, status: int, path: str) -> tuple[Diagnostic, ...]:
    """The warnings; or, if clang failed, an exception with all that it said."""
    texts = Texts()
    found = [
        Diagnostic(
            severity,
            flag or "c",
            message,
            texts.source(Place(os.path.normpath(file or path), int(line or 1), int(column or 1))),
        )
        for file, line, column, severity, message, flag in _DIAGNOSTIC.findall(messages)
    ]
    if status and not any(item.severity == "error" for item in found):
        found.append(
            Diagnostic("error", "c", f"clang failed: {messages.strip()}", texts.source(Place(path, 1)))
        )
    if status:
        raise AssemblyFailedError(found)
    return tuple(found)


class Appetite(NamedTuple):
    """How much larger the optimiser may make the code, in its own rough count of operations."""

    inline: int = 25
    unroll: int = 0
    """The most that a loop may take when it is written out."""
    copies: int = 0
    """Of the body of a loop that is too large for that."""


SMALL, FAST = Appetite(), Appetite(inline=225, unroll=150)  # -O 1 and -O 2


@lru_cache(maxsize=4)  # a kernel is compiled again when its data or its registers change
def optimise(text: str, appetite: Appetite, kept: tuple[str, ...]) -> str:
    """Optimise a whole program, of which only the `kept` functions and globals are used from outside."""
    text = _internalise(_free_pointer_variables(text), kept)
    flags = ["-O2", "-fno-vectorize", "-fno-slp-vectorize", f"-f{'no-' * (not appetite.unroll)}unroll-loops"]
    settings = [f"-inline-threshold={appetite.inline}", f"-unroll-threshold={appetite.unroll}"]
    settings += ["-unroll-allow-peeling=false", "-unroll-max-upperbound=0"]
    settings += [f"-unroll-count={appetite.copies}"] * bool(appetite.copies)
    flags += [word for setting in settings for word in ("-mllvm", setting)]
    done = toolchain.clang("-x", "ir", "-", "-ffreestanding", *flags, *_TO_IR, text=text)
    _diagnostics(done.stderr, done.returncode, "<optimiser>")
    return done.stdout


def _internalise(text: str, kept: Collection[str]) -> str:
    """The optimiser may inline, specialise or drop only what nothing outside can name."""

    def function(match: re.Match[str]) -> str:
        return match[0] if match[2] in kept else f"define internal {match[1]}{match[2]}"

    def variable(match: re.Match[str]) -> str:
        return f"{match[1]} = {'' if match[1] in kept else 'internal '}{match[2]}"

    linkage = r"(?:(?:internal|available_externally|weak|common|dso_local|hidden) )+"
    text = re.sub(rf"^define {linkage}([^@\n]*)(@{NAME})", function, text, flags=re.M)
    return re.sub(rf"^(@{NAME}) = {linkage}(\S)", variable, text, flags=re.M)


def _free_pointer_variables(text: str) -> str:
    """In `__sram int *p` the qualifier is about what p points to, and must not keep p out of a register."""

    def body(match: re.Match[str]) -> str:
        pointers = set(re.findall(rf"(%{NAME}) = alloca ptr,", match[0]))
        call = rf"^  call void @llvm\.var\.annotation\S*\(ptr (%{NAME}),.*\n"
        return re.sub(call, lambda found: "" if found[1] in pointers else found[0], match[0], flags=re.M)

    return re.sub(r"^define .*?^}$", body, text, flags=re.M | re.S) if "llvm.var.annotation" in text else text


def c_name(name: str) -> str:
    """A global of the IR, as the C spells it."""
    return unescape(name[1:]).decode() if name.endswith('"') else name[1:]
