"""A graph or sparse matrix as any layout gives it, and reading its edges from rows of numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from solver.problems.families import merged_edges, summable
from solver.problems.formats.rows import GrowingArray, Rows
from solver.runtime.errors import InputError

# What an entry off the diagonal stands for.
#   "counted":   an edge; as a matrix, one triangle of a symmetric one, or all of it (Biq Mac)
#   "listed":    an edge; as a matrix, itself alone
#   "symmetric": an edge; as a matrix, itself and its mirror image
#   "matrix":    half of an edge if its mirror image is there too; as a matrix, itself alone
Listing = Literal["counted", "listed", "symmetric", "matrix"]


@dataclass(frozen=True)
class EdgeList:
    names: Sequence[Any]
    edges: np.ndarray  # int32 (edges, 2), counted from 0
    weights: np.ndarray
    listing: Listing
    vertex_weights: np.ndarray | None = None

    @property
    def size(self) -> int:
        return len(self.names)

    def undirected(self) -> "EdgeList":
        """Each edge as often as it counts."""
        if self.listing == "symmetric":
            return self
        if self.is_mirrored():
            if self.listing != "matrix":
                raise InputError(
                    "lists every edge in both directions, which may count twice; keep one"
                )
            kept = self.edges[:, 0] <= self.edges[:, 1]
            return replace(self, edges=self.edges[kept], weights=self.weights[kept])
        if self.listing == "matrix" and self._has_both_directions():
            raise InputError("is neither one triangle of a matrix nor all of a symmetric one")
        return self

    def coefficients(self) -> np.ndarray:
        """What each entry adds to x'Qx when both its variables are 1."""
        if self.listing in ("listed", "matrix") or (
            self.listing == "counted" and self.is_mirrored()
        ):
            return self.weights
        if self.listing == "counted" and self._has_both_directions():
            raise InputError("gives neither one triangle of Q nor all of a symmetric Q")
        return self.weights * (1 + (self.edges[:, 0] != self.edges[:, 1]).view(np.int8))

    def _halves(self) -> tuple[np.ndarray, np.ndarray]:
        first, second = self.edges.T
        return first < second, first > second

    def is_mirrored(self) -> bool:
        """Whether there are edges between different vertices, each of them in both directions."""
        up, down = self._halves()
        if not 0 < up.sum() == down.sum():
            return False
        upper, lower = (
            merged_edges(self.size, self.edges[half], summable(self.weights[half]))
            for half in (up, down)
        )
        return all(map(np.array_equal, upper, lower))

    def _has_both_directions(self) -> bool:
        up, down = self._halves()
        if not (up.any() and down.any()):
            return False
        return bool(
            np.isin(self.edges[up] @ [self.size, 1], self.edges[down] @ [1, self.size]).any()
        )


def numbered_edges(
    blocks: Iterable[Rows], size: int, listing: Listing, base: int | None = None
) -> EdgeList:
    """Rows `i j w`, or all `i j`. Without a `base`, they count from 1 unless a 0 appears."""
    low, high = (0, size) if base is None else (base, size - 1 + base)
    outside = f"is not a variable from {1 if base is None else base} to {high:,}"
    ends, weights, width = GrowingArray(np.int32), GrowingArray(np.float64), 0
    zero_line, has_last = None, False
    for rows in filter(len, blocks):
        width = width or (2 if rows.widths[0] == 2 else 3)
        table = rows.matrix(width, "an edge 'i j weight'" if width == 3 else "an edge 'i j'")
        pairs, bad = table[:, :2], np.zeros(table.shape, np.bool_)
        bad[:, :2] = (pairs < low) | (pairs > high) | (pairs != np.rint(pairs))
        rows.refuse_values(bad.ravel(), outside)
        if zero_line is None and not pairs.all():
            zero_line = int(rows.lines[pairs.all(axis=1).argmin()])
        has_last = has_last or pairs.max() == size
        ends.extend(pairs)
        weights.extend(rows.exact(slice(2, None, 3)) if width == 3 else np.ones(len(rows)))
    if base is None:
        if zero_line and has_last:
            raise InputError(f"0 {outside}", place=zero_line)
        base = 0 if zero_line else 1
    edges = ends.array().reshape(-1, 2)
    edges -= base
    return EdgeList(range(base, base + size), edges, weights.array(), listing)
