"""The `convert` command."""

from collections.abc import Callable
from pathlib import Path

import click

from fca.commands.contexts import reads_context
from fca.context.context import Context
from fca.context.formats import WRITE_FORMATS, write_context
from solver.commands.console import json_option, print_json
from solver.runtime.errors import InputError

_PREVIEW_ROWS = 20
_PREVIEW_COLUMNS = 60


@click.command("convert")
@click.argument("file", type=click.Path(path_type=Path))
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path), required=False)
@click.option(
    "--to",
    type=click.Choice(list(WRITE_FORMATS), case_sensitive=False),
    help="The format to write, if not the one that OUT's suffix names.",
)
@click.option("--clarify", "clarified", is_flag=True, help="Drop repeated rows and columns.")
@click.option("--reduce", "reduced", is_flag=True, help="Drop all that the lattice does not need.")
@click.option("--force", is_flag=True, help="Replace OUT if it exists.")
@reads_context
@json_option
def command(
    file: Path,
    out: Path | None,
    read: Callable[[Path], Context],
    to: str | None,
    clarified: bool,
    reduced: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Save a context in another format. With no OUT, show how FILE is read."""
    if out and out.exists() and not force:
        raise InputError("exists already; add --force to replace it", out)
    context = read(file)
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
