"""The `query` command."""

import functools
import operator
from pathlib import Path
from typing import Any

import click

from fca.commands.contexts import ContextReader, reads_context, support_option
from fca.lattice.query import Query, ask
from solver.commands.console import json_option, print_json
from solver.commands.parameters import PATH
from solver.runtime.errors import some_of
from solver.runtime.files import naming

_MOST_LISTED = 12


@click.command("query")
@click.argument("file", type=PATH)
@click.argument("questions", nargs=-1, required=True)
@support_option
@reads_context
@json_option
def command(
    file: Path, questions: tuple[str, ...], min_support: str, read: ContextReader, as_json: bool
) -> None:
    """Find the objects with some attributes, as in "poisonous and not bruises".

    It also says what else they have, and what would split them. Several questions get their join
    and meet too.
    """
    context = read.context(file, *read.with_support(file, min_support))
    with naming(file):
        answers = [("query", ask(context, question)) for question in questions]
    if len(answers) > 1:
        queries = [query for _, query in answers]
        for role, combine in (("join", operator.or_), ("meet", operator.and_)):
            answers.append((role, functools.reduce(combine, queries)))
    for role, query in answers:
        print_json({"role": role, **_record(query)}) if as_json else _print(role, query)


def _record(query: Query) -> dict[str, Any]:
    premises = [{"premise": names, "support": count} for names, count in query.premises.items()]
    return {
        "has": query.has,
        "lacks": query.lacks,
        "support": query.support,
        "objects": query.objects,
        "implied": query.implied,
        "splits": query.splits,
        "premises": premises,
        "generators": query.generators.sets,
        "all_generators": query.generators.is_complete,
    }


def _print(role: str, query: Query) -> None:
    click.echo(f"{role.capitalize()}: {query or 'everything'}")
    click.echo(f"  Objects ({query.support:,}): {some_of(query.objects, _MOST_LISTED, '; ')}")
    if not query.support:
        return
    generators = [" and ".join(names) or "(nothing)" for names in query.generators.sets]
    for heading, items in {
        "They also have": list(query.implied),
        "Split by": [f"{name} ({count:,})" for name, count in query.splits.items()],
        "Implied by": [f"{' and '.join(names)} ({n:,})" for names, n in query.premises.items()],
        "Minimal generators": generators + ["..."] * (not query.generators.is_complete),
    }.items():
        if items:
            click.echo(f"  {heading}: {some_of(items, _MOST_LISTED, '; ')}")
