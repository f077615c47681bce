"""Text substitution: macro parameters, #define, pasting and strings."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from npemu.asm import limits
from npemu.asm.preprocess.lexer import PASTE, Tokens, is_word, spell, tokenize, untagged
from npemu.asm.report import SourceError, bracketed, limit

Arguments = dict[str, Tokens]
_NONE: Arguments = {}


class Define(NamedTuple):
    body: Tokens
    parameters: Tokens | None = None
    final: bool = False
    """The body is not expanded again, being a number or the result of #define_eval or #for."""


def define(body: Tokens, parameters: Tokens | None = None) -> Define:
    return Define(body, parameters, parameters is None and len(body) == 1 and body[0].isdigit())


_relex = lru_cache(maxsize=4096)(tokenize)


class Substituter:
    """Holds the #defines. A macro's arguments are expanded at its call, and not again in its body."""

    def __init__(self) -> None:
        self.defines: dict[str, Define] = {}
        self.pasted: set[str] = set()
        """The text that pasting has made, which may name a #define that no line spells out."""
        self._spellings: dict[str, set[str]] = defaultdict(set)
        self._active: list[str] = []
        self._work = 0

    def assign(self, name: str, meaning: Define) -> None:
        if name not in self.defines:
            self._spellings[name.lower()].add(name)
        self.defines[name] = meaning

    def alike(self, name: str) -> list[str]:
        """The defined names that are spelt like this, in any case."""
        return [each for each in self._spellings.get(name.lower(), ()) if each in self.defines]

    def expand(self, tokens: Tokens, arguments: Arguments, special: bool = True) -> Tokens:
        """Substitute everything. Without `special`, the tokens hold no label, string or paste."""
        defines, count, at = self.defines, len(tokens), 0
        out: Tokens = []
        if not special:
            for token in tokens:
                if token in arguments:
                    out += arguments[token]
                elif token not in defines:
                    out.append(token)
                elif defines[token].final:
                    out += defines[token].body
                else:
                    return self.expand(tokens, arguments)
            at = count
        while at < count and len(out) <= limits.LINE_TOKENS:
            token = tokens[at]
            at += 1
            if at < count and tokens[at] == PASTE:
                pasted, at = self.paste(tokens, at - 1, arguments)
                out += self._rescan(pasted[:-1])
                at = self._one(pasted[-1], tokens, at, _NONE, arguments, out) if pasted else at
            else:
                at = self._one(token, tokens, at, arguments, arguments, out)
        self._work += len(out) + 2 * len(self._active)
        if len(out) > limits.LINE_TOKENS:
            raise limit(f"a line expands to more than {limits.LINE_TOKENS:,} tokens", _RUNAWAY)
        if self._work > limits.EXPANDED_TOKENS:
            raise limit(f"the source expands to more than {limits.EXPANDED_TOKENS:,} tokens", _RUNAWAY)
        return out

    def _rescan(self, tokens: Tokens) -> Tokens:
        return self.expand(tokens, _NONE) if tokens else tokens

    def _one(
        self, token: str, tokens: Tokens, at: int, own: Arguments, arguments: Arguments, out: Tokens
    ) -> int:
        """Append one token's expansion. `tokens[at:]` follow it, and may hold a #define's arguments."""
        if token in own:
            out += own[token]
        elif token in self.defines and token not in self._active:
            body, parameters, final = self.defines[token]
            if final:
                out += body
            elif parameters is None:
                out += self._nested(token, body, _NONE)
            elif tokens[at : at + 1] == ["("]:
                given, at = bracketed(tokens, at)
                values = self._values(
                    token, parameters, [self._nested("", each, arguments) for each in given]
                )
                out += self._nested(token, body, dict(zip(parameters, values, strict=True)))
            else:
                out.append(token)
        elif token[0] == "'" and len(token) > 2:
            out.append(self._string(token, arguments))
        elif token[-1] == "#" and (token[:-1] in own or token[:-1] in self.defines):
            out.append(self._label(token, own))
        elif token != PASTE:
            out.append(token)
        return at

    def _values(self, name: str, parameters: Tokens, values: list[Tokens]) -> list[Tokens]:
        """If there are too few arguments, those that expanded to comma lists count as several."""
        if len(values) < len(parameters):
            values = [part for value in values for part in bracketed(["(", *value, ")"], 0)[0] or [[]]]
        if len(values) != len(parameters):
            message = f"{name} takes {len(parameters)} arguments, not {len(values)}"
            raise SourceError("macro-arguments", message, f"it is {name}({', '.join(parameters)})", name)
        return values

    def _nested(self, name: str, tokens: Tokens, arguments: Arguments) -> Tokens:
        if len(self._active) >= limits.EXPRESSION_NESTING:
            raise limit(f"#defines nested more than {limits.EXPRESSION_NESTING} deep", "use #define_eval")
        self._active.append(name)
        try:
            return self.expand(tokens, arguments)
        finally:
            self._active.pop()

    def _string(self, token: str, arguments: Arguments) -> str:
        inside = _relex(token[1:-1])
        expanded = self._nested("", inside, arguments)
        return token if expanded == inside else _bounded("'" + spell(expanded).replace("'", "") + "'")

    def _label(self, token: str, arguments: Arguments) -> str:
        """`N#`, where N stands for one word, is that word's label."""
        value = self._nested("", [token[:-1]], arguments)
        return value[0] + "#" if len(value) == 1 and is_word(value[0]) and "#" not in value[0] else token

    def paste(self, tokens: Tokens, at: int, arguments: Arguments) -> tuple[Tokens, int]:
        """Expand and join the run `a/**/b/**/c` that starts at `at`. Also gives the index after it."""
        text = ""
        while True:
            text = _bounded(text + self._piece(tokens[at : at + 1], arguments))
            if tokens[at + 1 : at + 2] != [PASTE]:
                self.pasted.add(text)
                return _relex(text), at + 1
            at += 2

    def _piece(self, token: Tokens, arguments: Arguments) -> str:
        """One side of a paste. Most are a parameter or plain text, and need no expansion."""
        if token and token[0] in arguments:
            token = arguments[token[0]]
        elif not token or token[0] in self.defines or not token[0].isidentifier():
            token = self._nested("", token, arguments)
        self._work += 1
        return untagged(token[0]) if len(token) == 1 else spell(token)

    def name(self, tokens: Tokens, at: int, arguments: Arguments) -> tuple[str, int]:
        """The name at `at` that a directive is about: pasted and passed as usual, but not itself expanded."""
        if tokens[at + 1 : at + 2] == [PASTE]:
            name, at = self.paste(tokens, at, arguments)
            return spell(name), at
        token = tokens[at] if at < len(tokens) else ""
        return (spell(arguments[token]) if token in arguments else token), at + 1


_RUNAWAY = "look for a #define or a macro argument that grows at every step"


def _bounded(token: str) -> str:
    if len(token) > limits.TOKEN_LENGTH:
        raise limit(f"a name or string of more than {limits.TOKEN_LENGTH:,} characters", _RUNAWAY)
    return token
