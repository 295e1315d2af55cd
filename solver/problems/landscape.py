"""An additive objective laid out for kernels, and a solution that knows each flip's gain."""

from typing import NamedTuple

import numpy as np

from solver.problems.problem import Problem
from solver.runtime.kernel import inline, inner, kernel


class Landscape(NamedTuple):
    """Fitness, to be maximised: constant + linear·x + couplings + tables − broken clauses' costs.

    Tables of one or two variables become linear terms and couplings (weight · x_i · x_j). Every
    `..._starts` array indexes the rows of the flat arrays below it.
    """

    constant: float
    linear: np.ndarray
    # Per variable; a coupling is listed under both of its variables.
    coupling_starts: np.ndarray
    coupled: np.ndarray
    coupling_weights: np.ndarray
    # Per table of three or more variables.
    table_starts: np.ndarray
    table_variables: np.ndarray
    value_starts: np.ndarray
    values: np.ndarray
    # Per variable: its tables, and the bit of each table's index that it sets.
    member_starts: np.ndarray
    member_tables: np.ndarray
    member_bits: np.ndarray
    # Per clause. A hard one costs more than all soft terms can make up for.
    clause_starts: np.ndarray
    clause_variables: np.ndarray
    clause_wanted: np.ndarray
    clause_costs: np.ndarray
    clause_hard: np.ndarray
    # Per variable: its clauses, and the value that satisfies each.
    occurrence_starts: np.ndarray
    occurrence_clauses: np.ndarray
    occurrence_wanted: np.ndarray
    # A gain no larger than this may be rounding error.
    tolerance: float


class Position(NamedTuple):
    """A solution with what makes flips cheap; `place` fills it in, and `flip` keeps it true."""

    solution: np.ndarray  # uint8 (variables)
    gains: np.ndarray  # (variables) the change of fitness on flipping each
    table_indices: np.ndarray  # (tables)
    true_counts: np.ndarray  # (clauses) how many literals hold
    true_variables: np.ndarray  # (clauses) their variables XORed, which names a sole one


def landscape_of(problem: Problem) -> Landscape:
    size, sign, clauses = problem.size, problem.sign, problem.clauses
    rounding = problem.scale.rounding
    pairs, tables = problem.tables.quadratic(size), problem.tables.large
    first, second = np.ascontiguousarray(pairs.first), np.ascontiguousarray(pairs.second)
    couplings = symmetric_rows(size, first, second, pairs.weights, float(sign))
    member_starts, members = by_variable(tables.variables, size)
    member_tables = row_numbers(tables.starts)[members]
    occurrence_starts, occurrences = by_variable(clauses.variables, size)

    return Landscape(
        constant=float(sign * (problem.constant + pairs.constant)),
        linear=sign * pairs.linear,
        coupling_starts=couplings[0],
        coupled=couplings[1],
        coupling_weights=couplings[2],
        table_starts=tables.starts,
        table_variables=tables.variables,
        value_starts=tables.value_starts,
        values=sign * tables.values,
        member_starts=member_starts,
        member_tables=member_tables,
        member_bits=(1 << (tables.starts[member_tables + 1] - 1 - members)).astype(np.int32),
        clause_starts=clauses.starts.copy(),
        clause_variables=clauses.variables.copy(),
        clause_wanted=clauses.wanted.copy(),
        clause_costs=np.where(clauses.hard, problem.scale.penalty, -problem.sign * clauses.weights),
        clause_hard=clauses.hard.copy(),
        occurrence_starts=occurrence_starts,
        occurrence_clauses=row_numbers(clauses.starts)[occurrences],
        occurrence_wanted=clauses.wanted[occurrences],
        # A gain sums few terms, which stay exact if whole for longer than the objective does.
        tolerance=rounding / 1e3 if rounding and problem.is_whole else rounding,
    )


@kernel
def symmetric_rows(
    size: int, first: np.ndarray, second: np.ndarray, weights: np.ndarray, factor: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs as compressed rows (starts, columns, weights · factor), each under both its ends."""
    ends = np.zeros(size + 2, np.int64)
    for pair in range(len(first)):
        ends[first[pair] + 2] += 1
        ends[second[pair] + 2] += 1
    for row in range(size):
        ends[row + 2] += ends[row + 1]
    columns, entries = np.empty(2 * len(first), np.int32), np.empty(2 * len(first))
    for pair in range(len(first)):
        for row, column in ((first[pair], second[pair]), (second[pair], first[pair])):
            columns[ends[row + 1]], entries[ends[row + 1]] = column, factor * weights[pair]
            ends[row + 1] += 1
    return ends[:-1], columns, entries


def by_variable(variables: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Group entries by their variable: each group's start, and the entries in group order."""
    return _counting_sort(np.ascontiguousarray(variables, np.int32), size)


@kernel
def _counting_sort(variables: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    ends, order = np.zeros(size + 2, np.int64), np.empty(len(variables), np.int64)
    for variable in variables:
        ends[variable + 2] += 1
    for variable in range(size):
        ends[variable + 2] += ends[variable + 1]
    for entry, variable in enumerate(variables):
        order[ends[variable + 1]] = entry
        ends[variable + 1] += 1
    return ends[:-1], order


def row_numbers(starts: np.ndarray) -> np.ndarray:
    """The row of every entry of a flat array."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def has_only_pairs(land: Landscape) -> bool:
    return not (len(land.values) or len(land.clause_costs))


def flip_work(land: Landscape) -> float:
    """The nominal nanoseconds of a mean `flip`."""
    orders = np.diff(land.table_starts)
    reads = 1.2 * len(land.coupled) + 2 * int(orders @ orders) + 6 * len(land.clause_variables)
    # Past this size, most reads miss the caches.
    return (15 + reads / len(land.linear)) * (1 if len(land.linear) < 2**17 else 4)


def new_position(landscape: Landscape) -> Position:
    size, clauses = len(landscape.linear), len(landscape.clause_costs)
    return Position(
        np.zeros(size, np.uint8),
        np.zeros(size),
        np.zeros(len(landscape.table_starts) - 1, np.int32),
        np.zeros(clauses, np.int32),
        np.zeros(clauses, np.int32),
    )


@kernel
def fitness_of(land: Landscape, solution: np.ndarray) -> float:
    fitness = land.constant
    for variable in range(len(solution)):
        if solution[variable]:
            pull = 0.0
            for entry in range(land.coupling_starts[variable], land.coupling_starts[variable + 1]):
                pull += land.coupling_weights[entry] * solution[land.coupled[entry]]
            fitness += land.linear[variable] + pull / 2
    for table in range(len(land.table_starts) - 1):
        index = 0
        for entry in range(land.table_starts[table], land.table_starts[table + 1]):
            index = 2 * index + solution[land.table_variables[entry]]
        fitness += land.values[land.value_starts[table] + index]
    for clause in range(len(land.clause_costs)):
        holds = False
        for entry in range(land.clause_starts[clause], land.clause_starts[clause + 1]):
            holds |= solution[land.clause_variables[entry]] == land.clause_wanted[entry]
        fitness -= 0.0 if holds else land.clause_costs[clause]
    return fitness


@inner
def place(landscape: Landscape, position: Position) -> float:
    """Make a position agree with its `solution`, and return that solution's fitness."""
    fitness = landscape.constant + _place_couplings(landscape, position)
    return fitness + _place_tables(landscape, position) + _place_clauses(landscape, position)


@inline
def _place_couplings(land: Landscape, position: Position) -> float:
    solution, fitness = position.solution, 0.0
    for variable in range(len(solution)):
        pull = 0.0
        for entry in range(land.coupling_starts[variable], land.coupling_starts[variable + 1]):
            at = np.uint64(entry)
            pull += land.coupling_weights[at] * solution[np.uint32(land.coupled[at])]
        position.gains[variable] = (land.linear[variable] + pull) * (1.0 - 2.0 * solution[variable])
        fitness += (land.linear[variable] + pull / 2) * solution[variable]
    return fitness


@inline
def _place_tables(land: Landscape, position: Position) -> float:
    fitness = 0.0
    for table in range(len(position.table_indices)):
        first, end = land.table_starts[table], land.table_starts[table + 1]
        index = 0
        for entry in range(first, end):
            index = 2 * index + position.solution[np.uint32(land.table_variables[np.uint64(entry)])]
        position.table_indices[table] = index
        start = land.value_starts[table]
        value = land.values[start + index]
        fitness += value
        for entry in range(first, end):
            flipped = land.values[np.uint64(start + (index ^ 1 << end - 1 - entry))]
            position.gains[np.uint32(land.table_variables[np.uint64(entry)])] += flipped - value
    return fitness


@inline
def _place_clauses(land: Landscape, position: Position) -> float:
    fitness = 0.0
    for clause in range(len(land.clause_costs)):
        count = holders = 0
        for entry in range(land.clause_starts[clause], land.clause_starts[clause + 1]):
            variable = land.clause_variables[entry]
            holds = position.solution[variable] == land.clause_wanted[entry]
            count += holds
            holders ^= variable * holds
        position.true_counts[clause], position.true_variables[clause] = count, holders
        if count == 0:
            fitness -= land.clause_costs[clause]
            _add_to_clause(land, position, clause, land.clause_costs[clause])
        elif count == 1:
            position.gains[holders] -= land.clause_costs[clause]
    return fitness


@inline
def _add_to_clause(land: Landscape, position: Position, clause: int, gain: float) -> None:
    for entry in range(land.clause_starts[clause], land.clause_starts[clause + 1]):
        position.gains[land.clause_variables[entry]] += gain


@inline
def flip(landscape: Landscape, position: Position, variable: int) -> float:
    """Flip a variable, update the gains of those it interacts with, and return its gain."""
    gain = position.gains[variable]
    position.solution[variable] ^= 1
    _flip_couplings(landscape, position, variable)
    _flip_tables(landscape, position, variable)
    _flip_clauses(landscape, position, variable)
    position.gains[variable] = -gain
    return float(gain)


@inline
def _flip_couplings(land: Landscape, position: Position, variable: int) -> None:
    value = position.solution[variable]
    for entry in range(land.coupling_starts[variable], land.coupling_starts[variable + 1]):
        other = np.uint32(land.coupled[np.uint64(entry)])
        direction = 2.0 * (position.solution[other] ^ value) - 1.0
        position.gains[other] += direction * land.coupling_weights[np.uint64(entry)]


@inline
def _flip_tables(land: Landscape, position: Position, variable: int) -> None:
    values = land.values
    for member in range(land.member_starts[variable], land.member_starts[variable + 1]):
        table = land.member_tables[member]
        start, end = land.value_starts[table], land.table_starts[table + 1]
        old = position.table_indices[table]
        new = old ^ land.member_bits[member]
        position.table_indices[table] = new
        change = values[start + new] - values[start + old]
        for entry in range(land.table_starts[table], end):
            bit = 1 << end - 1 - entry
            flipped = (
                values[np.uint64(start + (new ^ bit))] - values[np.uint64(start + (old ^ bit))]
            )
            position.gains[np.uint32(land.table_variables[np.uint64(entry)])] += flipped - change


@inline
def _flip_clauses(land: Landscape, position: Position, variable: int) -> None:
    for entry in range(land.occurrence_starts[variable], land.occurrence_starts[variable + 1]):
        clause = land.occurrence_clauses[entry]
        now_holds = position.solution[variable] == land.occurrence_wanted[entry]
        step = 1 if now_holds else -1
        before = position.true_variables[clause]
        position.true_variables[clause] = before ^ variable
        position.true_counts[clause] += step
        others = position.true_counts[clause] - now_holds
        if others == 0:
            _add_to_clause(land, position, clause, -step * land.clause_costs[clause])
        elif others == 1:
            sole = before if now_holds else before ^ variable
            position.gains[sole] += step * land.clause_costs[clause]
