"""What a solution means: what each flip would cost and break, and which constraints bind."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from solver.problems.constraints import Constraints
from solver.problems.grid import Grid, grids
from solver.problems.problem import AnyProblem, Clauses, Tables
from solver.problems.rows import row_sums
from solver.problems.space import Value

_LITERALS_NAMED = 6
# The share of all flips that may break a row before alternatives explain more than flips do.
_MOST_BREAKING = 0.9


class Flip(NamedTuple):
    """What flipping one variable would do, exactly. Rows count as in `Explanation.rows`."""

    value: float
    breaks: np.ndarray
    mends: np.ndarray


class Difference(NamedTuple):
    """A solution beside an earlier one, whose problem may have had other variables."""

    # Each variable's earlier value; -1 if it is new. For typed variables, see `was`.
    before: np.ndarray
    changed: np.ndarray
    added: np.ndarray
    # Names, since these variables are gone.
    removed: list[str]

    def was(self, variable: int) -> Value:
        """In the user's terms; None if it is new, or did not apply."""
        value = self.before[variable]
        return value if self.before.dtype == object else None if value < 0 else int(value)


class Explanation:
    """Arrays over the user's variables, and over `rows`. Each is worked out on first use.

    Of a user's function only names and values are known, since a flip would cost a call. Of a
    mixed model the rows are known too.
    """

    def __init__(self, problem: AnyProblem, solution: np.ndarray) -> None:
        self.problem, is_binary = problem, problem.space.is_binary
        self.solution = solution.astype(np.uint8 if is_binary else float)
        self.values = self.solution[: problem.shown]
        self.names = problem.variable_names
        self.knows_flips = is_binary and not problem.counts_calls
        self._terms = problem.known_terms

    def value(self, variable: int) -> Value:
        """In the user's terms; None if the variable does not apply."""
        if not self.problem.space.variables:
            return int(self.values[variable])
        return self._by_name.get(self.names[variable])

    @cached_property
    def grids(self) -> list[Grid]:
        shown = range(self.problem.shown if self.names.given else 0)
        return grids(dict(zip(self.names, map(self.value, shown), strict=False)))

    @cached_property
    def _by_name(self) -> dict[Any, Value]:
        return self.problem.by_name(self.solution)

    @cached_property
    def flip_changes(self) -> np.ndarray:
        """By how much each flip would change the value."""
        problem, changes = self._terms, np.zeros(self.problem.size)
        if not self.knows_flips:
            return changes
        for tables in problem.tables.blocks():
            changes += _table_changes(tables, self.solution)
        clauses = problem.clauses
        entries, signs = _deciding(clauses, self.solution)
        owners = _owners(clauses.starts)[entries]
        for weights in (clauses.weights, clauses.remainders):
            if weights is not None:
                costs = signs * np.where(clauses.hard, 0, weights)[owners]
                changes += np.bincount(clauses.variables[entries], costs, problem.size)
        return changes[: problem.shown] + 0.0

    @property
    def flip_costs(self) -> np.ndarray:
        """How much worse each flip would make the value; below 0 if better."""
        return 0.0 - self.problem.sign * self.flip_changes

    @property
    def flip_breaks(self) -> np.ndarray:
        """How many rows that hold now each flip would break."""
        return self._flip_counts[0]

    @property
    def flips_tell(self) -> bool:
        """Whether flip costs are worth listing: not where nearly all flips break a row."""
        return self.knows_flips and bool((self.flip_breaks > 0).mean() <= _MOST_BREAKING)

    @property
    def flip_mends(self) -> np.ndarray:
        return self._flip_counts[1]

    @cached_property
    def rows(self) -> Constraints:
        """The constraints, then each of the user's hard clauses as the row that says the same."""
        return self._terms.constraints.with_clauses(self._terms.clauses, self.hard_clauses)

    @cached_property
    def activities(self) -> np.ndarray:
        return self.rows.activities(self.solution)

    @cached_property
    def slacks(self) -> np.ndarray:
        """Of each row: 0 if it is tight, below 0 if it is broken."""
        return self.rows.slacks(self.solution)

    def row_name(self, row: int) -> str:
        """A constraint's name or number; a clause is spelled out."""
        names, rows = self._terms.constraints.names, self.rows
        if row < len(names):
            return names[row] if not names[row].isdecimal() else f"constraint {names[row]}"
        entries = range(rows.starts[row], rows.starts[row + 1])
        literals = [
            "not " * bool(rows.coefficients[at] < 0) + self.names[rows.variables[at]]
            for at in entries[:_LITERALS_NAMED]
        ]
        return " or ".join(literals + ["…"] * (len(entries) > _LITERALS_NAMED))

    def row_figures(self, row: int) -> tuple[float, float, float]:
        """A row's sum and bounds. A clause's sum is how many of its literals hold."""
        rows = self.rows
        if row < len(self._terms.constraints):
            return self.activities[row], rows.lower[row], rows.upper[row]
        return self.slacks[row] + 1, 1.0, np.inf

    def row_variables(self, row: int) -> np.ndarray:
        """The user's variables that a row reads, those in its products too."""
        own = np.zeros(self.problem.size, np.bool_)
        own[self.rows.variables[self.rows.starts[row] : self.rows.starts[row + 1]]] = True
        products, shown = self._terms.definitions, self.problem.shown
        own[products.variables[np.repeat(own[shown:], np.diff(products.starts))]] = True
        return np.flatnonzero(own[:shown])

    def flip(self, variable: int) -> Flip:
        flipped = self.solution.copy()
        flipped[variable] ^= 1
        flipped = self._terms.completed(flipped)
        now, then = self.slacks < 0, self.rows.broken(flipped)
        value = self._terms.evaluate(flipped) if self.knows_flips else np.nan
        return Flip(value, np.flatnonzero(then & ~now), np.flatnonzero(now & ~then))

    def since(self, problem: AnyProblem, solution: np.ndarray) -> Difference:
        """What differs from an earlier solution. Variables match by name, or by number."""
        shown, earlier = self.problem.shown, problem.variable_names
        if earlier.given != self.names.given and problem.shown == shown:
            is_alike = not (set(earlier) & set(self.names))
        else:
            is_alike = earlier.labels == self.names.labels and problem.shown == shown
        places = np.arange(shown)
        if not is_alike:
            places = np.array([earlier.positions.get(name, -1) for name in self.names[:shown]])
            places[places >= problem.shown] = -1
        if problem.space.is_binary and self.problem.space.is_binary:
            before = np.where(places < 0, -1, solution[places].astype(np.int8))
            differs = before != self.values
        else:
            then = Explanation(problem, solution)
            before = np.array(
                [None if at < 0 else then.value(at) for at in places.tolist()], object
            )
            differs = before != np.array(list(map(self.value, range(shown))), object)
        is_gone = np.ones(problem.shown, np.bool_)
        is_gone[places[places >= 0]] = False
        return Difference(
            before,
            np.flatnonzero((places >= 0) & differs),
            np.flatnonzero(places < 0),
            [earlier[at] for at in np.flatnonzero(is_gone).tolist()],
        )

    @cached_property
    def hard_clauses(self) -> np.ndarray:
        """Without those that tie an auxiliary variable to its product."""
        clauses = self._terms.clauses
        return clauses.hard & (
            row_sums(clauses.starts, clauses.variables >= self.problem.shown) == 0
        )

    @cached_property
    def _flip_counts(self) -> tuple[np.ndarray, np.ndarray]:
        rows, (variables, touched, steps) = self.rows, self._row_steps()
        after = self.activities[touched] + steps
        slacks = np.minimum(after - rows.lower[touched], rows.upper[touched] - after)
        now, then = self.slacks[touched] < 0, slacks < -rows.tolerances[touched]
        breaks, mends = (
            np.bincount(variables[turns], minlength=self.problem.shown)
            for turns in (then & ~now, now & ~then)
        )
        return breaks, mends

    def _row_steps(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(variable, row, by how much its flip moves the row's sum), each pair once."""
        rows, products, shown = self.rows, self._terms.definitions, self.problem.shown
        steps = rows.coefficients * (1.0 - 2 * self.solution[rows.variables])
        if not len(products):
            return rows.variables, _owners(rows.starts), steps
        from scipy.sparse import coo_array, csr_array

        # A flip also flips each product that it decides.
        entries, _ = _deciding(products, self.solution)
        own = np.arange(shown)
        flipped = np.append(own, shown + _owners(products.starts)[entries])
        causes = np.append(own, products.variables[entries])
        follows = coo_array((np.ones(len(flipped)), (flipped, causes)), (self.problem.size, shown))
        matrix = csr_array((steps, rows.variables, rows.starts), (len(rows), self.problem.size))
        moved: Any = (matrix @ follows).tocoo()
        return moved.col, moved.row, moved.data


def allowed_words(low: float, high: float) -> str:
    if low == high or np.isinf(high):
        return f"{'=' if low == high else '≥'} {low:.12g}"
    return f"≤ {high:.12g}" if np.isinf(low) else f"{low:.12g} to {high:.12g}"


def _owners(starts: np.ndarray) -> np.ndarray:
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def _table_changes(tables: Tables, solution: np.ndarray) -> np.ndarray:
    owners = _owners(tables.starts)
    first, here = tables.value_starts[owners], tables.positions(solution)[owners]
    there = first + ((here - first) ^ (1 << tables.starts[owners + 1] - 1 - np.arange(len(owners))))
    steps = tables.values[there] - tables.values[here]
    if tables.remainders is not None:
        steps += tables.remainders[there] - tables.remainders[here]
    return np.bincount(tables.variables, steps, len(solution))


def _deciding(clauses: Clauses, solution: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The literals whose flip would break their clause (+1) or mend it (−1)."""
    holds = solution[clauses.variables] == clauses.wanted
    others = np.repeat(row_sums(clauses.starts, holds), np.diff(clauses.starts)) - holds
    entries = np.flatnonzero(others == 0)
    return entries, 2.0 * holds[entries] - 1
