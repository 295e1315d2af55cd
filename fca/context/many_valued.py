"""The many-valued context: a table that keeps its values, and a scale for each column."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fca.context.context import Context, check_size, is_name_list, numbered
from fca.context.scaling import Scale, ScaleContext, apply_scale, default_scale, suggested_scale
from solver.runtime.errors import InputError
from solver.tables.columns import Column

# A `Scale`, its text, or "auto" for the one that suits the values.
AnyScale = Scale | str


@dataclass(frozen=True, eq=False)
class ScaledColumn:
    values: Column
    scale: Scale

    @classmethod
    def of(cls, values: Column, scale: AnyScale | None = None) -> "ScaledColumn":
        if isinstance(scale, str):
            scale = suggested_scale(values) if scale.lower() == "auto" else Scale.parse(scale)
        return cls(values, scale or default_scale(values))

    @property
    def name(self) -> str:
        return self.values.name

    @cached_property
    def applied(self) -> ScaleContext:
        return apply_scale(self.scale, self.values)


@dataclass(frozen=True, eq=False, repr=False)
class ManyValuedContext:
    """An immutable table of values with their scales. `context` is the cross table that results.

    Build one with `from_columns` or `read_many_valued`. Each edit gives a new one.

    >>> bikes = ManyValuedContext.from_columns(["Racer", "Town"], {"kg": [7.4, 17.5]})
    >>> bikes.with_scales({"kg": "ordinal-down:10"}).context.extent(["kg ≤ 10"])
    ('Racer',)
    """

    objects: tuple[str, ...]
    columns: tuple[ScaledColumn, ...]
    name: str = ""

    @classmethod
    def from_columns(
        cls, objects: Iterable[str], columns: Mapping[str, Iterable[object]], name: str = ""
    ) -> "ManyValuedContext":
        """`columns` maps each heading to its cells, one for each object; None is a blank."""
        objects, scaled = numbered(objects), []
        for heading, cells in columns.items():
            texts = ["" if cell is None else str(cell).strip() for cell in cells]
            if len(texts) != len(objects):
                raise InputError(f'column "{heading}" needs {len(objects)} cells, not {len(texts)}')
            scaled.append(ScaledColumn.of(Column.of(heading, texts)))
        return cls(objects, tuple(scaled), name)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.objects), len(self.columns)

    @property
    def headings(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def scales(self) -> dict[str, Scale]:
        return {column.name: column.scale for column in self.columns}

    @cached_property
    def spans(self) -> list[slice]:
        """Where each column's attributes stand in `context`."""
        spans, end = [], 0
        for column in self.columns:
            spans.append(slice(end, end := end + len(column.applied.attributes)))
            check_size(len(self.objects), end)
        return spans

    @cached_property
    def context(self) -> Context:
        width = self.spans[-1].stop if self.spans else 0
        incidence = np.empty((len(self.objects), width), bool)
        for column, span in zip(self.columns, self.spans, strict=True):
            incidence[:, span] = column.applied.crosses.take(column.values.codes, axis=0)
        attributes = (name for column in self.columns for name in column.applied.attributes)
        return Context(self.objects, attributes, incidence, self.name)

    def names(self, axis: int) -> tuple[str, ...]:
        return self.headings if axis else self.objects

    def place_of(self, heading: str) -> int:
        """A column by its heading, in any letter case that leaves no doubt."""
        headings = self.headings
        alike = [name for name in headings if name.casefold() == heading.casefold()]
        if heading not in headings and len(alike) != 1:
            raise InputError(f'there is no column "{heading}"')
        return headings.index(heading if heading in headings else alike[0])

    def with_scales(self, scales: Mapping[str, AnyScale]) -> "ManyValuedContext":
        """The heading "*" stands for all columns that are not named."""
        chosen = dict.fromkeys(range(self.shape[1]), scales["*"]) if "*" in scales else {}
        chosen |= {self.place_of(name): scale for name, scale in scales.items() if name != "*"}
        return self._with_columns(
            {at: ScaledColumn.of(self.columns[at].values, scale) for at, scale in chosen.items()}
        )

    def with_value(self, name: str, heading: str, value: object) -> "ManyValuedContext":
        row = int(self.context.object_mask([name]).argmax())
        return self.with_cells({(row, self.place_of(heading)): str(value)})

    def with_cells(self, texts: Mapping[tuple[int, int], str]) -> "ManyValuedContext":
        """With new texts at these rows and columns."""
        cells = {at: self.columns[at].values.cells() for at in {at for _, at in texts}}
        for (row, at), text in texts.items():
            cells[at][row] = text.strip()
        changed = {}
        for at, edited in cells.items():
            column = self.columns[at]
            values = Column.of(column.name, edited, column.values.decimal)
            # The first list among single values, or word among crosses, changes the scale.
            follows = column.scale == default_scale(column.values) != Scale("multiple")
            changed[at] = ScaledColumn.of(values, None if follows else column.scale)
        return self._with_columns(changed)

    def taken(
        self, axis: int, places: Sequence[int], new: Iterable[str] = ()
    ) -> "ManyValuedContext":
        """The rows (axis 0) or columns at these places, in this order.

        Each place -1 stands for a blank one, with the next of the `new` names.
        """
        fresh = iter(new)
        if axis == 0:
            rows = np.array(places, int)
            objects = numbered(self.objects[row] if row >= 0 else next(fresh) for row in places)
            columns = tuple(replace(each, values=each.values.taken(rows)) for each in self.columns)
            return replace(self, objects=objects, columns=columns)
        blank = [""] * len(self.objects)
        columns = tuple(
            self.columns[at] if at >= 0 else ScaledColumn.of(Column.of(next(fresh), blank))
            for at in places
        )
        return replace(self, columns=columns).named(1, [column.name for column in columns])

    def named(self, axis: int, names: Sequence[str]) -> "ManyValuedContext":
        """With other names for the rows (axis 0) or the columns."""
        if axis == 0:
            return replace(self, objects=numbered(names))
        pairs = enumerate(zip(self.columns, numbered(names), strict=True))
        return self._with_columns(
            {
                at: replace(column, values=replace(column.values, name=name))
                for at, (column, name) in pairs
                if name != column.name
            }
        )

    def to_dict(self) -> dict[str, Any]:
        columns = [
            {
                "name": column.name,
                "scale": [column.scale.kind, *column.scale.values],
                "decimal": column.values.decimal,
                "values": column.values.texts,
                "cells": column.values.codes.tolist(),
            }
            for column in self.columns
        ]
        return {"name": self.name, "objects": list(self.objects), "columns": columns}

    @classmethod
    def from_dict(cls, data: Any) -> "ManyValuedContext":
        match data:
            case {"name": str(name), "objects": objects, "columns": list(entries)} if is_name_list(
                objects
            ):
                columns = tuple(_column_from(entry, len(objects)) for entry in entries)
                return cls(numbered(objects), columns, name)
        raise InputError("a table needs a name, objects and columns")

    def _with_columns(self, changed: Mapping[int, ScaledColumn]) -> "ManyValuedContext":
        columns = tuple(changed.get(at, column) for at, column in enumerate(self.columns))
        return replace(self, columns=columns)

    def __repr__(self) -> str:
        return f"<ManyValuedContext of {self.shape[0]} objects and {self.shape[1]} columns>"


def _column_from(entry: Any, objects: int) -> ScaledColumn:
    match entry:
        case {
            "name": str(name),
            "scale": [str(kind), *steps],
            "decimal": "." | "," | None as decimal,
            "values": [*texts],
            "cells": list(cells),
        } if is_name_list([*steps, *texts]) and len(cells) == objects:
            if set(map(type, cells)) <= {int} and set(cells) <= set(range(len(texts))):
                values = Column(name, tuple(texts), np.array(cells, np.int32), decimal)
                return ScaledColumn(values, Scale(kind, tuple(steps)))
    raise InputError("a column needs a name, a scale, its values and a cell for each object")
