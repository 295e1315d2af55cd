"""Max-cut and QUBO, for `specialists.py`."""

from pathlib import Path

import numpy as np
from family import DATA, Case, Family, Outcome

from fca.advisor.discrete.structured import race_instance
from solver.problems.problem import Problem

HARD = DATA / "hard"
CUTS = {"G22": 13_359, "G55": 10_299, "G70": 9_591, "G81": 14_060}
_TRIAL_SWEEPS, _READS = 500, 4


def dwave_annealing(case: Case, problem: Problem, seed: int, seconds: float) -> Outcome:
    """Four reads that fill the time. Building its model and timing a sweep are not charged."""
    import dimod
    from dwave.samplers import SimulatedAnnealingSampler

    _, linear, first, second, weights = problem.tables.quadratic(problem.size)
    pairs = first, second, -problem.sign * weights
    model = dimod.BQM.from_numpy_vectors(-problem.sign * linear, pairs, 0, "BINARY")

    def timed(sweeps: int, reads: int) -> tuple[float, dict[int, int]]:
        found = SimulatedAnnealingSampler().sample(
            model, num_sweeps=sweeps, num_reads=reads, seed=seed + 1
        )
        return found.info["timing"]["sampling_ns"] / 1e9, found.first.sample

    sample = timed(round(_TRIAL_SWEEPS * seconds / timed(_TRIAL_SWEEPS, 1)[0] / _READS), _READS)[1]
    return Outcome(problem.evaluate(np.array([sample[v] for v in range(problem.size)], np.uint8)))


def _tours(folder: Path) -> list[Case]:
    return [Case(HARD / "TSP48cities.qubo", -785_519, True), Case(_saved_tour(folder, 60))]


def _saved_tour(folder: Path, cities: int) -> Path:
    problem = race_instance("tour", 1, size=cities)
    _, linear, first, second, weights = problem.tables.quadratic(problem.size)
    entries = [f"{variable} {variable} {weight:.0f}" for variable, weight in enumerate(linear)]
    entries += [f"{i} {j} {w:.0f}" for i, j, w in zip(first, second, weights, strict=True)]
    header = f"p qubo 0 {problem.size} {problem.size} {len(weights)}"
    path = folder / f"tour-{cities}.qubo"
    path.write_text("\n".join([header, *entries]) + "\n", encoding="utf-8")
    return path


FAMILIES = [
    Family(
        name="maxcut",
        cases=lambda _: [Case(HARD / f"{name}.txt", best, True) for name, best in CUTS.items()],
        format="maxcut",
        seconds=2.0,
        peers={"dwave-samplers": dwave_annealing},
    ),
    Family(name="tour", cases=_tours, peers={"dwave-samplers": dwave_annealing}),
]
