"""Seeded generators, described once for the `generate` command and the window's dialog."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from solver.problems import random_instances
from solver.problems.limits import MAX_TABLE_VARIABLES, MAX_VARIABLES
from solver.problems.problem import Problem
from solver.problems.readers import save_problem
from solver.proofs.elimination import plan_elimination
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.runtime.progress import Progress
from solver.runtime.saving import make_folder


@dataclass(frozen=True)
class Parameter:
    """The default's type is the parameter's: a number from `low` to `high`, or one of `choices`."""

    name: str
    title: str
    default: int | float | str
    help: str
    low: float = 0
    high: float = 0
    choices: tuple[str, ...] = ()

    def checked(self, value: Any) -> Any:
        if self.choices:
            if str(value).lower() not in self.choices:
                raise InputError(f"{self.name} must be {' or '.join(self.choices)}")
            return str(value).lower()
        kind = type(self.default)
        is_number = isinstance(value, int | float | np.number)
        if not (is_number and self.low <= value <= self.high and kind(value) == value):
            number = "whole number" if kind is int else "number"
            raise InputError(f"{self.name} must be a {number} from {self.low:,} to {self.high:,}")
        return kind(value)


@dataclass(frozen=True)
class Generator:
    kind: str
    title: str
    description: str
    parameters: tuple[Parameter, ...]
    # Takes a numpy random generator, then the parameters by name.
    build: Callable[..., Problem]
    # Filled in with the parameters, it names an instance; every parameter appears in it.
    pattern: str


def _size(default: int) -> Parameter:
    return Parameter("size", "Variables", default, "The number of variables.", 2, MAX_VARIABLES)


def _neighbours(default: int) -> Parameter:
    help = "How many other variables each table reads; more makes the landscape more rugged."
    return Parameter("k", "Neighbours (k)", default, help, 0, MAX_TABLE_VARIABLES - 1)


_SIDE = Parameter("side", "Side", 10, "The number of spins along each side.", 3, 1000)
_DIMENSIONS = Parameter("dimensions", "Dimensions", 2, "2 for a square, 3 for a cube.", 2, 3)
_COUPLINGS = Parameter(
    "couplings",
    "Couplings",
    "pm",
    "pm draws +1 or −1; gaussian draws from the standard normal distribution.",
    choices=("pm", "gaussian"),
)
_BLOCK = Parameter("k", "Block size (k)", 5, "The bits in each trap.", 2, MAX_TABLE_VARIABLES)
_LITERALS = Parameter("k", "Literals (k)", 3, "The number of literals in each clause.", 1, 100)
_RATIO = Parameter(
    "ratio", "Clauses a variable", 4.26, "With 3 literals, about 4.26 is hardest.", 0.1, 1000
)
_MAX_WEIGHT = Parameter(
    "max_weight", "Largest weight", 1, "Clause weights are drawn from 1 to this.", 1, 1_000_000
)
_DEGREE = Parameter("degree", "Mean degree", 4.0, "The mean number of edges a vertex.", 0.1, 10_000)

GENERATORS = {
    generator.kind: generator
    for generator in (
        Generator(
            "spinglass",
            "Spin glass",
            "An Ising spin glass on a periodic 2D or 3D grid.",
            (_SIDE, _DIMENSIONS, _COUPLINGS),
            random_instances.lattice_spin_glass,
            "spinglass-{dimensions}d-{side}-{couplings}",
        ),
        Generator(
            "nk",
            "NK landscape, nearest neighbours",
            "An NK landscape on a shuffled ring.",
            (_size(100), _neighbours(5)),
            random_instances.nearest_neighbour_nk,
            "nk-{size}-k{k}",
        ),
        Generator(
            "nk-random",
            "NK landscape, unrestricted",
            "An NK landscape whose neighbours are drawn at random.",
            (_size(30), _neighbours(3)),
            random_instances.unrestricted_nk,
            "nk-random-{size}-k{k}",
        ),
        Generator(
            "trap",
            "Concatenated traps",
            "Deceptive blocks of scattered bits, which defeat hill climbing.",
            (_size(100), _BLOCK),
            random_instances.concatenated_traps,
            "trap-{size}-k{k}",
        ),
        Generator(
            "maxsat",
            "Random MaxSAT",
            "Random clauses of one length, optionally weighted.",
            (_size(100), _LITERALS, _RATIO, _MAX_WEIGHT),
            random_instances.random_max_sat,
            "maxsat-{size}-k{k}-r{ratio:g}-w{max_weight}",
        ),
        Generator(
            "vertexcover",
            "Vertex cover",
            "The fewest vertices that touch every edge of a random graph.",
            (_size(100), _DEGREE),
            random_instances.random_vertex_cover,
            "vertexcover-{size}-d{degree:g}",
        ),
    )
}

# The largest spin glasses whose proof usually takes seconds, by dimensions and couplings.
_PROVED_SIDES = {(2, "pm"): 30, (2, "gaussian"): 40, (3, "pm"): 5, (3, "gaussian"): 5}
_PROVED_CELLS = 2**27


def generate(
    kind: str,
    seed: int = 0,
    progress: Progress | None = None,
    prove: bool = True,
    **parameters: Any,
) -> Problem:
    """The instance of a seed. Its `optimum` is proved, or None where that would take long.

    Parameters:
        kind: "nk", "nk-random", "spinglass", "trap", "maxsat" or "vertexcover".
        prove: whether to spend time on a proof.
        parameters: those of the kind, such as `size`, `k` or `side`.

    Example:
        >>> generate("nk", seed=1, size=200, k=5)
    """
    name, values = _named(kind, seed, parameters)
    # Seeding with the name keeps instances of different sizes independent of one another.
    problem = GENERATORS[kind].build(np.random.default_rng(list(name.encode())), **values)
    optimum = problem.optimum
    if prove and optimum is None:
        optimum = _optimum(problem, values, progress or Progress())
    return replace(problem, name=name, optimum=optimum)


def _named(kind: str, seed: int, given: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """An instance's name, and the values of all its parameters."""
    if kind not in GENERATORS:
        raise InputError(f"no generator {kind!r}; choose from {', '.join(GENERATORS)}")
    if seed < 0:
        raise InputError("the seed cannot be negative")
    generator, parameters = GENERATORS[kind], dict(given)
    values = {
        each.name: each.checked(parameters.pop(each.name, each.default))
        for each in generator.parameters
    }
    if parameters:
        raise InputError(f"{kind} takes {', '.join(values)}, but not {', '.join(parameters)}")
    return f"{generator.pattern.format(**values)}-seed{seed}", values


def _optimum(problem: Problem, values: dict[str, Any], progress: Progress) -> float | None:
    if problem.family == "spinglass":
        in_reach = values["side"] <= _PROVED_SIDES[values["dimensions"], values["couplings"]]
    else:
        plan = plan_elimination(problem)
        in_reach = plan is not None and plan.cells <= _PROVED_CELLS
    if not in_reach:
        return None
    # It imports numba, which the other generators do without.
    from solver.proofs.methods import proved_optimum

    optimum = proved_optimum(problem, progress)
    return None if optimum is None else round(optimum, random_instances.DECIMALS)


def generated_path(kind: str, folder: AnyPath, seed: int = 0, **parameters: Any) -> Path:
    return Path(folder, f"{_named(kind, seed, parameters)[0]}.json")


def generate_files(
    kind: str,
    folder: AnyPath,
    count: int = 1,
    seed: int = 0,
    progress: Progress | None = None,
    prove: bool = True,
    **parameters: Any,
) -> Iterator[tuple[Path, Problem]]:
    """Save the instances of `count` seeds in a row, yielding each once it is saved."""
    progress = progress or Progress()
    for done in range(count):
        progress.check()
        progress.report(f"Generating instance {done + 1} of {count}", done, count)
        problem = generate(kind, seed + done, progress, prove, **parameters)
        make_folder(folder)
        path = generated_path(kind, folder, seed + done, **parameters)
        save_problem(problem, path)
        yield path, problem
