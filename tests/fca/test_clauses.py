"""Exploring with exclusions and alternatives, against every set of attributes tried in turn."""

import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from fca import Clause, Context, Exploration, ManyValuedContext
from fca.implications.clauses import KINDS, parse_known
from fca.implications.rules import Rule
from solver import InputError
from tests.fca.oracles import subsets

ITEMS = "abcdef"
EVERY_SET = [frozenset(one) for one in subsets(ITEMS)]
CLAUSES = st.builds(
    Clause,
    st.sampled_from(KINDS),
    st.lists(st.sampled_from(ITEMS), min_size=2, max_size=4, unique=True),
    st.lists(st.sampled_from(ITEMS), max_size=1),
)


def meets(has, known):
    if not set(known.premise) <= has:
        return True
    if isinstance(known, Rule):
        return set(known.conclusion) <= has
    count = len(has & set(known.names))
    return {"at most one": count <= 1, "at least one": count >= 1, "exactly one": count == 1}[
        known.kind
    ]


def models(known):
    return [has for has in EVERY_SET if all(meets(has, one) for one in known)]


def common(sets, has=(), lacks=()):
    fitting = [one for one in sets if set(has) <= one and not one & set(lacks)]
    return set(ITEMS).intersection(*fitting), set(ITEMS).difference(*fitting)


def resumed(session):
    return Exploration.from_dict(json.loads(json.dumps(session.to_dict())))


@given(st.lists(CLAUSES, min_size=1, max_size=4), st.randoms(use_true_random=False))
def test_nothing_that_follows_is_asked_and_nothing_else_is_left_out(clauses, chance):
    assume(possible := models(clauses))
    hidden = chance.sample(possible, chance.randint(1, min(8, len(possible))))
    later = clauses[: chance.randint(0, len(clauses))]
    session = Exploration(Context.empty(ITEMS), background=clauses[len(later) :])
    stated = {}
    while question := session.question:
        assert resumed(session).question == question
        premise, conclusion = set(question.premise), set(question.conclusion)
        assert common(models([*session.clauses, *session.implications]), premise)[0] == premise
        if later and chance.random() < 0.4:
            session.add_background(later.pop())
        elif refuting := [has for has in hidden if premise <= has and not conclusion <= has]:
            has, name = chance.choice(refuting), f"object {99 - len(stated)}"
            told = {one for one in ITEMS if chance.random() < 0.4} | {min(conclusion - has)}
            stated[name] = premise | told & has, told - has
            session.reject(name, *stated[name])
        else:
            session.accept()
        allowed = models([*session.clauses, *session.implications])
        assert [one.name for one in session.examples] == list(stated)
        for one in session.examples:
            assert (set(one.has), set(one.lacks)) == common(allowed, *stated[one.name])
    allowed = models([*session.clauses, *session.implications])
    assert all(common(allowed, has)[0] == common(hidden, has)[0] for has in EVERY_SET)


@given(st.lists(CLAUSES, min_size=1, max_size=3), st.randoms(use_true_random=False))
def test_any_answer_is_refused_exactly_if_it_is_impossible(clauses, chance):
    assume(models(clauses))
    session = Exploration(Context.empty(ITEMS), background=clauses)
    for number in range(12):
        if not (question := session.question):
            break
        assert resumed(session).question == question
        known = [*clauses, *session.implications]
        has = {*question.premise, *(one for one in ITEMS if chance.random() < 0.2)}
        lacks = {chance.choice(question.conclusion), *chance.sample(ITEMS, 1)}
        if (move := chance.random()) < 0.2:
            session.skip()
        elif move < 0.5 and session.examples:
            allowed = models([*known, question.rule])
            cells = [common(allowed, one.has, one.lacks) for one in session.examples]
            if any(has & lacks for has, lacks in cells):
                with pytest.raises(InputError):
                    session.accept()
            else:
                session.accept()
        elif any(has <= one and not lacks & one for one in models(known)):
            session.reject(f"object {number}", has, lacks)
        else:
            assert f"object {number}" in session.objection(f"object {number}", has, lacks)


def test_a_question_that_follows_by_cases_is_not_asked():
    known = [Rule("even", "whole"), Rule("odd", "whole")]
    start = Context.from_sets({"2": ["even", "whole"], "3": ["odd", "whole"]})
    assert Exploration(start, background=known).question.conclusion == ("whole",)
    assert Exploration(start, background=[*known, Clause("exactly one", ["even", "odd"])]).finished


def test_a_refusal_names_the_example_and_all_that_it_contradicts():
    known = [Clause("at least one", ["e", "f"]), Rule("a", "b")]
    known.append(Clause("at most one", ["b", "c"]))
    session = Exploration(Context.empty(ITEMS), background=known)
    assert session.question.text == "Is it true that there is no object at all?"
    assert session.objection("x", ["a", "c"], ["d"]) == (
        "“x” contradicts the background knowledge that every object has at most one of the "
        "attributes “b” and “c”, together with the background rule that every object with the "
        "attribute “a” also has the attribute “b”."
    )
    session.reject("y", ["a"], ["e"])
    with pytest.raises(InputError, match=r"“y” contradicts .* “a” and “f”"):
        session.add_background(Clause("at most one", ["a", "f"]))
    session.withdraw(0)
    assert "f" not in session.examples[0].has
    with pytest.raises(InputError, match="No object could"):
        Exploration(Context.empty(ITEMS), background=[*known, Rule((), ("a", "c"))])


def test_a_scale_has_no_other_value_until_an_example_shows_one():
    columns = {"class": ["bird", "mammal"], "warm": ["X", "X"], "flies": ["X", ""]}
    table = ManyValuedContext.from_columns(["owl", "panda"], columns)
    known = [Rule(f"class = {one}", "warm") for one in columns["class"]]
    session = resumed(
        Exploration(table.with_scales({"warm": "cross", "flies": "cross"}), background=known)
    )
    assert "warm" not in session.question.conclusion
    assert "class = mammal" in session.forced([], lacks=["class = bird"])
    while session.objection("dragon", ["warm", "flies"]):
        session.skip()
    session.reject("dragon", ["warm", "flies"])
    assert (session.question.premise, session.question.conclusion) == ((), ("warm",))


def test_only_a_session_with_clauses_needs_the_new_version_of_the_file():
    session = Exploration(Context.empty(ITEMS), background=[Rule("a", "b")])
    assert session.to_dict()["version"] == 2
    session.add_background(clause := Clause("at most one", ["c", "d"], premise="a"))
    session.annotate(-1, "by law")
    data = session.to_dict()
    assert data["version"] == 3 and resumed(session).answers == session.answers
    assert parse_known(str(clause), ITEMS) == clause
    data["steps"][1]["names"] = ["c", "z"]
    with pytest.raises(InputError):
        Exploration.from_dict(data)


def test_clauses_in_the_shell(tmp_path, cli):
    (known := tmp_path / "known.txt").write_text("# parity\nAt least one of even, odd\n")
    typed = "b at most one of even\nb at most one of even, odd\nn\n6\neven, odd\n\nq\n"
    options = "--items", "even, odd, prime", "--background", known, "--json"
    result = cli("explore", tmp_path / "numbers.json", *options, input=typed)
    assert "two names or more" in result.stderr and "“6” contradicts" in result.stderr
    assert [one["kind"] for one in result.records[-1]["clauses"]] == ["at least one", "at most one"]
