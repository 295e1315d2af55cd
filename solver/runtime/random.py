"""Random numbers for kernels (SplitMix64), with the state passed in so that runs repeat."""

import numpy as np

from solver.runtime.kernel import inner

_STEP = np.uint64(0x9E3779B97F4A7C15)


def random_state(seed: int) -> np.ndarray:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64)


@inner
def mix(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inner
def random_word(state: np.ndarray) -> np.uint64:
    state[0] += _STEP
    return mix(state[0])


@inner
def fill_random(state: np.ndarray, words: np.ndarray) -> None:
    """The same words as repeated `random_word`, in a loop that vectorises."""
    start = state[0]
    for index in range(len(words)):
        words[index] = mix(start + np.uint64(index + 1) * _STEP)
    state[0] = start + np.uint64(len(words)) * _STEP


@inner
def random_below(state: np.ndarray, bound: int) -> int:
    """An integer in [0, bound), for a bound under 2**31."""
    return int(np.int64(random_word(state) >> np.uint64(32)) * bound >> 32)


@inner
def random_unit(state: np.ndarray) -> float:
    return float(np.int64(random_word(state) >> np.uint64(11)) * 2.0**-53)


@inner
def shuffle(state: np.ndarray, items: np.ndarray) -> None:
    for last in range(len(items) - 1, 0, -1):
        other = random_below(state, last + 1)
        items[last], items[other] = items[other], items[last]
