"""ConExp's XML format (.cex)."""

import re
from dataclasses import dataclass
from html import escape
from xml.parsers import expat

import numpy as np

from fca.context.context import Context, check_size
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.tables.choices import Ambiguous

_MAX_DEPTH = 100
_BLOCK_BYTES = 2**20
_MOST_OFFERED = 15
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CHILDREN = {"attributes": {"attribute"}, "objects": {"object"}, "intent": {"hasattribute"}}


def parse_conexp(content: bytes, number: int | None, progress: Progress) -> Context:
    """One context, counted from 1 if the document holds several."""
    reader = _ConexpParser(number or 1)
    trimmed = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    reader.skipped_lines = content.count(b"\n", 0, len(content) - len(trimmed))
    try:
        for start in range(0, len(trimmed), _BLOCK_BYTES):
            progress.check()
            reader.parser.Parse(trimmed[start : start + _BLOCK_BYTES], False)
        reader.parser.Parse(b"", True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise reader.error(f"is not well-formed XML: {str(error).split(': line')[0]}") from error
    if number is None and len(reader.outlines) > 1:
        offered = enumerate(reader.outlines[:_MOST_OFFERED], 1)
        options = {f"Context {place}: {outline}": place for place, outline in offered}
        cause = f"holds {len(reader.outlines)} contexts"
        raise Ambiguous(cause, None, reader.outlines[1].line, "number", options)
    return reader.context()


@dataclass
class _Outline:
    line: int
    objects: int = 0
    attributes: int = 0

    def __str__(self) -> str:
        return f"{self.objects:,} objects and {self.attributes:,} attributes"


class _ConexpParser:
    def __init__(self, number: int) -> None:
        self._number = number
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = lambda _tag: self._open.pop()
        self.parser.CharacterDataHandler = self._text
        self.parser.StartDoctypeDeclHandler = self._refuse_doctype
        self.skipped_lines = 0
        self._open: list[str] = []
        self.outlines: list[_Outline] = []
        self._names: dict[str, list[list[str]]] = {"object": [], "attribute": []}
        self._columns: dict[str, int] = {}
        self._crosses: list[tuple[int, str, int]] = []

    @property
    def _line(self) -> int:
        return self.parser.CurrentLineNumber + self.skipped_lines

    def error(self, cause: str) -> InputError:
        return InputError(cause, place=self._line)

    def context(self) -> Context:
        if not self.outlines:
            raise InputError("holds no ConExp context", place=1)
        if not 0 < self._number <= len(self.outlines):
            raise InputError(f"has no context {self._number}; its last is {len(self.outlines)}")
        objects, attributes = (
            ["".join(parts).strip() for parts in names] for names in self._names.values()
        )
        incidence = np.zeros((len(objects), len(attributes)), bool)
        for row, identifier, line in self._crosses:
            if identifier not in self._columns:
                cause = f'"{objects[row]}" has the undeclared attribute "{identifier}"'
                raise InputError(cause, place=line)
            incidence[row, self._columns[identifier]] = True
        return Context(objects, attributes, incidence)

    def _refuse_doctype(self, *_declaration: object) -> None:
        raise self.error("is a web page or declares a DOCTYPE, which no ConExp file does")

    def _in_chosen_context(self) -> bool:
        return len(self.outlines) == self._number and "context" in self._open

    def _start(self, written: str, given: dict[str, str]) -> None:
        tag = written.lower()
        values = {key.lower(): value.strip() for key, value in given.items()}
        parent = self._open[-1] if self._open else ""
        self._open.append(tag)
        if len(self._open) > _MAX_DEPTH:
            raise self.error("is nested too deeply")
        if tag == "context":
            self.outlines.append(_Outline(self._line))
        elif "context" in self._open:
            self.outlines[-1].objects += tag == "object"
            self.outlines[-1].attributes += tag == "attribute"
        if not self._in_chosen_context():
            return
        if tag == "context" and values.get("type", "binary").lower() != "binary":
            raise self.error(f'holds a context of type "{values["type"]}", not "Binary"')
        if tag not in _CHILDREN.get(parent, {tag}):
            raise self.error(f"<{written}> does not belong here")
        if tag == "attribute":
            identifier = values.get("identifier", "")
            if not identifier or identifier in self._columns:
                raise self.error("each attribute needs an Identifier of its own")
            self._columns[identifier] = len(self._columns)
        if tag in self._names:
            self._names[tag].append([])
            check_size(len(self._names["object"]), len(self._columns))
        elif tag == "hasattribute":
            if "object" not in self._open:
                raise self.error(f"<{written}> stands outside any object")
            row = len(self._names["object"]) - 1
            self._crosses.append((row, values.get("attributeidentifier", ""), self._line))

    def _text(self, text: str) -> None:
        if self._open[-1] == "name" and self._in_chosen_context() and self._open[-2] in self._names:
            self._names[self._open[-2]][-1].append(text)


def format_conexp(context: Context) -> str:
    for name in context.objects + context.attributes:
        if _NOT_IN_XML.search(name):
            raise InputError(f"the name {name!r} holds a character that XML does not allow")
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<ConceptualSystem><Version MajorNumber="1" MinorNumber="0"/>',
        '<Contexts><Context Identifier="0" Type="Binary"><Attributes>',
    ]
    for column, name in enumerate(context.attributes):
        lines.append(f'<Attribute Identifier="{column}"><Name>{escape(name)}</Name></Attribute>')
    lines.append("</Attributes><Objects>")
    for name, row in zip(context.objects, context.incidence, strict=True):
        crosses = "".join(f'<HasAttribute AttributeIdentifier="{m}"/>' for m in np.flatnonzero(row))
        lines.append(f"<Object><Name>{escape(name)}</Name><Intent>{crosses}</Intent></Object>")
    lines.append('</Objects></Context></Contexts><RecalculationPolicy Value="Clear"/>')
    return "\n".join([*lines, "<Lattices/></ConceptualSystem>", ""])
