"""Problems from what people have in Python: coefficients, dimod models and networkx graphs."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from numbers import Integral, Real
from typing import Any

import numpy as np

from solver.problems.exact import split_numbers
from solver.problems.families import max_cut, qubo, spin_glass, summable, vertex_cover
from solver.problems.limits import MAX_MAGNITUDE, checked_size
from solver.problems.linear import OBJECTIVE, ONE, LinearModel, Terms, as_problem
from solver.problems.mixed import Domains, MixedProblem
from solver.problems.names import Names
from solver.problems.polynomials import Polynomial, PolynomialModel, numbered_or_named
from solver.problems.problem import Problem, Sense
from solver.runtime.collection import collector_paused
from solver.runtime.errors import InputError

Bounded = Mapping[Any, tuple[float | None, float | None]]
# dimod has no infinity: its integers end here by default, and its reals later.
_OPEN_IN_DIMOD = 2**53 - 1
_ON_GRAPHS: dict[str, Callable[..., Problem]] = {
    "maxcut": max_cut,
    "ising": spin_glass,
    "vertexcover": vertex_cover,
}


@collector_paused()
def from_coefficients(
    objective: Any,
    constraints: Mapping[str, Any] | Iterable[Any] = (),
    sense: Sense = "min",
    names: Sequence[Hashable] = (),
    integers: Bounded | None = None,
    reals: Bounded | None = None,
) -> Problem:
    """A problem from a dict, a vector c for c·x, or a matrix Q for x'Qx.

    A dict's key is a variable's name, or a tuple of names for their product; `()` gives a
    constant. A tuple that is listed in `names` is a name. A pandas table brings its own names.
    `constraints` is a list, or a dict by name, of `(terms, relation, bound)` with terms as a dict
    or a vector and the relation "<=", "==" or ">="; or of SciPy's `LinearConstraint`.
    Variables are bits, but for the `integers` and `reals`: these give each name its
    `(lower, upper)`, where None is open. A product's factors need both, and only one may be real.

    Example:
        >>> problem = from_coefficients(
        ...     {"tent": 9, "stove": 5, "gas": 1, ("stove", "gas"): 6},
        ...     constraints={"weight": ({"tent": 4, "stove": 2, "gas": 1}, "<=", 5)},
        ...     sense="max",
        ... )
    """
    is_terms = isinstance(objective, Mapping) or (
        getattr(objective, "ndim", 0) == 1 and (hasattr(objective, "items"))
    )
    labels = list(Names(names).labels)
    quadratic = None if is_terms else _from_array(objective, labels)
    is_mixed = bool(integers or reals)
    model = PolynomialModel(quadratic.variable_names.labels if quadratic else labels, is_mixed)
    declared, is_closed = set(labels), bool(quadratic)
    if quadratic:
        declared = set(quadratic.variable_names.labels)

    def polynomial(terms: Any) -> Polynomial:
        if not hasattr(terms, "items"):
            if len(terms) != len(model.names):
                raise InputError(f"expected {len(model.names):,} coefficients, not {len(terms):,}")
            return [([at], _number(value)) for at, value in enumerate(terms, 1) if value]
        products = [
            (key if isinstance(key, tuple | frozenset) and key not in declared else (key,), value)
            for key, value in terms.items()
        ]
        for name in (name for factors, _ in products for name in factors):
            if is_closed and name not in declared:
                raise InputError(f"there is no variable {name!r}")
        return [(list(map(model.literal, factors)), _number(value)) for factors, value in products]

    if is_terms:
        model.add_objective(polynomial(objective))
    elif quadratic and is_mixed:
        # Over bits, a matrix's diagonal was taken for linear costs.
        _, own, first, second, weights = quadratic.tables.quadratic(quadratic.size)
        power = np.ndim(objective)
        model.add_objective(([at] * power, one) for at, one in enumerate(own.tolist(), 1) if one)
        pairs = np.column_stack([first, second]) + 1
        model.add_objective(zip(pairs.tolist(), weights.tolist(), strict=True))
    if hasattr(constraints, "lb"):
        constraints = [constraints]
    rows = (
        constraints.items()
        if isinstance(constraints, Mapping)
        else ((None, c) for c in constraints)
    )
    for name, row in rows:
        _add_constraint(model, polynomial, row, None if name is None else str(name))
    problem = model.problem(sense, "")
    if quadratic and not is_mixed:
        problem = replace(problem, tables=quadratic.tables)
    problem = replace(problem, family=_family(problem))
    if not is_mixed:
        return problem
    return MixedProblem.of(problem, _domains(list(model.names), integers or {}, reals or {}))


def _domains(names: list[Hashable], integers: Bounded, reals: Bounded) -> Domains:
    if twice := integers.keys() & reals.keys():
        raise InputError(f"{twice.pop()!r} is among both the integers and the reals")
    given = {**integers, **reals}
    if unknown := given.keys() - set(names):
        raise InputError(f"there is no variable {unknown.pop()!r}")
    bounds = [given.get(name, (0, 1)) for name in names]
    if any(not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2 for pair in bounds):
        raise InputError("a variable's bounds are (lower, upper), as in (0, None)")
    return Domains(
        np.array([-np.inf if lower is None else _number(lower) for lower, _ in bounds]),
        np.array([np.inf if upper is None else _number(upper) for _, upper in bounds]),
        np.array([name not in reals for name in names]),
    )


def _add_constraint(
    model: PolynomialModel, polynomial: Callable[[Any], Polynomial], row: Any, name: str | None
) -> None:
    if hasattr(row, "lb"):
        matrix = row.A.toarray() if hasattr(row.A, "toarray") else row.A
        for terms, lower, upper in zip(matrix, row.lb, row.ub, strict=True):
            model.add_range(polynomial(terms), float(lower), float(upper), name)
    elif isinstance(row, tuple | list) and len(row) == 3:
        model.add_constraint(polynomial(row[0]), row[1], _number(row[2]), name)
    else:
        raise InputError('a constraint is (terms, relation, bound), as in ({"a": 1}, "<=", 1)')


def _family(problem: Problem) -> str:
    if isinstance(problem, MixedProblem):
        return problem.family
    if len(problem.clauses):
        return "pseudoboolean"
    if not len(problem.constraints):
        return "qubo"
    return "linear" if len(problem.tables.variables) == len(problem.tables) else "quadratic"


def _number(value: Any) -> float:
    if not isinstance(value, Real | np.bool_):
        raise InputError(f"a coefficient must be a number, not {value!r}")
    return int(value) if isinstance(value, Integral) else float(value)


def _checked(weights: np.ndarray) -> np.ndarray:
    if weights.dtype == object:
        split_numbers(weights.tolist(), "coefficients")
    elif weights.dtype.kind not in "biuf" or not (
        -MAX_MAGNITUDE
        <= float(weights.min(initial=0))
        <= float(weights.max(initial=0))
        <= MAX_MAGNITUDE
    ):
        raise InputError(f"coefficients must be finite, and at most {MAX_MAGNITUDE:g} in size")
    return weights


def _from_array(array: Any, names: Sequence[Hashable]) -> Problem:
    if hasattr(array, "columns"):
        if set(array.index) == set(array.columns):
            array = array.loc[names or array.columns, names or array.columns]
        names = names or list(array.columns)
    entries = array.tocoo() if hasattr(array, "tocoo") else np.asarray(array)
    if entries.ndim not in (1, 2) or len(set(entries.shape)) > 1:
        raise InputError("the objective must be a dict, a vector or a square matrix")
    size = checked_size(entries.shape[0])
    if not isinstance(entries, np.ndarray):
        edges, weights = np.column_stack([entries.row, entries.col]), _checked(entries.data)
    elif entries.ndim == 1:
        edges, weights = np.arange(size)[:, None].repeat(2, 1), _checked(entries)
    else:
        edges, weights = folded(_checked(entries.ravel()).reshape(size, size))
    return replace(qubo(size, edges, weights, "min"), names=numbered_or_named(names))


def folded(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The terms of x'Qx, each pair once. It goes a row at a time, to spare memory."""
    size, largest = len(matrix), max(abs(int(matrix.min())), abs(int(matrix.max())))
    kind: Any = object if largest >= 2**52 else float
    room = min(int(np.count_nonzero(matrix)), size * (size + 1) // 2)
    edges, weights, done = np.empty((room, 2), np.int32), np.empty(room, kind), 0
    for row in range(size):
        sums = summable(matrix[row, row:]).astype(kind) + summable(matrix[row:, row]).astype(kind)
        sums[0] = matrix[row, row : row + 1].astype(kind)[0]
        columns = np.flatnonzero(sums)
        part = slice(done, done := done + len(columns))
        edges[part, 0], edges[part, 1], weights[part] = row, row + columns, sums[columns]
    return edges[:done], weights[:done]


def binary_quadratic(
    labels: Sequence[Any],
    edges: np.ndarray,
    weights: np.ndarray,
    offset: float = 0.0,
    spins: bool = False,
) -> Problem:
    """dimod's energy, where a loop is a linear bias. Bit 1 is spin +1."""
    size = checked_size(len(labels))
    _checked(weights)
    if spins:
        problem = spin_glass(size, edges, np.where(edges[:, 0] == edges[:, 1], weights, -weights))
    else:
        problem = qubo(size, edges, weights, "min")
    return replace(problem, names=numbered_or_named(labels), constant=offset)


def from_dimod(model: Any) -> Problem:
    """A problem from dimod's binary or constrained quadratic model. Bit 1 is spin +1.

    It may have integer and real variables, with bounds where they are multiplied. A soft
    constraint is refused.

    Example:
        >>> problem = from_dimod(dimod.BQM({"a": -1, "b": -1}, {("a", "b"): 3}, 0, "BINARY"))
    """
    labels = list(getattr(model, "variables", ()))
    if hasattr(model, "to_numpy_vectors"):
        linear, (first, second, biases), offset = model.to_numpy_vectors(labels)
        every = np.arange(len(labels))
        edges = np.column_stack([np.append(every, first), np.append(every, second)])
        weights, spins = np.append(linear, biases).astype(float), model.vartype.name == "SPIN"
        return binary_quadratic(labels, edges.astype(np.int32), weights, float(offset), spins)
    if not hasattr(model, "constraints"):
        raise InputError("expected dimod's BinaryQuadraticModel or ConstrainedQuadraticModel")
    problem = as_problem(_constrained(model))
    return replace(problem, family=_family(problem))


def _constrained(model: Any) -> LinearModel:
    labels, rows = list(model.variables), list(model.constraints.values())
    kinds = np.array([model.vartype(label).name for label in labels])
    # Each variable as a sum over its column; a spin is 2x − 1.
    parts = {
        label: [(column, 2), (ONE, -1)] if kind == "SPIN" else [(column, 1)]
        for column, (label, kind) in enumerate(zip(labels, kinds, strict=True))
    }
    for label, row in model.constraints.items():
        if row.lhs.is_soft():
            raise InputError(f"the constraint {label!r} is soft; put it in the objective")
    terms: list[tuple[int, int, int, float]] = []
    for number, side in [(OBJECTIVE, model.objective), *enumerate(row.lhs for row in rows)]:
        terms.append((number, ONE, ONE, side.offset))
        for label, bias in side.iter_linear():
            terms += ((number, column, ONE, factor * bias) for column, factor in parts[label])
        for one, other, bias in side.iter_quadratic():
            for (first, factor), (second, other_factor) in product(parts[one], parts[other]):
                terms.append((number, first, second, factor * other_factor * bias))
    lower, upper = (np.array([*map(of, labels)]) for of in (model.lower_bound, model.upper_bound))
    return LinearModel(
        sense="min",
        names=labels,
        lower=np.select([kinds == "SPIN", lower <= -_OPEN_IN_DIMOD], [0.0, -np.inf], lower),
        upper=np.where(upper >= _OPEN_IN_DIMOD, np.inf, upper),
        is_integer=kinds != "REAL",
        terms=Terms.of(terms),
        row_names=list(map(str, model.constraints)),
        row_lower=np.array([-np.inf if row.sense.value == "<=" else row.rhs for row in rows]),
        row_upper=np.array([np.inf if row.sense.value == ">=" else row.rhs for row in rows]),
    )


def from_graph(graph: Any, kind: str, weight: str | None = "weight") -> Problem:
    """A problem whose variables are the nodes of a networkx graph.

    `kind` is "maxcut", "ising" or "vertexcover". `weight` is the attribute that holds an edge's
    weight, or for a cover a node's; where it is missing or None, the weight is 1.

    Example:
        >>> problem = from_graph(networkx.petersen_graph(), "maxcut")
    """
    if kind not in _ON_GRAPHS:
        raise InputError(f"no kind {kind!r}; choose from {', '.join(_ON_GRAPHS)}")
    positions = {node: at for at, node in enumerate(graph.nodes)}
    links = list(graph.edges(data=True))
    edges = np.array([(positions[u], positions[v]) for u, v, _ in links], np.int32).reshape(-1, 2)
    holders = graph.nodes.values() if kind == "vertexcover" else (data for _, _, data in links)
    weights = _checked(np.array([_number(data.get(weight, 1)) for data in holders], object))
    problem = _ON_GRAPHS[kind](checked_size(len(positions)), edges, weights)
    return replace(problem, names=numbered_or_named(list(positions)))
