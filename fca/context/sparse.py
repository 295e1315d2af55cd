"""A context given as a list of its crosses, which may be far too wide for a full table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fca.context.context import MAX_ATTRIBUTES, MAX_CELLS, Context, check_size
from solver.runtime.errors import InputError
from solver.tables.choices import Ambiguous

# Up to this size every attribute is kept, whatever the support.
_SMALL_CELLS = 10_000_000


@dataclass(frozen=True, eq=False)
class SparseContext:
    """Object `rows[i]` has attribute `columns[i]`."""

    objects: Sequence[str]
    attributes: Sequence[str]
    rows: np.ndarray
    columns: np.ndarray
    name: str = ""

    def __post_init__(self) -> None:
        check_size(len(self.objects), 0)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.objects), len(self.attributes)

    @property
    def crosses(self) -> int:
        return len(self.rows)

    @property
    def context(self) -> Context:
        return self.frequent(0)

    def frequent(self, min_support: int) -> Context:
        """If it is large, without the attributes that no concept with this support can have."""
        counts = np.bincount(self.columns, minlength=len(self.attributes))
        is_small = self.shape[0] * self.shape[1] <= _SMALL_CELLS and len(counts) <= MAX_ATTRIBUTES
        kept = counts >= (0 if is_small else min_support)
        self._check_size(counts, int(kept.sum()))
        incidence = np.zeros((len(self.objects), kept.sum()), bool)
        crosses = kept[self.columns]
        incidence[self.rows[crosses], (np.cumsum(kept) - 1)[self.columns[crosses]]] = True
        names = (self.attributes[column] for column in np.flatnonzero(kept).tolist())
        return Context(self.objects, names, incidence, self.name)

    def _check_size(self, counts: np.ndarray, attributes: int) -> None:
        try:
            check_size(len(self.objects), attributes)
        except InputError as error:
            most = min(MAX_ATTRIBUTES, MAX_CELLS // max(1, len(self.objects)))
            falling = np.sort(counts)[::-1]
            supports = [int(falling[width]) + 1 for width in (most // 20, most)]
            options = {f"Keep the attributes that {n:,} objects or more have": n for n in supports}
            cause = f"{error.cause}, so it needs a minimum support of {supports[-1]:,} or more"
            raise Ambiguous(cause, None, None, "min_support", options) from error


def from_pairs(
    objects: Sequence[str], attributes: Sequence[str], pairs: np.ndarray, name: str = ""
) -> SparseContext:
    """`pairs` is (crosses, 2), and may repeat."""
    rows, columns = np.divmod(np.unique(pairs @ (len(attributes), 1)), max(1, len(attributes)))
    return SparseContext(objects, attributes, rows, columns, name)
