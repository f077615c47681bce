"""The debugging records of a module: which line, and which variable."""

import os
import re

from npemu.compiler.places import Place

_RECORD = re.compile(r"^(![0-9]+) = (?:distinct )?!DI\w+\((.*)\)$", re.MULTILINE)
_FIELD = re.compile(r'(\w+): ("[^"]*"|[^,]*)')


def unescape(text: str) -> bytes:
    """The bytes of one of LLVM's strings, given with its quotes."""
    escape = re.compile(rb"\\(\\|[0-9A-F]{2})")
    return escape.sub(lambda m: m[1] if m[1] == b"\\" else bytes.fromhex(m[1].decode()), text[1:-1].encode())


class Metadata:
    def __init__(self, text: str) -> None:
        self._records = dict(_RECORD.findall(text))
        self._fields: dict[str, dict[str, str]] = {}
        self._places: dict[str, Place] = {}

    def fields(self, record: str) -> dict[str, str]:
        if record not in self._fields:
            self._fields[record] = dict(_FIELD.findall(self._records.get(record, "")))
        return self._fields[record]

    def name(self, record: str) -> str:
        return unescape(self.fields(record).get("name", '""')).decode()

    def place(self, record: str) -> Place:
        """Of an instruction, a function or a global. Code that the optimiser merged has line 0."""
        if record not in self._places:
            fields = self.fields(self.fields(record).get("var", record))
            scope = record if "spFlags" in fields else fields.get("scope", "")
            file = self.fields(fields.get("file") or self.fields(scope).get("file", ""))
            while scope and "spFlags" not in self.fields(scope):
                scope = self.fields(scope).get("scope", "")
            self._places[record] = Place(
                os.path.normpath(os.fsdecode(unescape(file.get("filename", '""')))),
                int(fields.get("line", 0)),
                int(fields.get("column", 1)),
                self.name(scope),
                self.place(fields["inlinedAt"]) if "inlinedAt" in fields else None,
            )
        return self._places[record]

    def place_in(self, line: str) -> Place | None:
        """Of a line of IR, if it has one."""
        found = re.search(r"!dbg (![0-9]+)", line)
        return place if found and (place := self.place(found[1])).line else None
