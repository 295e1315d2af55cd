"""The evidence on which a model is called exact, whether it was probed or remembered."""

from solver.functions.archive import Archive

# Right predictions in a row. A term that shows in one call of 16 hides from them 1 time in 600.
_LEAST_CHECKS = 100
# A larger model has more places to be wrong: one check for this many calls that it took.
_CALLS_A_CHECK = 10
# The shares of ones in the points checked. Bonuses for bundles hide among nearly all ones or none.
_DENSITIES = (0.5, 0.5, 0.5, 0.5, 0.2, 0.8)
# Right predictions in a row after which more calls would add little to a model's structure.
_SETTLED = 12


class Evidence:
    """Counts right predictions of new random points, in which every variable varies."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self.confirmations = 0
        self.needed = _LEAST_CHECKS

    @property
    def is_settled(self) -> bool:
        return self.confirmations >= _SETTLED

    @property
    def is_enough(self) -> bool:
        return self.confirmations >= self.needed

    def draw(self) -> tuple[int, bool]:
        """A point to check, and whether it counts: one that was called may have been fitted."""
        archive = self._archive
        point = archive.random_point(archive.random.choice(_DENSITIES))
        return point, point not in archive.fitness

    def confirm(self) -> None:
        if not self.confirmations:
            self.needed = max(_LEAST_CHECKS, len(self._archive) // _CALLS_A_CHECK)
        self.confirmations += 1

    def refute(self) -> None:
        self.confirmations = 0
