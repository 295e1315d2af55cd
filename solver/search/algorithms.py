"""The table of algorithms, which commands, window, races and advisor all read."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from solver.problems.problem import AnyProblem
from solver.problems.space import TYPES
from solver.runtime.clock import imported
from solver.search.real_methods import OPTIMISERS, SWITCHING

# What only some algorithms take, by its field in `Settings`; "bias" stands beside the settings.
OPTIONS = {
    "bias": "a bias",
    "population": "a fixed population",
    "max_distance": "a maximum distance",
    "hill_climbing": "turning hill climbing off",
    "workers": "making several calls at once",
}


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    """Code is named as "module:name" and imported on use, so that a run loads only its kernels."""

    name: str
    title: str
    summary: str
    # Makes an `Optimiser` from a `Task`.
    optimiser: str
    # Among "terms", "constraints" and "functions"; and "region", a function's constraints.
    takes: tuple[str, ...] = ("terms",)
    # The types of the variables that it takes.
    variables: tuple[str, ...] = ("bit",)
    # The optimiser for a user's function, where that is another.
    on_functions: str | None = None
    # Gives the reason why a problem of a kind that it takes is beyond it, or None.
    limits: str | None = None
    # Keys of `OPTIONS`, apart from "bias".
    options: tuple[str, ...] = ()
    # The kinds of experience that it can use. With none, it takes no bias.
    experience: tuple[str, ...] = ()
    shows_model: bool = False
    # It searches until it has a proof, whatever optimum the instance states.
    is_exact: bool = False
    # A yardstick, which runs only when it is named. Its bias never prunes.
    is_paper: bool = False
    # It plans for a budget, and without one takes this many calls a variable.
    calls_a_variable: int = 0

    def accepts(self, option: str) -> bool:
        return bool(self.experience) if option == "bias" else option in self.options

    def can_take(self, problem: AnyProblem) -> bool:
        return not self._lacks(problem)

    def unused_settings(self, problems: Sequence[AnyProblem], has_prior: bool) -> set[str]:
        """The fields of `Settings` that make no difference to its runs on any of these."""
        is_function = any(problem.counts_calls for problem in problems)
        # Those on which hBOA itself searches, alone or among others.
        has_hboa = any(not one.needs & _BEYOND_HBOA for one in problems) or not problems
        has_prior = has_prior and (has_hboa or is_function) and "splits" in self.experience
        applies = {option: self.accepts(option) for option in OPTIONS} | {
            "max_distance": self.accepts("max_distance") and has_hboa,
            "gap": "constraints" in self.takes and not is_function,
            "kappa": has_prior,
            "pruning": has_prior and not self.is_paper,
            "searches": not (is_function or self.is_exact),
        }
        return {name for name, is_used in applies.items() if not is_used}

    def _lacks(self, problem: AnyProblem) -> frozenset[str]:
        return problem.needs.difference(self.takes, self.variables)

    def refusal(self, problem: AnyProblem) -> str | None:
        """Why it would not run on this problem, if it would not."""
        if lacking := self._lacks(problem):
            what = next(words for need, words in _NEEDS.items() if need in lacking)
            others = " or ".join(one.title for one in ALGORITHMS.values() if one.can_take(problem))
            return f"{self.title} cannot take {what}; choose {others}"
        return imported(self.limits)(problem) if self.limits else None

    def start(self, task: Any) -> Any:
        own = self.on_functions if task.problem.counts_calls else None
        return imported(own or self.optimiser)(task)


_BEYOND_HBOA = frozenset({"constraints", "choice", "integer", "real"})
_NEEDS = {
    "terms": "tables and clauses",
    "constraints": "linear constraints",
    "functions": "a Python function",
    "region": "a function with constraints",
    "choice": "choices",
    "integer": "integer variables",
    "real": "real variables",
    "bit": "bits",
}

# With none named, a run gets the first that takes its problem and its options.
_TABLE = (
    Algorithm(
        name="hybrid",
        title="Hybrid",
        summary="hBOA together with the methods that suit the instance.",
        optimiser="solver.portfolio.hybrid:Hybrid",
        takes=("terms", "constraints"),
        variables=("bit", "integer", "real"),
        options=("max_distance",),
        experience=("splits", "solutions", "methods", "basis"),
        shows_model=True,
    ),
    Algorithm(
        name="surrogate",
        title="Surrogate",
        summary="Spends few calls: it learns a model of the function, and optimises that.",
        optimiser="solver.functions.optimiser:FunctionOptimiser",
        takes=("functions", "region"),
        variables=TYPES,
        limits="solver.functions.surrogate:refusal",
        options=("workers",),
        experience=("terms", "hierarchy", "models", "solutions", "splits", "methods"),
        shows_model=True,
    ),
    Algorithm(
        name="hboa",
        title="hBOA",
        summary="hBOA alone: it learns which variables depend on which.",
        optimiser="solver.portfolio.hboa_member:on_terms",
        on_functions="solver.portfolio.hboa_member:on_function",
        takes=("terms", "functions", "region"),
        limits="solver.hboa.sizing:refusal",
        options=("population", "max_distance", "hill_climbing"),
        experience=("splits", "hierarchy"),
        shows_model=True,
    ),
    Algorithm(
        name="paper",
        title="hBOA as in the paper",
        summary="Slower than our hBOA: any variables may be linked, climbing is steepest ascent, "
        "and nothing is pruned or recombined. Unless you set its population, that doubles from 64.",
        optimiser="solver.hboa.optimisers:as_in_paper",
        takes=("terms", "functions", "region"),
        limits="solver.hboa.sizing:paper_refusal",
        options=("population", "max_distance", "hill_climbing"),
        experience=("splits", "hierarchy"),
        shows_model=True,
        is_paper=True,
    ),
    Algorithm(
        name="anneal",
        title="Annealing",
        summary="Simulated annealing, which suits spin glasses and max-cut.",
        optimiser="solver.portfolio.anneal:alone",
        on_functions="solver.portfolio.black_box:Annealing",
        takes=("terms", "functions", "region"),
    ),
    Algorithm(
        name="ils",
        title="Local search",
        summary="Iterated tabu search, which suits NK landscapes and dense QUBO.",
        optimiser="solver.portfolio.ils:alone",
        on_functions="solver.portfolio.black_box:LocalSearch",
        takes=("terms", "functions", "region"),
    ),
    Algorithm(
        name="exact",
        title="Exact",
        summary="Proves the optimum, or says at once that the instance is out of its reach.",
        optimiser="solver.portfolio.exact:Exact",
        takes=("terms", "constraints"),
        variables=("bit", "integer", "real"),
        limits="solver.portfolio.exact:refusal",
        is_exact=True,
    ),
)
_for_reals = partial(
    Algorithm,
    optimiser="solver.continuous.optimiser:ContinuousOptimiser",
    takes=("functions",),
    variables=("real",),
    limits="solver.continuous.optimiser:refusal",
    options=("workers",),
    experience=("solutions",),
    calls_a_variable=1000,
)
_FOR_REALS = (
    _for_reals(
        name=SWITCHING,
        title="Switching",
        summary="Probes a function of reals, then passes it among the methods that suit it.",
        experience=("solutions", "methods"),
    ),
    *(
        _for_reals(name=name, title=name, summary=f"{one.description}.")
        for name, one in OPTIMISERS.items()
    ),
)
ALGORITHMS = {
    algorithm.name: algorithm
    for algorithm in (_TABLE[0], _FOR_REALS[0], *_TABLE[1:], *_FOR_REALS[1:])
}
DEFAULT_ALGORITHM = _TABLE[0].name
# Runs any of them on a function, within a budget of calls.
ON_FUNCTIONS = "solver.functions.optimiser:optimiser_on_function"
# Undoes the needless changes of a run with held variables.
NEAREST_AS_GOOD = "solver.linear.nearest:nearest_as_good"
_TITLES = {one.name: one.title for one in ALGORITHMS.values()}
# The methods that are only ever part of an algorithm.
_PARTS = {
    "proof": "Exact method",
    "given": "Starts and repeats",
    "regions": "Exact regions",
    "one-hot": "Swaps",
}


def method_name(method: str) -> str:
    """A trace's method, or the workspace's "hboa + name", as people read it, everywhere."""
    key, rest = re.split(r"(?![\w-])", method, maxsplit=1)
    return (_TITLES | _PARTS).get(key, key.capitalize() if key.islower() else key) + rest


def with_names(sentences: str) -> str:
    """Text that calls algorithms by their keys, but for what it quotes."""
    keys = rf"“.*?”|\b(?:{'|'.join(_TITLES)})\b"
    return re.sub(keys, lambda found: _TITLES.get(found[0], found[0]), sentences)


def algorithm_key(word: str) -> str:
    """The key of the algorithm with this title, so that a name can be typed as it is read."""
    return next((key for key, title in _TITLES.items() if title.lower() == word.lower()), word)


def default_algorithm(problem: AnyProblem | None, options: Iterable[str] = ()) -> Algorithm:
    """The one that runs when none is named; the first of all if none fits, which then says why."""
    options = list(options)
    fitting = (
        one
        for one in ALGORITHMS.values()
        if (problem is None or one.can_take(problem)) and all(map(one.accepts, options))
    )
    return next(fitting, ALGORITHMS[DEFAULT_ALGORITHM])


def option_refusal(algorithm: Algorithm, options: Iterable[str]) -> str | None:
    """An option that would be ignored is refused."""
    for option in options:
        if not algorithm.accepts(option):
            takers = " or ".join(one.name for one in ALGORITHMS.values() if one.accepts(option))
            return f"{OPTIONS[option]} applies to {takers}, not {algorithm.name}"
    return None
