"""Luxenburger's rules: those between neighbouring concepts, which hold for most objects."""

import numpy as np

from fca.implications.packed import Rules
from fca.lattice.lattice import Lattice
from solver.runtime.errors import InputError


def luxenburger_rules(lattice: Lattice, min_confidence: float = 0.5, min_support: int = 1) -> Rules:
    """One rule for each cover, most confident first.

    With the canonical basis they give the support and confidence of every association rule.
    `min_confidence` is a share from 0 to 1, and `min_support` a number of objects.

    >>> birds = Context.from_sets({"duck": ["flies", "swims"], "penguin": ["swims"]})
    >>> [(str(rule), rule.confidence) for rule in luxenburger_rules(build_lattice(birds))]
    [('swims → flies', 0.5)]
    """
    if not 0 <= min_confidence <= 1:
        raise InputError("the confidence must lie between 0 and 1")
    upper, lower = lattice.covers.T
    supports = lattice.supports[lower]
    confidences = supports / lattice.supports[upper]
    kept = np.flatnonzero((confidences >= min_confidence) & (supports >= min_support))
    kept = kept[np.lexsort((-supports[kept], -confidences[kept]))]
    premises, closures = lattice.intents[upper[kept]], lattice.intents[lower[kept]]
    return Rules(lattice.context, premises, closures, supports[kept], confidences[kept])
