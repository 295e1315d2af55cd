"""The `diagram` command."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from fca.commands.contexts import reads_context, support_count
from fca.context.context import Context
from fca.diagram.diagram import Diagram
from fca.diagram.document import SUFFIX, Document, is_document
from fca.diagram.export import FORMATS, WRITERS, save_figure
from fca.diagram.figure import Marks, figure_of
from fca.diagram.options import LAYOUTS, LOWER_LABELS, TEXT_PERCENTS
from fca.implications.rules import parse_names
from solver.commands.console import json_option, print_json, run_job
from solver.runtime.errors import InputError
from solver.runtime.files import naming


@click.command("diagram")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--out",
    "outputs",
    required=True,
    multiple=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help=f"A file to write: {', '.join(FORMATS)} or {SUFFIX}. May be repeated.",
)
@click.option("--layout", type=click.Choice(list(LAYOUTS), case_sensitive=False))
@click.option(
    "--min-support", metavar="N|P%", help="Draw the concepts with N or P% of the objects."
)
@click.option("--attributes", metavar="A,B,...", help="Draw only these attributes.")
@click.option("--around", metavar="A,B,...", help="Draw only this concept and its neighbours.")
@click.option("--highlight", metavar="A,B,...", help="Light this concept's filter and ideal.")
@click.option(
    "--below",
    type=click.Choice(list(LOWER_LABELS), case_sensitive=False),
    help="What stands under the nodes.",
)
@click.option("--text-percent", type=click.IntRange(*TEXT_PERCENTS), help="Scale the labels.")
@click.option("--most-names", type=click.IntRange(1), help="Shorten longer labels (default 8).")
@reads_context
@json_option
def command(
    file: Path,
    read: Callable[[Path], Context],
    outputs: tuple[Path, ...],
    highlight: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Draw the line diagram of a context, or of a lattice saved in the window."""
    for path in outputs:
        if path.suffix.lower() not in (*FORMATS, *WRITERS, SUFFIX):
            raise InputError(f"the name must end in {', '.join(FORMATS)} or {SUFFIX}", path)
    document = Document.load(file) if is_document(file) else Document(read(file))
    with naming(file):
        document = _adjusted(document, **options)
        diagram = run_job(document.draw)
        figure = figure_of(diagram, _marks(diagram, highlight))
    for path in outputs:
        if is_document(path):
            document.arranged(diagram.arrangement()).save(path)
        elif path.suffix.lower() in WRITERS:
            save_figure(figure, path)
        else:
            save_figure(figure, path, click.get_current_context().meta["renderer"]())
        concepts, edges = len(diagram.part), len(diagram.part.order.edges)
        if as_json:
            print_json({"file": path, "concepts": concepts, "cover_edges": edges})
        else:
            click.echo(f"{path}: {concepts:,} concepts and {edges:,} cover edges")


def _adjusted(
    document: Document,
    layout: str | None,
    min_support: str | None,
    attributes: str | None,
    around: str | None,
    **style: Any,
) -> Document:
    """Options that are not given keep what a saved lattice says."""
    names = document.context.attributes
    view = replace(document.view, layout=layout or document.view.layout)
    if min_support is not None:
        view = replace(view, min_support=support_count(min_support, document.context))
    if attributes is not None:
        view = replace(view, hidden=frozenset(names) - set(parse_names(attributes, names)))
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
