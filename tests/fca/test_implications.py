import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from fca.context.context import Context
from fca.implications.association import luxenburger_rules
from fca.implications.basis import canonical_basis
from fca.implications.lower_bound import basis_surely_exceeds
from fca.implications.rules import Rule, read_rules
from fca.lattice.lattice import LatticeTooLarge, build_lattice
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled, Progress
from tests.fca import oracles
from tests.fca.oracles import as_closures, contexts, follow, random_context


@settings(max_examples=120)
@given(contexts())
def test_the_basis_is_canonical_sound_complete_and_minimal(context):
    rules, close = list(canonical_basis(context)), oracles.closer(context)
    assert as_closures(rules) == oracles.basis(context)
    assert all(
        follow(rules, names) == close(names) for names in oracles.subsets(context.attributes)
    )
    for rule in rules:
        assert not follow([r for r in rules if r != rule], rule.premise) >= set(rule.conclusion)
        assert rule.support == len(context.extent(rule.premise))
        assert not rule.counterexamples(context)


@settings(max_examples=80)
@given(contexts(), st.randoms(use_true_random=True))
def test_the_basis_relative_to_background(context, chance):
    close = oracles.closer(context)
    premises = chance.choices(oracles.subsets(context.attributes)[:20], k=4)
    known = [Rule(p, [m for m in sorted(close(p)) if chance.random() < 0.6]) for p in premises]
    assert as_closures(canonical_basis(context, known)) == oracles.basis(context, known)


@given(contexts(12, 7))
@example(random_context(70, 70, 0.1, seed=0))
def test_the_lower_bound_counts_the_small_minimal_premises(context):
    top = set(context.closure([]))
    premises = {frozenset(rule.premise) - top for rule in canonical_basis(context)} - {frozenset()}
    small = [premise for premise in premises if len(premise) <= 3]
    count = sum(len(premises.intersection(oracles.subsets(premise))) == 1 for premise in small)
    assert not basis_surely_exceeds(context.incidence, count, Progress())
    assert not count or basis_surely_exceeds(context.incidence, count - 1, Progress())


@given(contexts(), st.integers(1, 10))
def test_a_minimum_support_keeps_just_the_frequent_implications(context, support):
    frequent = {rule for rule in canonical_basis(context) if rule.support >= support}
    assert set(canonical_basis(context, min_support=support)) == frequent


def test_a_basis_of_several_words_closes_as_the_context_does():
    context = random_context(140, 140, 0.03, seed=2)
    basis, chance = canonical_basis(context), np.random.default_rng(0)
    for row in context.incidence:
        for names in (row & (chance.random(140) < 0.5), chance.random(140) < 0.02):
            assert basis.closure(names) == context.closure(names)


@pytest.mark.parametrize("attributes", [54, 59, 63, 64, 65, 127, 128])
def test_every_bit_of_a_word_survives(attributes):
    context = random_context(8, attributes, 0.3, seed=5)
    basis = canonical_basis(context)
    assert 0 in basis.supports
    for rule in basis:
        assert set(rule.premise + rule.conclusion) == set(context.closure(rule.premise))
        assert len(rule.conclusion) > 0
    assert (basis.conclusion_sizes == basis.conclusion_masks().sum(axis=1)).all()
    assert {frozenset(c.intent) for c in build_lattice(context)} == oracles.intents(context)


def test_the_basis_with_premises_of_every_size():
    # Of a cube's objects, the first few lack an extra attribute, which takes that many to imply.
    extra = np.arange(10)[:, None] >= [3, 6, 9]
    context = Context(range(10), range(13), np.hstack([~np.eye(10, dtype=bool), extra]))
    expected = oracles.basis(context)
    assert max(map(len, expected)) > 8
    assert as_closures(canonical_basis(context)) == expected


def test_bases_of_none_and_of_exactly_one():
    assert list(canonical_basis(Context("xy", "ab", np.eye(2)))) == []
    basis = canonical_basis(Context.from_sets({"x": ["a", "b"], "y": ["b"], "z": []}))
    assert list(basis) == [Rule(("a",), ("b",), 1)]
    assert basis.entails(Rule("a", "b"))
    assert not basis.entails(Rule("b", "a"))


def test_false_background_names_its_counterexample():
    with pytest.raises(InputError, match='does not hold for "x"'):
        canonical_basis(Context("xy", "ab", np.eye(2)), [Rule("a", "b")])


def test_too_large_a_basis_is_refused_and_can_be_cancelled():
    context = random_context(100, 40, 0.8, seed=0)
    with pytest.raises(LatticeTooLarge) as refusal:
        canonical_basis(context, max_concepts=1000)
    canonical_basis(context, min_support=refusal.value.suggested_support, max_concepts=1000)
    progress = Progress(lambda _report: progress.cancel())
    with pytest.raises(Cancelled):
        canonical_basis(context, progress=progress)


@given(contexts(), st.sampled_from([0, 0.5, 0.75]))
def test_luxenburger_rules_are_the_confident_covers(context, confidence):
    intents, expected = oracles.intents(context), set()
    for upper in intents:
        below = [intent for intent in intents if intent > upper]
        for lower in (b for b in below if not any(other < b for other in below)):
            both, some = len(context.extent(lower)), len(context.extent(upper))
            if both and both / some >= confidence:
                expected.add((upper, lower - upper, both, both / some, some - both))
    assert expected == {
        (
            frozenset(rule.premise),
            frozenset(rule.conclusion),
            len(rule.supporters(context)),
            rule.confidence,
            len(rule.counterexamples(context)),
        )
        for rule in luxenburger_rules(build_lattice(context), confidence)
    }


def test_typed_rules(tmp_path):
    names = ["Red", "big, heavy", "x->y", "a", "A"]
    assert Rule.parse(" red ,big,heavy => x->y, A", names) == Rule(names[:2], ("x->y", "A"))
    assert Rule.parse("→ a", names) == Rule((), "a")
    path = tmp_path / "rules.txt"
    path.write_text("# known\n\na -> A\nred -> blue\n")
    with pytest.raises(InputError, match=r'line 4: "blue"'):
        read_rules(path, names)
