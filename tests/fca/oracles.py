"""Answers by brute force, straight from the definitions."""

from itertools import combinations

import numpy as np
from hypothesis import strategies as st

from fca.context.conexp import format_conexp
from fca.context.context import Context
from fca.exploration.answers import Example


def random_context(objects, attributes, density, seed):
    cells = np.random.default_rng(seed).random((objects, attributes)) < density
    return Context([f"g{i}" for i in range(objects)], [f"m{i}" for i in range(attributes)], cells)


def contexts(objects=9, attributes=7, least=0):
    sizes = st.integers(least, objects), st.integers(least, attributes)
    densities = st.sampled_from([0.2, 0.4, 0.6, 0.8])
    return st.builds(random_context, *sizes, densities, st.integers(0, 10**6))


def subsets(names):
    return [frozenset(s) for size in range(len(names) + 1) for s in combinations(names, size)]


def rows(context):
    return [frozenset(context.attribute_names(row)) for row in context.incidence]


def closer(context):
    intents, everything = rows(context), frozenset(context.attributes)
    return lambda names: everything.intersection(*(row for row in intents if row >= names))


def intents(context):
    found = {frozenset(context.attributes)}
    for row in rows(context):
        found |= {row & intent for intent in found}
    return found


def follow(rules, names):
    names = set(names)
    while new := {m for r in rules if names.issuperset(r.premise) for m in r.conclusion} - names:
        names |= new
    return frozenset(names)


def basis(context, background=()):
    """Each pseudo-intent with its closure."""
    close, found = closer(context), {}
    for candidate in subsets(context.attributes):
        respects = all(found[smaller] <= candidate for smaller in found if smaller < candidate)
        if respects and follow(background, candidate) == candidate != close(candidate):
            found[candidate] = close(candidate)
    return found


def as_closures(rules):
    return {frozenset(r.premise): frozenset(r.premise + r.conclusion) for r in rules}


def expert_of(hidden):
    def answer(question):
        refuting = question.rule.counterexamples(hidden)
        return Example(refuting[0], hidden.intent(refuting[:1])) if refuting else True

    return answer


def two_conexp_contexts(first, second):
    start = format_conexp(first).partition("</Contexts>")[0]
    return start + format_conexp(second).partition("<Contexts>")[2]
