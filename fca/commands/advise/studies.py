"""Making and managing studies, from files and from COCO's archive."""

from functools import partial
from pathlib import Path

import click

from fca.advisor.performance.coco_archive import CocoArchive, matching
from fca.advisor.performance.importing import import_whole
from fca.advisor.performance.layout import TableHints
from fca.advisor.performance.results import Imported
from fca.advisor.studies import Studies, import_described
from fca.commands.table_options import reads_tables, report_reading
from solver.commands.console import db_option, json_option, print_json, run_job
from solver.commands.options import PATH, Several
from solver.commands.tables import print_table
from solver.experiments.tables import TableCells
from solver.runtime.errors import InputError
from solver.store.workspace import Workspace
from solver.tables.reading import read_table

_into_option = click.option(
    "--study", metavar="NAME", help="The study to add to or to make (default: by the results)."
)


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")
@click.option("--features", type=PATH, help="A table of the problems' features.")
@_into_option
@click.option("--preview", is_flag=True, help="Say how the results are read, and keep nothing.")
@json_option
@db_option
@reads_tables
def import_(
    paths: tuple[Path, ...],
    features: Path | None,
    study: str | None,
    preview: bool,
    hints: TableHints,
    as_json: bool,
    db: Path | None,
) -> None:
    """Keep results as a study, which becomes the current one.

    A PATH is a long or wide table (CSV or workbook), an ASlib scenario, or COCO or IOHprofiler
    logs. Results on BBOB's functions are added to the BBOB study, unless you name another.
    """
    imported, features = run_job(partial(import_described, paths, features, hints))
    if features and not imported.describe(read_table(features)):
        raise InputError("names none of the problems in the results", features)
    report_reading(imported)
    names = [each.name for each in imported.features.features]
    record = {"algorithms": [*dict.fromkeys(a for p in imported.parts for a in p.algorithms)]}
    record |= {"features": names, "studies": [] if preview else _keep(imported, study, db)}
    if as_json:
        print_json(record)
    else:
        click.echo(f"Algorithms: {', '.join(record['algorithms'])}")
        click.echo(f"Features: {', '.join(names) or 'none'}")


def _keep(imported: Imported, study: str | None, db: Path | None) -> list[str]:
    with Workspace(db) as workspace:
        names = Studies(workspace).keep(imported, study)
    click.echo(f"Kept in the study {', '.join(names)}.", err=True)
    return names


@click.command()
@click.option("--use", metavar="NAME", help="Make this the current study.")
@click.option("--join", type=Several(str), help="Make a study of all that these hold: A,B,...")
@click.option("--rename", metavar="NAME", help="Rename this study.")
@click.option("--as", "new", metavar="NAME", help="The new name, for --join or --rename.")
@click.option("--delete", metavar="NAME", help="Delete this study, with its results and features.")
@json_option
@db_option
def studies(
    use: str | None,
    join: tuple[str, ...] | None,
    rename: str | None,
    new: str | None,
    delete: str | None,
    as_json: bool,
    db: Path | None,
) -> None:
    """List the studies, or choose, join, rename or delete one."""
    if sum(map(bool, (use, join, rename, delete))) > 1 or bool(join or rename) != (new is not None):
        raise InputError("give one change at a time; --join and --rename need --as NAME")
    with Workspace(db) as workspace:
        kept = Studies(workspace)
        if join:
            kept.join(join, new or "")
        elif rename:
            kept.rename(rename, new or "")
        elif use or delete:
            (kept.use if use else kept.delete)(use or delete or "")
        rows: TableCells = [["name", "current", "problems", "algorithms", "features"]]
        for study in map(kept.load, kept.names()):
            lists = study.knowledge.problems, study.algorithms, study.knowledge.features.features
            rows.append([study.name, study.name == kept.current, *map(len, lists)])
    print_table(rows, as_json)


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--download", is_flag=True, help="Download the named data sets, and keep them.")
@_into_option
@click.option("--address", metavar="URL", help="Another archive in COCO's layout.")
@json_option
@db_option
def archive(
    names: tuple[str, ...],
    download: bool,
    study: str | None,
    address: str | None,
    as_json: bool,
    db: Path | None,
) -> None:
    """List the data sets of COCO's public archive, or download some. It uses the network.

    A NAME is a data set's, or any part of its path, such as 2009/ or CMA.
    """
    if download and not names:
        raise InputError("name the data sets to download")
    source = CocoArchive(address)
    listed = run_job(source.data_sets)
    for name in (name for name in names if not matching(listed, name)):
        raise InputError(f'the archive has no data set "{name}"')
    chosen = [*dict.fromkeys(each for name in names or [""] for each in matching(listed, name))]
    if download:
        imported = run_job(lambda p: import_whole(source.download(chosen, p), p))
        if imported.notes:
            click.echo(f"{len(imported.notes):,} runs or files have a note.", err=True)
        _keep(imported, study, db)
    rows = [(each.name, each.year, each.kilobytes, source.is_cached(each)) for each in chosen]
    print_table([("name", "year", "kilobytes", "cached"), *rows], as_json)
