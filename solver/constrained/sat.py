"""A formula inside a SAT solver, which is run in short bursts. Literals are signed here."""

import sys
from collections.abc import Callable, Generator
from itertools import pairwise

import numpy as np
from pysat.card import ITotalizer
from pysat.solvers import Minisat22

from solver.constrained.encodings import decision_diagram, violated_cover
from solver.constrained.formula import Formula
from solver.constrained.literals import ClauseList, signed
from solver.search import costs
from solver.search.scheduler import Steps

# A burst of search, and a step of loading, each take about 10 ms.
_BURST_PROPAGATIONS = 200_000
_CLAUSES_A_STEP = 10_000
# Past this many literals a clause, a propagation slows in step with the search for a new watch.
_LONG_CLAUSE = 40
# Decision diagrams are built in Python: one row's may take about 0.1 s, and all of them 6 s.
_NODES_A_ROW = 20_000
_NODES_IN_ALL = 1_000_000


class _FreedUnlessExiting:
    """python-sat's own destructors print an error if they run while the interpreter ends."""

    delete: Callable[[], None]

    def __del__(self, is_exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if not is_exiting():
            self.delete()


class _Minisat(_FreedUnlessExiting, Minisat22):
    """Glucose would heed a budget only when it restarts, which can be seconds later."""


class Totalizer(_FreedUnlessExiting, ITotalizer):
    """Counts its true literals in unary, as far as it has been asked to."""


class SatSolver:
    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self.minisat = _Minisat()
        self.add = self.minisat.add_clause
        self.variables = formula.size
        # The last answer: a valid solution, or assumptions that cannot all hold.
        self.bits = np.zeros(formula.size, np.uint8)
        self.core: list[int] = []
        self.work = 0
        self._searched = 0
        self._slowness = max(
            1, len(formula.hard.literals) // (_LONG_CLAUSE * formula.hard.total + 1)
        )
        self._lazy_rows = formula.rows.selected(np.zeros(len(formula.rows.limits), np.bool_))

    def new_variable(self) -> int:
        self.variables += 1
        return self.variables

    def load(self) -> Steps:
        """The hard clauses and rows. A row too large to encode is enforced as it is broken."""
        self.add([self.variables, -self.variables])
        yield from self._add_all(self.formula.hard)
        rows = self.formula.rows
        literals, coefficients = signed(rows.terms.literals).tolist(), rows.coefficients.tolist()
        is_lazy = np.ones(len(rows.limits), np.bool_)
        spent = 0
        for row, (start, end) in enumerate(pairwise(rows.terms.starts.tolist())):
            most = min(_NODES_A_ROW, _NODES_IN_ALL - spent)
            terms = list(zip(coefficients[start:end], literals[start:end], strict=True))
            diagram = decision_diagram(terms, int(rows.limits[row]), self.variables, most)
            nodes = most if diagram is None else diagram.top - self.variables
            if diagram is not None:
                self.variables, is_lazy[row] = diagram.top, False
                self.minisat.append_formula(diagram.clauses)
            spent += nodes
            yield costs.DIAGRAM_NODE * nodes + costs.SAT_LITERAL * (end - start)
        self._lazy_rows = rows.selected(is_lazy)

    def load_objective(self) -> Generator[float, None, dict[int, int]]:
        """Return literals that should hold, each with what it costs if it does not."""
        prices, soft = self.formula.prices, self.formula.soft
        priced = np.flatnonzero(prices)
        selectors = 2 * (self.variables + np.arange(soft.total))
        self.variables += soft.total
        literals = np.insert(soft.literals, soft.starts[1:], selectors)
        yield from self._add_all(ClauseList(soft.starts + np.arange(soft.total + 1), literals))
        wanted = signed(np.append(priced, selectors) ^ 1).tolist()
        return dict(
            zip(wanted, prices[priced].tolist() + self.formula.weights.tolist(), strict=True)
        )

    def _add_all(self, clauses: ClauseList) -> Steps:
        for first in range(0, clauses.total, _CLAUSES_A_STEP):
            starts = clauses.starts[first : first + _CLAUSES_A_STEP + 1]
            literals = signed(clauses.literals[starts[0] : starts[-1]]).tolist()
            for start, end in pairwise((starts - starts[0]).tolist()):
                self.add(literals[start:end])
            yield costs.SAT_CLAUSE * len(starts) + costs.SAT_LITERAL * len(literals)

    def prefer(self, bits: np.ndarray) -> None:
        """Decide variables as in this solution, until the search learns otherwise."""
        self.minisat.set_phases(signed(2 * np.arange(len(bits)) + bits).tolist())

    def solve(
        self, assumptions: list[int], conflicts: int | None = None
    ) -> Generator[float, None, bool | None]:
        """Whether the assumptions can all hold; None if that takes more conflicts than allowed."""
        while True:
            self.minisat.conf_budget(conflicts or -1)
            self.minisat.prop_budget(_BURST_PROPAGATIONS // self._slowness + 4 * self.variables)
            # Expecting an interrupt releases the GIL, and leaves Ctrl-C to Python.
            answer = self.minisat.solve_limited(assumptions, expect_interrupt=True)
            yield self._count(len(assumptions) + (self.variables if answer else 0))
            if answer is False:
                self.core = self.minisat.get_core() or []
                return False
            if answer and self._take_model():
                return True
            if conflicts:
                return None

    def _count(self, literals: int) -> int:
        counts = self.minisat.accum_stats()
        searched = sum(counts[name] * each for name, each in costs.SAT_SEARCH.items())
        searched *= self._slowness
        work = searched - self._searched + costs.SAT_CALL + costs.SAT_LITERAL * literals
        self._searched = searched
        self.work += work
        return int(work)

    def _take_model(self) -> bool:
        """Keep the model if it is valid, and otherwise rule it out."""
        bits = (np.array(self.minisat.get_model()[: self.formula.size]) > 0).astype(np.uint8)
        broken = np.flatnonzero(self._lazy_rows.broken(bits)).tolist()
        for row in broken:
            self.add(violated_cover(self._lazy_rows, row, bits))
        self.bits = bits
        return not broken
