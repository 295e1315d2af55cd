"""Listing, editing and discovering the features of functions and algorithms."""

from pathlib import Path

import click

from fca.advisor import knowledge as kept
from fca.advisor.algorithms import KINDS
from fca.advisor.feature_sheet import read_features
from fca.commands.advise.options import Source, reads_knowledge
from solver.commands.console import db_option, json_option, print_json
from solver.commands.options import PATH, Several
from solver.runtime.errors import InputError
from solver.store.workspace import Workspace


@click.command()
@click.option("--add", type=PATH, help="Save the features in this CSV, which has a row a function.")
@click.option("--delete", metavar="NAME", help="Delete a saved feature.")
@json_option
@db_option
def features(add: Path | None, delete: str | None, as_json: bool, db: Path | None) -> None:
    """List the features of functions, built-in and saved."""
    with Workspace(db) as workspace:
        if add:
            table = read_features(add)
            for feature in table.features:
                kept.save_feature(workspace, feature, table.column(feature.name))
        if delete:
            kept.delete_feature(workspace, delete)
        functions = kept.load_knowledge(workspace).functions
    for feature in functions.features:
        if as_json:
            print_json(vars(feature) | {"values": functions.column(feature.name)})
        else:
            levels = "|".join(feature.levels) or "NUMBER"
            click.echo(f"{feature.name}={levels}  {feature.description}")


@click.command(epilog=f"Built-in kinds: {', '.join(KINDS)}. You may name others.")
@click.argument("algorithm", required=False)
@click.option("--set", "new", metavar="KIND,...", help="Save these as the algorithm's kinds.")
@reads_knowledge
@json_option
def kinds(algorithm: str | None, new: str | None, source: Source, as_json: bool) -> None:
    """List or edit what kind each algorithm is of."""
    if new is not None and not algorithm:
        raise InputError("--set needs an algorithm")
    names = source.knowledge().table.select([algorithm] if algorithm else None).algorithms
    with Workspace(source.db) as workspace:
        if new is not None:
            kept.save_kinds(workspace, names[0], new.split(","))
        known = kept.load_knowledge(workspace).kinds
    for name in names:
        own = sorted(known.get(name, ()))
        if as_json:
            print_json({"algorithm": name, "kinds": own})
        else:
            click.echo(f"{name}: {', '.join(own) or 'none stated'}")


@click.command()
@reads_knowledge
@json_option
def conflicts(source: Source, as_json: bool) -> None:
    """Find functions that share all features yet differ in the winner: a feature is missing."""
    from fca.advisor import discovery

    found = discovery.conflicts(source.knowledge())
    for conflict in found:
        if as_json:
            print_json(conflict._asdict())
        else:
            click.echo(conflict.text)
    if not found:
        click.echo("The features tell apart all functions that differ in the winner.", err=True)


@click.command()
@click.option("--yes", is_flag=True, help="Confirm the question.")
@click.option("--new", metavar="NAME", help="Refute it with a new feature of its first functions.")
@click.option("--also", type=Several(str), help="Other functions that have it: 3,4,...")
@click.option("--skip", is_flag=True, help="Leave the question open.")
@click.option("--undo", is_flag=True, help="Take back the last answer.")
@click.option("--restart", is_flag=True, help="Begin again; features found so far stay.")
@click.option("--paper", is_flag=True, help="Begin with the paper's four functions.")
@json_option
@db_option
def discover(
    yes: bool,
    new: str | None,
    also: tuple[str, ...] | None,
    skip: bool,
    undo: bool,
    restart: bool,
    paper: bool,
    as_json: bool,
    db: Path | None,
) -> None:
    """Show the next question of the search for new features, or answer it. Answers are saved."""
    from fca.advisor.discovery import Discovery, resume_discovery, save_discovery
    from fca.advisor.pairs import paper_features

    if sum([yes, new is not None, skip, undo, restart, paper]) > 1 or (also and new is None):
        raise InputError("give one answer at a time; --also goes with --new")
    with Workspace(db) as workspace:
        functions = paper_features() if paper else kept.load_knowledge(workspace).functions
        session = (
            Discovery(functions) if restart or paper else resume_discovery(workspace, functions)
        )
        exploration = session.exploration
        if new is not None:
            premise = exploration.question.premise if exploration.question else ()
            exploration.reject(new, [*premise, *map(session.item, also or ())])
        elif yes:
            exploration.accept()
        elif skip:
            exploration.skip()
        elif undo:
            exploration.undo()
        save_discovery(workspace, session)
    question, found = exploration.question, [each.name for each in session.new_features.features]
    if as_json:
        print_json({"question": question and vars(question), "new_features": found})
        return
    if new:
        click.echo(f'Saved. To see whether it helps: advise evaluate --effect "{found[-1]}"')
    click.echo(question.text if question else "Finished: no question is left.")
    if question:
        click.echo("Answer with --yes, --new NAME [--also 3,4], --skip or --undo.", err=True)
