"""Files that the first release wrote open whole."""

import json
import shutil
from pathlib import Path

from fca.diagram.document import Document
from fca.diagram.options import Style, View
from fca.exploration.session import Exploration
from tests.diagram.contexts import places

RELEASED = Path(__file__).parents[1] / "released"


def test_a_lattice_keeps_its_context_views_and_hand_placed_nodes(tmp_path):
    stored = json.loads((RELEASED / "animals.lattice").read_text())
    Document.load(RELEASED / "animals.lattice").save(tmp_path / "again.lattice")
    for path in (RELEASED / "animals.lattice", tmp_path / "again.lattice"):
        document = Document.load(path)
        assert document.context.to_dict() == stored["context"]
        assert (document.view, document.style) == (View("additive"), Style("counts", True, 120, 5))
        assert list(document.arrangements) == [
            View("layered", hidden=frozenset(["swims"])),
            View("additive"),
        ]
        diagram, arranged = document.draw(), stored["arrangements"][1]
        assert sorted(places(diagram).values()) == sorted(map(tuple, arranged["positions"]))
        assert sorted(diagram.offsets.tolist()) == sorted(row[2:4] for row in arranged["labels"])


def test_an_exploration_keeps_its_answers_and_can_be_redone(tmp_path):
    path = shutil.copy(RELEASED / "numbers.exploration", tmp_path)
    session = Exploration.load(path)
    assert [answer.kind for answer in session.answers] == [
        "background", "reject", "reject", "accept",
    ]  # fmt: skip
    assert session.question.text.startswith("Does every number with the attribute “odd”")
    session.redo()
    resumed = Exploration.load(path)
    assert resumed.finished and resumed.context.objects == ("2", "9", "4", "3")
    assert list(map(str, resumed.implications)) == ["even, odd → prime, square"]
