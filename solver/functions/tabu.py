"""Tabu search on Walsh terms whose weights change from call to call, so it prepares nothing."""

from typing import NamedTuple

import numpy as np

from solver.runtime.kernel import kernel
from solver.runtime.random import random_below


class TermIncidence(NamedTuple):
    """The variables of each term, and the terms of each variable, in compressed rows."""

    starts: np.ndarray
    variables: np.ndarray
    member_starts: np.ndarray
    member_terms: np.ndarray


@kernel
def tabu_search(
    terms: TermIncidence,
    values: np.ndarray,
    gains: np.ndarray,
    free_at: np.ndarray,
    moves: np.ndarray,
    state: np.ndarray,
) -> int:
    """Fill `moves` with variables to flip, and return how many of them lead to the best point.

    `values` (terms) are the signed weights at the start. `gains` and `free_at` (variables) are 0.
    """
    for term in range(len(values)):
        for entry in range(terms.starts[term], terms.starts[term + 1]):
            gains[terms.variables[entry]] -= 2 * values[term]
    size, fitness, best, best_at = len(gains), 0.0, 0.0, 0
    for move in range(len(moves)):
        chosen, most = 0, -np.inf
        for variable in range(size):
            gain = gains[variable]
            if gain > most and (free_at[variable] <= move or fitness + gain > best * (1 + 1e-9)):
                chosen, most = variable, gain
        fitness += gains[chosen]
        for member in range(terms.member_starts[chosen], terms.member_starts[chosen + 1]):
            term = terms.member_terms[member]
            for entry in range(terms.starts[term], terms.starts[term + 1]):
                gains[terms.variables[entry]] += 4 * values[term]
            values[term] = -values[term]
        moves[move] = chosen
        free_at[chosen] = move + 2 + random_below(state, 1 + size // 3)
        if fitness > best * (1 + 1e-9):
            best, best_at = fitness, move + 1
    return best_at
