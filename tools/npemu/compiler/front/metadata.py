"""The debugging records of a module: which line, and which variable."""

import os
import re

from npemu.asm.compiled import CType
from npemu.compiler.places import Place

_RECORD = re.compile(r"^(![0-9]+) = (?:distinct )?!DI\w+\((.*)\)$", re.MULTILINE)
_LIST = re.compile(r"^(![0-9]+) = !\{(.*)\}$", re.MULTILINE)
_FIELD = re.compile(r'(\w+): ("[^"]*"|[^,]*)')


def unescape(text: str) -> bytes:
    """The bytes of one of LLVM's strings, given with its quotes."""
    escape = re.compile(rb"\\(\\|[0-9A-F]{2})")
    return escape.sub(lambda m: m[1] if m[1] == b"\\" else bytes.fromhex(m[1].decode()), text[1:-1].encode())


class Metadata:
    def __init__(self, text: str) -> None:
        self._records = dict(_RECORD.findall(text))
        self._lists = dict(_LIST.findall(text))
        self._types: dict[str, CType] = {}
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

    def variable(self, record: str) -> tuple[str, CType]:
        record = self.fields(record).get("var", record)
        return self.name(record), self._type(self.fields(record).get("type", ""))

    def type_qualifier(self, record: str) -> str:
        """What the typedefs of a variable, or of its elements, say of its place."""
        fields = self.fields(self.fields(self.fields(record).get("var", record)).get("type", ""))
        words = []
        while fields and fields.get("tag") != "DW_TAG_pointer_type":
            for tag in self._lists.get(fields.get("annotations", ""), "").split(", "):
                words += re.findall(r'!"btf_decl_tag", !"(.*)"', self._lists.get(tag, ""))
            fields = self.fields(fields.get("baseType", ""))
        return " ".join(words)

    def _type(self, record: str) -> CType:
        if record in self._types:
            return self._types[record]
        fields = self.fields(record)
        tag, base = fields.get("tag", "").removeprefix("DW_TAG_"), fields.get("baseType", "null")
        if base != "null" and tag not in ("pointer_type", "array_type"):  # a typedef, a qualifier or an enum
            return self._type(base)
        signed = fields.get("encoding", "").startswith("DW_ATE_signed")
        # It is noted before its members are, since one of them may point to it.
        made = self._types[record] = CType("signed" if signed else "unsigned", int(fields.get("size", 0)))
        parts = [
            self.fields(each) for each in self._lists.get(fields.get("elements", ""), "").split(", ") if each
        ]
        if tag == "pointer_type":
            made.kind, made.members = "pointer", [("", 0, self._type(base))] * (base != "null")
        elif tag == "array_type":
            element = self._type(base)
            for count in (part.get("count", "0") for part in reversed(parts[1:])):
                element = CType(
                    "array", element.bits * int(count if count.isdigit() else 0), [("", 0, element)]
                )
            made.kind, made.members = "array", [("", 0, element)]
        elif tag in ("structure_type", "union_type"):
            made.kind, made.members = "struct", [*map(self._member, parts)]
        return made

    def _member(self, fields: dict[str, str]) -> tuple[str, int, CType]:
        kind = self._type(fields["baseType"])
        if "DIFlagBitField" in fields.get("flags", ""):
            kind = CType(kind.kind, int(fields["size"]))
        return unescape(fields.get("name", '""')).decode(), int(fields.get("offset", 0)), kind
