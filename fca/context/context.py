"""The formal context: which objects have which attributes."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from solver.runtime.errors import InputError

MAX_OBJECTS = 1_000_000
MAX_ATTRIBUTES = 20_000
MAX_CELLS = 200_000_000
_BLOCK_OBJECTS = 2048

# Names, integer indices, or a boolean mask.
Selection = Iterable[str] | Iterable[int] | np.ndarray


def check_size(objects: int, attributes: int) -> None:
    """Refuse a context past the limits, before any memory goes into it."""
    for count, limit, noun in (
        (objects, MAX_OBJECTS, "objects"),
        (attributes, MAX_ATTRIBUTES, "attributes"),
        (objects * attributes, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"the context has {count:,} {noun}; the limit is {limit:,}")


def numbered(names: Iterable[str]) -> tuple[str, ...]:
    """The names, with repeats told apart: a, a (2), a (3)."""
    given = tuple(map(str, names))
    taken = set(given)
    if len(taken) == len(given):
        return given
    last_number: dict[str, int] = {}
    result = []
    for name in given:
        unique, number = name, last_number.get(name, 0) + 1
        if number > 1:
            while (unique := f"{name} ({number})") in taken:
                number += 1
            taken.add(unique)
        last_number[name] = number
        result.append(unique)
    return tuple(result)


class _NameIndex:
    """Converts between names and boolean masks."""

    def __init__(self, names: Sequence[str], noun: str) -> None:
        self._names = np.array(names, object)
        self._noun = noun

    @cached_property
    def _index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self._names.tolist())}

    def mask(self, selection: Selection) -> np.ndarray:
        if isinstance(selection, np.ndarray) and selection.dtype == np.bool_:
            if selection.shape != self._names.shape:
                raise ValueError(f"a mask of {len(self._names)} {self._noun}s is needed")
            return selection
        items = [selection] if isinstance(selection, str) else list(selection)
        if items and all(isinstance(item, bool | np.bool_) for item in items):
            return self.mask(np.array(items))
        mask = np.zeros(len(self._names), bool)
        indices = [self._find(item) if isinstance(item, str) else item for item in items]
        mask[np.array(indices, np.intp)] = True
        return mask

    def of(self, selection: Selection) -> tuple[str, ...]:
        return tuple(self._names[self.mask(selection)].tolist())

    def _find(self, name: str) -> int:
        if name not in self._index:
            raise InputError(f'there is no {self._noun} "{name}"')
        return self._index[name]


class Context:
    """An immutable cross table.

    `objects` and `attributes` are names, and `incidence` has a row of booleans for each object.
    `name` is a caption.

    >>> birds = Context.from_sets({"duck": ["flies", "swims"], "penguin": ["swims"]})
    >>> birds.closure(["flies"])
    ('flies', 'swims')
    """

    def __init__(
        self,
        objects: Iterable[str],
        attributes: Iterable[str],
        incidence: ArrayLike,
        name: str = "",
    ) -> None:
        self._objects = numbered(objects)
        self._attributes = numbered(attributes)
        self._name = name
        check_size(*self.shape)
        cells = np.asarray(incidence)
        if cells.size == 0 and 0 in self.shape:
            cells = np.zeros(self.shape, bool)
        if cells.shape != self.shape:
            raise InputError(f"the names need a table of shape {self.shape}, not {cells.shape}")
        if cells.dtype != np.bool_ and not ((cells == 0) | (cells == 1)).all():
            raise InputError("a cross table holds only True and False, or 1 and 0")
        self._incidence = np.array(cells, bool, order="C")
        self._incidence.flags.writeable = False

    @classmethod
    def empty(cls, attributes: Iterable[str] = ()) -> "Context":
        return cls((), attributes, ())

    @classmethod
    def of(cls, source: Any) -> "Context":
        """The context itself, that of a many-valued one, or a copy of a `concepts.Context`."""
        if isinstance(context := getattr(source, "context", source), Context):
            return context
        return cls(source.objects, source.properties, source.bools)

    @classmethod
    def from_sets(
        cls, intents: Mapping[str, Iterable[str]], attributes: Iterable[str] | None = None
    ) -> "Context":
        """From each object's attributes, which by default stand in order of first mention."""
        rows = [[row] if isinstance(row, str) else list(row) for row in intents.values()]
        if attributes is None:
            attributes = dict.fromkeys(name for row in rows for name in row)
        columns = cls.empty(attributes)
        check_size(len(rows), len(columns.attributes))
        return cls(intents, columns.attributes, [columns.attribute_mask(row) for row in rows])

    @property
    def objects(self) -> tuple[str, ...]:
        return self._objects

    @property
    def attributes(self) -> tuple[str, ...]:
        return self._attributes

    @property
    def incidence(self) -> np.ndarray:
        """Read-only booleans (objects, attributes)."""
        return self._incidence

    @property
    def name(self) -> str:
        return self._name

    @property
    def shape(self) -> tuple[int, int]:
        return len(self._objects), len(self._attributes)

    @property
    def crosses(self) -> int:
        return int(np.count_nonzero(self._incidence))

    def object_mask(self, objects: Selection) -> np.ndarray:
        return self._object_index.mask(objects)

    def attribute_mask(self, attributes: Selection) -> np.ndarray:
        return self._attribute_index.mask(attributes)

    def object_names(self, objects: Selection) -> tuple[str, ...]:
        return self._object_index.of(objects)

    def attribute_names(self, attributes: Selection) -> tuple[str, ...]:
        return self._attribute_index.of(attributes)

    def extent_mask(self, attributes: Selection) -> np.ndarray:
        bits = self.extent_bits(attributes).view(np.uint8)
        return np.unpackbits(bits, count=self.shape[0], bitorder="little").view(np.bool_)

    def intent_mask(self, objects: Selection) -> np.ndarray:
        return ~(_bitsets(self.object_mask(objects)[None]) & ~self.column_bits).any(axis=1)

    @cached_property
    def column_bits(self) -> np.ndarray:
        """Each attribute's objects as a bitset: uint64 (attributes, words)."""
        bits = np.empty((self.shape[1], (self.shape[0] + 63) // 64), np.uint64)
        # In blocks, since transposing is quick only within the processor's cache.
        for start in range(0, self.shape[0], _BLOCK_OBJECTS):
            block = np.ascontiguousarray(self._incidence[start : start + _BLOCK_OBJECTS].T)
            bits[:, start // 64 : (start + _BLOCK_OBJECTS) // 64] = _bitsets(block)
        return bits

    def extent_bits(self, attributes: Selection) -> np.ndarray:
        everything = _bitsets(np.ones((1, self.shape[0]), bool))
        columns = np.vstack([everything, self.column_bits[self.attribute_mask(attributes)]])
        return np.asarray(np.bitwise_and.reduce(columns))

    def extent(self, attributes: Selection) -> tuple[str, ...]:
        """The objects that have all these attributes."""
        return self.object_names(self.extent_mask(attributes))

    def intent(self, objects: Selection) -> tuple[str, ...]:
        """The attributes that these objects share."""
        return self.attribute_names(self.intent_mask(objects))

    def closure(self, attributes: Selection) -> tuple[str, ...]:
        """These attributes and all that come with them."""
        return self.intent(self.extent_mask(attributes))

    def dual(self) -> "Context":
        """Objects and attributes swapped."""
        return Context(self._attributes, self._objects, self._incidence.T, self._name)

    def sub(
        self, objects: Selection | None = None, attributes: Selection | None = None
    ) -> "Context":
        """The chosen rows and columns, in their present order; None keeps all."""
        # The names are known to differ, which spares checking a million of them again.
        part, cells = Context.empty(), self._incidence
        part._objects, part._attributes, part._name = self._objects, self._attributes, self._name
        if attributes is not None:
            columns = self.attribute_mask(attributes)
            part._attributes, cells = self.attribute_names(columns), cells.compress(columns, axis=1)
            if objects is None and "column_bits" in vars(self):
                part.column_bits = self.column_bits[columns]
        if objects is not None:
            rows = self.object_mask(objects)
            part._objects, cells = self.object_names(rows), cells.compress(rows, axis=0)
        part._incidence, cells.flags.writeable = cells, False
        return part

    def names(self, axis: int) -> tuple[str, ...]:
        return self._attributes if axis else self._objects

    def taken(self, axis: int, places: Sequence[int], new: Iterable[str] = ()) -> "Context":
        """The objects (axis 0) or attributes at these places, in this order.

        Each place -1 stands for a blank one, with the next of the `new` names.
        """
        fresh, sides = iter(new), [self._objects, self._attributes]
        sides[axis] = tuple(sides[axis][at] if at >= 0 else next(fresh) for at in places)
        check_size(*map(len, sides))
        cells = np.insert(self._incidence, self.shape[axis], False, axis)
        return Context(sides[0], sides[1], cells.take(np.array(places, np.intp), axis), self._name)

    def named(self, axis: int, names: Sequence[str]) -> "Context":
        """With other names for the objects (axis 0) or the attributes."""
        objects, attributes = (self._objects, names) if axis else (names, self._attributes)
        return Context(objects, attributes, self._incidence, self._name)

    def with_object(self, name: str, attributes: Selection) -> "Context":
        cells = np.vstack([self._incidence, self.attribute_mask(attributes)])
        return Context((*self._objects, name), self._attributes, cells, self._name)

    def cross_rows(self) -> list[str]:
        """Each object's row as text such as "X..X"."""
        marks = np.where(self._incidence, np.uint8(ord("X")), np.uint8(ord(".")))
        return [row.tobytes().decode() for row in marks]

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self._name,
            "objects": list(self._objects),
            "attributes": list(self._attributes),
            "rows": self.cross_rows(),
        }

    @classmethod
    def from_dict(cls, data: Any) -> "Context":
        keys = ("objects", "attributes", "rows")
        if not isinstance(data, dict) or not all(is_name_list(data.get(key)) for key in keys):
            raise InputError("a context needs lists of text for objects, attributes and rows")
        objects, attributes, rows = (data[key] for key in keys)
        if len(rows) != len(objects) or any(
            len(row) != len(attributes) or row.strip("X.") for row in rows
        ):
            raise InputError('a context needs one row for each object, of "X" or "." per attribute')
        cells = np.frombuffer("".join(rows).encode(), np.uint8) == ord("X")
        shape = len(objects), len(attributes)
        return cls(objects, attributes, cells.reshape(shape), str(data.get("name", "")))

    @cached_property
    def _object_index(self) -> _NameIndex:
        return _NameIndex(self._objects, "object")

    @cached_property
    def _attribute_index(self) -> _NameIndex:
        return _NameIndex(self._attributes, "attribute")

    def __eq__(self, other: object) -> bool:
        """Equal names and crosses; the context's own name is only a caption."""
        return (
            isinstance(other, Context)
            and (self._objects, self._attributes) == (other._objects, other._attributes)
            and np.array_equal(self._incidence, other._incidence)
        )

    def __hash__(self) -> int:
        return hash((self._objects, self._attributes, self.crosses))

    def __reduce__(self) -> tuple[Any, ...]:
        return Context, (self._objects, self._attributes, self._incidence, self._name)

    def __repr__(self) -> str:
        return f"<Context of {self.shape[0]} objects and {self.shape[1]} attributes>"


def _bitsets(masks: np.ndarray) -> np.ndarray:
    """As `pack_rows`, whose module is slow to import."""
    octets = np.zeros((len(masks), (masks.shape[1] + 63) // 64 * 8), np.uint8)
    octets[:, : (masks.shape[1] + 7) // 8] = np.packbits(masks, axis=1, bitorder="little")
    return octets.view(np.uint64)


def is_name_list(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
