"""Explorations that start from scales, or change on the way."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fca import Context, Exploration, ManyValuedContext
from fca.exploration.report import save_report
from solver.runtime.errors import InputError
from tests.fca.oracles import contexts, expert_of
from tests.fca.test_exploration import assert_same_logic


def resumed(session):
    again = Exploration.from_dict(json.loads(json.dumps(session.to_dict())))
    assert (again.answers, again.question) == (session.answers, session.question)
    return again


@given(contexts(6, 5, least=2), st.integers(0, 4))
def test_a_corrected_example_keeps_the_answers_that_hold(truth, column):
    cells = truth.incidence.copy()
    cells[0, column % truth.shape[1]] ^= True
    mistaken = Context(truth.objects, truth.attributes, cells)
    session = Exploration(mistaken.sub([0]))
    session.run(expert_of(mistaken))
    before, examples = session.implications, session.examples
    lost = session.correct("g0", truth.intent([0]))
    assert [(r.premise, r.conclusion) for r in lost] == [
        (rule.premise, rule.conclusion) for rule in before if rule.counterexamples(truth)
    ]
    assert session.examples == examples
    session = resumed(session)
    session.run(expert_of(truth))
    assert_same_logic(session.implications, truth)


@given(contexts(6, 5, least=2), st.booleans())
def test_a_new_attribute_keeps_every_answer(truth, is_known):
    *old, new = truth.attributes
    session = Exploration(truth.sub([0], old))
    session.run(expert_of(truth.sub(attributes=old)))
    answers, names = len(session.answers), set(session.context.objects)
    holders = names.intersection(truth.extent([new]))
    session.add_item(new, *((holders, ()) if is_known else ((), names)))
    assert len(session.answers) == answers
    session = resumed(session)
    session.run(expert_of(truth))
    assert_same_logic(session.implications, truth)
    while len(session.items) > len(old):
        session.undo()
    assert session.finished and np.array_equal(session.unknown, np.zeros(session.context.shape))


def test_nothing_is_asked_that_the_scales_settle():
    columns = {"class": ["bird", "mammal"], "risk": ["low", "high"]}
    table = ManyValuedContext.from_columns(["owl", "panda"], columns)
    session = resumed(Exploration(table.with_scales({"risk": "ordinal:low,medium,high"})))
    assert session.excluded(["class = bird"]) == ("class = mammal",)
    with pytest.raises(InputError, match="cannot have “class = bird” and “class = mammal”"):
        session.correct("owl", ["class = bird", "class = mammal", "risk ≥ low"])
    asked = []
    session.run(lambda question: asked.append(question) or True)
    assert asked and not any({"class = bird", "class = mammal"} <= set(q.premise) for q in asked)
    assert not any("risk ≥ low" in question.text for question in asked if question.support)


def test_notes_are_saved_and_reported_as_text(tmp_path, cli):
    path, page = tmp_path / "numbers.json", tmp_path / "report.html"
    typed = "n\n<b>2\neven, prime\n\nm the only | one\nc <b>2\neven\n\na odd\n\n\ny\nq\n"
    cli("explore", path, "--items", "even, prime, large", "--report", page, input=typed)
    session = Exploration.load(path)
    assert session.items[-1] == "odd" and session.context.intent([0]) == ("even",)
    assert "&lt;b&gt;2" in page.read_text() and "<svg" in page.read_text()
    session.annotate(-1, "by definition")
    save_report(session, tmp_path / "report.md")
    text = (tmp_path / "report.md").read_text()
    assert r"the only \| one" in text and "“even”. | 1 | by definition |" in text
    assert "inputs" in cli("explore", path, "--out", path, "--force", status=2).stderr
