"""Selection and replacement."""

import numpy as np

from solver.hboa.matrices import VECTOR
from solver.runtime.kernel import inline, kernel
from solver.runtime.random import random_below, shuffle
from solver.runtime.vectors import load, popcounts, repeat, total


@kernel
def select(fitness: np.ndarray, random: np.ndarray) -> np.ndarray:
    """The winners of binary tournaments without replacement: everyone plays twice."""
    size = len(fitness)
    players = np.empty(2 * size, np.int64)
    for player in range(size):
        players[player] = players[size + player] = player
    shuffle(random, players[:size])
    shuffle(random, players[size:])
    winners = np.empty(size, np.int64)
    for match in range(size):
        first, second = players[2 * match], players[2 * match + 1]
        winners[match] = first if fitness[first] >= fitness[second] else second
    return winners


@kernel
def replace(
    rows: np.ndarray,
    fitness: np.ndarray,
    offspring: np.ndarray,
    offspring_fitness: np.ndarray,
    window: int,
    random: np.ndarray,
) -> int:
    """Restricted tournament replacement; returns how many offspring got in.

    Each one challenges the nearest of `window` random members, and must be strictly better.
    """
    size = len(fitness)
    # Any stretch of a shuffled ring is a random subset, for one random number.
    ring = np.empty(size + window, np.int64)
    for member in range(size):
        ring[member] = member
    shuffle(random, ring[:size])
    for member in range(window):
        ring[size + member] = ring[member]

    replaced = 0
    for child in range(size):
        start = random_below(random, size)
        nearest = 2**62
        for place in range(start, start + window):
            nearest = min(nearest, _distance(offspring, child, rows, ring[place]) << 32 | place)
        rival = ring[nearest & 0xFFFFFFFF]
        if offspring_fitness[child] > fitness[rival]:
            fitness[rival] = offspring_fitness[child]
            for word in range(rows.shape[1]):
                rows[rival, word] = offspring[child, word]
            replaced += 1
    return replaced


@inline
def _distance(rows: np.ndarray, row: int, others: np.ndarray, other: int) -> int:
    words = rows.shape[1]
    differing = repeat(np.uint64(0), VECTOR)
    for word in range(0, words, VECTOR):
        left, right = (
            load(rows, row * words + word, VECTOR),
            load(others, other * words + word, VECTOR),
        )
        differing = differing + popcounts(left ^ right)
    return int(np.int64(total(differing)))
