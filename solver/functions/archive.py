"""The calls that a search has seen. A point is a Python integer, whose bit v is variable v."""

import math
from collections.abc import Generator, Iterable, Sequence

import numpy as np

# A few steps of a search: it yields points, and is sent the fitness of each; -inf if it failed.
Move = Generator[int, float, None]


def point_of(bits: np.ndarray) -> int:
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")


def bits_of(point: int, size: int) -> np.ndarray:
    octets = np.frombuffer(point.to_bytes((size + 7) // 8, "little"), np.uint8)
    return np.unpackbits(octets, count=size, bitorder="little")


def mask_of(variables: Iterable[int]) -> int:
    return sum(1 << int(variable) for variable in variables)


def members(mask: int) -> tuple[int, ...]:
    variables = []
    while mask:
        variables.append(mask.bit_length() - 1)
        mask ^= 1 << variables[-1]
    return tuple(reversed(variables))


def spins_of(points: Sequence[int], size: int) -> np.ndarray:
    """(points, size + 1) of ±1. The last column is +1, and pads the scopes of short terms."""
    width = size // 8 + 1
    content = b"".join((point | 1 << size).to_bytes(width, "little") for point in points)
    octets = np.frombuffer(content, np.uint8).reshape(-1, width)
    return 2 * np.unpackbits(octets, axis=1, count=size + 1, bitorder="little").view(np.int8) - 1


class Archive:
    def __init__(self, size: int, noisy: bool, random: np.random.Generator) -> None:
        self.size, self.noisy, self.random = size, noisy, random
        # Every call, in order.
        self.points: list[int] = []
        self.values: list[float] = []
        # By point: the mean of its calls, and their number.
        self.fitness: dict[int, float] = {}
        self.repeats: dict[int, int] = {}
        self.best, self.best_fitness = 0, -math.inf
        self.improved_at = 0

    def __len__(self) -> int:
        return len(self.points)

    def add(self, point: int, fitness: float) -> None:
        self.points.append(point)
        self.values.append(fitness)
        earlier = self.fitness.get(point, -math.inf)
        if earlier == -math.inf:
            self.fitness[point], self.repeats[point] = fitness, 1
        elif math.isfinite(fitness + earlier):
            self.repeats[point] += 1
            self.fitness[point] += (fitness - earlier) / self.repeats[point]
        if self.noisy and self.best_fitness > -math.inf:
            # Only a contest may unseat the leader: one lucky call says little.
            self.best_fitness = self.fitness[self.best]
        elif fitness > self.best_fitness:
            self.crown(point)

    def crown(self, point: int) -> None:
        self.best, self.best_fitness, self.improved_at = point, self.fitness[point], len(self)

    def random_point(self, density: float = 0.5) -> int:
        return point_of(self.random.random(self.size) < density)

    def rounding(self, effect: float) -> float:
        """The error in one value, if the function seems to round: to float32, or to decimals.

        `effect` is that of a typical flip. Steps anywhere near it are the function's own.
        """
        values = np.array(self.values[-256:])
        values = values[np.isfinite(values)]
        largest = float(np.abs(values).max(initial=0))
        steps = [10.0**-digits for digits in range(3, 11) if _is_rounded(values, digits)][:1]
        if (
            largest < 1e30
            and (values.astype(np.float32) == values).all()
            and (values % 2**-6).any()
        ):
            steps.append(largest * 2**-22)
        return max(
            [
                2e-15 * largest,
                *(step for step in steps if step < 3e-5 * effect and not _is_rounded(values, 2)),
            ]
        )


def _is_rounded(values: np.ndarray, digits: int) -> bool:
    with np.errstate(over="ignore", invalid="ignore"):
        return bool((values.round(digits) == values).all())
