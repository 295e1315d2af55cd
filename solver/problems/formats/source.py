"""An instance file as text, read a block at a time so that memory follows the data."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from solver.problems.formats.arrays import is_array, square_array
from solver.problems.formats.text import Text
from solver.problems.limits import MAX_TEXT_BYTES
from solver.runtime.errors import InputError
from solver.runtime.files import MAX_FILE_BYTES, AnyPath, plain_name, read_bytes, unpacking
from solver.runtime.progress import Progress
from solver.tables.reading import load_table
from solver.tables.workbooks import is_workbook

Finding = TypeVar("Finding")

# Short enough that no single call keeps the window's thread waiting.
BLOCK = 2**18
OPENING_LINES = 40
_KEPT_BYTES = 2**22
_HASH_CELL = re.compile(r'"?#[^\s,;#]+[,;\t]')
UNDECODED = "\ufffd"


class InstanceFile:
    def __init__(self, path: AnyPath, progress: Progress) -> None:
        self.path, self.progress = path, progress
        self.suffix = plain_name(path).suffix.lower()
        self._findings: dict[Callable[..., Any], Any] = {}
        start = b""
        if Path(path).is_file():
            with unpacking(path) as stream:
                start = stream.read(_KEPT_BYTES)
        # A pipe can be read only once.
        is_kept = len(start) < _KEPT_BYTES or is_workbook(start) or is_array(start)
        self._content = read_bytes(path) if is_kept else None
        # A matrix that is not text; the file then has no lines.
        self.array = None
        if self._content and is_array(self._content):
            self.array, self._content = square_array(self._content), b""
        elif self._content and is_workbook(self._content):
            sheet = io.StringIO()
            rows = load_table(self._content, path).rows
            csv.writer(sheet, delimiter="\t", lineterminator="\n").writerows(rows)
            self._content = sheet.getvalue().encode()
        self.start = next(filter(None, (block.lstrip() for block in self.blocks())), "")
        if self.array is None:
            self._refuse_other_content()

    def _refuse_other_content(self) -> None:
        if not self.start:
            raise InputError("is empty")
        if "\0" in self.start[:1000] or self.start.startswith(UNDECODED):
            raise InputError("is in an unknown format, or is not UTF-8 text")
        if re.match(r"<(!doctype\s+)?html", self.start[:20], re.IGNORECASE):
            raise InputError("is a web page, not an instance; a download may have failed")
        if re.match(r"<[?!a-z]", self.start[:2], re.IGNORECASE):
            raise InputError("is XML in an unknown format; save a graph as a list of edges")

    @property
    def is_small(self) -> bool:
        return self._content is not None and len(self._content) < _KEPT_BYTES

    @property
    def is_handmade(self) -> bool:
        """Whether it is small enough to come from a spreadsheet, and to be read cell by cell."""
        return self._content is not None and 8 * len(self._content) < _KEPT_BYTES

    def blocks(self) -> Iterator[str]:
        """Pieces of whole lines. A byte that is not UTF-8 does no harm in a comment."""
        opened = unpacking(self.path) if self._content is None else io.BytesIO(self._content)
        with opened as stream:
            text, length = io.TextIOWrapper(stream, "utf-8-sig", "replace"), 0
            while block := text.read(BLOCK):
                self.progress.check()
                block += text.readline(MAX_FILE_BYTES)
                length += len(block)
                if len(block) > MAX_FILE_BYTES:
                    raise InputError(f"has a line past the limit of {MAX_FILE_BYTES >> 20} MiB")
                if length > MAX_TEXT_BYTES:
                    raise InputError(f"is larger than the limit of {MAX_TEXT_BYTES >> 30} GiB")
                yield block if block.isascii() else unicodedata.normalize("NFC", block)

    def whole(self) -> str:
        text = ""
        for block in self.blocks():
            text += block
            if len(text) > MAX_FILE_BYTES:
                raise InputError(f"is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        return text

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line, after its number."""
        blocks = (block.removesuffix("\n").split("\n") for block in self.blocks())
        return enumerate((line for block in blocks for line in block), 1)

    @cached_property
    def opening(self) -> list[tuple[int, str]]:
        """The first lines that hold more than separators, without # and % comments."""
        lines = ((number, without_comment(line)) for number, line in self.lines())
        return list(islice((pair for pair in lines if pair[1].strip(' \t,;"|')), OPENING_LINES))

    @cached_property
    def text(self) -> Text:
        return Text(self.blocks)

    def once(self, look: Callable[["InstanceFile"], Finding]) -> Finding:
        """What several formats ask of one file is worked out once."""
        if look not in self._findings:
            self._findings[look] = look(self)
        found: Finding = self._findings[look]
        return found


def without_comment(line: str) -> str:
    """In a spreadsheet's row, "#python" or "#REF!" is a cell."""
    is_comment = line.lstrip(' \t"').startswith(("#", "%", "//")) and not _HASH_CELL.match(line)
    return "" if is_comment else line.partition(" # ")[0]


def check_decoded(text: str, lines_before: int = 0) -> None:
    """Names, unlike comments, must be read right."""
    if (position := text.find(UNDECODED)) >= 0:
        line = lines_before + text.count("\n", 0, position) + 1
        raise InputError("is not UTF-8 text; save it as UTF-8", place=line)
