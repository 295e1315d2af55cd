"""The colours of algorithms and the words for outcomes, which are the same on every page."""

from collections.abc import Iterable
from itertools import cycle

from solver.search.result import Result
from solver.store.run_filter import RunRow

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
_OWN_COLOURS = {"Hybrid": 0, "hBOA": 4, "Annealing": 2, "Local search": 3, "Exact": 6}
_BIASED_COLOURS = (1, 5)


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
