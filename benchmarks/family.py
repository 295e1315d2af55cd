"""A family of hard instances, and the solvers that a user would pick for it."""

import shlex
import subprocess
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from solver.problems.problem import Problem

DATA = Path(__file__).parents[2] / "shared" / "data"


class Case(NamedTuple):
    path: Path
    best_known: float | None = None
    # Whether any of our constants was chosen with it in view.
    is_tuned_on: bool = False


class Outcome(NamedTuple):
    # None if it found no valid solution.
    value: float | None
    # CPU seconds to a proof; None without one.
    proved_after: float | None = None


# Of the case, its problem as we read it, a seed and the seconds allowed.
Peer = Callable[[Case, Problem, int, float], Outcome]


@dataclass(frozen=True, kw_only=True)
class Family:
    name: str
    # Given a scratch folder, in which to save generated instances.
    cases: Callable[[Path], Iterable[Case]]
    format: str | None = None
    seconds: float = 1.0
    peer_seconds: float = 2.0
    # Those on PyPI. One that is not installed raises ImportError, and is left out.
    peers: Mapping[str, Peer] = field(default_factory=dict)


def command_peer(command: str) -> Peer:
    """Its last line of output is a solution in 0s and 1s, which we evaluate, or else empty."""

    def run(case: Case, problem: Problem, seed: int, seconds: float) -> Outcome:
        words = [w.format(file=case.path, seed=seed, seconds=seconds) for w in shlex.split(command)]
        *_, bits = ["", *subprocess.check_output(words, text=True).split()]
        solution = np.array([bit == "1" for bit in bits], np.uint8)
        is_valid = len(solution) == problem.size and not problem.violations(solution)
        return Outcome(problem.evaluate(solution) if is_valid else None)

    return run
