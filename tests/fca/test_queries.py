import pytest
from hypothesis import given
from hypothesis import strategies as st

from fca import Context, ask, build_lattice, read_context
from fca.lattice.bridge import to_concepts
from fca.lattice.generators import minimal_generators
from solver.runtime.errors import InputError
from tests.fca import oracles
from tests.fca.oracles import contexts, random_context
from tests.fca.test_files import EXAMPLES

NAMES = Context.empty(
    [
        "class:edible", "class:poisonous", "odor:none", "odor:foul", "ring:none", "flies = yes",
        "salt and pepper", "size ≥ 10", "size ≥ 100", "hair", "red, dark",
    ]
)  # fmt: skip


@given(contexts(least=1), st.data())
def test_answers_agree_with_the_lattice_and_with_the_concepts_package(context, data):
    lattice = build_lattice(context)
    labelled = to_concepts(lattice).lattice
    picks = [data.draw(st.sets(st.sampled_from(context.attributes), max_size=3)) for _ in range(2)]
    (first, second), (one, other) = [ask(context, p) for p in picks], map(labelled, picks)
    node = lattice.find(picks[0])
    assert (first.objects, first.intent) == (lattice.extent(node), lattice.intent(node))
    assert set(first.implied) == set(one.intent) - picks[0]
    assert (first | second).objects == (one | other).extent
    assert (first & second).objects == (one & other).extent
    counts = {name: len(context.extent([*picks[0], name])) for name in context.attributes}
    assert first.splits == {name: n for name, n in counts.items() if 0 < n < first.support}
    close = oracles.closer(context)
    generating = [names for names in oracles.subsets(one.intent) if close(names) == set(one.intent)]
    minimal = {names for names in generating if not any(less < names for less in generating)}
    found = minimal_generators(context, picks[0], most=100)
    assert found.is_complete and sorted(map(sorted, found.sets)) == sorted(map(sorted, minimal))
    for premise, support in first.premises.items():
        assert picks[0] <= close(set(premise)) and support == len(context.extent(premise)) > 0


def test_exponentially_many_generators_are_cut_short():
    context = random_context(300, 120, 0.8, seed=0)
    intent = context.intent([0])
    found = minimal_generators(context, intent)
    assert found.sets and not found.is_complete
    for names in found.sets:
        assert context.closure(names) == intent
        assert all(context.closure(set(names) - {name}) != intent for name in names)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("poisonous and odourless", "class:poisonous and odor:none"),
        ("Edible, no odor & not foul", "class:edible and odor:none and not odor:foul"),
        ("salt and pepper and red, dark", "salt and pepper and red, dark"),
        ("size>=10 but hairless", "size ≥ 10 and not hair"),
        ("flies without hair", "flies = yes and not hair"),
        ("odor = foul and pois", "odor:foul and class:poisonous"),
        (" ", ""),
    ],
)
def test_questions_as_people_type_them(text, words):
    assert str(ask(NAMES, text)) == str(ask(NAMES, words)) == words


@pytest.mark.parametrize(("text", "cause"), [("none", "odor:none; ring:none"), ("blue", "no attr")])
def test_an_unclear_word_is_not_guessed(text, cause):
    with pytest.raises(InputError, match=cause):
        ask(NAMES, text)


def test_the_command_gives_join_and_meet(cli):
    records = cli(
        "query", EXAMPLES / "tents.xlsx", "winter", "dome and not family", "--json"
    ).records
    assert [record["role"] for record in records] == ["query", "query", "join", "meet"]
    assert records[0]["implied"] == ["rain = high"]
    assert records[3]["objects"] == ["Ptarmigan", "Raven"]


def test_poisonous_mushrooms_without_an_odour(shared):
    answer = ask(read_context(shared / "contexts" / "mushroom.cxt"), "poisonous and odourless")
    assert answer.support == 120 and "stalk-shape:enlarging" in answer.implied
