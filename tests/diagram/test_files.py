import json
import random
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from fca.context.context import Context
from fca.context.formats import write_context
from fca.diagram.diagram import draw
from fca.diagram.document import Document
from fca.diagram.figure import figure_of
from fca.diagram.options import Style, View
from fca.diagram.svg import to_svg
from fca.diagram.tikz import to_tikz
from solver.runtime.errors import InputError
from tests.diagram.contexts import random_context

SVG = "{http://www.w3.org/2000/svg}"
AWKWARD = Context(
    ["<b>&amp;", r"\input{x}", "Größe\x07", "魚"],
    ["50% & $5", "a_b^c ≥ 1", "#~|\"'"],
    [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0]],
)


def saved(path, context=AWKWARD, **settings):
    document = Document(context, **settings)
    diagram = document.draw()
    diagram = diagram.dragged(np.arange(len(diagram.part)) == 0, 17.3, -4).settled()
    document.arranged(diagram.arrangement()).save(path)
    return diagram


@pytest.mark.parametrize("context", [AWKWARD, Context.empty(), random_context(0, 9, 6)])
@pytest.mark.parametrize(
    "view", [View(), View("additive", 2, frozenset(["has 1"])), View(focus=("has 0",))]
)
def test_a_saved_document_reopens_exactly(tmp_path, context, view):
    style = Style("percent", text_percent=130)
    diagram = saved(tmp_path / "a.lattice", context, view=view, style=style)
    document = Document.load(tmp_path / "a.lattice")
    assert (document.context, document.view, document.style) == (context, view, style)
    assert to_svg(figure_of(document.draw())) == to_svg(figure_of(diagram))


def test_a_newer_or_cut_off_file_is_refused_untouched(tmp_path):
    path = tmp_path / "a.lattice"
    saved(path)
    good = path.read_text()
    for text, cause in [
        (good.replace('"version": 2', '"version": 3'), "newer"),
        (good[:200], "line 1: is not a saved lattice"),
        ("[]", "not a lattice saved"),
        (re.sub(r'"positions": \[\[[^,]+', '"positions": [[NaN', good), "not a number"),
    ]:
        path.write_text(text)
        with pytest.raises(InputError, match=f"a.lattice.*{cause}"):
            Document.load(path)
        assert path.read_text() == text


def test_a_damaged_file_draws_or_gives_a_message(tmp_path):
    path, chance, refused = tmp_path / "a.lattice", random.Random(0), 0
    saved(path)
    good = path.read_text()
    for _ in range(300):
        content = parent = json.loads(good)
        while True:
            key = chance.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
            if not (parent[key] and isinstance(parent[key], dict | list)) or chance.random() < 0.15:
                break
            parent = parent[key]
        parent[key] = chance.choice([None, -1, 0, 1e6, 10**30, "x", [], {}, [[1]], True])
        path.write_text(json.dumps(content))
        try:
            assert np.isfinite(Document.load(path).draw().bounds).all()
        except InputError as error:
            refused += error.file == path
    assert 100 < refused < 300


def test_svg_and_tikz_hold_the_same_geometry_and_keep_text_as_text():
    diagram = draw(AWKWARD)
    figure = figure_of(diagram)
    root, tikz = ElementTree.fromstring(to_svg(figure)), to_tikz(figure)
    texts = {text.text for text in root.iter(f"{SVG}text")}
    assert texts == {name.strip("\x07") for name in AWKWARD.objects + AWKWARD.attributes}
    expected = sorted(diagram.positions.tolist())
    circles = [[float(c.get("cx")), float(c.get("cy"))] for c in root.iter(f"{SVG}circle")]
    assert np.allclose(sorted(circles), expected, atol=0.02)
    discs = np.array(re.findall(r"\(([\d.]+),([\d.]+)\) circle", tikz), float) + figure.bounds[:2]
    assert np.allclose(sorted(discs.tolist()), expected, atol=0.02)
    assert r"{\textbackslash{}input\{x\}}" in tikz and r"{50\% \& \$5}" in tikz


def test_the_command_draws_what_it_is_asked(cli, tmp_path):
    context, source = random_context(0, 9, 6), tmp_path / "in.cxt"
    write_context(context, source)
    svg, document, again = (tmp_path / name for name in ("a.svg", "a.lattice", "b.svg"))
    options = "--attributes", "has 0, HAS 1, has 4", "--min-support", "20%", "--layout", "additive"
    records = cli("diagram", source, "-o", svg, "-o", document, *options, "--json").records
    extents = {context.extent(intent) for intent in ([], [0], [1], [4], [0, 1], [0, 4], [1, 4])}
    extents.add(context.extent([0, 1, 4]))
    assert records[0]["concepts"] == sum(len(extent) >= 2 for extent in extents)
    cli("diagram", document, "-o", again)
    assert again.read_text() == svg.read_text()
    assert "must end in" in cli("diagram", source, "-o", tmp_path / "a.gif", status=2).output
    assert (
        "in.cxt"
        in cli("diagram", source, "-o", svg, "--force", "--around", "nope", status=2).output
    )
    assert "cannot be saved" in cli("diagram", source, "-o", tmp_path / "no/a.svg", status=2).output


def test_the_command_writes_pdf_and_png_without_a_display(tmp_path, monkeypatch):
    pytest.importorskip("PySide6.QtGui", exc_type=ImportError)
    for name in ("DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    write_context(random_context(0, 4, 4), tmp_path / "in.cxt")
    main = Path(__file__).parents[2] / "main.py"
    command = [sys.executable, main, "diagram", "in.cxt", "-o", "a.pdf", "-o", "a.PNG"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")
