"""The `convert` command."""

from pathlib import Path

import click

from fca.commands.contexts import ContextReader, reads_context
from fca.context.context import Context
from fca.context.formats import WRITE_FORMATS, write_context
from solver.commands.console import check_outputs, force_option, json_option, print_json
from solver.commands.parameters import FILE, PATH, one_of

_PREVIEW_ROWS = 20
_PREVIEW_COLUMNS = 60


@click.command("convert")
@click.argument("file", type=PATH)
@click.argument("out", type=FILE, required=False)
@click.option(
    "--to",
    type=one_of(WRITE_FORMATS),
    help="The format to write, if not the one that OUT's suffix names.",
)
@click.option("--clarify", "clarified", is_flag=True, help="Drop repeated rows and columns.")
@click.option("--reduce", "reduced", is_flag=True, help="Drop all that the lattice does not need.")
@click.option("--min-support", default="0", metavar="N|P%", help="Drop rarer attributes.")
@force_option
@reads_context
@json_option
def command(
    file: Path,
    out: Path | None,
    read: ContextReader,
    to: str | None,
    clarified: bool,
    reduced: bool,
    min_support: str,
    as_json: bool,
) -> None:
    """Save a context in another format. With no OUT, show how FILE is read."""
    check_outputs([out], [file, read.scales_from])
    content, support = read.with_support(file, min_support)
    context = read.context(file, content, support)
    context = context.sub(attributes=context.incidence.sum(axis=0) >= support)
    if clarified or reduced:
        from fca.context.reduction import clarify, reduce

        context = reduce(context) if reduced else clarify(context)
    if out:
        write_context(context, out, to)
    objects, attributes = context.shape
    if as_json:
        counts = {"objects": objects, "attributes": attributes, "crosses": context.crosses}
        print_json({"file": out, **counts} if out else {**counts, "context": context.to_dict()})
        return
    click.echo(f"{objects:,} objects, {attributes:,} attributes, {context.crosses:,} crosses")
    if not out:
        _preview(context)


def _preview(context: Context) -> None:
    objects, attributes = context.shape
    corner = context.sub(
        range(min(objects, _PREVIEW_ROWS)), range(min(attributes, _PREVIEW_COLUMNS))
    )
    more = ", ..." if attributes > _PREVIEW_COLUMNS else ""
    click.echo(f"Attributes: {', '.join(corner.attributes)}{more}")
    for name, row in zip(corner.objects, corner.cross_rows(), strict=True):
        click.echo(f"{row}  {name}")
    if objects > _PREVIEW_ROWS:
        click.echo("...")
