"""The one grammar of numbers, missing values and crosses, for every reader and typed field."""

import re
import string
from collections.abc import Collection

from solver.runtime.errors import InputError

MISSING = frozenset({"", "?", "-", "–", "—", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null"})
_YES = ("x", "×", "✓", "✔", "1", "true", "yes", "y", "wahr", "ja", "vrai", "oui")
_NO = ("", ".", "-", "0", "false", "no", "n", "falsch", "nein", "faux", "non")
_CROSSES = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
# Full-width letters and digits, and the typographic minus.
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("−"): ord("-")}
_NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*+|[.,]\d++)(e[+-]?\d+)?|[+-]?inf(inity)?", re.I | re.A)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '])\d{3}(\1\d{3})*([.,]\d+)?", re.A)
_MAY_BE_NUMBER = re.compile(r"[^a-zA-Z]")
_TWO_POINTS = re.compile(r"\.\d{3}\.")
_UNIT_LETTERS = string.ascii_lowercase + " µμ"
_INFINITIES = {"∞": "inf", "+∞": "inf", "-∞": "-inf"}


class AmbiguousNumber(InputError):
    """A number such as 1,250 in a file that does not show which mark is its decimal one."""

    @classmethod
    def of(cls, cell: str) -> "AmbiguousNumber":
        low, high = sorted(number_readings(cell).values(), key=abs)
        cause = f'"{cell}" could be {low:g} or {high:g}'
        return cls(f"{cause}; save the numbers without thousands separators")


def plain_text(cell: str) -> str:
    """The cell without differences that a reader would not notice."""
    return " ".join((cell if cell.isascii() else cell.translate(_TO_ASCII)).split())


def word_key(value: str) -> str:
    """The same for "Steel", "STEEL" and "steel.", but not for codes such as "Aa" and "AA"."""
    text = plain_text(value)
    word = text.removesuffix(".")
    usual = (word.lower(), word.upper(), word.title(), word.capitalize())
    return word.casefold() if sum(map(str.isalpha, word)) > 2 and word in usual else text


def number_readings(cell: str) -> dict[str, float]:
    """What a cell can mean, by decimal mark: none, one, or two as for "1,250"."""
    cell = plain_text(_INFINITIES.get(cell, cell))
    readings = {}
    if _NUMBER.fullmatch(cell):
        readings["," if "," in cell else "."] = float(cell.replace(",", "."))
    if grouped := _GROUPED.fullmatch(cell):
        group, fraction = grouped[1], grouped[3] or ""
        if not fraction.startswith(group):
            mark = fraction[:1] or ("," if group == "." else ".")
            readings[mark] = float(cell.replace(group, "").replace(",", "."))
    return readings


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or (_MAY_BE_NUMBER.match(cell) and number_readings(cell)))


def is_word(cell: str) -> bool:
    return cross_value(cell) is None and not is_number(cell)


def decimal_mark(cells: Collection[str], semicolons: bool = False) -> str | None:
    """The mark that the unambiguous numbers among some cells use, which settles "1,250".

    None if they disagree or do not show it. `semicolons` says that those separate the cells.
    """
    text = "\n".join(cells)
    if not semicolons and "," not in text and not _TWO_POINTS.search(text):
        return "."
    # A duration such as "2,5 s" shows the mark too.
    marked = [cell.rstrip(_UNIT_LETTERS) for cell in cells if "," in cell or "." in cell]
    certain = {next(iter(found)) for found in map(number_readings, marked) if len(found) == 1}
    if len(certain) == 1:
        return certain.pop()
    # A lone point is a decimal point unless a comma or a semicolon suggests otherwise.
    commas = any("," in cell and number_readings(cell) for cell in marked)
    return None if certain or commas or semicolons else "."


def parse_number(cell: str, mark: str | None = ".") -> float:
    """A cell as a number; infinity is one and NaN is not. `mark` settles one like "1,250"."""
    readings = number_readings(cell)
    if not readings:
        raise InputError(f'"{cell}" is not a number')
    if len(readings) == 1:
        return next(iter(readings.values()))
    if mark is None:
        raise AmbiguousNumber.of(cell)
    return readings[mark]


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def cross_value(cell: str) -> bool | None:
    """Whether a cell is a cross, or None if it is neither a cross nor its absence."""
    word = plain_text(cell).lower()
    if word in _CROSSES or not word[0].isdigit():
        return _CROSSES.get(word)
    numbers = set(number_readings(word).values())
    return numbers == {1} if numbers in ({0}, {1}) else None
