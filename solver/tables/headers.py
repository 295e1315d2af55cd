"""Whether a table's first row holds headings, and which column holds names. Callers give hints."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from solver.tables.columns import Column, Kind
from solver.tables.numbers import cross_value, is_missing, is_number, plain_text

NAME_HEADINGS = {"", "name", "names", "id", "title", "object", "objects", "label", "item", "#"}
# As pandas and R head the row numbers that they write.
_INDEX_HEADINGS = {"", "index", "unnamed: 0"}
_COUNTER_HEADINGS = {*_INDEX_HEADINGS, "id", "#", "no", "no.", "nr", "nr.", "row"}
# So many different words in a column are no accident.
_SURELY_NAMES = 8
# Fewer rows do not show that a column goes on in numbers.
_SURELY_NUMBERS = 3
_NOTATIONS = {
    word: number
    for number, words in enumerate(
        ("y n", "yes no", "true false", "ja nein", "wahr falsch", "oui non", "vrai faux")
    )
    for word in words.split()
}
_MAY_BE_DATA = "the first row may be a header or data"
_EDGE_HEADINGS = [
    re.compile(r"source|src|from|tail|origin|(node|vertex|var|variable)[1a]"),
    re.compile(r"target|dst|to|head|dest|destination|(node|vertex|var|variable)[2b]"),
    re.compile(r"weights?|w|value|cost|coefficient|coupling|bias|distance|length"),
]
_MOST_TITLES = 3


class Guess(NamedTuple):
    """The likeliest answer. If the content leaves it open, `doubt` says why, about this `row`."""

    answer: int
    doubt: str = ""
    row: int = 0


def heading_key(name: str) -> str:
    """The same whatever a heading's case, spaces and dashes."""
    return re.sub(r"[\s_-]+", "", plain_text(name)).casefold()


def guess_header(
    columns: Sequence[Column], known: Collection[str] = (), numbers_may_head: bool = False
) -> Guess:
    """Whether the `columns` are rightly named after the first row.

    `known` are headings that the caller expects. With `numbers_may_head`, headings may be years or
    the like, so that a number in the first row does not make it data.
    """
    keys = set(map(heading_key, known))
    telling = columns[:1] if numbers_may_head else columns
    expected = [
        column
        for column in telling
        if heading_key(column.name) in keys and (not column.name or column.name not in column.texts)
    ]
    if expected and (numbers_may_head or any(column.is_numeric for column in expected)):
        return Guess(True)
    if not numbers_may_head:
        return Guess(not any(map(_is_headed_by_a_value, columns)))
    over_numbers = [column.name for column in columns if column.name and column.are_numbers]
    word_over_numbers = not all(map(is_number, over_numbers))
    recurring = sum(
        column.name in column.texts for column in columns if column.name or not word_over_numbers
    )
    if word_over_numbers != (2 * recurring >= len(columns)):
        return Guess(word_over_numbers)
    return Guess(not over_numbers, _MAY_BE_DATA if recurring or over_numbers else "")


def guess_header_of_pairs(columns: Sequence[Column], known: Collection[str] = ()) -> Guess:
    """Two words over two columns of words are as likely a pair as a header."""
    guess = guess_header(columns, known, numbers_may_head=True)
    is_shown = heading_key(columns[0].name) in known or any(each.are_numbers for each in columns)
    return guess if is_shown or not guess.answer else Guess(True, _MAY_BE_DATA)


def _is_headed_by_a_value(column: Column) -> bool:
    if is_number(column.name):
        return True
    # Headings such as x and y could be crosses, but not over cells written as 1 and 0.
    is_mark = bool(column.name) and cross_value(column.name) is not None
    is_alike = not column.texts or _notation(column.name) in map(_notation, column.texts)
    return is_mark and is_alike and column.cross_share == 1


def guess_header_of_crosses(columns: Sequence[Column]) -> Guess:
    first, top = columns[0], [column.name for column in columns]
    named, announced = first.cross_share < 1, announces_names(first)
    odd = [cell for cell in top[1:] if cross_value(cell) is None]
    marks = [cell for cell in top[1:] if cross_value(cell) is not None]
    doubt = ""
    if odd and len(set(marks)) < len(marks) and len(odd) < len(marks) and first.name:
        doubt = f'the first row holds both crosses and "{odd[0]}"; is it a header?'
    over = [cell.lower() for cell in top[named:]]
    below = {_notation(text) for column in columns[named:] for text in column.texts}
    if below and None not in map(cross_value, over) and len(set(over) - {""}) == len(over):
        if not below.issuperset(map(_notation, over)):
            return Guess(True, doubt)
        if named and not announced and set(over) <= set("xyn"):
            doubt = _MAY_BE_DATA
    blanks_are_marks = not first.name and any("" in column.texts for column in columns)
    if odd or (announced and (named or not blanks_are_marks)):
        return Guess(True, doubt)
    return Guess(not named and cross_value(first.name) is None and len(first.codes) > 1, doubt)


def _notation(mark: str) -> int:
    """The same for the marks that are used together: X and a blank, 1 and 0, yes and no."""
    return _NOTATIONS.get(mark.lower(), -2 if mark[:1].isdigit() else -1)


def has_second_header(columns: Sequence[Column]) -> bool:
    """Whether the second row has words, and no number, in the columns that go on in numbers."""
    cells = [
        column.cell(0)
        for column in columns
        if len(column.codes) > _SURELY_NUMBERS
        and any(rest := column.texts[0 not in column.codes[1:] :])
        and all(map(is_number, filter(None, rest)))
    ]
    return not any(map(is_number, cells)) and not all(map(is_missing, cells))


def announces_names(column: Column) -> bool:
    return column.name.lower() in NAME_HEADINGS


def guess_names(first: Column, header: bool, crosses: bool) -> Guess:
    """Whether the first column names the rows. `crosses` says that the others hold only those."""
    if header and announces_names(first):
        return Guess(True)
    column = first if header else Column.of("", [first.name, *first.cells()])
    if crosses:
        return Guess(column.cross_share < 1)
    if first.is_category or not column.texts:
        return Guess(False)
    numbers = column.are_numbers
    if column.are_distinct and (not numbers or is_counting(sorted(column.texts, key=_by_size))):
        return Guess(True)
    if numbers and not all(map(str.isdigit, column.texts)):
        return Guess(False)
    return Guess(not numbers, "the first column may hold names or values", int(header))


def _by_size(digits: str) -> tuple[int, str]:
    return len(digits), digits


def is_counting(cells: Sequence[str]) -> bool:
    """Whether they count up from 0 or 1."""
    return any(list(cells) == list(map(str, range(base, base + len(cells)))) for base in (0, 1))


def is_counter(column: Column) -> bool:
    """Whether it only numbers the rows."""
    heading = column.name.lower()
    is_headed = heading in _COUNTER_HEADINGS and column.are_distinct
    return is_headed and (heading == "id" or all(map(str.isdigit, column.texts)))


def guess_name_column(columns: Sequence[Column]) -> Guess:
    """The place of the column that names the rows, if any does; else 0."""
    first, keys = columns[0], [heading_key(column.name) for column in columns]
    place = next((keys.index(key) for key in ("name", "object") if key in keys), 0)
    if len(columns) > 2 and is_counter(first):
        if place and columns[place].cross_share < 1:
            return Guess(place)
        return _names_after_counter(columns)
    if announces_names(first):
        return Guess(0)
    if place:
        return Guess(place if columns[place].are_distinct and not first.are_distinct else 0)
    repeats = 2 * len(first.texts) <= len(first.codes) + 1
    if len(columns) < 3 or len(first.codes) < _SURELY_NAMES or not repeats:
        return Guess(0)
    found = [at for at, column in enumerate(columns) if _are_distinct_words(column)]
    return Guess(found[0] if len(found) == 1 and columns[found[0]].kind != Kind.LIST else 0)


def _are_distinct_words(column: Column) -> bool:
    return column.are_distinct and not any(map(is_number, column.texts))


def _names_after_counter(columns: Sequence[Column]) -> Guess:
    counter, second, *rest = columns
    if not second.texts or not _are_distinct_words(second) or second.cross_share:
        return Guess(0)
    if len(second.texts) >= _SURELY_NAMES or all(column.cross_share == 1 for column in rest):
        return Guess(1)
    if counter.name.lower() not in _INDEX_HEADINGS:
        return Guess(0)
    return Guess(1, f'the column "{second.name}" may hold names or values')


def pasted_margins(block: list[list[str]]) -> tuple[bool, bool]:
    """Whether a block of crosses, which may be part of a table, has a header, and names."""
    top, left = block[0], [cells[0] for cells in block]
    if len(top) == 1 or len(left) == 1:
        is_list = len(top) > 1 and _are_names(top)
        return is_list, not is_list and (_are_names(left) or cross_value(top[0]) is None)
    has_header, has_names = _are_names(top[1:]), _are_names(left[1:])
    if not top[0] and (has_header or has_names):
        return True, True
    return has_header, has_names


def has_pasted_header(block: list[list[str]], expected: Collection[str]) -> bool:
    """For a value for each of the `expected` names: after that name, or alone and in order."""
    if len(block[0]) > 1:
        return block[0][0] not in expected
    return len(block) == len(expected) + 1 and not is_number(block[0][0])


def _are_names(cells: list[str]) -> bool:
    return all(cells) and 2 * sum(cross_value(cell) is None for cell in cells) > len(cells)


def is_prose(words: Sequence[str]) -> bool:
    """Whether a line above rows of numbers is a title or header. A damaged row is neither."""
    numbers = sum(map(is_number, words))
    return 2 * numbers < len(words) if is_number(words[0]) else numbers < max(2, len(words) - 1)


class Margins(NamedTuple):
    # The first rows of numbers, by line, and the names above their columns.
    rows: dict[int, list[str]]
    columns: list[str]
    has_row_names: bool


def matrix_margins(opening: Sequence[tuple[int, list[str]]], spaced: bool) -> Margins | None:
    """The names along the top and side of a matrix, from its first lines; None if it is none.

    `spaced` says that spaces separate the cells, so that a short title may pass for names.
    """
    indent = min((leading_blanks(cells) for _, cells in opening if len(cells) > 1), default=0)
    rows = {line: cells[min(indent, leading_blanks(cells)) :] for line, cells in opening}
    width, above = max(map(len, list(rows.values())[-2:]), default=0), list[str]()
    for line, cells in list(rows.items()):
        is_numbers = 2 * sum(map(is_number, cells[1:9])) > len(cells[1:9])
        is_corner = not cells[0] and len(set(cells)) == len(cells)
        if len(cells) >= max(2, width - 1) and is_numbers and not is_corner:
            break
        # Of numbers, only the size may stand above.
        if len(cells) > 1 and all(map(is_number, cells)):
            return None
        above = rows.pop(line)
    if not rows:
        return None
    firsts = [cells[0] for cells in rows.values()]
    has_corner = len(above) == width > 1 and not above[0]
    has_row_names = has_corner or 2 * sum(map(is_number, firsts)) < len(set(firsts) - {""})
    count = width - has_row_names
    is_heading = len(above) in (count, width) and (not spaced or count > 3)
    return Margins(rows, above[-count:] if is_heading else [], has_row_names)


def leading_blanks(cells: Sequence[str]) -> int:
    return next((at for at, cell in enumerate(cells) if cell), 0)


class EdgeMargins(NamedTuple):
    # The rows above the edges, and the first edges.
    titles: list[tuple[int, list[str]]]
    edges: list[tuple[int, list[str]]]
    # Where the two nodes and the weight stand, if a header says so.
    columns: list[int] | None = None


def edge_margins(rows: list[tuple[int, list[str]]]) -> EdgeMargins:
    """Where a list of edges begins, from its first lines."""
    for at, (_, cells) in enumerate(rows[: _MOST_TITLES + 1]):
        below = [cell for _, row in rows[at + 1 :] for cell in row[:2]]
        if (columns := _named_columns(cells)) and not _are_like_nodes(cells, below):
            return EdgeMargins(rows[: at + 1], rows[at + 1 :], columns)
    width, first = len(rows[-1][1]) if rows else 0, 0
    while first < min(len(rows), _MOST_TITLES) and _is_title(rows[first][1], width):
        first += 1
    return EdgeMargins(rows[:first], rows[first:])


def _named_columns(cells: list[str]) -> list[int] | None:
    keys = [heading_key(cell).lstrip("#") for cell in cells]
    source, target, weight = (
        [at for at, key in enumerate(keys) if heading.fullmatch(key)] for heading in _EDGE_HEADINGS
    )
    if len(source) != 1 or len(target) != 1 or any(map(is_number, cells)):
        return None
    if len(weight) > 1:
        weight = [at for at in weight if keys[at] == "weight"] or weight
    return source + target + weight


def _are_like_nodes(cells: list[str], below: list[str]) -> bool:
    """A line such as "node1 node2" is an edge among nodes that are all called so."""
    stem = cells[0].rstrip("12")
    return any(cell in cells[:2] or (stem != cells[0] and cell.startswith(stem)) for cell in below)


def is_edge(cells: list[str], width: int) -> bool:
    if len(cells) != width or width > 3 or not all(cells) or not all(map(is_number, cells[2:])):
        return False
    return not any(is_number(cell) and not cell.isdecimal() for cell in cells[:2])


def _is_title(cells: list[str], width: int) -> bool:
    """Prose or column names. A damaged edge must not pass for that."""
    if is_edge(cells, width) or not is_prose(cells):
        return False
    return len(cells) != 3 or not (is_missing(cells[2]) or re.search(r"[\d#]", cells[2]))
