"""Which attributes belong together, as the values of one column do."""

import re
from collections.abc import Mapping, Sequence

from fca.context.context import Context
from fca.context.many_valued import ManyValuedContext

# Each column's attributes, in the context's order.
Columns = Mapping[str, tuple[str, ...]]

# "odor:foul", "frame = steel", "10 ≤ weight < 20" and "[legs 4]".
_SCALED_NAME = re.compile(
    r"(?:[-+\d.e]+ ≤ )?(?P<column>.+?)\s*(?:[:=≥≤<]|>=?)\s*(?P<value>.+)"
    r"|\[(?P<bracketed>.+) (?P<last>\S+)\]"
)


def columns_of(context: Context, table: ManyValuedContext | None = None) -> Columns:
    """Without a table, names that begin alike share a column, and any other is one by itself."""
    if table:
        spans = zip(table.headings, table.spans, strict=True)
        return {name: context.attributes[span] for name, span in spans if span.stop > span.start}
    groups: dict[str, list[str]] = {}
    for name in context.attributes:
        groups.setdefault(column_and_value(name)[0], []).append(name)
    return {key if len(names) > 1 else names[0]: tuple(names) for key, names in groups.items()}


def column_and_value(attribute: str) -> tuple[str, str]:
    """The value is blank if the name has none."""
    if match := _SCALED_NAME.fullmatch(attribute):
        return match["column"] or match["bracketed"], match["value"] or match["last"]
    return attribute, ""


def attributes_in(columns: Columns, names: Sequence[str]) -> frozenset[str]:
    """The attributes of these columns; a name that is no column stands for itself."""
    return frozenset(attribute for name in names for attribute in columns.get(name, [name]))
