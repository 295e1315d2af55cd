"""A header of several rows as one: groups above headings, units below them, pandas' index names."""

from solver.tables.columns import Column, Kind
from solver.tables.numbers import cross_value, is_missing, is_word
from solver.tables.units import split_unit, time_unit

# The last rows show what a column holds.
_ROWS_SAMPLED = 20
_MOST_LEVELS = 4


def joined_header(rows: list[list[str]], has_merges: bool) -> tuple[list[str], int, str]:
    """The headings, the number of rows that they take, and a title that spans them all."""
    top, height, title = rows[0], 1, ""
    while height < min(_MOST_LEVELS, len(rows) - 1):
        below, rest = rows[height], rows[max(height + 1, len(rows) - _ROWS_SAMPLED) :]
        body = [Column.of("", cells) for cells in zip(*rest, strict=True)]
        if _are_units(top, below, body):
            pairs = zip(top, map(_unit, below), below, strict=True)
            top = [f"{name} ({cell.strip('()[]')})" if unit else name for name, unit, cell in pairs]
        elif height > 1 and (count := _count_index_names(below, body)):
            return below[:count] + top[count:], height + 1, title
        elif groups := _groups(top, below, rows[height + 1], body, has_merges):
            if len(set(groups[1:])) == 1 and len(groups) > 2:
                title, unit = groups[1], split_unit(groups[1])[1]
                top = [below[0] or top[0], *(f"{c} ({unit})" if unit else c for c in below[1:])]
            else:
                pairs_of = zip(groups, below, strict=True)
                top = [": ".join(dict.fromkeys(filter(None, pair))) for pair in pairs_of]
        else:
            break
        height += 1
    return top, height, title


def _unit(cell: str) -> str:
    return time_unit(cell.strip("()[]"))


def _are_units(top: list[str], below: list[str], body: list[Column]) -> bool:
    stated = [at for at, cell in enumerate(below) if not is_missing(cell) and cell != top[at]]
    stated = [at for at in stated if at or below[0].lower() not in ("unit", "units")]
    # Dashes alone say that there are no units, unless the row may be an object's.
    is_dashes = not below[0] and "-" in below and body[0].kind == Kind.NAMES
    return (bool(stated) or is_dashes) and all(
        _unit(below[at]) and body[at].is_numeric for at in stated
    )


def _count_index_names(row: list[str], body: list[Column]) -> int:
    """pandas names its index in a row of its own, which is not an object without crosses."""
    count = row.index("") if "" in row else 0
    has_blank_marks = any("" in each.texts and each.cross_share == 1 for each in body[count:])
    return 0 if any(row[count:]) or has_blank_marks else count


def _groups(
    top: list[str], below: list[str], third: list[str], body: list[Column], has_merges: bool
) -> list[str]:
    """The upper row with each group's name over all its columns, if the next row has headings."""
    groups = list(top)
    for at in range(2, len(top)):
        # Saved as CSV, a merged cell is followed by blanks.
        groups[at] = top[at] or (groups[at - 1] if below[at] else "")
    pairs = [
        at for at in range(1, len(top)) if groups[at] == groups[at - 1] and is_word(groups[at])
    ]
    spanned = sorted({*pairs, *(at - 1 for at in pairs)})
    names_index = _count_index_names(third, body)
    if not spanned and names_index and not top[0]:
        spanned = list(range(names_index, len(top)))
    headings = [below[at] for at in spanned]
    if not headings or any(is_missing(cell) for cell in headings):
        return []
    if all(is_word(below[at]) and _holds_values(body[at]) for at in spanned):
        return groups
    if len(set(headings)) == 1 or all(cross_value(cell) is not None for cell in headings):
        return []
    others = [at for at in range(len(top)) if at not in spanned]
    stands_alone = all(len({top[at], below[at]} - {""}) < 2 for at in others)
    # Under a blank corner, the first row of data looks like headings, unless those come again.
    is_shown = top[0] or len(set(headings)) < len(headings) or all(map(is_word, headings))
    is_stacked = has_merges and stands_alone and is_shown
    return groups if is_stacked or (pairs and names_index and body[-1].is_numeric) else []


def _holds_values(column: Column) -> bool:
    return column.is_numeric or (column.cross_share == 1 and any(column.texts))
