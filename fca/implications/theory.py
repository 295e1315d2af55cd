"""What follows from implications together with clauses, decided by a SAT solver."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

# Attribute a is the literal a + 1, and its absence −(a + 1).
Literals = tuple[int, ...]
# It holds where all the literals of one of its cases do.
Statement = Sequence[Literals]


def literals(has: np.ndarray, lacks: np.ndarray) -> Literals:
    return (*(np.flatnonzero(has) + 1).tolist(), *(-1 - np.flatnonzero(lacks)).tolist())


def implication(premise: np.ndarray, conclusion: np.ndarray | None) -> Statement:
    """With no conclusion, the premise is impossible."""
    escapes: list[Literals] = [(-1 - item,) for item in np.flatnonzero(premise).tolist()]
    return escapes if conclusion is None else [*escapes, literals(conclusion, premise[:0])]


class Theory:
    def __init__(self, size: int, statements: Sequence[Statement]) -> None:
        self._size, self._statements = size, statements
        self._settled: dict[tuple[Literals, bool], np.ndarray | None] = {}

    def settled(self, given: Literals, with_lacks: bool = True) -> np.ndarray | None:
        """Booleans (2, attributes): what such an object must have and lack; None if none can be."""
        if (given, with_lacks) not in self._settled:
            self._settled[given, with_lacks] = self._backbone(given, with_lacks)
        return self._settled[given, with_lacks]

    def culprits(self, given: Literals) -> list[int]:
        """Statements that rule out such an object together, but not without any one of them."""
        switches = range(self._size + 1, self._size + 1 + len(self._statements))
        solver = self._loaded([[-switch] for switch in switches])
        solver.solve([*given, *switches])
        needed = sorted(set(solver.get_core() or ()).intersection(switches))
        for switch in needed.copy():
            if not solver.solve([*given, *(other for other in needed if other != switch)]):
                needed.remove(switch)
        return [switch - switches.start for switch in needed]

    @cached_property
    def _solver(self) -> Any:
        return self._loaded([[]] * len(self._statements))

    def _loaded(self, escapes: Iterable[list[int]]) -> Any:
        """Tseitin's encoding: a new variable stands for each case of several literals."""
        from pysat.solvers import Minisat22

        solver, fresh = Minisat22(), count(self._size + len(self._statements) + 1)
        # So that every attribute is in every model, mentioned or not.
        solver.add_clause([next(fresh)])
        for cases, escape in zip(self._statements, escapes, strict=True):
            options = [case[0] if len(case) == 1 else next(fresh) for case in cases]
            solver.add_clause([*escape, *options])
            for option, case in zip(options, cases, strict=True):
                for literal in case if len(case) > 1 else ():
                    solver.add_clause([-option, literal])
        return solver

    def _backbone(self, given: Literals, with_lacks: bool) -> np.ndarray | None:
        """Each literal of a model is tried the other way; a model found so clears others too."""
        solver = self._solver
        if not solver.solve(given):
            return None
        model, certain = solver.get_model()[: self._size], list(given)
        doubtful = {literal for literal in model if with_lacks or literal > 0} - set(given)
        while doubtful:
            literal = doubtful.pop()
            if solver.solve([*given, -literal]):
                doubtful.intersection_update(solver.get_model()[: self._size])
            else:
                certain.append(literal)
        cells = np.zeros((2, self._size), bool)
        cells[[int(one < 0) for one in certain], [abs(one) - 1 for one in certain]] = True
        return cells
