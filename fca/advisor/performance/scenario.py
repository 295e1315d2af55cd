"""An algorithm selection scenario: runtimes, features and folds of a set of instances."""

from dataclasses import dataclass

import numpy as np

TIMEOUT_FACTOR = 10
SUMMARY_COLUMNS = ("scenario", "algorithm", "par10", "solved", "runs")


@dataclass(frozen=True, eq=False)
class Scenario:
    """`runtimes` and `solved` are (algorithms, instances); a runtime is NaN where not run.

    `features` is (instances, feature names), NaN where unknown, and holds the features of the
    scenario's default steps; `feature_costs` is the seconds that those steps take on each
    instance. `folds` counts from 1, and is all 0 when the scenario has none.
    """

    name: str
    algorithms: tuple[str, ...]
    instances: tuple[str, ...]
    cutoff: float
    runtimes: np.ndarray
    solved: np.ndarray
    feature_names: tuple[str, ...]
    features: np.ndarray
    feature_costs: np.ndarray
    folds: np.ndarray

    @property
    def par10(self) -> np.ndarray:
        """Runtimes in which a failure counts as ten times the cutoff."""
        failed = ~self.solved & ~np.isnan(self.runtimes)
        return np.where(failed, TIMEOUT_FACTOR * self.cutoff, self.runtimes)

    def summary(self) -> list[tuple[str, str, float, int, int]]:
        """`SUMMARY_COLUMNS` for each algorithm, with the best mean PAR10 first."""
        means = np.nanmean(self.par10, axis=1).tolist()
        solved, runs = self.solved.sum(axis=1), (~np.isnan(self.runtimes)).sum(axis=1)
        return [
            (self.name, self.algorithms[row], means[row], int(solved[row]), int(runs[row]))
            for row in np.argsort(means, kind="stable")
        ]
