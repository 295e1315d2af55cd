import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from fca.context.context import Context
from fca.implications.basis import canonical_basis
from gui import dialogs
from tests.gui.lattices import LEFT, PLAIN

NUMBERS = Context.from_sets(
    {
        "1": ["odd", "square"],
        "2": ["even", "prime"],
        "3": ["odd", "prime"],
        "4": ["even", "square"],
        "6": ["even"],
        "15": ["odd"],
    },
    ["even", "odd", "prime", "square"],
)


def begin(user, answers, items="even\nodd\nprime\nsquare", over="Attributes:", known=""):
    def fill(form):
        form.show()
        user.type(form.title, "numbers: 1/2")
        user.choose(form.over, over)
        form.items.setPlainText(items)
        form.background.setPlainText(known)
        form.hide()
        return True

    page = user.visit("explore")
    answers.appendleft(fill)
    user.click("New exploration…")
    user.settle()
    return page


def mark(user, form, **states):
    for item, state in states.items():
        user.qtbot.mouseClick(form.table.viewport(), LEFT, PLAIN, form.cell(item, state))


def give(user, wizard, name, has):
    user.click("No…")
    user.type(wizard.form.name, name)
    mark(user, wizard.form, **dict.fromkeys(has, "has"))
    user.click("No to the rest")
    user.click("Add it")
    user.settle()


def answer(user, wizard, hidden):
    if failing := wizard.standing.question.rule.counterexamples(hidden):
        give(user, wizard, failing[0], hidden.intent([failing[0]]))
    else:
        user.click(wizard.yes_button)
        user.settle()


def sides(rules):
    return {(rule.premise, rule.conclusion) for rule in rules}


def test_quit_halfway_resume_and_end_with_the_basis(user, answers, open_window):
    page = begin(user, answers)
    sizes = []
    for _ in range(4):
        answer(user, page.wizard, NUMBERS)
        sizes.append(len(page.lattice.view.canvas.diagram.part))
    assert sizes == sorted(sizes) and sizes[0] < sizes[-1]
    question = page.wizard.question.text()
    assert user.window.close()

    user = open_window()
    page = user.visit("explore")
    user.click("Resume")
    user.settle()
    assert page.wizard.question.text() == question and len(page.wizard.record.answers.rows) == 4
    user.click("Undo")
    user.settle()
    assert page.wizard.question.text() != question
    user.click("Redo")
    user.settle()
    while page.wizard.standing.question:
        answer(user, page.wizard, NUMBERS)
    assert sides(page.wizard.standing.implications) == sides(canonical_basis(NUMBERS))
    assert page.wizard.question.text() == "No questions are left."
    user.click("Open in Lattice")
    user.settle()
    assert user.window.pages["lattice"].bench.context == page.wizard.standing.context


def test_a_wrong_counterexample_is_turned_down_with_the_reason(user, answers):
    wizard = begin(user, answers, known="square -> odd").wizard
    form = wizard.form
    user.click("No…")
    user.type(form.name, "4")
    mark(user, form, even="has", odd="has", prime="has", square="has")
    assert "must lack" in form.objection.text() and not form.add_button.isEnabled()
    mark(user, form, odd="lacks", prime="unknown")
    assert "“square” also has the attribute “odd”" in form.objection.text()
    assert not form.add_button.isEnabled()
    mark(user, form, square="lacks")
    user.click("Add it")
    user.settle()
    cells = wizard.record.table.model()
    assert [cells.index(0, column).data() for column in range(4)] == ["✕", "", "?", ""]


def test_any_answer_can_be_taken_back_and_a_question_left_open(user, answers):
    wizard = begin(user, answers).wizard
    for _ in range(2):
        answer(user, wizard, NUMBERS)
    user.click("Don't know")
    user.settle()
    assert [status for _, status in wizard.record.rules.rows].count("open") == 1
    assert "1" in wizard.standing.context.objects
    user.click_row(wizard.record.answers, 2)
    user.click("Take back")
    user.settle()
    assert "1" not in wizard.standing.context.objects and len(wizard.standing.answers) == 2


def test_objects_are_explored_on_the_dual(user, answers):
    wizard = begin(user, answers, "2, 3, 4", over="Objects:").wizard
    assert "Does every attribute hold for" in wizard.question.text()
    give(user, wizard, "even", ["2", "4"])
    assert wizard.standing.context == Context("234", ["even"], [[1], [0], [1]])


@pytest.mark.parametrize(
    ("typed", "cause"), [({"items": " "}, "List the"), ({"known": "odd -> blue"}, "line 1")]
)
def test_a_bad_setup_comes_back_as_it_was_typed(user, answers, typed, cause, monkeypatch):
    seen, ask = [], dialogs.ask_form
    monkeypatch.setattr(dialogs, "ask_form", lambda *given: seen.append(given[1]) or ask(*given))
    answers.append(lambda form: seen.append(form.title.text()))
    page = begin(user, answers, **typed)
    assert cause in seen[1] and seen[2] == "numbers: 1/2"
    assert page.wizard.session is None


def test_what_exclusions_and_alternatives_force_is_filled_in_and_never_asked(user, answers):
    def tick(choices):
        for name in ("prime", "square"):
            choices.items_by_name[name].setCheckState(Qt.CheckState.Checked)
        return True

    wizard = begin(user, answers, known="exactly one of even, odd").wizard
    assert any("Answer No, and name one" in each.text() for each in wizard.findChildren(QLabel))
    answers.append(tick)
    user.pick("Add what you know", "Some exclude")
    user.settle()
    form = wizard.form
    user.click("No…")
    user.type(form.name, "9")
    mark(user, form, even="lacks", square="has", prime="has")
    assert "at most one of the attributes “prime” and “square”" in form.objection.text()
    mark(user, form, prime="unknown")
    user.click("Add it")
    user.settle()
    cells = wizard.record.table.model()
    assert [cells.index(0, column).data() for column in range(4)] == ["", "✕", "", "✕"]
    while question := wizard.standing.question:
        assert not any(
            {*pair} <= {*question.premise} for pair in (("even", "odd"), ("prime", "square"))
        )
        user.click("No…")
        assert form.table.rows == ["even", "odd", "prime", "square"]
        user.click("Cancel")
        user.click("Don't know")
        user.settle()
