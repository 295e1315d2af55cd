"""The optimisers that the rules choose from, and the state of a search that passes among them."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from solver.continuous.coordinate import search_axes
from solver.continuous.covariance import FIRST_STEP, evolve
from solver.continuous.evaluator import Evaluator, inside
from solver.continuous.local import follow_model, follow_slope
from solver.continuous.probes import PROBED_FEATURES, probe
from solver.experience.methods import NOTABLE
from solver.search.optimiser import Adviser
from solver.search.result import Stage

CMA, LOCAL_CMA, SLSQP = "lq-CMA-ES", "local lq-CMA-ES", "SLSQP"
COBYQA, AXES = "COBYQA", "coordinate search"

PROBES = "probes"
_PROBING = "Steps along each axis and along a line start the search, and show the function's shape."
_ONLY_CMA = "The others have spent their share of the calls without a gain."
_NOISY = "The function is noisy, and only a population can see through that."
_UNADVISED = "With no rules to choose, the methods take turns."
_PAID = "It paid on the earlier problems of this series."
_IN_TURN = (SLSQP, CMA, AXES, LOCAL_CMA)

# The first steps of successive local runs, in units of the standard box, which is 10 wide.
LOCAL_STEPS = (0.5, 0.1, 1.0, 0.02)
# COBYQA takes milliseconds a call, and pays only at the start of a short search.
COBYQA_MOST_VARIABLES = 20
COBYQA_MOST_BUDGET_A_VARIABLE = 100
COBYQA_CALLS_A_VARIABLE = 30
# Calls a variable that the other members may spend in vain, beyond as many as CMA has spent.
VAIN_CALLS_A_VARIABLE = 300
REMEMBERED_NUMBERS = 2**22


class RememberingEvaluator(Evaluator):
    """One member often begins with calls that another has made, and they are not made again."""

    known: dict[bytes, float]

    def each(self, positions: np.ndarray) -> np.ndarray:
        positions = inside(positions)
        keys = [position.tobytes() for position in positions]
        if len(self.known) * self.dimension > REMEMBERED_NUMBERS:
            self.known.clear()
        if new := {key: row for row, key in enumerate(keys) if key not in self.known}:
            values = super().each(positions[list(new.values())])
            self.known.update(zip(new, values.tolist(), strict=True))
        return np.array([self.known[key] for key in keys])


class SearchState:
    """What has been tried so far. Making one probes the function."""

    def __init__(self, evaluator: RememberingEvaluator, random: np.random.Generator, budget: int):
        evaluator.known = {}
        self.evaluator, self.random = evaluator, random
        self.probes = probe(evaluator, random, budget)
        self.runs: Counter[str] = Counter()
        self.calls: Counter[str] = Counter()
        # The members that have nothing more to find near the best position.
        self.exhausted: set[str] = set()
        self.idle_runs = 0
        self._calls_in_vain = 0

    def features(self, budget: int) -> list[float]:
        """In the order of FEATURES."""
        n, made = self.evaluator.dimension, self.evaluator.evaluations
        runs = [self.runs[name] for name in MEMBERS]
        spent = [math.ceil((budget - made) / n), math.ceil(made / n)]
        return [n, *spent, *self.probes.measures, *runs, self.idle_runs]

    def allowed(self, budget: int) -> list[str]:
        """The members that may run next; CMA always may."""
        n = self.evaluator.dimension
        if self._calls_in_vain > VAIN_CALLS_A_VARIABLE * n or self.evaluator.is_noisy:
            return [CMA]
        barred = self.exhausted & {AXES}
        if self.runs or n > COBYQA_MOST_VARIABLES or budget > COBYQA_MOST_BUDGET_A_VARIABLE * n:
            barred.add(COBYQA)
        return [name for name in MEMBERS if name not in barred]

    def deserving(self, members: Sequence[str], favours: Mapping[str, float]) -> list[str]:
        """One that paid little on a series has only the share of the calls that its favour is."""
        made = self.evaluator.evaluations
        return [one for one in members if self.calls[one] <= favours.get(one, 1) * made] or [
            *members
        ]

    def advance(self, member: str, run: Callable[["SearchState"], object] | None = None) -> None:
        """Run a member once, until it settles. `run` stands in for it, in a replay."""
        evaluator = self.evaluator
        before, made = evaluator.best, evaluator.evaluations
        (run or MEMBERS[member].run)(self)
        self.runs[member] += 1
        spent = max(1, evaluator.evaluations - made)
        self.calls[member] += spent
        if gained := not evaluator.is_level(before):
            self.exhausted = set(MEMBERS[member].finishes_for)
        else:
            self.exhausted.add(member)
        self.idle_runs = 0 if gained else self.idle_runs + 1
        self._calls_in_vain += -spent if member == CMA else spent * (not gained)

    def start_for(self, member: str) -> np.ndarray:
        """The best position; once that is exhausted, one near it or anywhere (basin hopping)."""
        evaluator, random = self.evaluator, self.random
        if member not in self.exhausted:
            return evaluator.position
        if random.random() < 0.5:
            return evaluator.start(random)
        hop = 10 ** random.uniform(-0.7, 0.3) * random.standard_normal(evaluator.dimension)
        return inside(evaluator.position + hop)


def _cma(state: SearchState) -> None:
    """BIPOP's large regime. The first run goes on from the probes, with a model fitted to them."""
    evaluator, known = state.evaluator, state.probes.known
    if doublings := state.runs[CMA]:
        evolve(evaluator, state.random, evaluator.start(state.random), FIRST_STEP, doublings, True)
    else:
        evolve(evaluator, state.random, known[-1][0], 0.75 * FIRST_STEP, 0, True, known)


def _local_cma(state: SearchState) -> None:
    """BIPOP's small regime."""
    step = LOCAL_STEPS[state.runs[LOCAL_CMA] % len(LOCAL_STEPS)]
    evolve(state.evaluator, state.random, state.start_for(LOCAL_CMA), step, 0, True)


def _slsqp(state: SearchState) -> None:
    follow_slope(state.evaluator, state.start_for(SLSQP))


def _cobyqa(state: SearchState) -> None:
    """Its first calls are those of the probes."""
    evaluator, probes = state.evaluator, state.probes
    follow_model(
        evaluator, probes.origin, probes.radius, COBYQA_CALLS_A_VARIABLE * evaluator.dimension
    )


def _axes(state: SearchState) -> None:
    search_axes(state.evaluator, state.evaluator.position)


class PortfolioMethod(NamedTuple):
    run: Callable[[SearchState], None]
    # The members that need not start from a best position that this one has found.
    finishes_for: tuple[str, ...]


MEMBERS = {
    CMA: PortfolioMethod(_cma, (LOCAL_CMA, SLSQP)),
    LOCAL_CMA: PortfolioMethod(_local_cma, (LOCAL_CMA, SLSQP)),
    SLSQP: PortfolioMethod(_slsqp, (SLSQP,)),
    COBYQA: PortfolioMethod(_cobyqa, ()),
    AXES: PortfolioMethod(_axes, ()),
}

# What an adviser is shown, with the meaning of each name that does not explain itself.
FEATURES = {
    **dict.fromkeys(["dimension", "calls_left_a_variable", "calls_made_a_variable"], ""),
    **PROBED_FEATURES,
    **{f"the number of {name} runs": "" for name in MEMBERS},
    "the number of runs since a gain": "",
}


def switch(
    evaluator: RememberingEvaluator,
    random: np.random.Generator,
    budgets: Sequence[int],
    adviser: Adviser | None,
    announce: Callable[[Stage], None],
    favours: Mapping[str, float],
) -> None:
    """Search until the evaluator ends it. Each choice plans for the first budget not yet spent.

    The members that a series `favours` have the first turns.
    """
    announce(Stage(0, PROBES, _PROBING))
    state, running = SearchState(evaluator, random, budgets[0]), PROBES
    while True:
        budget = next(each for each in budgets if each > evaluator.evaluations)
        features, allowed = np.array(state.features(budget)), state.allowed(budget)
        due = [one for one in allowed if favours.get(one, 1) >= NOTABLE and not state.runs[one]]
        if len(allowed) == 1:
            member, reason = CMA, _NOISY if evaluator.is_noisy else _ONLY_CMA
        elif due:
            member, reason = max(due, key=favours.__getitem__), _PAID
        elif adviser:
            member = adviser.choose(features, state.deserving(allowed, favours))
            reason = adviser.reason(features, member) if member != running else ""
        else:
            in_turn = state.deserving([one for one in _IN_TURN if one in allowed], favours)
            member = min(in_turn, key=state.runs.__getitem__)
            reason = _UNADVISED
        if member != running:
            announce(Stage(evaluator.evaluations, running := member, reason))
        state.advance(member)
