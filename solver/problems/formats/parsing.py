"""Words as numbers, a block of lines at a time and with numpy."""

import re
from decimal import Decimal

import numpy as np

from solver.problems.exact import EXACT_BELOW
from solver.problems.formats.rows import Rows
from solver.problems.limits import MAX_MAGNITUDE
from solver.problems.rows import starts_of
from solver.runtime.errors import InputError

_EXACT_DIGITS = 15
_POWERS_OF_TEN = np.array([10**power for power in range(_EXACT_DIGITS)], np.float64)
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?")


def is_number(word: str) -> bool:
    return _NUMBER.fullmatch(word) is not None


def quoted(word: str) -> str:
    return repr(word[:30]) if word else "nothing"


def parse_block(block: str, line: int, marks: dict[str, float]) -> Rows:
    """The numbers in a block that begins at `line`."""
    octets = np.frombuffer(bytearray(f"\n{block}\n", "ascii", "replace"), np.uint8)
    blank = octets <= ord(" ")
    words, ends = (np.flatnonzero(blank[:-1] != blank[1:]) + 1).reshape(-1, 2).T
    row_starts = np.searchsorted(words, np.flatnonzero(octets == ord("\n")))
    widths = np.diff(row_starts)
    used = np.flatnonzero(widths)
    firsts = row_starts[used]
    firsts = firsts[blank[words[firsts] + 1]]
    marked = {mark: firsts[octets[words[firsts]] == ord(mark)] for mark in marks}
    for positions in marked.values():
        octets[words[positions]] = ord("0")
    text = octets.tobytes()
    numbers = _numbers(text, words, ends)
    if numbers is None:
        raise _first_bad_word(block, line, marks)
    remainders = None
    if len(large := np.flatnonzero(np.abs(numbers) >= EXACT_BELOW)):
        remainders, spelled = np.zeros(len(numbers)), text.split()
        for at in large.tolist():
            remainders[at] = exact_number(spelled[at].decode()) - int(numbers[at])
    for mark, positions in marked.items():
        numbers[positions] = marks[mark]
    return Rows(numbers, starts_of(widths[used]), used + line, remainders)


def exact_number(word: str) -> float:
    """A number as a float, or as an `int` where floats no longer count in ones."""
    return float(word) if abs(float(word)) < EXACT_BELOW else int(Decimal(word))


def _numbers(text: bytes, words: np.ndarray, ends: np.ndarray) -> np.ndarray | None:
    """The value of each word, given its start and end; None unless all are usable numbers."""
    if len(words) == 0:
        return np.zeros(0)
    # Some versions of numpy stop at junk after the last number, so one more number follows.
    text += b"0"
    # Integers parse several times faster, but overflow silently and take a lone sign for 0.
    is_plain = not text.translate(None, b"0123456789-. \t\n")
    is_short = is_plain and (ends - words).max() <= _EXACT_DIGITS
    try:
        if is_short and _is_well_formed(octets := np.frombuffer(text, np.uint8), words):
            numbers = np.fromstring(text.replace(b".", b""), np.int64, sep=" ").astype(np.float64)
            points = np.flatnonzero(octets == ord("."))
            owners = np.searchsorted(words, points, "right") - 1
            if len(numbers) != len(words) + 1 or (owners[1:] == owners[:-1]).any():
                return None
            # Both sides are exact, so the quotient is correctly rounded (Clinger's fast path).
            numbers[owners] /= _POWERS_OF_TEN[ends[owners] - points - 1]
        else:
            numbers = np.fromstring(text, np.float64, sep=" ")
    except ValueError:
        return None
    usable = len(numbers) == len(words) + 1 and (np.abs(numbers) <= MAX_MAGNITUDE).all()
    return numbers[:-1] if usable else None


def _is_well_formed(octets: np.ndarray, words: np.ndarray) -> bool:
    """Whether each minus opens a word, and a digit follows it."""
    signed = words[octets[words] == ord("-")]
    return len(signed) == (octets == ord("-")).sum() and bool(
        (octets[signed + 1] >= ord("0")).all()
    )


def _first_bad_word(block: str, first_line: int, marks: dict[str, float]) -> InputError:
    for number, line in enumerate(block.split("\n"), first_line):
        for position, word in enumerate(re.findall(r"[^ \t]+", line)):
            if not (is_number(word) or (position == 0 and word in marks)):
                return InputError(f"expected a number, found {quoted(word)}", place=number)
            if word not in marks and abs(float(word)) > MAX_MAGNITUDE:
                cause = f"{quoted(word)} is past the limit of {MAX_MAGNITUDE:g}"
                return InputError(cause, place=number)
    return InputError("expected numbers", place=first_line)
