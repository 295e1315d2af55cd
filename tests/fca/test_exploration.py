import json
import random
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fca.context.context import Context
from fca.exploration.answers import Example
from fca.exploration.session import Exploration
from fca.exploration.wording import Wording
from fca.implications.basis import canonical_basis
from fca.implications.rules import Rule
from solver.runtime.errors import InputError
from tests.fca import oracles
from tests.fca.oracles import as_closures, contexts, expert_of, follow, random_context


def assert_same_logic(rules, hidden):
    close = oracles.closer(hidden)
    assert all(follow(rules, names) == close(names) for names in oracles.subsets(hidden.attributes))


@pytest.fixture
def birds():
    known = {"duck": ["flies", "swims", "bird"], "trout": ["swims"], "dog": ["furry"]}
    return Exploration(Context.from_sets(known, ["flies", "bird", "swims", "furry"]))


@given(contexts(), st.integers(0, 3))
def test_exploring_a_hidden_context_ends_with_its_basis(hidden, known):
    session = Exploration(hidden.sub(range(min(known, hidden.shape[0]))))
    session.run(expert_of(hidden))
    assert as_closures(session.implications) == oracles.basis(hidden)
    assert set(session.implications) == set(canonical_basis(session.context))


def test_exploring_more_attributes_than_fit_a_word():
    hidden = random_context(6, 70, 0.5, seed=3)
    session = Exploration(Context.empty(hidden.attributes))
    session.run(expert_of(hidden))
    assert as_closures(session.implications) == as_closures(canonical_basis(hidden))


@given(contexts(6, 8))
def test_exploring_objects_adds_attributes(hidden):
    session = Exploration(hidden.sub(attributes=[]), "objects")
    session.run(expert_of(hidden.dual()))
    assert as_closures(session.implications) == oracles.basis(hidden.dual())
    assert session.context.objects == hidden.objects
    assert session.unknown.shape == session.context.shape


@given(contexts())
def test_background_is_never_asked_about(hidden):
    known = list(canonical_basis(hidden))[::2]
    session = Exploration(Context.empty(hidden.attributes), background=known)
    session.run(expert_of(hidden))
    assert as_closures(session.implications) == oracles.basis(hidden, known)


@given(contexts(7, 6), st.integers(0, 1000))
def test_an_expert_who_tells_as_little_as_possible(hidden, seed):
    chance = random.Random(seed)

    def expert(question):
        if not (refuting := question.rule.counterexamples(hidden)):
            return True
        name = chance.choice(refuting)
        lacking = [m for m in question.conclusion if m not in hidden.intent([name])]
        return Example(name, question.premise, [chance.choice(lacking)])

    session = Exploration(Context.empty(hidden.attributes))
    session.run(expert)
    assert as_closures(session.implications) == oracles.basis(hidden)
    for example in session.examples:
        assert set(example.has) <= set(hidden.intent([example.name]))
        assert set(example.lacks).isdisjoint(hidden.intent([example.name]))


@given(contexts(7, 6, least=2), st.integers(0, 1000))
def test_any_mix_of_undo_redo_withdrawal_and_resuming_ends_right(hidden, seed):
    chance, expert, numbers = random.Random(seed), expert_of(hidden), count()
    session = Exploration(Context.empty(hidden.attributes))
    for _ in range(25):
        action, question = chance.randrange(9), session.question
        if action == 0:
            session.undo()
        elif action == 1:
            session.redo()
        elif action == 2 and session.answers:
            session.withdraw(chance.randrange(len(session.answers)))
        elif question and action == 3:
            session.skip()
        elif question and (example := expert(question)) is not True:
            session.reject(f"example {next(numbers)}", example.has)
        elif question:
            session.accept(question.conclusion[: chance.randint(1, 3)])
        resumed = Exploration.from_dict(json.loads(json.dumps(session.to_dict())))
        assert (resumed.question, resumed.can_redo) == (session.question, session.can_redo)
    for index in reversed(range(len(session.answers))):
        if session.answers[index].kind == "skip":
            session.withdraw(index)
    session.run(expert)
    assert_same_logic(session.implications, hidden)


def test_questions_and_objections_are_plain(birds):
    assert birds.question.text == (
        "Does every object with the attribute “flies” also have the attributes “bird” and “swims”?"
    )
    assert birds.objection("cat", ["furry"]) == (
        "To refute the question, “cat” must have the attribute “flies”."
    )
    assert "must lack the attribute “bird” or “swims”" in birds.objection(
        "goose", ["flies", "bird", "swims"]
    )
    assert "must lack" in birds.objection("goose", ["flies"], lacks=["furry"])
    assert "Both cannot be so" in birds.objection("owl", ["flies"], ["flies", "swims"])
    assert "already called “duck”" in birds.objection("duck", ["flies"])
    assert birds.objection(" ", ["flies"]) == "Give the new object a name."
    assert birds.objection("bat", ["flies", "furry"]) is None
    birds.accept(["bird"])
    assert birds.forced(["flies"]) == ("bird",)
    assert birds.question.text == (
        "Does every object with the attribute “bird” also have the attributes “flies” and “swims”?"
    )
    with pytest.raises(
        InputError, match="“bat” lacks the attribute “bird”, which contradicts the accepted"
    ):
        birds.reject("bat", ["flies", "furry"])
    assert len(birds.answers) == 1


def test_unknown_cells_are_filled_in_as_rules_arrive(birds):
    birds.reject("owl", ["flies"], lacks=["swims"])
    assert birds.unknown[-1].tolist() == [False, True, False, True]
    birds.accept()
    assert birds.examples == [Example("owl", ["flies", "bird"], ["swims"])]
    with pytest.raises(InputError, match="“owl” lacks the attribute “swims”"):
        birds.add_background(Rule("bird", "swims"))


def test_a_skipped_question_stays_open_until_it_is_settled(birds):
    birds.skip()
    assert birds.open_questions == [Rule("flies", ("bird", "swims"), 1)]
    assert birds.question.premise == ("bird",)
    birds.reject("owl", ["bird", "flies"])
    assert birds.open_questions == [Rule("flies", "bird", 2)]


def test_wording_is_replaced_and_saved():
    context = Context(["sphere", "ellipsoid"], ["separable"], [[1], [1]])
    session = Exploration(context, "objects", wording=Wording(attribute="feature"))
    text = "Does every feature hold for “sphere” and “ellipsoid”?"
    assert Exploration.from_dict(session.to_dict()).question.text == text
    wording = Wording(question_without_premise="All {objects}: {conclusion}? {name.__class__}")
    text = "All objects: “separable”? {name.__class__}"
    assert Exploration(context, wording=wording).question.text == text


def test_every_change_is_saved_and_a_failed_save_changes_nothing(birds, tmp_path):
    path = tmp_path / "folder" / "session.json"
    path.parent.mkdir()
    birds.save(path)
    birds.reject("bat", ["flies", "furry"])
    birds.accept()
    birds.undo()
    resumed = Exploration.load(path)
    assert (resumed.question, resumed.context) == (birds.question, birds.context)
    resumed.redo()
    assert len(Exploration.load(path).implications) == 1
    with pytest.raises(InputError, match="exists already"):
        Exploration(birds.context, path=path)
    path.unlink()
    path.parent.rmdir()
    with pytest.raises(InputError, match="cannot be saved"):
        birds.accept()
    assert len(birds.answers) == 1


def test_newer_and_damaged_sessions_are_refused(birds, tmp_path):
    birds.reject("bat", ["flies", "furry"], ["bird"])
    birds.accept()
    birds.withdraw(0)
    path, data = tmp_path / "session.json", birds.to_dict()
    path.write_text(newer := json.dumps(data | {"version": 4}))
    with pytest.raises(InputError, match="newer version"):
        Exploration.load(path)
    assert path.read_text() == newer
    path.write_text(json.dumps(data)[:-40])
    with pytest.raises(InputError, match=r"session\.json, line 1"):
        Exploration.load(path)
    for part in (data, data["context"], *data["steps"]):
        for key, kept in part.items():
            for junk in (-1, [[]], {"a": 1}):
                part[key] = junk
                if (key, junk) != ("version", -1) and (
                    key != "name" or part is not data["context"]
                ):
                    with pytest.raises(InputError):
                        Exploration.from_dict(data)
            part[key] = kept
