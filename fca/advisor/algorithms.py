"""Features of algorithms: the kinds that an algorithm may be of."""

from solver.search.real_methods import OPTIMISERS

KINDS = {
    "hybrid": "Combines different search strategies.",
    "deterministic": "Draws no random numbers, except perhaps to restart.",
    "population-based": "Moves many points at once.",
    "local": "Descends from one point, and finds other basins only by restarting.",
    "gradient-based": "Follows slopes that it measures by finite differences.",
    "covariance-adapting": "Learns which directions of search pay.",
    "coordinate-wise": "Moves along the axes, or treats each variable by itself.",
    "space-partitioning": "Divides the search space systematically.",
}

# Other implementations of our optimisers, the paper's four among them, are of the same kinds.
BUILT_IN_KINDS = {
    name: frozenset(optimiser.kinds)
    for own, optimiser in OPTIMISERS.items()
    for name in (own, *optimiser.counterparts)
}
