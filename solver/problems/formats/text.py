"""Lines of numbers as people save them: with comments, a title, and any usual separator."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from solver.problems.limits import MAX_MAGNITUDE, MAX_NUMBERS
from solver.problems.problem import starts_of
from solver.runtime.errors import InputError

_SAMPLE_LINES = 12
_MAX_TITLE_LINES = 20
# Short enough that no single call keeps the window's thread waiting.
_CHUNK = 2**18
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?")
_COMMENT = re.compile(r'^[ \t"]*[c%].*|(?:#|//).*', re.MULTILINE)
_SPACED_NUMBERS = re.compile(r'[0-9]"?[ \t;]+"?[-+.0-9]')
_SURE_DECIMAL_COMMA = re.compile(r"\b0,|[0-9]{4},|,(?![0-9]{3}\b)|;")
_LOOKALIKES = str.maketrans("\u2212\u00a0\u202f\ufeff", "-   ")


class Line(NamedTuple):
    number: int
    words: list[str]
    end: int

    def whole(self, position: int, meaning: str) -> int:
        word = self.words[position] if position < len(self.words) else ""
        if not re.fullmatch(r"\+?[0-9]{1,18}(\.0*)?", word):
            raise InputError(f"expected {meaning}, found {quoted(word)}", place=self.number)
        return int(word.partition(".")[0])

    def value(self, position: int, meaning: str) -> float:
        word = self.words[position] if position < len(self.words) else ""
        if not is_number(word) or abs(float(word)) > MAX_MAGNITUDE:
            raise InputError(f"expected {meaning}, found {quoted(word)}", place=self.number)
        return float(word)


@dataclass(frozen=True)
class Rows:
    """Row r holds `values[starts[r]:starts[r + 1]]`, and stands on line `lines[r]`."""

    values: np.ndarray
    starts: np.ndarray
    lines: np.ndarray

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def widths(self) -> np.ndarray:
        return np.diff(self.starts)

    def where(self, kept: np.ndarray) -> "Rows":
        widths = self.widths
        return Rows(self.values[np.repeat(kept, widths)], starts_of(widths[kept]), self.lines[kept])

    def line_of(self, position: int) -> int:
        return int(self.lines[np.searchsorted(self.starts, position, "right") - 1])

    def refuse_rows(self, bad: np.ndarray, cause: str) -> None:
        if bad.any():
            raise InputError(cause, place=int(self.lines[bad.argmax()]))

    def refuse_values(self, bad: np.ndarray, cause: str) -> None:
        """Refuse the first value marked in `bad`; the cause follows the value in the message."""
        if bad.any():
            position = int(bad.argmax())
            raise InputError(f"{self.values[position]:.15g} {cause}", place=self.line_of(position))

    def matrix(self, width: int, layout: str) -> np.ndarray:
        self.refuse_rows(self.widths != width, f"expected {layout}")
        return self.values.reshape(len(self), width)


def is_number(word: str) -> bool:
    return _NUMBER.fullmatch(word) is not None


def quoted(word: str) -> str:
    return repr(word[:30]) if word else "nothing"


def check_count(promised: int, found: int, things: str, header: Line) -> None:
    if promised != found:
        cause = f"the header promises {promised:,} {things}, but the file has {found:,}"
        raise InputError(cause, place=header.number)


class Text:
    """`head` has the first few lines that matter, as words; `rows` parses the bulk with numpy."""

    def __init__(self, text: str) -> None:
        self._text = (text if text.isascii() else text.translate(_LOOKALIKES)).lower()
        self._decimal_comma = False
        sample = list(islice(self._lines(), _SAMPLE_LINES))
        self._decimal_comma = any(_SPACED_NUMBERS.search(line) for _, line, _ in sample[1:])
        self.head = [
            Line(number, self._spaced(line).split(maxsplit=64), end) for number, line, end in sample
        ]
        if not self.head:
            raise InputError("holds no numbers")

    def end_at_percent_line(self) -> None:
        """SATLIB ends a formula with a lone %, and junk follows."""
        for mark in re.finditer(r"%[ \t]*(?:\n|\Z)(?=\s*+0?\s*+\Z)", self._text):
            if not self._text[self._text.rfind("\n", 0, mark.start()) + 1 : mark.start()].strip():
                self._text = self._text[: mark.start()]

    def rows(self, after: Line | None = None, marks: dict[str, float] | None = None) -> Rows:
        """The numbers below a line, or all. A row may open with a letter that `marks` values."""
        if after is None:
            first = self.head[0]
            start, line = self._text.rfind("\n", 0, first.end) + 1, first.number
        else:
            start, line = after.end, after.number
            # Column names may stand between the counts and the rows.
            below = next((other for other in self.head if other.number > line), None)
            if below and len(below.words) > 1 and all(map(_is_name, below.words)):
                start, line = below.end, below.number
        values, widths, lines = [np.zeros(0)], [np.zeros(0, np.int32)], [np.zeros(0, np.int64)]
        room = MAX_NUMBERS
        for chunk in self._chunks(start):
            numbers, chunk_widths = self._parsed(chunk, line, marks or {}, room)
            used = np.flatnonzero(chunk_widths)
            values.append(numbers)
            widths.append(chunk_widths[used])
            lines.append(used + line)
            line += len(chunk_widths)
            room -= len(numbers)
        return Rows(
            np.concatenate(values), starts_of(np.concatenate(widths)), np.concatenate(lines)
        )

    def _chunks(self, start: int) -> Iterator[str]:
        """Pieces of whole lines."""
        while start < len(self._text):
            end = self._text.find("\n", start + _CHUNK)
            end = len(self._text) if end < 0 else end
            yield self._text[start:end]
            start = end + 1

    def _lines(self) -> Iterator[tuple[int, str, int]]:
        """The number, text and end of each line that is not blank, a comment or a title."""
        titles, started, number, counted = 0, False, 1, 0
        for match in re.finditer(r'^[ \t",;]*+[^c%#\s",;].*', self._text, re.MULTILINE):
            number += self._text.count("\n", counted, match.start())
            counted = match.start()
            line = _COMMENT.sub("", match.group())
            words = self._spaced(line).split(maxsplit=8)[:8]
            if words and not started and _is_title(words):
                titles += 1
                if titles > _MAX_TITLE_LINES:
                    raise InputError("is text, but not an instance in a known format", None, number)
            elif words:
                started = True
                yield number, line, match.end()

    def _spaced(self, text: str) -> str:
        text = text.replace(",", "." if self._decimal_comma else " ")
        return text.replace(";", " ").replace('"', " ").replace("|", " ")

    def _parsed(
        self, chunk: str, line: int, marks: dict[str, float], room: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The numbers in a chunk that begins at `line`, and how many each of its lines has."""
        if any(sign in chunk for sign in "c%#/"):
            chunk = _COMMENT.sub("", chunk)
        if self._decimal_comma and "," in chunk and not _SURE_DECIMAL_COMMA.search(chunk):
            place = line + chunk.count("\n", 0, chunk.index(","))
            raise InputError(
                "a comma here could mark decimals or thousands; remove it", None, place
            )
        chunk = self._spaced(chunk)
        octets = np.frombuffer(bytearray(f"\n{chunk}\n", "ascii", "replace"), np.uint8)
        blank = octets <= ord(" ")
        before_word = blank[:-1] > blank[1:]
        if np.count_nonzero(before_word) > room:
            raise InputError(f"holds more than the limit of {MAX_NUMBERS:,} numbers", place=line)
        words = np.flatnonzero(before_word) + 1
        row_starts = np.searchsorted(words, np.flatnonzero(octets == ord("\n")))
        widths = np.diff(row_starts).astype(np.int32)
        firsts = row_starts[:-1][widths > 0]
        firsts = firsts[blank[words[firsts] + 1]]
        marked = {mark: firsts[octets[words[firsts]] == ord(mark)] for mark in marks}
        for positions in marked.values():
            octets[words[positions]] = ord("0")
        numbers = _numbers(octets.tobytes(), words)
        if numbers is None:
            raise _first_bad_word(chunk, line, marks)
        for mark, positions in marked.items():
            numbers[positions] = marks[mark]
        return numbers, widths


def _numbers(text: bytes, words: np.ndarray) -> np.ndarray | None:
    """The value of each word, given where they begin; None unless all are usable numbers."""
    if len(words) == 0:
        return np.zeros(0)
    # Integers parse several times faster, but overflow silently and take a lone sign for 0.
    plain = not text.translate(None, b"0123456789- \n") and b"- " not in text and b"-\n" not in text
    short = plain and np.diff(words, append=len(text)).max() < 18
    try:
        numbers = np.fromstring(text, np.int64 if short else np.float64, sep=" ").astype(np.float64)
    except ValueError:
        return None
    usable = len(numbers) == len(words) and (np.abs(numbers) <= MAX_MAGNITUDE).all()
    return numbers if usable else None


def _first_bad_word(chunk: str, first_line: int, marks: dict[str, float]) -> InputError:
    for number, line in enumerate(chunk.split("\n"), first_line):
        for position, word in enumerate(re.findall(r"[^ \t]+", line)):
            if not (is_number(word) or (position == 0 and word in marks)):
                return InputError(f"expected a number, found {quoted(word)}", place=number)
            if word not in marks and abs(float(word)) > MAX_MAGNITUDE:
                cause = f"{quoted(word)} is past the limit of {MAX_MAGNITUDE:g}"
                return InputError(cause, place=number)
    return InputError("expected numbers", place=first_line)


def _is_name(word: str) -> bool:
    return word[0].isalpha() and word not in ("nan", "inf")


def _is_title(words: list[str]) -> bool:
    """Whether a line above the data is prose. A damaged row of data must not pass for that."""
    numbers = sum(map(is_number, words))
    if words[0] in ("p", "h", "e") and numbers:
        return False
    if is_number(words[0]):
        return 2 * numbers < len(words)
    return numbers < max(2, len(words) - 1)
