"""The solver's races as benchmark data: choosing an algorithm and a bias for an instance."""

from solver.operations.solving import AlgorithmChoice
from solver.problems.problem import AnyProblem
from solver.store.workspace import Workspace


def choose(problem: AnyProblem, workspace: Workspace, bias: str | None = None) -> AlgorithmChoice:
    """What `solve --algorithm auto` uses, and why. The problem's optimum is taken as the target.

    A named `bias` is kept. Otherwise one is chosen only where a rule shows that it helps.
    """
    # Imported here, so that handing this function over does not load numba.
    from fca.advisor.discrete.choice import make_choice

    return make_choice(problem, workspace, bias)
