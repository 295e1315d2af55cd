"""The concept lattice of a context, or its iceberg: the concepts with enough objects."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fca.context.context import Context, Selection
from fca.context.derivation import derive
from fca.lattice.concept import Concept
from fca.lattice.search import MAX_BYTES, find_covers, find_steps
from solver.runtime.bits import pack_rows, unpack_rows
from solver.runtime.clock import work_time
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

MAX_CONCEPTS = 3_000_000
SUGGESTED_CONCEPTS = 100_000


class LatticeTooLarge(InputError):
    """The work would pass a limit; with `suggested_support` as minimum support it does not."""

    def __init__(self, excess: str, limit: int, suggested_support: int) -> None:
        super().__init__(f"{excess}; try a minimum support of {suggested_support}")
        self.excess = excess
        self.limit = limit
        self.suggested_support = suggested_support

    def __reduce__(self) -> tuple[type, tuple[str, int, int]]:
        return LatticeTooLarge, (self.excess, self.limit, self.suggested_support)


@dataclass(frozen=True, eq=False, repr=False)
class Lattice:
    """Concepts are numbered from 0, the top, and each comes before all those below it."""

    context: Context
    intents: np.ndarray  # uint64 (concepts, words), packed by `pack_rows`
    supports: np.ndarray  # int32 (concepts,): the size of each extent
    covers: np.ndarray  # int32 (edges, 2): upper and lower concept, sorted by the upper
    min_support: int = 0
    cpu_seconds: float = 0.0

    def __len__(self) -> int:
        return len(self.supports)

    def __getitem__(self, concept: int) -> Concept:
        return Concept(self.extent(concept), self.intent(concept))

    def __iter__(self) -> Iterator[Concept]:
        return (self[concept] for concept in range(len(self)))

    def __repr__(self) -> str:
        return f"<Lattice of {len(self)} concepts and {len(self.covers)} covers>"

    @property
    def bottom(self) -> int | None:
        """The concept with every attribute, which an iceberg may lack."""
        return len(self) - 1 if self.intent_masks(-1).all() else None

    def intent_masks(self, concepts: int | slice = slice(None)) -> np.ndarray:
        """Booleans (concepts, attributes); by default for all concepts."""
        return unpack_rows(self.intents[concepts], self.context.shape[1])

    def extent_masks(self) -> np.ndarray:
        """Booleans (concepts, objects)."""
        objects = self.context.shape[0]
        return unpack_rows(derive(self.intents, self.context.column_bits, objects), objects)

    def intent(self, concept: int) -> tuple[str, ...]:
        return self.context.attribute_names(self.intent_masks(concept))

    def extent(self, concept: int) -> tuple[str, ...]:
        return self.context.extent(self.intent_masks(concept))

    def lower(self, concept: int) -> np.ndarray:
        """The concepts directly below."""
        starts, neighbours = self._downward
        return neighbours[starts[concept] : starts[concept + 1]]

    def upper(self, concept: int) -> np.ndarray:
        """The concepts directly above."""
        starts, neighbours = self._upward
        return neighbours[starts[concept] : starts[concept + 1]]

    def ideal(self, concept: int) -> np.ndarray:
        """The concept and all below it."""
        return np.flatnonzero(~(self.intents[concept] & ~self.intents).any(axis=1))

    def filter(self, concept: int) -> np.ndarray:
        """The concept and all above it."""
        return np.flatnonzero(~(self.intents & ~self.intents[concept]).any(axis=1))

    def find(self, attributes: Selection) -> int | None:
        """The largest concept with these attributes, if the iceberg reaches down to it."""
        closure = self.context.intent_mask(self.context.extent_mask(attributes))
        concept = int(self.locate(pack_rows(closure[None]))[0])
        return None if concept < 0 else concept

    def locate(self, intents: np.ndarray) -> np.ndarray:
        """The concept of each packed intent, or -1."""
        if not self.context.attributes:
            return np.zeros(len(intents), np.int64)
        keys, wanted = _sort_keys(self.intents), _sort_keys(intents)
        places = np.searchsorted(keys, wanted, sorter=self._by_intent)
        concepts = self._by_intent[np.minimum(places, len(self) - 1)]
        return np.where(keys[concepts] == wanted, concepts, -1)

    @cached_property
    def object_concepts(self) -> np.ndarray:
        """For each object the concept that carries its label, or -1 below the iceberg."""
        return self.locate(pack_rows(self.context.incidence))

    @cached_property
    def attribute_concepts(self) -> np.ndarray:
        """For each attribute the concept that carries its label, or -1 below the iceberg."""
        rows = pack_rows(self.context.incidence)
        return self.locate(derive(self.context.column_bits, rows, self.context.shape[1]))

    def iceberg(self, min_support: int) -> "Lattice":
        """The top and the concepts with at least so many objects."""
        if min_support <= self.min_support:
            return self
        kept = self.supports >= min_support
        kept[0] = True
        numbers = np.cumsum(kept, dtype=np.int32) - 1
        covers = numbers[self.covers[kept[self.covers[:, 1]]]]
        return Lattice(self.context, self.intents[kept], self.supports[kept], covers, min_support)

    @cached_property
    def _by_intent(self) -> np.ndarray:
        return np.argsort(_sort_keys(self.intents))

    @cached_property
    def _downward(self) -> tuple[np.ndarray, np.ndarray]:
        return np.searchsorted(self.covers[:, 0], np.arange(len(self) + 1)), self.covers[:, 1]

    @cached_property
    def _upward(self) -> tuple[np.ndarray, np.ndarray]:
        covers = self.covers[np.argsort(self.covers[:, 1], kind="stable")]
        return np.searchsorted(covers[:, 1], np.arange(len(self) + 1)), covers[:, 0]


def build_lattice(
    context: Context,
    min_support: int = 0,
    max_concepts: int = MAX_CONCEPTS,
    progress: Progress | None = None,
) -> Lattice:
    """All concepts with at least `min_support` objects, and their covers. The top always stays.

    Past `max_concepts` it raises `LatticeTooLarge`, which suggests a support. `progress` can
    watch and cancel it.

    >>> len(build_lattice(Context.from_sets({"duck": ["flies", "swims"], "penguin": ["swims"]})))
    2
    """
    context, progress = Context.of(context), progress or Progress()
    started = work_time()
    objects, attributes = context.shape
    # A concept stores up to one step for each attribute, so a wide context is searched sideways.
    search = _search_dual if attributes > 2 * objects > 0 and min_support <= 0 else _search
    found = search(context.incidence, min_support, max_concepts, progress)
    if found is None:
        excess = f"the lattice has more than {max_concepts:,} concepts or needs over 1 GiB"
        support = support_for(context, min(max_concepts, SUGGESTED_CONCEPTS), progress)
        raise LatticeTooLarge(excess, max_concepts, support)
    return Lattice(context, *found, max(min_support, 0), work_time() - started)


def has_at_most(context: Context, concepts: int) -> bool:
    """Whether the whole lattice is so small. Its first objects alone often show that it is not."""
    return all(
        find_steps(rows, 0, concepts - _has_empty_bottom(rows), Progress()) is not None
        for rows in (context.incidence[: 4 * concepts], context.incidence)
    )


def support_for(context: Context, concepts: int, progress: Progress | None = None) -> int:
    """The lowest minimum support that leaves at most so many concepts."""
    progress = progress or Progress()
    too_low, enough = 0, context.shape[0] + 1
    while enough - too_low > 1:
        progress.report("Looking for a support threshold")
        middle = (too_low + enough) // 2
        steps = find_steps(context.incidence, middle, concepts, progress.silent())
        if steps is None:
            too_low = middle
            continue
        enough = middle
        if middle == 1 and len(steps.supports) + _has_empty_bottom(context.incidence) <= concepts:
            return 0
    return enough if context.objects else 0


_Found = tuple[np.ndarray, np.ndarray, np.ndarray] | None


def _has_empty_bottom(incidence: np.ndarray) -> bool:
    return len(incidence) > 0 and not incidence.all(axis=1).any()


def _search(incidence: np.ndarray, min_support: int, limit: int, progress: Progress) -> _Found:
    """Intents, supports and covers."""
    with_bottom = min_support <= 0 and _has_empty_bottom(incidence)
    steps = find_steps(incidence, min_support, limit - with_bottom, progress)
    if steps is None:
        return None
    bottom = pack_rows(np.ones((int(with_bottom), incidence.shape[1]), bool))
    return (
        np.concatenate([steps.intents[::-1], bottom]),
        np.concatenate([steps.supports[::-1], np.zeros(len(bottom), np.int32)]),
        find_covers(steps, with_bottom),
    )


def _search_dual(incidence: np.ndarray, min_support: int, limit: int, progress: Progress) -> _Found:
    rows = pack_rows(incidence)
    found = _search(incidence.T, min_support, min(limit, MAX_BYTES // rows[:1].size // 8), progress)
    if found is None:
        return None
    extents = found[0][::-1]
    covers = len(extents) - 1 - found[2][:, ::-1]
    return (
        derive(extents, rows, incidence.shape[1]),
        np.bitwise_count(extents).sum(axis=1, dtype=np.int32),
        covers[np.argsort(covers[:, 0], kind="stable")],
    )


def _sort_keys(sets: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(sets).view(f"S{8 * sets.shape[1]}")[:, 0]
