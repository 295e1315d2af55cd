"""Asking the advisor which algorithm and bias suit each instance, and putting that in words."""

from collections import Counter
from collections.abc import Sequence

from fca.advisor.discrete import choose
from gui.studio import Studio
from solver.operations.solving import AlgorithmChoice, choose_for
from solver.problems.problem import AnyProblem
from solver.runtime.progress import Progress
from solver.search.algorithms import method_name, with_names

Advice = dict[AnyProblem, AlgorithmChoice]


def ask_advisor(
    studio: Studio,
    problems: Sequence[AnyProblem],
    target: float | None,
    bias: str | None,
    progress: Progress,
) -> Advice:
    advice: Advice = {}
    for problem in problems:
        progress.check()
        progress.report("Choosing", len(advice), len(problems))
        advice[problem] = choose_for(choose, studio.workspace(), problem, target, bias)
    return advice


def reasons(advice: Advice) -> str:
    problem, first = next(iter(advice.items()))
    if len(advice) == 1:
        return with_names(first.reason)
    methods = Counter(
        method_name(one.algorithm) + (f" + {one.bias}" if one.bias else "")
        for one in advice.values()
    )
    if len(methods) == 1:
        return f"The same for all {len(advice):,}. For {problem.name}: {with_names(first.reason)}"
    shares = ", ".join(f"{method} for {count:,}" for method, count in methods.most_common())
    return f"{shares}. Select one instance and press Auto for the reason."
