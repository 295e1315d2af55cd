"""Listing and editing the features of problems and algorithms."""

from dataclasses import asdict
from pathlib import Path

import click

from fca.advisor.algorithms import KINDS
from fca.advisor.performance.library import BBOB
from fca.advisor.studies import Studies
from fca.commands.advise.options import StudyOptions, reads_study, study_option
from solver.commands.console import db_option, json_option, print_json
from solver.commands.parameters import PATH
from solver.runtime.errors import InputError
from solver.store.workspace import Workspace
from solver.tables.reading import read_table


@click.command()
@click.option("--add", type=PATH, help="Add the features in this table, which has a row a problem.")
@click.option("--sheet", help="The sheet of a workbook that has them.")
@click.option("--delete", metavar="NAME", help="Delete a saved feature.")
@study_option
@json_option
@db_option
def features(
    add: Path | None,
    sheet: str | None,
    delete: str | None,
    study: str | None,
    as_json: bool,
    db: Path | None,
) -> None:
    """List the features of a study's problems, or add to them."""
    with Workspace(db) as workspace:
        studies = Studies(workspace)
        if add:
            study = studies.add_features(read_table(add, sheet=sheet), study)
            click.echo(f"Added to the study {study}.", err=True)
        if delete:
            studies.library(study).delete_feature(delete)
        known = studies.load(study).knowledge.features
    for feature in known.features:
        if as_json:
            print_json(asdict(feature) | {"values": known.column(feature.name)})
        else:
            levels = ("<" if feature.ordered else "|").join(feature.levels) or "NUMBER"
            click.echo(f"{feature.name}={levels}  {feature.description}".rstrip())


@click.command(epilog=f"Built-in kinds: {', '.join(KINDS)}. You may name others.")
@click.argument("algorithm", required=False)
@click.option("--set", "new", metavar="KIND,...", help="Save these as the algorithm's kinds.")
@reads_study
@json_option
def kinds(algorithm: str | None, new: str | None, source: StudyOptions, as_json: bool) -> None:
    """List or edit what kind each algorithm is of."""
    if new is not None and not algorithm:
        raise InputError("--set needs an algorithm")
    if new is not None:
        name = source.load().select([algorithm or ""]).algorithms[0]
        with Workspace(source.db) as workspace:
            study = source.study or (BBOB if source.performance else None)
            Studies(workspace).library(study).set_kinds(name, new.split(","))
    knowledge = source.load().select([algorithm] if algorithm else None)
    for name in knowledge.algorithms:
        own = sorted(knowledge.kinds.get(name, ()))
        if as_json:
            print_json({"algorithm": name, "kinds": own})
        else:
            click.echo(f"{name}: {', '.join(own) or 'none stated'}")
