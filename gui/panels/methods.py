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
    "tolerance": "optimal within HiGHS's tolerances",
    "held": "best with these held",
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
# The methods that are only ever part of an algorithm.
_PARTS = {
    "proof": "Exact method",
    "given": "Starts and repeats",
    "regions": "Exact regions",
    "one-hot": "Swaps",
}
_OWN_COLOURS = {"Hybrid": 0, "hBOA": 4, "Annealing": 2, "Local search": 3, "Exact": 6}
_BIASED_COLOURS = (1, 5)


def method_name(method: str) -> str:
    """A trace's method, or the workspace's "hboa + name", as the window says it."""
    key, rest = re.split(r"(?![\w-])", method, maxsplit=1)
    return (ALGORITHM_NAMES | _PARTS).get(key, key.capitalize() if key.islower() else key) + rest


def with_names(sentences: str) -> str:
    """Text that calls algorithms as the command line does, but for what it quotes."""
    keys = rf"“.*?”|\b(?:{'|'.join(ALGORITHM_NAMES)})\b"
    return re.sub(keys, lambda found: ALGORITHM_NAMES.get(found[0], found[0]), sentences)


def method_colours(names: Iterable[str]) -> dict[str, int]:
    names = list(dict.fromkeys(names))
    unused = [colour for name, colour in _OWN_COLOURS.items() if name not in names]
    # A method with a bias, which has a "+" in its name, is drawn in warm colours.
    spare = {True: cycle([*_BIASED_COLOURS, *unused[::-1]]), False: cycle(unused or [0])}
    return {
        name: _OWN_COLOURS[name] if name in _OWN_COLOURS else next(spare["+" in name])
        for name in names
    }


def outcome_words(run: Result | RunRow) -> str:
    """How a finished run went."""
    if run.best is None:
        return str(run.ending) if run.ending in ("infeasible", "likely infeasible") else "not valid"
    if run.claim:
        return _CLAIMS[run.claim]
    if run.ending == "gap":
        return "within the gap"
    return "on target" if run.reached else _ENDINGS.get(str(run.ending), str(run.ending))
