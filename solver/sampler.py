"""A dimod sampler, so that a program written for Ocean changes one line. It needs dimod."""

from typing import Any

import dimod
import numpy as np

from solver.operations.solving import random_seed
from solver.problems.building import from_dimod
from solver.search.algorithms import ALGORITHMS, DEFAULT_ALGORITHM
from solver.search.run import solve
from solver.search.settings import Settings

_SECONDS_A_CALL = 1.0


class HBOASampler(dimod.Sampler):
    """Solves dimod's models; `sample_qubo` and `sample_ising` work as with any sampler.

    Parameters, of every method; as in Ocean, None stands for the default:
        num_reads: independent runs, each of which gives one sample.
        time_limit: CPU seconds for all reads together. A read ends early once it has a proof.
        seed, algorithm, target: as in `Settings`; `target` is an energy to stop at.
        initial_states: samples to start from, one for each read in turn.
        bias: a `Bias` learned from similar models.

    Example:
        >>> HBOASampler().sample_qubo({("a", "a"): -1, ("a", "b"): 2}).first.sample
    """

    @property
    def parameters(self) -> dict[str, list[str]]:
        names = ("num_reads", "time_limit", "seed", "target", "initial_states", "bias")
        return {name: [] for name in names} | {"algorithm": ["algorithms"]}

    @property
    def properties(self) -> dict[str, Any]:
        return {"algorithms": list(ALGORITHMS)}

    def sample(self, bqm: Any, **parameters: Any) -> Any:
        samples, proved = _reads(bqm, **self.remove_unknown_kwargs(**parameters))
        values = 2 * samples - 1 if bqm.vartype is dimod.SPIN else samples
        return dimod.SampleSet.from_samples_bqm((values, list(bqm.variables)), bqm, proved=proved)

    def sample_cqm(self, cqm: Any, **parameters: Any) -> Any:
        """For a constrained model; one with integer or real variables must be linear."""
        samples, proved = _reads(cqm, **self.remove_unknown_kwargs(**parameters))
        is_spin = np.array([cqm.vartype(label) is dimod.SPIN for label in cqm.variables], bool)
        values = np.where(is_spin, 2 * samples - 1, samples)
        return dimod.SampleSet.from_samples_cqm((values, list(cqm.variables)), cqm, proved=proved)


def _reads(
    model: Any,
    num_reads: int | None = None,
    time_limit: float | None = None,
    seed: int | None = None,
    algorithm: str | None = None,
    target: float | None = None,
    initial_states: Any = None,
    bias: Any = None,
) -> tuple[np.ndarray, list[bool]]:
    """The values (reads, variables), and whether each read is proved optimal."""
    labels, starts = list(model.variables), list[Any]()
    if initial_states is not None:
        states, columns = dimod.as_samples(initial_states)
        given = (dict(zip(columns, state.tolist(), strict=True)) for state in states)
        starts = [[each.get(label, 0) for label in labels] for each in given]
    starts = starts or [None]
    count = len(starts) if num_reads is None else num_reads
    if count < 1:
        raise ValueError("num_reads must be at least 1")
    if not labels:
        return np.zeros((count, 0), np.int8), [True] * count
    problem, first = from_dimod(model), random_seed() if seed is None else seed
    if problem.space.is_binary:
        starts = [start and "".join("01"[value > 0] for value in start) for start in starts]
    results = [
        solve(
            problem,
            Settings(
                algorithm=algorithm or DEFAULT_ALGORITHM,
                seed=first + read,
                target=target,
                time_limit=(_SECONDS_A_CALL if time_limit is None else time_limit) / count,
                start=starts[read % len(starts)],
            ),
            bias,
        )
        for read in range(count)
    ]
    samples = np.array([result.point for result in results])
    kind = np.int8 if problem.space.is_binary else float
    return samples.astype(kind), [result.proved for result in results]
