"""Holding variables at chosen values. A held problem is an instance of its own, with no optimum."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from itertools import islice
from typing import Any, TypeVar, cast

import numpy as np

from solver.problems.constraints import Constraints
from solver.problems.held_space import HeldSpace
from solver.problems.pairs import PairTables
from solver.problems.problem import AnyProblem, BlackBox, Problem
from solver.problems.rows import starts_of
from solver.problems.space import Space, Value, Variable, value_words
from solver.problems.terms import Clauses, Tables
from solver.runtime.errors import InputError
from solver.runtime.files import naming

Kind = TypeVar("Kind", bound=AnyProblem)
_HOLDS_NAMED = 3
# Comparing more names with a wrong one would take seconds.
_MOST_NAMES_COMPARED = 20_000


def hold(problem: Kind, values: Mapping[Any, Value]) -> Kind:
    """The problem with some variables held, by name, beside any that it holds already.

    Example:
        >>> solve(hold(problem, {"depot": 1}), Settings(start=result.values)).best - result.best
    """
    if not values:
        return problem
    whole, held = unheld(problem), dict(problem.held)
    with naming(whole.name):
        held |= (checked(whole.space, str(name), value) for name, value in values.items())
        held = _with_conditions(whole.space, held)
        held = {
            name: held[name] for name in sorted(held, key=whole.space.names.positions.__getitem__)
        }
        changes: dict[str, Any] = {"held": held, "name": f"{whole.name} {_suffix(held)}".lstrip()}
        if isinstance(whole, BlackBox):
            changes |= _searched_parts(whole, held)
        return replace(whole, optimum=None, **changes)


def _with_conditions(space: Space, held: dict[str, Value]) -> dict[str, Value]:
    """Else the search would dodge a hold by making its variable not apply."""
    for at, parent, numbers in reversed(space.conditions):
        name, other = space.names[at], space[parent]
        if name in held and other.name not in held:
            if len(numbers) > 1:
                raise InputError(
                    f"{name} applies only under some values of {other.name}; hold both"
                )
            held = held | {other.name: other.value(numbers[0])}
    return held


def unheld(problem: Kind) -> Kind:
    """The problem that a held one was made from, but for its stated optimum."""
    if not problem.held:
        return problem
    changes: dict[str, Any] = {"name": problem.name.removesuffix(_suffix(problem.held)).rstrip()}
    if isinstance(problem, BlackBox):
        space = cast(HeldSpace, problem.space)
        changes |= {"variables": space.whole, **space.structure}
    return replace(problem, held={}, **changes)


def read_holds(problem: AnyProblem, texts: Iterable[str]) -> dict[str, Value]:
    """From texts such as "policy=gap". A name may itself have an equals sign."""
    space, held = problem.space.whole, dict[str, Value]()
    for text in texts:
        splits = [(text[:at].strip(), text[at + 1 :]) for at, s in enumerate(text) if s == "="]
        if not splits:
            raise InputError(f"write a hold as NAME=VALUE, not {text!r}")
        name, given = next((one for one in splits if one[0] in space.names.positions), splits[0])
        with naming(problem.name):
            name, value = checked(space, name, given.strip())
        if held.setdefault(name, value) != value:
            raise InputError(f"{name} cannot be held at both {held[name]} and {value}")
    return held


def checked(space: Space, name: str, value: Value) -> tuple[str, Value]:
    """The value as the variable has it, or else a refusal that says what would do."""
    names = space.names
    if (at := names.positions.get(name)) is None:
        spelled = {one.casefold(): one for one in islice(names, _MOST_NAMES_COMPARED)}
        close = [spelled[one] for one in get_close_matches(name.casefold(), spelled)]
        hint = f"; did you mean {' or '.join(close)}?" * bool(close)
        hint = hint if names.given else f"; they are numbered {names[0]} to {names[-1]}"
        raise InputError(f"there is no variable {name!r} to hold{hint}")
    variable = space[at]
    try:
        # A model's own variables move a start inside their bounds, where a hold is refused.
        return name, variable.value(Variable.number(variable, value))
    except InputError as error:
        bounds = f", {variable.lower:.10g} to {variable.upper:.10g}"
        raise InputError(error.cause + bounds * error.cause.endswith("bounds")) from None


def held_words(held: Mapping[str, Value], most: int = _HOLDS_NAMED) -> str:
    named = ", ".join(f"{name} = {value_words(held[name])}" for name in islice(held, most))
    return named + f" and {len(held) - most:,} more" * (len(held) > most)


def _suffix(held: Mapping[str, Value]) -> str:
    return f"(holding {held_words(held)})"


def _searched_parts(whole: BlackBox, held: Mapping[str, Value]) -> dict[str, Any]:
    space = HeldSpace(whole.space, held, subsets=whole.subsets, distances=whole.distances)
    places = {at: place for place, at in enumerate(space.free.tolist())}
    subsets = ([places[at] for at in subset if at in places] for subset in whole.subsets)
    known = whole.distances if places else None
    return {
        "variables": space,
        "subsets": list(filter(None, subsets)),
        "distances": None if known is None else np.asarray(known)[np.ix_(space.free, space.free)],
    }


def folded(problem: Problem) -> Problem:
    """For a search: the same variables, with the holds as part of the terms or constraints."""
    return pinned(replace(problem, held={}), *problem.held_numbers) if problem.held else problem


def pinned(problem: Problem, places: np.ndarray, numbers: np.ndarray) -> Problem:
    """Plain tables come to ignore these variables, which keeps the methods that suit them.

    So the numbers must still be put into a solution.
    """
    if not problem.space.is_binary:
        names = map(hold_name, (problem.names[at] for at in places.tolist()), numbers.tolist())
        starts, ones = np.arange(len(places) + 1), np.ones(len(places))
        rows = Constraints(starts, places.astype(np.int32), ones, numbers, numbers, list(names))
        return replace(problem, constraints=problem.constraints.joined(rows))
    if len(problem.clauses) or len(problem.constraints):
        return with_hard_clauses(problem, np.ones(len(places), int), places, numbers)
    return replace(problem, tables=_conditioned(problem.tables, problem.size, places, numbers))


def hold_name(name: str, value: Value) -> str:
    return f"{name} held at {value_words(value)}"


def conflict_with_holds(problem: Problem, names: Iterable[str]) -> tuple[str, ...]:
    """A conflict in the folded problem, where a held bit is a clause that is spelled out."""
    held = problem.held.items() if problem.space.is_binary else ()
    spelled = {"not " * (not value) + name: hold_name(name, value) for name, value in held}
    return tuple(spelled.get(name, name) for name in names)


def with_hard_clauses(
    problem: Problem, lengths: np.ndarray, variables: np.ndarray, wanted: np.ndarray
) -> Problem:
    own, zeros = problem.clauses, np.zeros(len(lengths))
    clauses = Clauses(
        starts_of(np.append(np.diff(own.starts), lengths)),
        np.append(own.variables, variables).astype(np.int32),
        np.append(own.wanted, wanted).astype(np.uint8),
        np.append(own.weights, zeros),
        np.append(own.hard, zeros == 0),
        None if own.remainders is None else np.append(own.remainders, zeros),
    )
    return replace(problem, clauses=clauses)


def _conditioned(tables: Tables, size: int, places: np.ndarray, numbers: np.ndarray) -> Tables:
    """Each entry takes the value of the one that has the held bits as they are held."""
    tables = tables.expanded() if isinstance(tables, PairTables) else tables
    if not len(tables):
        return tables
    is_held, bits = np.zeros(size, np.uint8), np.zeros(size, np.uint8)
    is_held[places], bits[places] = 1, numbers
    starts = tables.value_starts[:-1]
    first, mask, forced = (
        np.repeat(each, 1 << tables.orders)
        for each in (starts, tables.positions(is_held) - starts, tables.positions(bits) - starts)
    )
    read = first + ((np.arange(len(first)) - first) & ~mask | forced)
    remainders = None if tables.remainders is None else tables.remainders[read]
    return replace(tables, values=tables.values[read], remainders=remainders)
