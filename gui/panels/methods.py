"""The names and colours of algorithms, which are the same on every page."""

import re
from collections.abc import Iterable
from itertools import cycle

from solver.search.algorithms import ALGORITHMS
from solver.search.result import Result
from solver.store.run_filter import RunRow

ALGORITHM_NAMES = {one.name: one.title for one in ALGORITHMS.values()}
PRUNING_HELP = (
    "Let a bias skip the splits that it finds hopeless, which saves time. "
    "Without it, a bias is the paper's prior alone."
)
OUTCOME_HELP = (
    "“Proved optimal” has a proof. A stated optimum is only the file's word: a run that beats it, "
    "or proves it out of reach, shows that the file is wrong."
)
_CLAIMS = {
    "proved": "proved optimal",
    "matches": "matches stated optimum",
    "beats": "beats stated optimum",
    "refutes": "proved; stated optimum is wrong",
}
_ENDINGS = {
    "time limit": "time ran out",
    "generations": "generations ran out",
    "budget": "calls ran out",
    "failures": "calls kept failing",
}
_FINDERS = {
    "anneal": "annealing",
    "ils": "local search",
    "proof": "an exact method",
    "start": "the start",
    "regions": "exact regions",
    "one-hot": "swaps",
}
_OWN_COLOURS = {"Hybrid": 0, "hBOA": 4, "Annealing": 2, "Local search": 3, "Exact": 6}
_BIASED_COLOURS = (1, 5)


def method_name(method: str) -> str:
    """The workspace's "hboa + name" as the window says it."""
    return re.sub(r"^\w+", lambda found: ALGORITHM_NAMES.get(found[0], found[0]), method)


def finder_name(method: str) -> str:
    """What a trace calls the method that made an improvement, as the window says it."""
    return _FINDERS.get(method) or method_name(method)


def with_names(sentences: str) -> str:
    """Text that calls algorithms as the command line does, but for what it quotes."""
    keys = rf"“.*?”|\b(?:{'|'.join(ALGORITHM_NAMES)})\b"
    return re.sub(keys, lambda found: ALGORITHM_NAMES.get(found[0], found[0]), sentences)


def method_colours(names: Iterable[str]) -> dict[str, int]:
    names = list(dict.fromkeys(names))
    unused = [colour for name, colour in _OWN_COLOURS.items() if name not in names]
    spare = cycle([*_BIASED_COLOURS, *unused])
    return {name: _OWN_COLOURS[name] if name in _OWN_COLOURS else next(spare) for name in names}


def outcome_words(run: Result | RunRow) -> str:
    """How a finished run went."""
    if run.best is None:
        return "infeasible" if run.ending == "infeasible" else "not valid"
    if run.claim:
        return _CLAIMS[run.claim]
    return "on target" if run.reached else _ENDINGS.get(str(run.ending), str(run.ending))
