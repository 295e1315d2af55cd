"""The `diagram` command."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from fca.commands.contexts import ContextReader, offering_support, reads_context, support_count
from fca.context.formats import detect_format
from fca.diagram.conexp_layout import with_conexp_layout
from fca.diagram.diagram import Diagram
from fca.diagram.document import SUFFIX, Document, is_document
from fca.diagram.export import DIAGRAM_FORMATS, WRITERS, save_diagram
from fca.diagram.figure import Marks
from fca.diagram.options import LAYOUTS, LOWER_LABELS, NODE_PERCENTS, TEXT_PERCENTS
from fca.diagram.part import Part
from fca.diagram.text import FONTS
from fca.implications.rules import parse_names
from fca.lattice.query import ask
from solver.commands.console import check_outputs, force_option, json_option, print_json, run_job
from solver.commands.parameters import FILE, PATH, one_of
from solver.runtime.errors import InputError
from solver.runtime.files import read_bytes


@click.command("diagram")
@click.argument("file", type=PATH)
@click.option(
    "-o",
    "--out",
    "outputs",
    required=True,
    multiple=True,
    type=FILE,
    help=f"A file to write: {', '.join(DIAGRAM_FORMATS)} or {SUFFIX}. May be repeated.",
)
@click.option("--layout", type=one_of(LAYOUTS))
@click.option(
    "--min-support", metavar="N|P%", help="Draw the concepts with N or P% of the objects."
)
@click.option(
    "--outer", "--attributes", "outer", metavar="A,B,...", help="Draw these columns or attributes."
)
@click.option("--inner", metavar="C,D,...", help="Nest these inside them.")
@click.option("--zoom", metavar="QUERY", help='Only the objects that match, as in "a and not b".')
@click.option("--around", metavar="A,B,...", help="Draw only this concept and its neighbours.")
@click.option("--highlight", metavar="A,B,...", help="Light this concept's filter and ideal.")
@click.option("--below", type=one_of(LOWER_LABELS), help="What stands under the nodes.")
@click.option("--text-percent", type=click.IntRange(*TEXT_PERCENTS), help="Scale the labels.")
@click.option("--most-names", type=click.IntRange(1), help="Shorten longer labels (default 8).")
@click.option("--node-percent", type=click.IntRange(*NODE_PERCENTS), help="Scale the nodes.")
@click.option("--font", type=one_of(FONTS))
@click.option("--black-and-white/--colour", default=None, help="For print.")
@force_option
@reads_context
@json_option
def command(
    file: Path,
    read: ContextReader,
    outputs: tuple[Path, ...],
    highlight: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Draw the line diagram of a context, or of a lattice saved in the window."""
    for path in outputs:
        if path.suffix.lower() not in (*DIAGRAM_FORMATS, *WRITERS, SUFFIX):
            raise InputError(f"the name must end in {', '.join(DIAGRAM_FORMATS)} or {SUFFIX}", path)
    check_outputs(outputs, [file, read.scales_from])
    document = read.document(file, options["min_support"] or "0")
    with offering_support(file):
        is_conexp = not (is_document(file) or read.dual or read.separator)
        if is_conexp and (read.format or detect_format(file)) == "cex":
            document = run_job(partial(with_conexp_layout, document, read_bytes(file), read.number))
        document = _adjusted(document, **options)
        diagram = run_job(document.draw)
        marks = _marks(diagram, highlight)
    for path in outputs:
        if is_document(path):
            document.arranged(diagram.arrangement()).save(path)
        else:
            needs_fonts = path.suffix.lower() in (".pdf", ".png")
            render = click.get_current_context().meta["renderer"]() if needs_fonts else None
            save_diagram(diagram, path, marks, render)
        _report(path, diagram.part, as_json)


def _report(path: Path, part: Part, as_json: bool) -> None:
    record = {"concepts": int(part.realised.sum()), "cover_edges": len(part.order.edges)}
    words = "{concepts:,} concepts and {cover_edges:,} cover edges"
    if part.factors:
        outer, inner = map(len, part.factors)
        record = {"concepts": record["concepts"], "outer": outer, "inner": inner}
        words = "{concepts:,} concepts, among {outer:,} outer × {inner:,} inner nodes"
    if as_json:
        print_json({"file": path, **record})
    else:
        click.echo(f"{path}: {words.format(**record)}")


def _adjusted(
    document: Document,
    layout: str | None,
    min_support: str | None,
    outer: str | None,
    inner: str | None,
    zoom: str | None,
    around: str | None,
    **style: Any,
) -> Document:
    """Options that are not given keep what a saved lattice says."""
    if outer is not None or inner is not None:
        document = document.showing(outer, inner or ())
    names = document.context.attributes
    view = replace(document.view, layout=layout or document.view.layout)
    if zoom is not None:
        query = ask(document.context, zoom)
        view = replace(view, zoom=query.has, without=query.lacks)
    if min_support is not None:
        view = replace(view, min_support=support_count(min_support, document.context))
    if around is not None:
        view = replace(view, focus=parse_names(around, names))
    given = {key: value for key, value in style.items() if value is not None}
    return replace(document, view=view, style=replace(document.style, **given))


def _marks(diagram: Diagram, highlight: str | None) -> Marks:
    if highlight is None:
        return Marks()
    node = diagram.part.find(parse_names(highlight, diagram.part.context.attributes))
    if node is None:
        raise InputError(f'the concept of "{highlight}" is not in this diagram')
    return Marks(node)
