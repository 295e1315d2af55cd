"""Questions about a context, answered from its bitsets with no lattice."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fca.context.context import Context
from fca.lattice.generators import Generators, minimal_generators
from fca.lattice.terms import parse_terms

_MOST_PAIRED_WORDS = 12_000_000
_MOST_PREMISES = 20


@dataclass(frozen=True, eq=False)
class Query:
    """The objects that have all of `has` and none of `lacks`."""

    context: Context
    has: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " and ".join([*self.has, *(f"not {name}" for name in self.lacks)])

    def __and__(self, other: "Query") -> "Query":
        """The meet: the objects of both."""
        has, lacks = dict.fromkeys(self.has + other.has), dict.fromkeys(self.lacks + other.lacks)
        return Query(self.context, tuple(has), tuple(lacks))

    def __or__(self, other: "Query") -> "Query":
        """The join: the least concept that holds the objects of both."""
        return Query(self.context, self.context.attribute_names(self._shared & other._shared))

    @cached_property
    def support(self) -> int:
        return int(np.bitwise_count(self._extent).sum())

    @property
    def mask(self) -> np.ndarray:
        bits, objects = self._extent.view(np.uint8), self.context.shape[0]
        return np.unpackbits(bits, count=objects, bitorder="little").view(np.bool_)

    @property
    def objects(self) -> tuple[str, ...]:
        return self.context.object_names(self.mask)

    @property
    def intent(self) -> tuple[str, ...]:
        return self.context.attribute_names(self._shared)

    @property
    def implied(self) -> tuple[str, ...]:
        """What else all these objects have."""
        return tuple(name for name in self.intent if name not in self.has)

    @property
    def splits(self) -> dict[str, int]:
        """The attributes that some but not all of them have, with counts, most even split first."""
        counts = self._counts
        places = np.flatnonzero((counts > 0) & ~self._shared)
        places = places[np.argsort(np.abs(2 * counts[places] - self.support), kind="stable")]
        return {self.context.attributes[place]: int(counts[place]) for place in places.tolist()}

    @cached_property
    def generators(self) -> Generators:
        """The minimal generators of the least concept that holds these objects."""
        return minimal_generators(self.context, self._shared)

    @cached_property
    def premises(self) -> dict[tuple[str, ...], int]:
        """The best supported sets of one or two other attributes that imply the query."""
        columns, names, counts = self.context.column_bits, self.context.attributes, self._counts
        outside = columns & ~self._extent
        others = (counts > 0) & ~self.context.attribute_mask(self.has)
        suffices = ~outside.any(axis=1)
        found: dict[tuple[str, ...], int]
        found = {(names[at],): int(counts[at]) for at in np.flatnonzero(others & suffices)}
        # In a very large context, only the commonest among these objects are paired.
        most = int((2 * _MOST_PAIRED_WORDS / max(1, columns.shape[1])) ** 0.5)
        paired = np.flatnonzero(others & ~suffices)
        paired = np.sort(paired[np.argsort(-counts[paired], kind="stable")[: min(most, 400)]])
        outside = outside[paired]
        for index, first in enumerate(paired.tolist()):
            seconds = paired[index + 1 :][~(outside[index + 1 :] & outside[index]).any(axis=1)]
            supports = np.bitwise_count(columns[seconds] & columns[first]).sum(axis=1).tolist()
            pairs = zip(seconds.tolist(), supports, strict=True)
            found |= {(names[first], names[second]): n for second, n in pairs if n}
        ranked = sorted(found.items(), key=lambda item: (-item[1], len(item[0])))
        return dict(ranked[:_MOST_PREMISES])

    @cached_property
    def _extent(self) -> np.ndarray:
        barred = self.context.column_bits[self.context.attribute_mask(self.lacks)]
        return np.asarray(self.context.extent_bits(self.has) & ~np.bitwise_or.reduce(barred))

    @cached_property
    def _counts(self) -> np.ndarray:
        return np.bitwise_count(self.context.column_bits & self._extent).sum(axis=1, dtype=np.int64)

    @property
    def _shared(self) -> np.ndarray:
        return np.asarray(self._counts == self.support)


def ask(context: Context, question: str | Iterable[str] = "") -> Query:
    """The objects with some attributes, what else they have, and what would split them.

    `question` is a list of attributes, or text as in "flies and not swims", where a part of a
    name will do if it leaves no doubt. `a | b` is the join of two answers, and `a & b` the meet.

    >>> birds = Context.from_sets({"duck": ["bird", "swims"], "owl": ["bird"], "eel": ["swims"]})
    >>> answer = ask(birds, "not swims")
    >>> answer.objects, answer.implied
    (('owl',), ('bird',))
    """
    query = Query(Context.of(context))
    if not isinstance(question, str):
        return replace(query, has=query.context.attribute_names(question))
    has, lacks = parse_terms(question, query.context.attributes)
    return replace(query, has=has, lacks=lacks)
