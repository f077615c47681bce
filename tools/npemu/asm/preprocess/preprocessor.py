"""The preprocessor: runs the # directives and macro calls, and hands on plain statements."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, TypeVar

from npemu.asm import limits
from npemu.asm.check import comments
from npemu.asm.check import defines as define_checks
from npemu.asm.preprocess.expression import Names, Value, constant, evaluate
from npemu.asm.preprocess.includes import Includes, extends_library
from npemu.asm.preprocess.lexer import (
    OPENERS,
    Line,
    SourceFile,
    Tokens,
    is_name,
    is_word,
    spell,
    tokenize,
    untagged,
)
from npemu.asm.preprocess.outline import Arm, Body, lines_of, outline
from npemu.asm.preprocess.substitution import Arguments, Define, Substituter, define
from npemu.asm.report import Call, FatalError, Report, Site, SourceError, bracketed, limit, suggest

T = TypeVar("T")

_FREE_TEXT = ("#error", "#warning", "#pragma", "#include")
_LOOK_ALIKES = {
    "\u2010": "-",
    "\u2011": "-",
    "\u2212": "-",
    "\u2013": "- or --",
    "\u2014": "--",
    "\xd7": "x or *",
}
_INCLUDE = re.compile(r'\s*(?:["\u201c]([^"\u201d\n]+)["\u201d]|<([^>\n]+)>)')
_WORD = re.compile(r"[\w$@]+")


class Macro(NamedTuple):
    parameters: Tokens
    body: Body
    head: Line


class _Text(Names):
    """Names in #define_eval. Only the declarations so far can tell a register from a constant."""

    def __init__(self, imported: set[str], declared: Names) -> None:
        self._imported, self._declared = imported, declared

    def is_load_time(self, name: str) -> bool:
        return name in self._imported or "#" in name

    def is_register(self, tokens: Tokens) -> bool:
        return self._declared.is_register(tokens)


class _Truth(_Text):
    """Names in a condition. As in C, one that is not defined is 0."""

    undefined: list[str]

    def value(self, name: str) -> Value:
        self.undefined.append(untagged(name))
        return 0


class Preprocessor:
    """Labels leave here as `name#N`, N being the expansion in whose text they were written."""

    def __init__(self, includes: Includes, report: Report, defines: Mapping[str, str]) -> None:
        self.macros: dict[str, dict[int, Macro]] = {}
        self.parents = [0]  # of each expansion, by number; 0 is the top level
        self.imported: set[str] = set()
        self._includes, self._report = includes, report
        self._text = Substituter()
        for name, value in defines.items():
            self._text.assign(name, define(tokenize(value)))
        self._given = defines
        self._took_as_zero: list[
            tuple[Site, list[str]]
        ] = []  # the open conditions that took undefined names as 0
        self._commented: set[Line] = set()
        self._outlines: dict[SourceFile, Body] = {}
        self._including: list[SourceFile] = []
        self._once: set[SourceFile] = set()
        self._pushed: list[tuple[dict[str, dict[int, Macro]], dict[str, Define], set[SourceFile]]] = []
        self._depth = self._lines = 0
        self._directives: dict[str, Callable[[Site], None]] = {
            "#define": self._define,
            "#define_eval": self._define_eval,
            "#undef": self._undef,
            "#include": self._include,
            "#error": self._message,
            "#warning": self._message,
            "#pragma": self._pragma,
        }

    def run(self, file: SourceFile, emit: Callable[[Tokens, Site], None], declared: Names) -> None:
        self._emit = emit
        self._as_text, self._as_truth = _Text(self.imported, declared), _Truth(self.imported, declared)
        self._file(file, None)

    def mentioned(self) -> set[str]:
        """Every name in the files read, even in arms not taken, and those that pasting or -D values hold."""
        written = (spell(line.tokens) for body in self._outlines.values() for line in lines_of(body))
        return set(_WORD.findall(" ".join([*written, *self._text.pasted, *self._given.values()])))

    def _file(self, file: SourceFile, call: Call | None) -> None:
        if file not in self._outlines:
            self._outlines[file] = outline(file, self._report, call)
        self._including.append(file)
        self._body(self._outlines[file], call)
        self._including.pop()

    def _body(self, body: Body, call: Call | None) -> None:
        self._depth += 1
        self._lines += len(body) + 1
        if self._depth > limits.NESTING:
            hint = "look for a macro that calls itself without end"
            raise limit(
                f"macros, includes, loops and conditionals nest more than {limits.NESTING} deep", hint
            )
        if self._lines > limits.EXPANDED_LINES:
            hint = "look for a loop or a macro that expands far more often than intended"
            raise limit(f"the source expands to more than {limits.EXPANDED_LINES:,} lines", hint)
        for item in body:
            open_before = len(self._took_as_zero)
            site = Site(item if isinstance(item, Line) else item[0].head, call)
            try:
                if isinstance(item, Line):
                    self._statement(site)
                else:
                    self._construct(item, site)
            except SourceError as problem:
                self._report.error(site, problem)
            del self._took_as_zero[open_before:]
        self._depth -= 1

    def _statement(self, site: Site) -> None:
        line = site.line
        word = line.tokens[0]
        if line.stray and word not in _FREE_TEXT:
            raise _stray(line.stray)
        if line.comment and line not in self._commented:
            self._commented.add(line)
            if problem := comments.statement_in_comment(line.comment, self.macros):
                self._report.warning(site, problem)
        if word[0] == "#":
            if word not in self._directives:
                known = [*self._directives, "#ifdef", "#ifndef", "#endif", "#macro", "#endm", "#endloop"]
                hint = suggest(word, known, "note that comments start with ; or //")
                raise SourceError("unknown-directive", f"there is no directive {word}", hint)
            self._directives[word](site)
        elif word[0] == "." and word.lower() == ".import_var":
            self.imported.update(line.tokens[1:])
        elif tokens := self._expand(line.tokens, site):
            if tokens[0] in self.macros and (len(tokens) == 1 or tokens[1] in OPENERS):
                self._call(tokens, site)
            else:
                self._emit(tokens, site)

    def _expand(self, tokens: Tokens, site: Site) -> Tokens:
        line, call = site.line, site.call
        tokens = self._text.expand(tokens, call.arguments if call else {}, line.special)
        if "#" in "".join(tokens):
            tag = str(call.number if call else 0)
            tokens = [token + tag if token[-1] == "#" and is_word(token) else token for token in tokens]
        return tokens

    def _call(self, tokens: Tokens, site: Site) -> None:
        name = tokens[0]
        values, end = bracketed(tokens, 1) if len(tokens) > 1 else ([], 1)
        macro = self.macros[name].get(len(values))
        if macro is None:
            forms = " or ".join(f"{name}({', '.join(m.parameters)})" for m in self.macros[name].values())
            message = f"macro {name} does not take {len(values)} argument{'s' * (len(values) != 1)}"
            raise SourceError("macro-arguments", message, f"it is defined as {forms}")
        if end < len(tokens):
            hint = "a macro call takes nothing after its arguments"
            raise SourceError("syntax", f"unexpected {spell(tokens[end:])}", hint, tokens[end])
        call = Call(name, site, len(self.parents), dict(zip(macro.parameters, values, strict=True)))
        self.parents.append(site.call.number if site.call else 0)
        self._body(macro.body, call)

    def _construct(self, arms: list[Arm], site: Site) -> None:
        head, body = arms[0]
        word = head.tokens[0]
        if head.stray:
            raise _stray(head.stray)
        if word == "#macro":
            self._macro(body, site)
        elif word.startswith("#if"):
            for head, body in arms:
                if self._holds(site if head is site.line else Site(head, site.call)):
                    self._body(body, site.call)
                    break
        else:
            passes = {"#for": self._for, "#while": self._while, "#repeat": self._repeat}[word](site)
            for count, _ in enumerate(passes):
                if count == limits.LOOP_PASSES:
                    hint = "does the body change what the loop tests, with #define_eval?"
                    raise limit(f"this {word} makes more than {limits.LOOP_PASSES:,} passes", hint)
                self._body(body, site.call)

    def _holds(self, site: Site) -> bool:
        tokens = site.line.tokens
        try:
            if tokens[0] == "#else":
                if len(tokens) > 1 and tokens[1] == "if":
                    raise SourceError("syntax", "#else takes no condition", "write #elif", "if")
                return True
            if tokens[0] in ("#ifdef", "#ifndef"):
                return self._is_defined(self._name(site)[0], site) == (tokens[0] == "#ifdef")
            return self._condition(self._expand(self._replace_defined(tokens[1:], site), site), site)
        except SourceError as problem:
            self._report.error(site, problem)
            return False

    def _condition(self, tokens: Tokens, site: Site) -> bool:
        undefined: list[str] = []
        self._as_truth.undefined = undefined
        holds = constant(tokens, self._as_truth) != 0
        if undefined:
            self._took_as_zero.append((site, undefined))
            for name in undefined:
                self._check_case(name, site)
            for problem in define_checks.compared_with_each_other(tokens, undefined):
                self._report.warning(site, problem)
        return holds

    def _is_defined(self, name: str, site: Site) -> bool:
        self._check_case(name, site)
        return name in self._text.defines

    def _check_case(self, name: str, site: Site) -> None:
        if name not in self._text.defines and (alike := self._text.alike(name)):
            self._report.warning(site, define_checks.wrong_case(name, min(alike)))

    def _replace_defined(self, tokens: Tokens, site: Site) -> Tokens:
        while "defined" in tokens:
            start = tokens.index("defined")
            enclosed = tokens[start + 1 : start + 2] == ["("]
            name, end = self._text.name(tokens, start + 1 + enclosed, _arguments(site))
            if enclosed and tokens[end : end + 1] != [")"]:
                raise SourceError("syntax", "defined takes one name", "write defined(NAME)", "defined")
            tokens = [*tokens[:start], str(int(self._is_defined(name, site))), *tokens[end + enclosed :]]
        return tokens

    def _while(self, site: Site) -> Iterator[None]:
        errors = self._report.errors  # an error in the body may be why the loop would never end
        while self._holds(site):
            yield
            if self._report.errors > errors:
                return

    def _repeat(self, site: Site) -> Iterator[None]:
        for _ in range(constant(self._expand(site.line.tokens[1:], site), self._as_text)):
            yield

    def _for(self, site: Site) -> Iterator[None]:
        name, at = self._name(site)
        tokens = self._expand(site.line.tokens[at:], site)
        if not tokens or tokens[0] not in OPENERS or bracketed(tokens, 0)[1] != len(tokens):
            raise SourceError("syntax", "#for needs a list", "write #for NAME [a, b, c]")
        defines = self._text.defines
        before = defines.get(name)
        for item in bracketed(tokens, 0)[0]:
            self._text.assign(name, Define(item, None, True))
            yield
        defines.pop(name, None)
        if before:
            defines[name] = before

    def _name(self, site: Site) -> tuple[str, int]:
        name, at = self._text.name(site.line.tokens, 1, _arguments(site))
        if not name or not is_word(name) or name[0].isdigit():
            message = f"{site.line.tokens[0]} needs a name" + (f", not {name}" if name else "")
            raise SourceError("syntax", message, "a name starts with a letter or _", name)
        return name, at

    def _macro(self, body: Body, site: Site) -> None:
        name, at = self._name(site)
        tokens = site.line.tokens
        parameters, end = _parameters(tokens, at) if at < len(tokens) else ([], at)
        if end < len(tokens):
            raise SourceError(
                "syntax", f"unexpected {tokens[end]}", "start the body on a new line", tokens[end]
            )
        earlier = self.macros.setdefault(name, {}).get(len(parameters))
        self.macros[name][len(parameters)] = Macro(parameters, body, site.line)
        if (
            earlier
            and earlier.head is not site.line
            and not extends_library(site.line.file, earlier.head.file)
        ):
            message = f"macro {name} replaces the one at {Site(earlier.head).where()}"
            self._report.warning(site, SourceError("redefined", message, "rename one of them", name))

    def _define(self, site: Site) -> None:
        name, at = self._name(site)
        tokens, offsets = site.line.tokens, site.line.offsets
        parameters = None
        if tokens[at : at + 1] == ["("] and offsets[at] == offsets[at - 1] + len(tokens[at - 1]):
            parameters, at = _parameters(tokens, at)
        outer = {key: value for key, value in _arguments(site).items() if key not in (parameters or ())}
        body: Tokens = []
        for token in tokens[at:]:
            body += self._expand([token], site) if outer and token[0] == "'" else outer.get(token, [token])
        earlier = self._text.defines.get(name)
        self._text.assign(name, define(body, parameters))
        if earlier and earlier.body != body:
            message = f"{name} was already defined, as {spell(earlier.body) or 'nothing'}"
            hint = f"#undef it first, or guard a default with #ifndef {name}"
            self._report.warning(site, SourceError("redefined", message, hint, name))

    def _define_eval(self, site: Site) -> None:
        name, at = self._name(site)
        tokens = self._expand(self._replace_defined(site.line.tokens[at:], site), site)
        if not tokens or not _is_operand(tokens):
            value = evaluate(tokens, self._as_text)
            tokens = tokenize(value) if isinstance(value, str) else _number_tokens(value)
        self._text.assign(name, Define(tokens, None, True))

    def _undef(self, site: Site) -> None:
        self._text.defines.pop(self._name(site)[0], None)

    def _include(self, site: Site) -> None:
        line = site.line
        match = _INCLUDE.match(line.file.text, line.offsets[1]) if len(line.tokens) > 1 else None
        match = match or _INCLUDE.match(spell(self._expand(line.tokens[1:], site)).replace("'", '"'))
        if not match or "\0" in match[0]:
            raise SourceError("syntax", "#include needs a file name", 'write #include "file.uc" or <file.uc>')
        file = self._includes.find(
            match[1] or match[2], bool(match[1]), line.file.name, self._including[0].name
        )
        if file in self._once:
            return
        if self._including.count(file) > 1:  # a guarded cycle enters a file twice, and stops there
            cycle = self._including[len(self._including) - 1 - self._including[::-1].index(file) :]
            message = f"include cycle: {' -> '.join(f.name for f in [*cycle, file])}"
            raise FatalError("include-cycle", message, "guard each file with #ifndef, #define and #endif")
        self._file(file, site.call)

    def _message(self, site: Site) -> None:
        line = site.line
        text = ""
        for at, token in enumerate(line.tokens[1:], 1):
            gap = line.offsets[at] > line.offsets[at - 1] + len(line.tokens[at - 1])
            shown = token if token[0] == '"' else spell(self._expand([token], site))
            text += " " * gap + (shown[1:-1] if len(token) > 1 and token[0] in "'\"" else shown)
        word = line.tokens[0]
        problem = SourceError(f"user-{word[1:]}", text.strip() or word, f"the source raises this with {word}")
        if word == "#error":
            for condition, undefined in self._took_as_zero:
                self._report.warning(condition, define_checks.counted_as_zero(undefined))
            raise problem
        self._report.warning(site, problem)

    def _pragma(self, site: Site) -> None:
        """Other pragmas steer an optimiser or number warnings, and there is neither here."""
        words = site.line.tokens[1:]
        if words == ["once"]:
            self._once.add(site.line.file)
        elif words == ["push"]:
            if len(self._pushed) == limits.NESTING:
                raise limit(
                    f"#pragma push nests more than {limits.NESTING} deep", "is a #pragma pop missing?"
                )
            macros = {name: dict(overloads) for name, overloads in self.macros.items()}
            self._pushed.append((macros, dict(self._text.defines), set(self._once)))
        elif words == ["pop"] and self._pushed:
            macros, defines, self._once = self._pushed.pop()
            _restore_public(self.macros, macros)
            _restore_public(self._text.defines, defines)


def _restore_public(now: dict[str, T], then: dict[str, T]) -> None:
    """Names that start with _ hold a library's running state, and keep their changes."""
    private = {name: meaning for name, meaning in now.items() if name.startswith("_")}
    now.clear()
    now.update({name: meaning for name, meaning in then.items() if not name.startswith("_")} | private)


def _arguments(site: Site) -> Arguments:
    return site.call.arguments if site.call else {}


def _number_tokens(value: Value) -> Tokens:
    text = str(value)
    return ["-", text[1:]] if text[0] == "-" else [text]


def _is_operand(tokens: Tokens) -> bool:
    """Whether #define_eval was given the like of `x[2]`, `*l$index0` or a label, which it keeps."""
    first = tokens[0]
    return first in ("*", "--") or (
        is_word(first) and ("#" in first or (is_name(first) and tokens[1:2] == ["["]))
    )


def _parameters(tokens: Tokens, at: int) -> tuple[Tokens, int]:
    items, end = bracketed(tokens, at) if tokens[at] in OPENERS else ([[]], at)
    names = [item[0] for item in items if len(item) == 1 and is_word(item[0]) and not item[0][0].isdigit()]
    if len(set(names)) != len(items):
        hint = "write NAME(a, b, c)"
        raise SourceError(
            "syntax", "parameters must be distinct names, with commas between", hint, tokens[at]
        )
    return names, end


def _stray(token: str) -> SourceError:
    if token == "/*":
        return SourceError("syntax", "this comment is never closed", "end it with */", token)
    if token in "'\"":
        return SourceError("syntax", f"this {token} is never closed", "close it on the same line", token)
    plain = _LOOK_ALIKES.get(token) or unicodedata.normalize("NFKC", token)
    name = unicodedata.name(token, "control character").lower()
    hint = (
        f"type {plain} in its place"
        if plain != token and plain.isascii()
        else "delete it, or retype the line"
    )
    return SourceError("stray-character", f"stray character U+{ord(token):04X} ({name})", hint, token)
