"""Text sizes that need no font, so that every renderer gets the same geometry.

The widths bound those of DejaVu Sans, which is wider than other common faces.
"""

import functools
import math
import textwrap
import unicodedata

FONTS = {
    "sans": ("DejaVu Sans", "Verdana", "Arial", "sans-serif"),
    "serif": ("Times New Roman", "Nimbus Roman", "Liberation Serif", "Times", "serif"),
}
LINE_HEIGHT = 1.2
BASELINE = 0.94
_LONGEST_NAME = 160
_WIDTHS = {
    0.30: "'IJijl",
    0.35: " ,./:;\\|",
    0.42: "()-[]ft!r",
    0.55: '"*_`?csz',
    0.60: "FLkvxy",
    0.64: "$0123456789EPSTYabdeghnopqu{}ß",
    0.70: "ABCKRVXZ",
    0.79: "NU&DGHOQ",
    0.87: "#+<=>^w~M≤≥−",
    1.00: "%@Wm…",
}
_WIDTH_OF = {letter: width for width, letters in _WIDTHS.items() for letter in letters}


def width(line: str) -> float:
    """In units of the text size."""
    return sum(map(_letter_width, line))


@functools.lru_cache(4096)
def wrapped(name: str) -> tuple[str, ...]:
    """A name as a compact block of lines, without characters that no format can print."""
    name = "".join(
        " " if unicodedata.category(letter) in ("Cc", "Cs", "Cn") else letter for letter in name
    )
    if len(name) > _LONGEST_NAME:
        name = name[: _LONGEST_NAME - 1] + "…"
    rows = math.ceil(len(name) / max(17, math.sqrt(12 * len(name)))) or 1
    columns = max(math.ceil(len(name) / rows), min(32, max(map(len, name.split()), default=1)))
    while len(lines := textwrap.wrap(name, columns)) > rows:
        columns += 1
    return tuple(lines) or ("",)


@functools.cache
def _letter_width(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0.0
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.05
    plain = unicodedata.normalize("NFD", letter)[0]
    return _WIDTH_OF.get(plain, 0.74 if letter.islower() else 0.88)
