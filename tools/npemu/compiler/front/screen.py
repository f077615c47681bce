"""Refusing what the microengine lacks, before the optimiser can move it from its line or fold it away."""

import re
from collections.abc import Collection, Iterator

from npemu.asm import AssemblyFailedError, Diagnostic
from npemu.compiler.front.clang import c_name
from npemu.compiler.front.module import NAME, Module
from npemu.compiler.graph import postorder
from npemu.compiler.places import Place, Texts

_STRING = re.compile(r'(@"[^"]*")|"[^"]*"')  # the first kind is a name
_REFERENCE = re.compile(rf"@{NAME}")
_FLOAT = re.compile(r"(?<![-\w.$%@])(half|float|double|fp128)\b(?![-\w.$:])")
_ABSENT = {
    "there is no heap; use a static or automatic array": "malloc calloc realloc free aligned_alloc",
    "there is no console and no file; return a value from main, or fill a global and use --dump NAME": (
        "printf fprintf sprintf snprintf puts fputs putchar fputc getchar scanf fopen fclose fread fwrite "
        "fflush perror stdin stdout stderr"
    ),
}
_MOST_ERRORS = 20


def screen(module: Module, entries: Collection[str], provided: Collection[str]) -> None:
    """Check all that the entries can reach. `provided` names are defined elsewhere."""

    def references(name: str) -> list[str]:
        return _REFERENCE.findall(_STRING.sub(r"\1", module.bodies.get(name) or module.globals.get(name, "")))

    texts = Texts()
    errors: dict[tuple[str, int, str], Diagnostic] = {}
    for name in postorder(entries, references):
        for code, message, hint, place in _problems(module, name, provided):
            error = Diagnostic("error", code, message, texts.source(place), hint)
            errors.setdefault((place.file, place.line, message), error)
    if errors:
        raise AssemblyFailedError([errors[key] for key in sorted(errors)[:_MOST_ERRORS]])


def _problems(module: Module, name: str, provided: Collection[str]) -> Iterator[tuple[str, str, str, Place]]:
    for line in _STRING.sub(r"\1", module.bodies.get(name) or module.globals.get(name, "")).split("\n"):
        problems = [
            _undefined(c_name(used))
            for used in _REFERENCE.findall(line)
            if not (used in provided or used.startswith("@llvm.") or _is_defined(module, used))
        ]
        if name in module.bodies and _FLOAT.search(line):
            problems.append(("floating-point", "the microengine has no floating point", "use integers"))
        if name in module.bodies and re.search(r"= alloca [^,]*, i32 %|@llvm\.stacksave", line):
            problems.append(
                ("unsupported", "an array's length must be a constant", "give it its greatest length")
            )
        if problems and (place := module.metadata.place_in(line)):
            yield from ((*problem, place) for problem in problems)


def _is_defined(module: Module, name: str) -> bool:
    return name in module.bodies or not module.globals.get(name, "external").startswith("extern")


def _undefined(name: str) -> tuple[str, str, str]:
    for hint, names in _ABSENT.items():
        if name in names.split():
            return "unsupported", f"{name} is not available on the microengine", hint
    return (
        "undefined",
        f"{name} is not defined",
        "define it; or name the file that does, which an algorithm must #include",
    )
