"""A learned network as people look at it: one decision tree per variable."""

from dataclasses import dataclass

import numpy as np

from solver.experience.kind import Findings
from solver.experience.splits import SplitCounts

# A network of this many nodes packs into about 15 kB; a larger one is not stored.
MOST_STORED_NODES = 5000


@dataclass(frozen=True, eq=False)
class Model:
    """Nodes 0 to size - 1 are the roots of the variables' trees; the rest follow as they grew.

    An inner node tests variable `tests[node]`, and goes to node `children[node]` on 0 and to the
    next node on 1. A leaf has `tests[node] == -1`. Of the `totals[node]` selected solutions that
    reach a node, `ones[node]` have a 1 in the tree's own variable, `trees[node]`.
    """

    size: int
    trees: np.ndarray
    tests: np.ndarray
    children: np.ndarray
    ones: np.ndarray
    totals: np.ndarray

    def splits(self) -> tuple[np.ndarray, np.ndarray]:
        """The tree, and the variable tested, of every split."""
        inner = self.tests >= 0
        return self.trees[inner], self.tests[inner]


def network_findings(last: Model | None, untaught: SplitCounts | None) -> Findings:
    """What a run keeps for inspection: its last network, and splits that teach no bias."""
    findings = {"splits": vars(untaught)} if untaught else {}
    if last is not None and last.size < len(last.trees) <= MOST_STORED_NODES:
        # The nodes in the order in which they were split give all the rest.
        inner = np.argsort(last.children)[np.count_nonzero(last.tests < 0) :]
        counts = {"ones": last.ones, "totals": last.totals}
        findings["network"] = {"inner": inner, "tests": last.tests[inner], **counts}
    return findings


def stored_network(findings: Findings, size: int) -> Model | None:
    if not (stored := findings.get("network")):
        return None
    inner, trees = stored["inner"], list(range(size))
    for node in inner.tolist():
        trees += [trees[node]] * 2
    tests, children = np.full((2, len(trees)), -1)
    tests[inner], children[inner] = stored["tests"], np.arange(size, len(trees), 2)
    return Model(size, np.array(trees), tests, children, stored["ones"], stored["totals"])
