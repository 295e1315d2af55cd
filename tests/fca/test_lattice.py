import pickle

import concepts
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fca.context.context import Context
from fca.context.formats import read_context
from fca.context.reduction import arrows, clarify, reduce
from fca.lattice import search
from fca.lattice.bridge import to_concepts
from fca.lattice.concept import concept_of, lower_neighbours, upper_neighbours
from fca.lattice.lattice import LatticeTooLarge, build_lattice, support_for
from fca.lattice.lower_bound import surely_exceeds
from fca.lattice.stability import stability
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled, Progress
from tests.fca import oracles
from tests.fca.oracles import contexts, random_context


def cube(size):
    return Context(range(size), [f"m{i}" for i in range(size)], ~np.eye(size, dtype=bool))


def edges(lattice):
    return sorted((lattice.intent(upper), lattice.intent(lower)) for upper, lower in lattice.covers)


def reference(context):
    return concepts.Context(context.objects, context.attributes, context.incidence.tolist())


def check_against_concepts(context):
    lattice, theirs = build_lattice(context), reference(context).lattice
    assert sorted((c.extent, c.intent) for c in lattice) == sorted(map(tuple, theirs))
    assert edges(lattice) == sorted((c.intent, d.intent) for c in theirs for d in c.lower_neighbors)
    assert lattice.supports.tolist() == lattice.extent_masks().sum(axis=1).tolist()
    assert (lattice.covers[:, 0] < lattice.covers[:, 1]).all()


@given(contexts(12, 10, least=1))
def test_lattice_equals_that_of_concepts(context):
    check_against_concepts(context)


@pytest.mark.parametrize("shape", [(150, 8, 0.4), (6, 150, 0.5), (70, 130, 0.02), (64, 64, 0.04)])
def test_contexts_of_several_words(shape):
    check_against_concepts(random_context(*shape, seed=1))


@pytest.mark.parametrize("shape", [(0, 0), (3, 0), (0, 3)])
def test_an_empty_context_has_one_concept(shape):
    lattice = build_lattice(random_context(*shape, 0.5, 0))
    assert (len(lattice), len(lattice.covers), lattice.bottom) == (1, 0, 0)
    assert lattice.object_concepts.tolist() == [0] * shape[0]
    assert lattice.attribute_concepts.tolist() == [0] * shape[1]
    assert stability(lattice).tolist() == [1]


@given(contexts(), st.integers(1, 10))
def test_an_iceberg_is_the_top_of_the_lattice(context, support):
    frequent = {i for i in oracles.intents(context) if len(context.extent(i)) >= support}
    built, cut = build_lattice(context, support), build_lattice(context).iceberg(support)
    assert {frozenset(c.intent) for c in built} == frequent | {frozenset(context.closure([]))}
    assert edges(built) == edges(cut)


@given(contexts(7, 16))
def test_labels_neighbours_filters_and_ideals(context):
    lattice = build_lattice(context)
    for name, concept in zip(context.objects, lattice.object_concepts, strict=True):
        assert lattice.intent(concept) == context.intent([name])
    for name, concept in zip(context.attributes, lattice.attribute_concepts, strict=True):
        assert lattice.extent(concept) == context.extent([name])
    extents = [set(concept.extent) for concept in lattice]
    for index, concept in enumerate(lattice):
        assert lattice.find(concept.intent) == index
        assert concept_of(context, concept.intent) == concept
        assert set(lower_neighbours(context, concept)) == {lattice[i] for i in lattice.lower(index)}
        assert set(upper_neighbours(context, concept)) == {lattice[i] for i in lattice.upper(index)}
        assert list(lattice.ideal(index)) == [
            i for i, e in enumerate(extents) if e <= extents[index]
        ]
        assert list(lattice.filter(index)) == [
            i for i, e in enumerate(extents) if e >= extents[index]
        ]


def test_the_ostrich_sits_at_bird(shared):
    context = read_context(shared / "contexts" / "ConExp Animals Example.cex")
    lattice = build_lattice(context)
    ostrich, bird = context.objects.index("ostrich"), context.attributes.index("bird")
    assert lattice.object_concepts[ostrich] == lattice.attribute_concepts[bird]


@given(contexts(7, 16), st.integers(0, 3))
def test_stability_counts_generating_subsets(context, support):
    lattice = build_lattice(context, support)
    expected = [
        np.mean([context.intent(part) == c.intent for part in oracles.subsets(c.extent)])
        for c in lattice
    ]
    assert stability(lattice) == pytest.approx(expected)


@given(contexts())
def test_arrows_follow_their_definition(context):
    down, up = arrows(context)
    for marks, table in ((down, context), (up.T, context.dual())):
        rows = oracles.rows(table)
        for row, marked in zip(rows, marks, strict=True):
            larger = [other for other in rows if other > row]
            expected = set(table.attributes).intersection(*larger) - row
            assert set(table.attribute_names(marked)) == expected


@given(contexts())
def test_reducing_leaves_the_irreducibles_of_the_same_lattice(context):
    lattice, reduced = build_lattice(context), reduce(context)
    rows, columns = set(oracles.rows(context)), set(oracles.rows(context.dual()))
    assert clarify(context).shape == (len(rows), len(columns))
    assert reduced.shape == tuple(
        sum(len(neighbours(i)) == 1 for i in range(len(lattice)))
        for neighbours in (lattice.lower, lattice.upper)
    )
    assert len(build_lattice(reduced)) == len(build_lattice(context.dual())) == len(lattice)


@given(contexts(least=1))
def test_concepts_objects_are_filled_as_that_package_would(context):
    ours, theirs = to_concepts(build_lattice(context)), reference(context)
    assert "lattice" in vars(ours)
    assert ours.todict() == (theirs.lattice and theirs.todict())
    assert Context.of(ours) == context
    assert edges(build_lattice(theirs)) == edges(build_lattice(context))


def test_shared_names_are_numbered_for_concepts():
    theirs = to_concepts(build_lattice(Context("ab", "ab", np.eye(2))))
    assert theirs.properties == ("a (2)", "b (2)")
    assert (theirs.lattice["a",] | theirs.lattice["b",]).extent == ("a", "b")


def test_too_large_a_lattice_suggests_the_lowest_support_that_fits():
    assert len(build_lattice(cube(10), max_concepts=1024)) == 1024
    with pytest.raises(LatticeTooLarge) as refusal:
        build_lattice(cube(40), max_concepts=1000)
    assert pickle.loads(pickle.dumps(refusal.value)).suggested_support == 38
    assert len(build_lattice(cube(40), 38)) == 1 + 40 + 780
    assert [support_for(cube(4), count) for count in (16, 15, 14, 1)] == [0, 1, 2, 4]


@pytest.mark.parametrize("support", [0, 20])
def test_the_quick_count_never_overstates(support):
    context = random_context(150, 14, 0.6, seed=4)
    size = len(build_lattice(context, support))
    assert not surely_exceeds(context.incidence, support, size, Progress())
    assert surely_exceeds(context.incidence, support, size // 2, Progress())


def test_memory_is_a_limit_too(monkeypatch):
    monkeypatch.setattr(search, "MAX_BYTES", 10_000)
    with pytest.raises(LatticeTooLarge) as refusal:
        build_lattice(cube(16))
    assert len(build_lattice(cube(16), refusal.value.suggested_support)) < 2**16


def test_a_build_reports_progress_and_can_be_cancelled():
    progress = Progress(
        lambda report: report.message != "Found 0 concepts" and progress.cancel(), 0
    )
    with pytest.raises(Cancelled):
        build_lattice(cube(40), progress=progress)


def test_chess_icebergs(shared):
    chess = read_context(shared / "contexts" / "chess.dat")
    assert [len(build_lattice(chess, s)) for s in (2877, 2557, 2238)] == [499, 5084, 23893]


def test_a_context_is_checked_and_immutable():
    context = Context(["a", "a", "a (2)"], ["a"], [[1], [0], [1]])
    assert context.objects == ("a", "a (3)", "a (2)")
    assert pickle.loads(pickle.dumps(context)) == Context.from_dict(context.to_dict()) == context
    with pytest.raises(ValueError, match="read-only"):
        context.incidence[0, 0] = False
    for cells in ([[2]], [["x"]], [[np.nan]], [[1, 0]]):
        with pytest.raises(InputError):
            Context(["g"], ["m"], cells)
    with pytest.raises(InputError, match='no attribute "b"'):
        context.extent(["b"])
