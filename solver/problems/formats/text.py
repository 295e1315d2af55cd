"""Lines of numbers as people save them: with comments, a title, and any usual separator."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from solver.problems.exact import plain_number
from solver.problems.formats.parsing import exact_number, is_number, parse_block, quoted
from solver.problems.formats.rows import Rows
from solver.problems.limits import MAX_MAGNITUDE, MAX_NUMBERS
from solver.runtime.errors import InputError
from solver.tables.headers import is_prose
from solver.tables.numbers import AmbiguousNumber, decimal_mark, number_readings
from solver.tables.reading import SPACED_NUMBERS

_SAMPLE_LINES = 12
_MAX_TITLE_LINES = 20
_COMMENT = re.compile(r'^[ \t"]*[c%].*|(?:#|//).*', re.MULTILINE)
_PLAIN_COMMENT = re.compile(r'^[ \t"]*%.*|(?:#|//).*', re.MULTILINE)
_MARKED_WORD = re.compile(r"(?<!\S)[^\s.,']*+[.,']\S*")
# SATLIB ends a formula with a lone %, and a 0 follows.
_PERCENT_ENDING = re.compile(r"^[ \t]*%[ \t]*\n\s*+0\s*+\Z", re.MULTILINE)
_LOOKALIKES = str.maketrans("\u2212\u00a0\u202f\ufeff", "-   ")


class Line(NamedTuple):
    number: int
    words: list[str]

    def whole(self, position: int, meaning: str) -> int:
        word = self.words[position] if position < len(self.words) else ""
        if not re.fullmatch(r"\+?[0-9]{1,18}(\.0*)?", word):
            raise InputError(f"expected {meaning}, found {quoted(word)}", place=self.number)
        return int(word.partition(".")[0])

    def value(self, position: int, meaning: str) -> float:
        word = self.words[position] if position < len(self.words) else ""
        if not is_number(word) or abs(float(word)) > MAX_MAGNITUDE:
            raise InputError(f"expected {meaning}, found {quoted(word)}", place=self.number)
        return plain_number(exact_number(word))


def check_count(promised: int, found: int, things: str, header: Line) -> None:
    if promised != found:
        cause = f"the header promises {promised:,} {things}, but the file has {found:,}"
        raise InputError(cause, place=header.number)


class Text:
    """`head` has the first few lines that matter, as words; `blocks` parses the bulk with numpy.

    With `dimacs`, a line that starts with c is a comment, and prose above the data a title.
    """

    def __init__(self, source: Callable[[], Iterator[str]], dimacs: bool = True) -> None:
        self._source, self._dimacs = source, dimacs
        self._commas_separate = True
        sample = list(islice(self._lines(), _SAMPLE_LINES))
        self._commas_separate = not any(SPACED_NUMBERS.search(line) for _, line in sample[1:])
        self._semicolons = any(";" in line.rstrip("; \t") for _, line in sample)
        self.head = [
            Line(number, self._spaced(line).replace(",", ".").split(maxsplit=64))
            for number, line in sample
        ]

    @property
    def first(self) -> Line:
        if not self.head:
            raise InputError("holds no numbers")
        return self.head[0]

    def rows(self, after: Line | None = None, marks: dict[str, float] | None = None) -> Rows:
        return Rows.joined(self.blocks(after, marks))

    def blocks(
        self, after: Line | None = None, marks: dict[str, float] | None = None
    ) -> Iterator[Rows]:
        """The numbers below a line, or all. A row may open with a letter that `marks` values."""
        skipped = self.first.number - 1 if after is None else after.number
        # Column names may stand between the counts and the rows.
        below = next((line for line in self.head if line.number > skipped), None)
        if (
            self._dimacs
            and after
            and below
            and len(below.words) > 1
            and all(map(_is_name, below.words))
        ):
            skipped = below.number
        count, point = 0, None
        for line, block in self._below(skipped):
            if "," in block or "'" in block or (self._semicolons and "." in block):
                if point and self._decimal_mark != ".":
                    raise InputError("mixes decimal points and commas; use one", place=point)
                block = self._with_points(block, line)
            elif "." in block and "_decimal_mark" in vars(self):
                block = self._with_points(block, line)
            elif "." in block and not point:
                point = line + block.count("\n", 0, block.index("."))
            rows = parse_block(block, line, marks or {})
            count += len(rows.values)
            if count > MAX_NUMBERS:
                raise InputError(
                    f"holds more than the limit of {MAX_NUMBERS:,} numbers", None, line
                )
            yield rows

    def _numbered(self) -> Iterator[tuple[int, str]]:
        """Blocks without comments, each after the number of its first line."""
        line, held = 1, ""
        for block in self._source():
            if held and len(block) < 16 and block.strip() in ("", "0"):
                held += block
                continue
            if held:
                yield line, self._uncommented(held)
            line, held = line + held.count("\n"), block
        yield line, self._uncommented(_PERCENT_ENDING.sub("", held) if "%" in held else held)

    def _uncommented(self, block: str) -> str:
        block = (block if block.isascii() else block.translate(_LOOKALIKES)).lower()
        comment = _COMMENT if self._dimacs else _PLAIN_COMMENT
        last = max(map(block.rfind, "c%#/"))
        if last < 0:
            return block
        # Comments mostly stand at the top, and the pattern is slow.
        end = block.find("\n", last) + 1 or len(block)
        return comment.sub("", block[:end]) + block[end:]

    def _below(self, skipped: int) -> Iterator[tuple[int, str]]:
        for line, block in self._numbered():
            if line > skipped:
                yield line, self._spaced(block)
            elif len(parts := block.split("\n", skipped + 1 - line)) > skipped + 1 - line:
                yield skipped + 1, self._spaced(parts[-1])

    def _lines(self) -> Iterator[tuple[int, str]]:
        """The number and text of each line that is not blank, a comment or a title."""
        titles, started = 0, not self._dimacs
        for number, block in self._numbered():
            counted = 0
            for match in re.finditer(r'^[ \t",;|]*+[^\s",;|].*', block, re.MULTILINE):
                number += block.count("\n", counted, match.start())
                counted = match.start()
                started = started or not _is_title(self._spaced(match[0]).split(maxsplit=8)[:8])
                titles += not started
                if titles > _MAX_TITLE_LINES:
                    return
                if started:
                    yield number, match[0]

    def _spaced(self, text: str) -> str:
        text = text.replace(",", " ") if self._commas_separate else text
        return text.replace(";", " ").replace('"', " ").replace("|", " ")

    @cached_property
    def _decimal_mark(self) -> str | None:
        """As the first numbers that can mean only one thing have it."""
        words: set[str] = set()
        for _, block in self._below(self.first.number - 1):
            found = set(_MARKED_WORD.findall(block)) - words
            words |= found
            if any(len(number_readings(word)) == 1 for word in found):
                break
        return decimal_mark(words, self._semicolons)

    def _with_points(self, block: str, line: int) -> str:
        """The block with decimal points and no thousands separators, by the tables' grammar."""
        mark = self._decimal_mark
        if mark and not any(sign in block for sign in {".", ",", "'"} - {mark}):
            return block.replace(",", ".")

        def rewritten(match: re.Match[str]) -> str:
            word, readings = match[0], number_readings(match[0])
            if len(readings) > 1 and mark is None:
                place = line + block.count("\n", 0, match.start())
                raise AmbiguousNumber(AmbiguousNumber.of(word).cause, place=place)
            own = mark if len(readings) > 1 else next(iter(readings), None)
            grouping = {".": "[,']", ",": "[.']"}.get(own or "")
            return re.sub(grouping, "", word).replace(",", ".") if grouping else word

        return _MARKED_WORD.sub(rewritten, block)


def _is_name(word: str) -> bool:
    return word[0].isalpha() and word not in ("nan", "inf")


def _is_title(words: list[str]) -> bool:
    """DIMACS opens its rows of data with p, h or e."""
    return is_prose(words) and not (words[0] in ("p", "h", "e") and any(map(is_number, words)))
