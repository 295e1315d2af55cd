"""Particle swarms on a ring (Bratton and Kennedy, 2007), alone or polished by BFGS."""

import math

import numpy as np

from solver.continuous.classic import descend
from solver.continuous.evaluator import RADIUS, Evaluator, inside, is_flat

INERTIA = 0.7298
PULL = 1.4962
FLIGHTS_BETWEEN_DESCENTS = 20


class _Swarm:
    def __init__(self, evaluator: Evaluator, random: np.random.Generator) -> None:
        self.evaluator, self.random = evaluator, random
        size = 10 + int(2 * math.sqrt(evaluator.dimension))
        self.positions, aims = random.uniform(-RADIUS, RADIUS, (2, size, evaluator.dimension))
        self.velocities = (aims - self.positions) / 2
        self.memories = self.positions.copy()
        self.values = evaluator.each(self.positions)
        self.rings = (np.arange(size)[:, None] + np.arange(-1, 2)) % size

    def fly(self) -> None:
        leaders = self.rings[np.arange(len(self.rings)), self.values[self.rings].argmin(axis=1)]
        own, social = PULL * self.random.random((2, *self.positions.shape))
        self.velocities *= INERTIA
        self.velocities += own * (self.memories - self.positions)
        self.velocities += social * (self.memories[leaders] - self.positions)
        moved = self.positions + self.velocities
        self.positions = inside(moved)
        self.velocities[moved != self.positions] = 0
        values = self.evaluator.each(self.positions)
        better = values <= self.values
        self.memories[better], self.values[better] = self.positions[better], values[better]


def particle_swarm(evaluator: Evaluator, random: np.random.Generator) -> None:
    while True:
        swarm = _Swarm(evaluator, random)
        while not is_flat(swarm.values):
            swarm.fly()


def swarm_with_bfgs(evaluator: Evaluator, random: np.random.Generator) -> None:
    """Every so often BFGS descends from the best memory that it has not yet polished."""
    while True:
        swarm = _Swarm(evaluator, random)
        polished = np.full(len(swarm.values), np.inf)
        while not is_flat(swarm.values):
            particle = np.where(swarm.values < polished, swarm.values, np.inf).argmin()
            position, value = descend(evaluator, swarm.memories[particle])
            if value < swarm.values[particle]:
                swarm.memories[particle], swarm.values[particle] = position, value
            polished[particle] = swarm.values[particle]
            for _ in range(FLIGHTS_BETWEEN_DESCENTS):
                swarm.fly()
