"""Annealing over valid solutions: a move changes one integer, and then mends what that broke."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from solver.linear.workshop import Workshop
from solver.runtime.kernel import inline, kernel
from solver.runtime.random import random_below, random_state, random_unit
from solver.search import costs
from solver.search.scheduler import Steps

_READS_A_STEP = 1_500_000
# A move is given up after this many changes, and a mend weighs this many variables.
_MOST_CHANGES = 64
_MOST_WEIGHED = 40
# In steps: the first cooling, and how much longer each is than the last.
_FIRST_COOLING = 4
_LENGTHENING = 1.2
# The temperature is steered by the share of worsening moves that are taken. A cooling begins at
# one of these shares, and ends at the last.
_HOT_SHARES = (0.3, 0.1, 0.02)
_COLD_SHARE = 0.002
# By how much a worsening move that is taken lowers the temperature.
_STEERING = 0.02
# A row's miss, in its largest coefficients, that counts as none.
_NO_MISS = 1e-9


class _Lists(NamedTuple):
    """A sparse matrix: list i holds `members[starts[i]:starts[i + 1]]`, with their weights."""

    starts: np.ndarray
    members: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, matrix: sparse.sparray) -> "_Lists":
        rows = sparse.csr_array(matrix)
        return cls(rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data)


class _Model(NamedTuple):
    rows: _Lists
    columns: _Lists
    products: _Lists
    lower: np.ndarray
    upper: np.ndarray
    row_lower: np.ndarray
    row_upper: np.ndarray


class _Walk(NamedTuple):
    values: np.ndarray
    sums: np.ndarray
    # What adding 1 to each variable costs, as the move began.
    slopes: np.ndarray
    # By how much this move has changed each variable, and which ones in order.
    changes: np.ndarray
    changed: np.ndarray
    # The rows that this move has broken, of which some may be mended again.
    broken: np.ndarray
    # Its cost, the least that it has had, and the temperature.
    state: np.ndarray
    best: np.ndarray


def anneal(workshop: Workshop) -> Steps:
    program, problem, domains = workshop.program, workshop.problem, workshop.program.domains
    terms, size = problem.tables.quadratic(problem.size), problem.size
    weights = -problem.sign * terms.weights
    products = sparse.csr_array((weights, (terms.first, terms.second)), (size, size))
    products = products + products.T
    scales = 1 / abs(program.matrix).max(axis=1).toarray().ravel().clip(min=1e-300)
    matrix = sparse.diags_array(scales) @ program.matrix
    lists = _Lists.of(matrix), _Lists.of(matrix.T), _Lists.of(products)
    row_bounds = program.row_lower * scales, program.row_upper * scales
    model = _Model(*lists, domains.lower, domains.upper, *row_bounds)
    random, length = random_state(workshop.arena.seed), float(_FIRST_COOLING)
    temperature = 0.1 * np.abs(np.append(program.prices, weights)).max() + 1e-9
    broken = np.empty(_MOST_CHANGES * int(np.diff(model.columns.starts).max()) + 1, np.int32)
    while not workshop.is_settled:
        if (values := workshop.best) is None:
            yield costs.PART
            continue
        cost, slopes = -workshop.arena.best_fitness, program.prices + products @ values
        move = np.zeros(size), np.empty(_MOST_CHANGES, np.int32), broken
        state = np.array([cost, cost, temperature])
        walk = _Walk(values, matrix @ values, slopes, *move, state, values.copy())
        hot = workshop.random.choice(_HOT_SHARES)
        for step, share in enumerate(np.geomspace(hot, _COLD_SHARE, round(length))):
            workshop.arena.count(_walk(model, walk, share, random))
            temperature = temperature if step else state[2]
            if state[1] < workshop.cutoff:
                workshop.offer(walk.best)
            yield costs.MENDING_READ * _READS_A_STEP
        length *= _LENGTHENING


@kernel
def _walk(model: _Model, walk: _Walk, share: float, random: np.ndarray) -> int:
    """One step's moves; returns how many."""
    products, state, reads, moves = model.products, walk.state, 0, 0
    while reads < _READS_A_STEP:
        moves += 1
        variable = random_below(random, len(walk.values))
        value = walk.values[variable]
        goes_up = value <= model.lower[variable] or (
            value < model.upper[variable] and random_unit(random) < 0.5
        )
        change = 1.0 if goes_up else -1.0
        reads += 20
        if value + change > model.upper[variable]:
            continue
        count = waiting = 0
        while variable >= 0 and count < _MOST_CHANGES:
            walk.changes[variable], walk.changed[count] = change, variable
            count += 1
            waiting = _shift(model, walk, variable, change, waiting)
            reads += 2 * (model.columns.starts[variable + 1] - model.columns.starts[variable]) + 20
            while waiting and _miss(model, walk.broken[waiting - 1], walk.sums, 0.0) == 0:
                waiting -= 1
            if not waiting:
                break
            variable, change, weighed = _mend(model, walk, walk.broken[waiting - 1], random)
            reads += weighed
        is_taken, rise = not waiting, 0.0
        if is_taken:
            for variable in walk.changed[:count]:
                together = 0.0
                for at in range(products.starts[variable], products.starts[variable + 1]):
                    together += products.weights[at] * walk.changes[products.members[at]]
                rise += walk.changes[variable] * (walk.slopes[variable] + together / 2)
                reads += (products.starts[variable + 1] - products.starts[variable]) // 2
        if is_taken and rise > 0:
            is_taken = random_unit(random) < np.exp(-rise / state[2])
            state[2] *= 1 + _STEERING * (share - is_taken)
        for variable in walk.changed[:count]:
            change, walk.changes[variable] = walk.changes[variable], 0.0
            if is_taken:
                for at in range(products.starts[variable], products.starts[variable + 1]):
                    walk.slopes[products.members[at]] += change * products.weights[at]
            else:
                walk.values[variable] -= change
                for at in range(model.columns.starts[variable], model.columns.starts[variable + 1]):
                    walk.sums[model.columns.members[at]] -= change * model.columns.weights[at]
        if is_taken:
            state[0] += rise
            if state[0] < state[1]:
                state[1] = state[0]
                for variable in range(len(walk.best)):
                    walk.best[variable] = walk.values[variable]
                reads += len(walk.best) // 8
    return moves


@inline
def _miss(model: _Model, row: int, sums: np.ndarray, added: float) -> float:
    """By how much a row would be outside its bounds."""
    miss = max(model.row_lower[row] - sums[row] - added, sums[row] + added - model.row_upper[row])
    return miss if miss > _NO_MISS else 0.0


@inline
def _shift(model: _Model, walk: _Walk, variable: int, change: float, waiting: int) -> int:
    """Change a variable, and add the rows that it breaks to those that wait."""
    columns = model.columns
    walk.values[variable] += change
    for at in range(columns.starts[variable], columns.starts[variable + 1]):
        row = columns.members[at]
        walk.sums[row] += change * columns.weights[at]
        if _miss(model, row, walk.sums, 0.0) > 0:
            walk.broken[waiting] = row
            waiting += 1
    return waiting


@inline
def _mend(model: _Model, walk: _Walk, row: int, random: np.ndarray) -> tuple[int, float, int]:
    """The change in a row that leaves least broken, and of equals about the cheapest; its reads."""
    rows, columns = model.rows, model.columns
    first, length = rows.starts[row], rows.starts[row + 1] - rows.starts[row]
    needed = min(max(walk.sums[row], model.row_lower[row]), model.row_upper[row]) - walk.sums[row]
    chosen, chosen_change, least, cheapest = -1, 0.0, np.inf, np.inf
    at, weighed, reads = first + random_below(random, length), 0, 0
    for _ in range(length):
        at = at + 1 if at + 1 < first + length else first
        variable, is_up = rows.members[at], needed * rows.weights[at] > 0
        room = (model.upper if is_up else model.lower)[variable] - walk.values[variable]
        reads += 2
        if room == 0 or walk.changes[variable] != 0 or rows.weights[at] == 0:
            continue
        steps = min(np.ceil(abs(needed / rows.weights[at]) - _NO_MISS), abs(room))
        change, harm = steps if is_up else -steps, 0.0
        for entry in range(columns.starts[variable], columns.starts[variable + 1]):
            other = columns.members[entry]
            harm += _miss(model, other, walk.sums, change * columns.weights[entry])
            harm -= _miss(model, other, walk.sums, 0.0)
        reads += 2 * (columns.starts[variable + 1] - columns.starts[variable]) + 8
        cost = change * walk.slopes[variable] + 2 * walk.state[2] * random_unit(random)
        if harm < least - _NO_MISS or (harm < least + _NO_MISS and cost < cheapest):
            chosen, chosen_change, least, cheapest = variable, change, harm, cost
        weighed += 1
        if weighed == _MOST_WEIGHED:
            break
    return chosen, chosen_change, reads
