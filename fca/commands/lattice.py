"""The `lattice` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from fca.commands.contexts import ContextReader, offering_support, reads_context, support_option
from fca.context.sparse import SparseContext
from solver.commands.console import json_option, print_json, run_job
from solver.commands.parameters import PATH

if TYPE_CHECKING:
    from fca.lattice.lattice import Lattice


@click.command("lattice")
@click.argument("file", type=PATH)
@support_option
@click.option("--list", "listed", is_flag=True, help="Also print every concept.")
@click.option("--stability", "with_stability", is_flag=True, help="List them with their stability.")
@reads_context
@json_option
def command(
    file: Path,
    read: ContextReader,
    min_support: str,
    listed: bool,
    with_stability: bool,
    as_json: bool,
) -> None:
    """Build the concept lattice of a context, or its iceberg."""
    content, support = read.with_support(file, min_support)
    # Stability depends on the rare attributes too.
    context = read.context(file, content, 0 if with_stability else support)
    whole = content if isinstance(content, SparseContext) else context

    from fca.lattice.lattice import build_lattice
    from fca.lattice.stability import stability

    with offering_support(file):
        lattice = run_job(lambda progress: build_lattice(context, support, progress=progress))
        shares = run_job(lambda progress: stability(lattice, progress)) if with_stability else None
    summary = {
        "objects": whole.shape[0],
        "attributes": whole.shape[1],
        "crosses": whole.crosses,
        "concepts": len(lattice),
        "cover_edges": len(lattice.covers),
        "min_support": support,
        "cpu_seconds": lattice.cpu_seconds,
    }
    if as_json:
        print_json({"file": file, **summary})
    else:
        click.echo(
            "{objects:,} objects, {attributes:,} attributes: {concepts:,} concepts and "
            "{cover_edges:,} cover edges in {cpu_seconds:.3f} s".format(**summary)
        )
    if listed or with_stability:
        for record in _records(lattice, shares):
            (print_json if as_json else _print_concept)(record)


def _records(lattice: "Lattice", shares: np.ndarray | None) -> Iterator[dict[str, Any]]:
    for index, concept in enumerate(lattice):
        record = {"concept": index, "support": concept.support, "lower": lattice.lower(index)}
        if shares is not None:
            record["stability"] = shares[index]
        yield record | {"intent": concept.intent, "extent": concept.extent}


def _print_concept(record: dict[str, Any]) -> None:
    share = f" stability {record['stability']:.3f}" if "stability" in record else ""
    sets = f"{{{', '.join(record['extent'])}}} {{{', '.join(record['intent'])}}}"
    click.echo(f"{record['concept']}: {sets}{share}")
